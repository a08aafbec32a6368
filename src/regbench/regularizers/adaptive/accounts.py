"""An account of the data: a model of the noise, with the priors compared under it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regbench.linalg.modes import euclidean_factor
from regbench.problem.arrays import Array, column_squares
from regbench.problem.problem import Design, Problem
from regbench.regularizers.adaptive.coarse import coarse
from regbench.regularizers.adaptive.comparison import (
    Contender,
    contend,
    freedom_of,
    means_of,
    winners,
)
from regbench.regularizers.adaptive.evidence import Rows
from regbench.regularizers.adaptive.noise import (
    Noise,
)
from regbench.regularizers.adaptive.priors import (
    Prior,
    fine_priors,
    focused_priors,
    has_mesh,
    priors,
    scouts,
)

# Priors with fine detail are tried where a fit uses this share of the coarse functions,
# along each axis.
SATURATED = 0.4
# A prior's spectrum to this power is a little smoother.
SMOOTHER = 1.1


def saturation(design: Design) -> float:
    """The degrees of freedom past which the coarse functions may hold a fit back."""
    space = coarse(design)[0].space
    return SATURATED ** space.differentiable(1).dimension * space.size


@dataclass(eq=False)
class Account:
    """Of these `columns` of the original problem."""

    original: Problem
    noise: Noise
    columns: Array
    sigma: float | None = None

    @cached_property
    def problem(self) -> Problem:
        design, noise = self.original.design, self.noise
        if noise.is_white:
            return self.original

        def whitened() -> Design:
            return Design(
                noise.whitened_operator(design.operator), design.space, is_large=design.is_large
            )

        own = design.once(noise.name, whitened) if noise.correlation else whitened()
        return Problem(own, noise.whiten(self.original.data[:, self.columns]))

    @cached_property
    def rows(self) -> Rows:
        design, total = self.problem.design, column_squares(self.problem.data)
        if not design.is_direct:
            return Rows(
                design.rows,
                total,
                0 if design.rows <= design.space.size else None,
                None,
                self.sigma,
            )
        modes = euclidean_factor(design).modes(self.problem)
        spare = modes.rows - len(modes.singular_values)
        return Rows(design.rows, total, spare, modes.outside_residual, self.sigma)

    @cached_property
    def scouts(self) -> list[Contender]:
        """A few cheap priors, by which a noise model's parameters are found."""
        rows = Rows(self.problem.design.rows, column_squares(self.problem.data))
        return [contend(self.problem, prior, rows) for prior in scouts(self.problem.design)]

    @cached_property
    def contenders(self) -> list[Contender]:
        design = self.problem.design
        found = [contend(self.problem, prior, self.rows) for prior in priors(design)]
        best = winners(found)
        is_saturated = freedom_of(found, best) > (
            saturation(design) if has_mesh(design) else np.inf
        )

        def enter(prior: Prior, suited: Array, charge: float = 0.0) -> None:
            found.append(contend(self.problem, prior, self.rows))
            found[-1].handicap = np.where(suited, charge, np.inf)

        if has_mesh(design) and design.space.differentiable(1).dimension == 1:
            for prior, suited in focused_priors(design, means_of(found, best)):
                enter(prior, suited, self.rows.charge)
        # Each costs an SVD, so the smoother is tried only if the rougher gains by a step that way.
        for prior in fine_priors(design) if design.is_direct else ():
            if is_saturated.any():
                enter(prior, is_saturated)
                smoother = contend(self.problem, replace(prior, power=SMOOTHER), self.rows)
                is_saturated &= smoother.evidence.score < found[-1].evidence.score + 1
        return found

    @property
    def overhead(self) -> float:
        """What takes a score in the whitened rows to one in the original rows, with its charges."""
        count, noise = self.original.design.rows, self.noise
        charges = noise.parameters * float(np.log(count)) + noise.improbability
        return noise.log_determinant(count) / 2 + charges

    @cached_property
    def best(self) -> Array:
        return winners(self.contenders)

    @cached_property
    def freedom(self) -> Array:
        """The degrees of freedom of each right-hand side's winner."""
        return freedom_of(self.contenders, self.best)

    def score(self, contenders: list[Contender]) -> Array:
        return np.min([c.evidences for c in contenders], axis=0) + self.overhead

    def _hats(self, contenders: list[Contender]) -> Iterator[tuple[Array, Array, Array]]:
        """Each winner's right-hand sides, and its hat matrices' vectors and eigenvalues."""
        best = winners(contenders)
        for index in np.unique(best):
            own, contender = best == index, contenders[index]
            modes, operator = contender.path.modes, contender.design.operator
            passed = contender.path.filters(contender.evidence.choice.positions[own])[0]
            live = passed.max(axis=0) > 1e-6
            vectors, passed = modes.vectors[:, live] / modes.singular_values[live], passed[:, live]
            if modes.offset_noise is not None:
                vectors = np.hstack([vectors, modes.offset_noise])
                passed = np.hstack([passed, np.ones((len(passed), modes.offset_noise.shape[1]))])
            yield own, operator @ vectors, passed

    def residuals(self, contenders: list[Contender]) -> tuple[Array, Array]:
        """The winners' fitted values, and 1 − the hat matrix's diagonal."""
        leverage = np.empty(self.problem.data.shape)
        for own, vectors, passed in self._hats(contenders):
            leverage[:, own] = vectors**2 @ passed.T
        fitted = self.original.design.operator @ means_of(contenders, winners(contenders))
        return fitted, np.clip(1 - leverage, 1e-9, 1)

    @property
    def lag_excess(self) -> Array:
        """By how many standard deviations the likelihood rises with a correlation of neighbours."""
        excess, data = np.empty(self.problem.columns), self.problem.data
        for own, vectors, passed in self._hats(self.contenders):
            misfits = data[:, own] - vectors @ (passed.T * (vectors.T @ data[:, own]))
            left = len(data) - passed.sum(axis=1)
            noise = np.vecdot(misfits.T, data[:, own].T) / left
            seen = np.vecdot(misfits[1:].T, misfits[:-1].T) / noise
            excess[own] = (seen + passed @ np.vecdot(vectors[1:].T, vectors[:-1].T)) / left**0.5
        return excess
