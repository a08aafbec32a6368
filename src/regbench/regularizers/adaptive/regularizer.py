"""The default: the prior, the noise model and λ together, from the data alone."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Self

import numpy as np
from pydantic import model_validator

from regbench.candidates.base import Candidates
from regbench.candidates.convex import Rung
from regbench.errors import NotApplicable
from regbench.linalg.active_set import EXACT_UNKNOWNS
from regbench.problem.arrays import Array
from regbench.problem.operator_noise import above_operator_noise
from regbench.problem.problem import Problem
from regbench.problem.rows import informative_rows
from regbench.regularizers.adaptive.accounts import Account, saturation
from regbench.regularizers.adaptive.bounds import Entrant, likeliest_within, localised
from regbench.regularizers.adaptive.comparison import Contender
from regbench.regularizers.adaptive.features import Featured, features_in
from regbench.regularizers.adaptive.inquiry import Inquiry, most_held
from regbench.regularizers.adaptive.large import iterated_rivals
from regbench.regularizers.adaptive.pictures import (
    DENSE_UNKNOWNS,
    Smooth,
    absolute_rival,
    is_picture,
    picture_posterior,
    waves_score,
)
from regbench.regularizers.adaptive.posterior import FactoredPosterior, Posterior
from regbench.regularizers.base import OnFactors, Traits

# Each prior holds its estimates while they are compared, so right-hand sides go in batches.
BATCH_ENTRIES = 250_000


class Adaptive(OnFactors):
    """Chooses a prior, a model of the noise and λ, by one marginal likelihood.

    In a study it is not told the noise level, unless `known_noise` is set.
    """

    known_noise: bool = False

    uses_measure = False
    honours = frozenset({"bounds", "free"})

    @model_validator(mode="after")
    def _lam_is_free(self) -> Self:
        if self.lam is not None:
            raise ValueError("adaptive chooses λ along with its prior, so it takes no lam")
        return self

    def traits(self) -> Traits:
        return replace(super().traits(), lam_is_comparable=False, colour="#c1272d")

    def candidates(self, problem: Problem) -> Iterator[Candidates]:
        sigma = (problem.sigma or None) if self.known_noise or problem.sigma_is_given else None
        seen = problem.changed(clean=None, normal_error=None)
        seen = informative_rows(above_operator_noise(seen))
        batches = _runs(np.arange(problem.columns), batch_width(len(seen.data), seen.space.size))
        while batches:
            columns = batches.pop()
            is_whole = len(columns) == problem.columns
            batch = seen if is_whole else seen.changed(data=seen.data[:, columns])
            is_left = np.ones(len(columns), dtype=bool)
            for path in _quietly(_posteriors(batch, sigma)):
                is_left[path.columns], path.columns = False, columns[path.columns]
                path.weighs_rows |= seen.design is not problem.design
                yield path
            batches += _runs(columns[is_left], most_held(seen.design))

    def retrain(self, problem: Problem, path: Candidates) -> list[Candidates]:
        raise NotApplicable("the prior was chosen from all the rows, held-out ones included")


def batch_width(rows: int, unknowns: int) -> int:
    return max(BATCH_ENTRIES // max(rows, unknowns), 50)


def _runs(columns: Array, width: int) -> list[Array]:
    return [columns[first : first + width] for first in range(0, len(columns), width)]


def _quietly(paths: Iterator[Posterior]) -> Iterator[Posterior]:
    """Scores take logarithms and ratios of what may be zero; the comparisons expect that."""
    following = np.errstate(divide="ignore", invalid="ignore", over="ignore")(next)
    while (path := following(paths, None)) is not None:
        yield path


def _posteriors(problem: Problem, sigma: float | None) -> Iterator[Posterior]:
    design = problem.design
    if is_picture(design):
        for column in range(problem.columns):
            path = picture_posterior(problem.column(column), sigma)
            path.columns = np.array([column])
            yield path
        return
    if design.has_waves and design.space.size > DENSE_UNKNOWNS:
        problem = problem.changed(
            design=design.once("large", lambda: replace(design, is_large=True))
        )
    elif design.has_waves:  # the dense priors are the richer
        problem = problem.changed(design=design.with_array())
    inquiry = Inquiry(problem, sigma)
    featured = features_in(inquiry)
    for number, account in enumerate(inquiry.accounts):
        contenders = account.contenders
        best, owned = account.best, inquiry.owners[account.columns] == number
        for local in np.flatnonzero(owned):
            column = int(account.columns[local])
            if own := _particular(
                inquiry, account, contenders[best[local]], int(local), featured.get(column)
            ):
                own.columns, owned[local] = np.array([column]), False
                yield own
        for index in np.unique(best[owned]):
            levels = contenders[index].evidence.level
            for level in np.unique(levels[owned & (best == index)]):
                chosen = np.flatnonzero(owned & (best == index) & (levels == level))
                path = _factored(account, contenders[index], chosen)
                path.mean, path.variance = inquiry.posterior(account, chosen)
                path.columns = account.columns[chosen]
                yield path


def _particular(
    inquiry: Inquiry, account: Account, winner: Contender, local: int, featured: Featured | None
) -> Posterior | None:
    """The posterior of one right-hand side, unless it is that of the best smooth prior."""
    design, space, only = account.problem.design, account.problem.space, np.array([local])
    if space.mesh is not None and space.mesh.dimension > 1 and space.size <= DENSE_UNKNOWNS:
        at, (mean, variance) = winner.evidence.choice.positions, inquiry.posterior(account, only)
        rung = Rung(np.nan, mean[:, 0], winner.freedom[local], winner.path.residuals_at(at)[local])
        smooth = Smooth("", None, rung, winner.evidence.variance[local], variance[:, 0])
        smooth.has_rivals = winner.evidence.level[local] != "none"
        if rival := absolute_rival(account.problem.column(local), smooth, account.sigma):
            return _labelled(rival, account, rival.labels["prior"], rival.labels["noise_model"])
    if space.bounds is not None:
        return _bounded(inquiry, account, winner, local, featured)
    if not design.is_direct and space.free is None:
        least = winner.evidence.score[local] + account.overhead - inquiry.white.rows.charge
        least = featured.score if featured else least
        if rival := _iterated(
            inquiry.white, int(account.columns[local]), least, winner.freedom[local]
        ):
            return rival
    if featured is None:
        return None
    path = _factored(featured.account, featured.contender, np.arange(1))
    path.mean, path.weighs_rows = featured.contender.means, True
    path.variance = _variance(featured, inquiry.posterior(account, only)[1])
    return path


def _variance(featured: Featured, smooth: Array) -> Array:
    """At least that of the smooth priors, where the features' bell or background is a guess."""
    own = featured.contender.variances(slice(None)) + featured.spread[:, None]
    return np.maximum(own, smooth) if featured.is_guess else own


