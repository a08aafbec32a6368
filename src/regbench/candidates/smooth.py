"""Filters that vary smoothly with λ: their range, their derivatives and their evidence."""

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from regbench.candidates.base import Capability, Reach
from regbench.candidates.filters import FilterPath
from regbench.candidates.search import MARGIN
from regbench.problem.arrays import Array, cached_runs, column_squares

# The search reaches this far past the spectrum, in log λ: Tikhonov's bias is at rounding level at
# the low end, and a millionth of the top mode passes at the high end.
REACH_BELOW, REACH_ABOVE = 32.0, 14.0
# The exponential overflows a little past this.
LOG_LIMIT = 700.0
# The step of central differences in log λ: their error is 1e-5, and rounding stays below that.
DIFFERENCE = 0.01
# How much of a data-driven estimate may come from rounding in the normal equations.
NULL_SHARE = 0.01


@dataclass(eq=False)
class SmoothPath(FilterPath):
    """A filter at position log λ, under the penalty Σ c²/e^(power − 1).

    `confined` keeps the estimate in the identifiable space, whatever b̄ holds outside it.
    """

    power: float = 1.0
    confined: bool = True
    _latest: tuple[Array, Array, Array] | None = field(default=None, init=False, repr=False)

    gives = FilterPath.gives | {Capability.SMOOTH_FILTER, Capability.EVIDENCE}
    discrete = False

    @abstractmethod
    def cutoffs(self, singular_values: Array) -> Array:
        """The positions at which modes of these sizes are half passed."""

    @abstractmethod
    def limit(self, positions: Array) -> Array:
        """The limit of f/e^power as e tends to 0."""

    @property
    @abstractmethod
    def qualification(self) -> float | None:
        """q, if 1 − f falls like e^(−q) above the cut; None if no theorem covers the filter."""

    def _remembered(
        self, filters: Callable[[Array], tuple[Array, Array]], positions: Array
    ) -> tuple[Array, Array]:
        """A criterion asks for the filters on the same grid several times."""
        if self._latest is None or self._latest[0] is not positions:
            self._latest = positions, *filters(positions)
        return self._latest[1:]

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_latest": None}

    @property
    def pace(self) -> float:
        """How much faster than Tikhonov's this filter falls in log λ; searches go by that scale."""
        return 1.0

    @cached_property
    def _spectrum_ends(self) -> Array:
        """The cut-offs of the last mode, the last that rounding does not shape, and the first."""
        values = self.modes.singular_values
        if not len(values):
            return np.zeros(3)
        last, first = values.min(), values.max()
        return self.cutoffs(np.array([last, min(max(self.modes.resolved, last), first), first]))

    def grid(self, step: float, reach: Reach = Reach.WHOLE) -> Array:
        (low, resolved, high), step = self._spectrum_ends.tolist(), step / self.pace
        if reach is not Reach.WHOLE and resolved > low:
            low = resolved
        elif reach is not Reach.SPECTRUM:
            low -= REACH_BELOW / self.pace
        if reach is not Reach.SPECTRUM:
            high += REACH_ABOVE / self.pace
        # From the top down in whole steps: the lowest mode is rounding, and must not move the grid.
        steps = max(2, math.ceil((high - low) / step - 1e-6))
        if reach is Reach.SPECTRUM and high - low > 2 * step:
            step = (high - low) / steps
        return high + step * np.arange(-steps - MARGIN, MARGIN + 1)

    @np.errstate(over="ignore")
    def lam(self, positions: Array) -> Array:
        return np.exp(positions)

    def position(self, lam: float) -> float:
        return float(np.log(lam)) if lam > 0 else -np.inf

    def moved(self, positions: Array, step: float) -> Array:
        """The positions that are more regularised by this step in log λ."""
        return positions + step

    def slopes(self, grid: Array) -> Array:
        """dg/d log λ, from whichever of f and g is the smaller, and so the more accurate."""
        (f_less, g_less), (f_more, g_more) = (
            self.filters(self.moved(grid, step)) for step in (-DIFFERENCE, DIFFERENCE)
        )
        return np.where(f_less < 0.5, f_less - f_more, g_more - g_less) / (2 * DIFFERENCE)

    @cached_property
    def _penalty_weights(self) -> Array:
        """1/e^power, relative to the first mode's."""
        values = self.modes.singular_values
        depths = 2 * self.power * np.log(values.max(initial=0) / values)
        return np.exp(np.minimum(depths, LOG_LIMIT))

    def dual_slopes(self, grid: Array) -> tuple[Array, Array]:
        """−d(f/e^power)/d log λ up to a constant: for each mode, and outside the range."""
        less, more = (self.limit(self.moved(grid, step)) for step in (-DIFFERENCE, DIFFERENCE))
        top = self.modes.singular_values.max(initial=0) ** (2 * self.power)
        outside = top * (less - more) / (2 * np.sinh(DIFFERENCE))
        return self.slopes(grid) * self._penalty_weights, outside

    def movements(self, grid: Array) -> Array:
        return self.slopes(grid) ** 2 @ self.unregularised**2

    def penalties(self, grid: Array) -> Array:
        """The squared norm that the filter penalises."""
        logs = -self.power * np.log(self.modes.singular_values)
        return (self.filters(grid)[0] * np.exp(np.minimum(logs, LOG_LIMIT))) ** 2 @ self.energy

    def curvature(self, grid: Array) -> Array:
        """The signed curvature of (log residual, log penalty), positive at the L-curve's corner."""
        runs = cached_runs(len(grid), self.width)
        return np.concatenate([self._curvature(grid[run]) for run in runs])

    def _curvature(self, grid: Array) -> Array:
        slopes = self.slopes(grid)
        less, more = (self.slopes(self.moved(grid, step)) for step in (-DIFFERENCE, DIFFERENCE))
        bends = (more - less) / (2 * DIFFERENCE)
        passed, damped = self.filters(grid)

        def log_derivatives(
            factors: Array, sign: int, energy: Array, rest: Any
        ) -> tuple[Array, Array]:
            total = factors**2 @ energy
            total += rest
            first = (sign * factors * slopes) @ energy
            first /= total
            second = (slopes**2 + sign * factors * bends) @ energy
            second /= total
            second -= 2 * np.square(first, out=total)
            return first, second

        # In place, since with many right-hand sides and few modes these passes are the cost.
        du, ddu = log_derivatives(damped, 1, self.energy, self.modes.outside_residual)
        dv, ddv = log_derivatives(passed, -1, self._penalty_weights[:, None] * self.energy, 0)
        ddv *= du
        ddv -= np.multiply(ddu, dv, out=ddu)
        speed = np.add(np.square(du, out=du), np.square(dv, out=dv), out=du)
        ddv /= speed
        ddv /= np.sqrt(speed, out=speed)
        return ddv

    def evidence(self, grid: Array) -> Array:
        # Not its logarithm, which would cost one for each draw and has the same minimum.
        _, damped = self.filters(grid)
        values = damped @ self.energy
        values += self.modes.outside_residual
        values *= np.exp(self.log_determinants(grid) / max(self.modes.rows, 1))[:, None]
        return values

    def log_determinants(self, grid: Array) -> Array:
        """−Σ log g: that of the data's covariance, over the noise's."""
        _, damped, weights = self.trace_filters(grid)
        return -np.log(damped) @ weights

    @property
    def last_cutoff(self) -> float:
        return float(self._spectrum_ends[0])

    def spans(self, rank: int) -> bool:
        """Whether, as λ tends to 0, it fits any data in a range of this rank."""
        counts = self.modes.multiplicities
        return (len(self.modes.beta) if counts is None else int(counts.sum())) >= rank

    def null_weights(self, grid: Array) -> Array | None:
        if self.confined or self.modes.null_part is None:
            return None
        return np.where(np.isfinite(grid), self.limit(grid), 0)

    def clear_of_null_part(self, positions: Array) -> Array:
        if (weights := self.null_weights(positions)) is None:
            return positions
        sizes = column_squares(self.solutions_in_range(positions))
        allowed = NULL_SHARE * np.sqrt(sizes / column_squares(self.modes.null_part))
        grid = self.grid(1.0)
        least = np.interp(-np.log(allowed), -np.log(self.limit(grid)), grid)
        least = np.floor(least) if self.discrete else least
        return np.where((sizes > 0) & (weights > allowed), least, positions)
