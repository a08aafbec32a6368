"""Priors with fine detail on an operator too large to factor, weighed by Lanczos's method."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from regbench.candidates.krylov import HybridPath, KrylovRun, probe_signs, probes_of
from regbench.linalg.golub_kahan import Whitened, WhitenedInRkhs
from regbench.problem.arrays import Array
from regbench.problem.problem import Problem
from regbench.regularizers.adaptive.accounts import saturation
from regbench.regularizers.adaptive.evidence import Evidence, Rows, weigh
from regbench.regularizers.adaptive.posterior import IteratedPosterior
from regbench.regularizers.adaptive.priors import FINE_ORDERS

MAX_ITERATIONS = 1500
# A run must have converged this far below its choice, in log λ, or a better one may lie there.
LOOK_AHEAD = 2.0
# The squared error of one posterior sample is averaged over this many neighbours for the bands.
NEIGHBOURS = 400


@dataclass(frozen=True)
class WhitenedByWalk(Whitened):
    """L sums `order` times, from a start as uncertain as the whole walk: the priors h1 and h2."""

    order: int

    dominant: ClassVar[int] = 16

    def _start(self, whitened: Array) -> Array:
        scaled = np.array(whitened)
        for index in range(self.order):
            scaled[index] *= len(scaled) ** (self.order - index - 0.5)
        return scaled

    def lift(self, whitened: Array) -> Array:
        values = self._start(whitened)
        for first in reversed(range(self.order)):
            np.cumsum(values[first:], axis=0, out=values[first:])
        return super().lift(values[self.design.space.differentiable(1).ranks])

    def adjoint(self, misfit: Array) -> Array:
        values = super().lift(self.design.operator.T @ misfit)
        values = values[self.design.space.differentiable(1).order]
        for first in range(self.order):
            values[first:] = np.cumsum(values[first:][::-1], axis=0)[::-1]
        return self._start(values)


@dataclass
class Iterated:
    name: str
    run: KrylovRun
    path: HybridPath
    evidence: Evidence

    @property
    def freedom(self) -> float:
        return float(
            self.path.modes.rows - self.path.residual_freedom(self.evidence.choice.positions)[0, 0]
        )

    def posterior(self) -> IteratedPosterior:
        path = IteratedPosterior(**self.run.lifted(self.path).fields())
        path.products_per_step = self.path.products_per_step
        path.most_likely, path.noise = self.evidence.choice, self.evidence.variance
        path.mean = path.solutions(self.evidence.choice.positions)
        path.variance = self.evidence.cautious[1] * self._sampled_variance()
        return path

    def _sampled_variance(self) -> Array:
        """From the error of the same fit to a truth and noise drawn from the model, with σ = 1."""
        from scipy.ndimage import uniform_filter1d

        operator, positions, rng = (
            self.run.operator,
            self.evidence.cautious[0],
            np.random.default_rng(1),
        )
        truth = np.exp(-positions[0] / 2) * rng.standard_normal(operator.shape[1])
        data = operator.forward(truth) + rng.standard_normal(operator.shape[0])
        run = KrylovRun(operator, data, [], self.run.limit)
        fitted = run.lifted(run.hybrid(len(self.path.projected))).solutions(positions)
        return uniform_filter1d(
            (fitted - operator.lift(truth)[:, None]) ** 2, NEIGHBOURS, axis=0
        ).clip(0)


def iterated_rivals(
    problem: Problem, column: int, rows: Rows, freedom: float
) -> Iterator[Iterated]:
    """`freedom`: that of the best coarse fit."""
    design = problem.design
    rows = rows.take(np.array([column]))
    for name, operator in (("l2", Whitened(design)), ("fractional s=1", WhitenedInRkhs(design))):
        yield (found := _iterate(name, operator, problem.data[:, column], rows))
        freedom = max(freedom, found.freedom) if name == "l2" else freedom
    if design.space.differentiable(1).dimension == 1 and freedom > saturation(design):
        for order in FINE_ORDERS:
            yield _iterate(
                f"h{order}", WhitenedByWalk(design, order), problem.data[:, column], rows
            )


def _iterate(name: str, operator: Whitened, data: Array, rows: Rows) -> Iterated:
    probes = probes_of(operator, probe_signs(len(data)), MAX_ITERATIONS)
    run = KrylovRun(operator, data, probes, MAX_ITERATIONS)

    def has_converged(path: HybridPath) -> bool:
        evidence = weigh(path, rows)
        # No closer than the noise lets the solution be known.
        noise = np.sqrt(evidence.variance[0] * rows.count / rows.total[0])
        path.tolerance = float(np.clip(noise, 1e-10, path.tolerance))
        return not path.cut_short(evidence.choice.positions - LOOK_AHEAD)[0]

    path = run.until(has_converged)
    return Iterated(name, run, path, weigh(path, rows))