def _factored(account: Account, contender: Contender, chosen: Array) -> Posterior:
    path, evidence = contender.path_of(chosen, FactoredPosterior), contender.evidence
    path.most_likely = evidence.choice_for(chosen, contender.rows)
    path.noise = evidence.variance[chosen]
    return _labelled(path, account, contender.prior.name, str(evidence.level[chosen[0]]))


def _labelled(path: Posterior, account: Account, prior: str, level: str) -> Posterior:
    noise = account.noise.name
    path.weighs_rows |= not account.noise.is_white
    if account.noise.is_white or level == "none":
        noise = level
    elif level != "white":
        noise += ", model error"
    path.labels = {"prior": prior, "noise_model": noise}
    return path


def _bounded(
    inquiry: Inquiry, account: Account, winner: Contender, local: int, featured: Featured | None
) -> Posterior | None:
    problem, only = account.problem.column(local), np.array([local])
    design = problem.design
    entrants = [Entrant(c, local, problem, account.overhead) for c in account.contenders]
    if featured is not None:
        handicap = featured.score - featured.contender.evidences[0]
        entrants.append(Entrant(featured.contender, 0, featured.problem, handicap))
    is_fine = design.space.size > EXACT_UNKNOWNS and (
        design.space.mesh is None or winner.freedom[local] > saturation(design)
    )
    if (is_fine and featured is None) or (held := likeliest_within(entrants)) is None:
        path = picture_posterior(problem, account.sigma)
        return _labelled(path, account, path.labels["prior"], path.labels["noise_model"])
    held = localised(held)
    contender, column, path = held.entrant.contender, np.array([held.entrant.column]), held.path
    path.most_likely = contender.evidence.choice_for(column, contender.rows)
    path.most_likely.positions = np.array([held.position])
    path.noise, path.mean = np.array([held.variance]), path.solutions(path.most_likely.positions)
    path.variance = inquiry.posterior(account, only)[1]
    if featured is not None and contender is featured.contender:
        account, path.weighs_rows = featured.account, True
        path.variance = _variance(featured, path.variance)
    return _labelled(path, account, contender.prior.name, held.level)


def _iterated(white: Account, column: int, least: float, freedom: float) -> Posterior | None:
    """The best prior with fine detail, if its score is below `least`."""
    if not white.rows.total[column]:
        return None
    if white.problem.design.has_waves:
        problem = white.problem.column(column)
        return (
            picture_posterior(problem, white.sigma)
            if waves_score(problem, white.sigma) < least
            else None
        )
    best = None
    for rival in iterated_rivals(white.problem, column, white.rows, float(freedom)):
        if rival.evidence.score[0] < least:
            least, best = rival.evidence.score[0], rival
    if best is None:
        return None
    return _labelled(best.posterior(), white, best.name, str(best.evidence.level[0]))
