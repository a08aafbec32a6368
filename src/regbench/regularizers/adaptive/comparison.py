"""The priors compared on one problem, whose noise is white."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from regbench.candidates.tikhonov import TikhonovPath
from regbench.linalg.modes import Factor
from regbench.problem.arrays import TINY, Array, Diagonal, Matrix, column_squares, written_out
from regbench.problem.problem import Design, Problem
from regbench.regularizers.adaptive.coarse import coarse
from regbench.regularizers.adaptive.evidence import Evidence, Rows, weigh
from regbench.regularizers.adaptive.priors import Prior

# Scores this close differ by rounding, and the earlier, plainer prior stands.
TIE = 1e-6
# The weight of the squared relative uncertainty in the score; `benchmarks/ablation.py` tries 0.
CAUTION = 1.0
# No caution makes up for this much log-likelihood.
FAR = 20.0


@dataclass(eq=False)
class Contender:
    """A prior's path on a problem, with its evidence.

    splines: the map from a coarse path's unknowns to the problem's.
    handicap: added to each right-hand side's score; infinite where it does not compete.
    """

    prior: Prior
    path: TikhonovPath
    evidence: Evidence
    design: Design
    factor: Factor
    rows: Rows
    splines: Any = None
    handicap: Array | float = 0.0

    @property
    def past_last_mode(self) -> float:
        """A fractional prior is continued there, at that mode's variance."""
        return self.factor.singular_values[-1:].sum() ** (2 * self.prior.power - 2)

    @cached_property
    def unseen(self) -> Array:
        """The prior's pointwise variance where the operator sees nothing."""
        return self.factor.unseen_variance * self.past_last_mode

    @cached_property
    def means(self) -> Array:
        return self.path.solutions(self.evidence.choice.positions)

    @cached_property
    def freedom(self) -> Array:
        return self.path.filters(self.evidence.choice.positions)[0].sum(axis=1)

    def variances(self, columns: Array | slice, weights: Array | None = None) -> Array:
        """The pointwise posterior variance; or its sum with these weights."""
        modes, (positions, variance) = self.path.modes, self.evidence.cautious
        vectors, positions = written_out(modes.vectors), positions[columns]
        squares: Matrix = (
            Diagonal(vectors.entries**2) if isinstance(vectors, Diagonal) else vectors**2
        )
        free = (
            0 * self.unseen if modes.offset_noise is None else column_squares(modes.offset_noise.T)
        )
        parts = squares, self.unseen[:, None], free[:, None]
        seen, unseen, free = parts if weights is None else (weights @ part for part in parts)
        passed = self.path.filters(positions)[0] / modes.singular_values**2
        return (seen @ passed.T + unseen * np.exp(-positions) + free) * variance[columns]

    @cached_property
    def evidences(self) -> Array:
        return np.where(np.isnan(self.evidence.score), np.inf, self.evidence.score + self.handicap)

    @cached_property
    def score(self) -> Array:
        """The evidence's score, and the logarithm of the estimate's relative uncertainty.

        A rough prior can owe its likelihood to one noisy mode, or to unknowns that the data barely
        see, and pays for that here.
        """
        weights = self.design.space.even_weights
        spread, size = self.variances(slice(None), weights), weights @ self.means**2
        score = self.evidences + CAUTION * np.log(spread / (spread + size + TINY) + TINY)
        return np.where(np.isnan(score), np.inf, score)

    def lifted(self, values: Array) -> Array:
        return values if self.splines is None else self.splines @ values

    def path_of[Kind: TikhonovPath](self, columns: Array, kind: type[Kind]) -> Kind:
        """For these right-hand sides, on the problem's own unknowns."""
        modes = self.path.modes.take(columns)
        parts = {name: getattr(modes, name) for name in ("vectors", "offset", "offset_noise")}
        lifted: Any = {k: self.lifted(written_out(v)) for k, v in parts.items() if v is not None}
        return kind(replace(modes, **lifted), self.path.power)


def contend(problem: Problem, prior: Prior, rows: Rows) -> Contender:
    design, splines = coarse(problem.design) if prior.is_coarse else (problem.design, None)
    factor = prior.factor(design)
    path = TikhonovPath(factor.modes(problem.changed(design=design)), prior.power)
    return Contender(prior, path, weigh(path, rows), design, factor, rows, splines)


def likeliest(contenders: list[Contender]) -> Array:
    """For each right-hand side, the index of the best by its evidence alone."""
    return _first_of_least(np.array([contender.evidences for contender in contenders]))


def winners(contenders: list[Contender]) -> Array:
    """For each right-hand side, the index of the best."""
    evidences = np.array([contender.evidences for contender in contenders])
    likely, scores = evidences.argmin(axis=0), np.full(evidences.shape, np.inf)
    # A score costs a solution and its variance.
    is_near = ~(evidences > evidences.min(axis=0) + FAR)
    if (is_near.sum(axis=0) == 1).all():
        return likely
    for index in np.flatnonzero(is_near.any(axis=1)):
        scores[index] = np.where(is_near[index], contenders[index].score, np.inf)
    best = _first_of_least(scores)
    # An exact fit has no noisy mode to be wary of, so it stands on its evidence alone.
    for index in np.unique(likely):
        best[(likely == index) & (contenders[index].evidence.level == "none")] = index
    return best


def _first_of_least(scores: Array) -> Array:
    return (scores <= scores.min(axis=0) + TIE).argmax(axis=0)


def freedom_of(contenders: list[Contender], best: Array) -> Array:
    freedom = np.empty(len(best))
    for index in np.unique(best):
        freedom[best == index] = contenders[index].freedom[best == index]
    return freedom


def means_of(contenders: list[Contender], best: Array) -> Array:
    used = {index: best == index for index in np.unique(best)}
    parts = [contenders[i].lifted(contenders[i].means[:, own]) for i, own in used.items()]
    return np.hstack(parts)[:, np.argsort(np.argsort(best, kind="stable"))]


def hats_of(contenders: list[Contender], best: Array) -> Iterator[tuple[Array, Array, Array]]:
    """Each winner's right-hand sides, and its hat matrices' vectors and eigenvalues."""
    for index in np.unique(best):
        own, contender = best == index, contenders[index]
        passed = contender.path.filters(contender.evidence.choice.positions[own])[0]
        live = passed.max(axis=0) > 1e-6
        vectors = contender.factor.images(contender.design.operator, live)
        free = np.ones((len(passed), vectors.shape[1] - live.sum()))
        yield own, vectors, np.hstack([passed[:, live], free])


def mixture(members: list[tuple[Contender, Array, Array]]) -> tuple[Array, Array]:
    """The mean and pointwise variance of posteriors, each with its scores and its own columns."""
    scores = np.array([score for _, score, _ in members])
    weights = np.exp(scores.min(axis=0) - scores)
    weights[~(weights > 1e-4)] = 0
    weights /= weights.sum(axis=0)
    used = [
        (contender, weight[own], own, columns[own])
        for (contender, _, columns), weight in zip(members, weights, strict=True)
        if len(own := np.flatnonzero(weight))
    ]
    means = [contender.lifted(contender.means[:, columns]) for contender, _, _, columns in used]
    mean, variance = np.zeros((2, len(means[0]), scores.shape[1]))
    for (_, weight, own, _), part in zip(used, means, strict=True):
        mean[:, own] += weight * part
    for (contender, weight, own, columns), part in zip(used, means, strict=True):
        spread = contender.lifted(contender.variances(columns))
        variance[:, own] += weight * (spread + (part - mean[:, own]) ** 2)
    return mean, variance
