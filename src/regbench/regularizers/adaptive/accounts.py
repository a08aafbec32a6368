"""An account of the data: a model of the noise, with the priors compared under it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from regbench.problem.arrays import Array, column_squares
from regbench.problem.problem import Design, Problem
from regbench.regularizers.adaptive.coarse import coarse
from regbench.regularizers.adaptive.comparison import (
    Contender,
    contend,
    freedom_of,
    hats_of,
    likeliest,
    means_of,
    winners,
)
from regbench.regularizers.adaptive.evidence import Rows
from regbench.regularizers.adaptive.noise import Noise
from regbench.regularizers.adaptive.priors import (
    Prior,
    fine_priors,
    focused_priors,
    has_mesh,
    is_quick,
    plain_factor,
    priors,
    scouts,
)

# Priors with fine detail are tried where a fit uses this share of the coarse functions,
# along each axis.
SATURATED = 0.4
# Up to this many times that, a smooth prior loses under one in log-likelihood by being coarse.
TWIN_ROOM = 1.5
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

    def _whitened(self, design: Design) -> Design:
        is_shared = bool(self.noise.correlation)

        def compute() -> Design:
            operator = self.noise.whitened_operator(design.operator)
            return Design(operator, design.space, is_large=design.is_large, is_shared=is_shared)

        return design.once(self.noise.name, compute) if is_shared else compute()

    @cached_property
    def _on_splines(self) -> Problem:
        """The coarse problem, which is whitened without the operator itself."""
        design, _ = coarse(self.original.design)
        if self.noise.is_white:
            return self.original.changed(design=design)
        data = self.noise.whiten(self.original.data[:, self.columns])
        return Problem(self._whitened(design), data)

    @cached_property
    def problem(self) -> Problem:
        if self.noise.is_white:
            return self.original
        if (splines := coarse(self.original.design)[1]) is None:
            return self._on_splines
        design = self._whitened(self.original.design)
        design.once("coarse", lambda: (self._on_splines.design, splines))
        return self._on_splines.changed(design=design)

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
        modes = plain_factor(design).modes(self.problem)
        spare = modes.rows - len(modes.singular_values)
        return Rows(design.rows, total, spare, modes.outside_residual, self.sigma)

    @cached_property
    def scouts(self) -> list[Contender]:
        """A few cheap priors, by which a noise model's parameters are found."""
        problem, design = self._on_splines, self.original.design
        rows = Rows(design.rows, column_squares(problem.data))
        found = (contend(problem, prior, rows) for prior in scouts(design))
        return [replace(contender, splines=coarse(design)[1]) for contender in found]

    @cached_property
    def contenders(self) -> list[Contender]:
        design = self.problem.design
        found = [contend(self.problem, prior, self.rows) for prior in priors(design)]
        if not has_mesh(design):
            return found
        # This only steers which priors come next, and is not worth writing out large vectors for.
        best = likeliest(found) if is_quick(design) else winners(found)
        return [*found, *self._focused(found, best), *self._fine(found, best)]

    def _entered(self, prior: Prior, suited: Array, charge: float = 0.0) -> Contender:
        contender = contend(self.problem, prior, self.rows)
        contender.handicap = np.where(suited, charge, np.inf)
        return contender

    def _focused(self, found: list[Contender], best: Array) -> Iterator[Contender]:
        design = self.problem.design
        if design.space.differentiable(1).dimension == 1:
            for prior, suited in focused_priors(design, means_of(found, best)):
                yield self._entered(prior, suited, self.rows.charge)

    def _fine(self, found: list[Contender], best: Array) -> Iterator[Contender]:
        """Each costs a factorisation, so it is tried only where it may add something."""
        design, rougher = self.problem.design, None
        suited = freedom_of(found, best) > saturation(design)
        for prior in fine_priors(design) if design.is_direct else ():
            for twin in (c for c in found if c.prior.name == prior.name):
                suited = suited & (twin.freedom > TWIN_ROOM * saturation(design))
            if rougher is not None and suited.any():
                # The rougher prior must gain by a step towards this one.
                smoother = contend(self.problem, replace(rougher.prior, power=SMOOTHER), self.rows)
                suited = suited & (smoother.evidence.score < rougher.evidence.score + 1)
            if suited.any():
                yield (rougher := self._entered(prior, suited))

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

    def of_winners(self, name: Literal["level", "variance"]) -> Array:
        """That part of each right-hand side's winning evidence."""
        values = np.array([getattr(contender.evidence, name) for contender in self.contenders])
        return values[self.best, np.arange(len(self.columns))]

    def score(self, contenders: list[Contender]) -> Array:
        return np.min([c.evidences for c in contenders], axis=0) + self.overhead

    @property
    def cautious_score(self) -> Array:
        """Of each right-hand side's winner, with its uncertainty."""
        scores = np.empty(len(self.columns))
        for index in np.unique(self.best):
            scores[self.best == index] = self.contenders[index].score[self.best == index]
        return scores + self.overhead

    def residuals(self, contenders: list[Contender]) -> tuple[Array, Array]:
        """The winners' fitted values, and 1 − the hat matrix's diagonal."""
        best, leverage = winners(contenders), np.empty(self._on_splines.data.shape)
        for own, vectors, passed in hats_of(contenders, best):
            leverage[:, own] = vectors**2 @ passed.T
        fitted = self.original.design.operator @ means_of(contenders, best)
        return fitted, np.clip(1 - leverage, 1e-9, 1)

    @property
    def lag_excess(self) -> Array:
        """By how many standard deviations the likelihood rises with a correlation of neighbours."""
        excess, data = np.empty(self.problem.columns), self.problem.data
        for own, vectors, passed in hats_of(self.contenders, self.best):
            misfits = data[:, own] - vectors @ (passed.T * (vectors.T @ data[:, own]))
            left = len(data) - passed.sum(axis=1)
            noise = np.vecdot(misfits.T, data[:, own].T) / left
            seen = np.vecdot(misfits[1:].T, misfits[:-1].T) / noise
            excess[own] = (seen + passed @ np.vecdot(vectors[1:].T, vectors[:-1].T)) / left**0.5
        return excess
