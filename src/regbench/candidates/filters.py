"""Paths that filter one factorisation: every criterion over them is a matrix product."""

from abc import abstractmethod
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from regbench.candidates.base import MARGIN, Candidates, Reach
from regbench.linalg.modes import Modes
from regbench.problem.arrays import Array, Diagonal, Matrix, column_squares, same
from regbench.problem.space import Truth

# The search reaches this far past the spectrum, in log λ: the bias is at rounding level at the
# low end, and a millionth of the top mode passes at the high end.
REACH_BELOW, REACH_ABOVE = 32.0, 14.0
# The exponential overflows a little past this.
LOG_LIMIT = 700.0
NULL_SHARE = 0.01


@dataclass(eq=False)
class FilterPath(Candidates):
    modes: Modes

    @abstractmethod
    def filters(self, positions: Array) -> tuple[Array, Array]:
        """f and g = 1 − f, each (positions × modes)."""

    @property
    def width(self) -> int:
        return self.modes.beta.shape[1]

    @property
    def energy(self) -> Array:
        return self.modes.beta**2

    @property
    def unregularised(self) -> Array:
        """The unregularised coefficients."""
        return self.modes.beta / self.modes.singular_values[:, None]

    def trace_filters(self, grid: Array) -> tuple[Array, Array, Array]:
        """f, g and multiplicities w such that Σ w·h(f, g) is the trace of h."""
        return *self.filters(grid), np.ones(len(self.modes.singular_values))

    def solutions(self, positions: Array) -> Array:
        passed, _ = self.filters(positions)
        solutions = self.modes.vectors @ (passed.T * self.unregularised)
        return solutions if self.modes.offset is None else solutions + self.modes.offset

    def residuals(self, grid: Array) -> Array:
        _, damped = self.filters(grid)
        residuals = damped**2 @ self.energy
        residuals += self.modes.outside_residual
        return residuals

    def residuals_at(self, positions: Array) -> Array:
        _, damped = self.filters(positions)
        return column_squares(damped.T * self.modes.beta) + self.modes.outside_residual

    def unresolved(self, positions: Array) -> Array:
        shaped = self.modes.singular_values < self.modes.resolved
        if not shaped.any():
            return super().unresolved(positions)
        return self.filters(positions)[0][:, shaped.argmax()] > 0.01

    def null_weights(self, grid: Array) -> Array | None:
        """How much of the null_part each candidate holds."""
        return None

    def distances(self, grid: Array, matrix: Matrix, target: Array) -> Array:
        modes, unregularised = self.modes, self.unregularised
        if not isinstance(modes.vectors, np.ndarray):
            return super().distances(grid, matrix, target)
        images = matrix @ modes.vectors
        if modes.offset is not None:
            target = target - matrix @ modes.offset
        weights = self.null_weights(grid)
        null_part = None if weights is None else matrix @ modes.null_part
        outside = np.zeros(1)
        if null_part is None and len(images) > 1.5 * images.shape[1]:
            basis, images = np.linalg.qr(images)
            inside = basis.T @ target
            outside, target = column_squares(target - basis @ inside), inside
        distances = np.empty((len(grid), self.width))
        filters, _ = self.filters(grid)
        if self.width < len(grid) // 8 and null_part is None:
            targets = np.broadcast_to(target, (len(images), self.width))
            for column in range(self.width):
                misfit = (images * unregularised[:, column]) @ filters.T - targets[:, column, None]
                distances[:, column] = column_squares(misfit)
            return distances + outside
        for index, passed in enumerate(filters):
            misfit = (images * passed) @ unregularised
            misfit -= target
            if weights is not None:
                misfit += weights[index] * null_part
            distances[index] = column_squares(misfit)
        return distances + outside

    def errors(self, grid: Array, truth: Truth) -> Array:
        modes = self.modes
        if not same(modes.orthonormal_in, truth.root) or self.null_weights(grid) is not None:
            return super().errors(grid, truth)
        whitened = truth.root @ truth.coefficients
        true = modes.vectors.T @ (truth.root.T @ whitened)
        unreachable = np.sum((whitened - truth.root @ (modes.vectors @ true)) ** 2)
        # f·noise − g·truth, squared: expanding (f·unregularised − truth)² cancels at small noise.
        noise = self.unregularised - true[:, None]
        passed, damped = self.filters(grid)
        bias = damped**2 @ true**2 + unreachable
        return passed**2 @ noise**2 - 2 * (passed * damped * true) @ noise + bias[:, None]

    def variances(self, grid: Array, root: Matrix) -> Array:
        """E‖root·(c − E c)‖² under white noise of unit variance."""
        modes = self.modes
        if isinstance(modes.vectors, Diagonal):
            norms = (root @ modes.vectors.entries) ** 2
        else:
            norms = column_squares(root @ modes.vectors)
        fixed = 0.0 if modes.offset_noise is None else np.sum((root @ modes.offset_noise) ** 2)
        passed, _ = self.filters(grid)
        return (passed / modes.singular_values) ** 2 @ norms + fixed


@dataclass(eq=False)
class TikhonovPath(FilterPath):
    """f = e^power/(e^power + λ) at position log λ. `confined` drops the null_part out of the FSOI."""

    power: float = 1.0
    confined: bool = True
    _latest: tuple[Array, Array, Array] | None = field(default=None, init=False, repr=False)

    discrete = False

    @cached_property
    def log_cutoffs(self) -> Array:
        """log e^power: the position at which each mode is half passed."""
        return 2 * self.power * np.log(self.modes.singular_values)

    def grid(self, step: float, reach: Reach = Reach.WHOLE) -> Array:
        low, high = (
            (self.log_cutoffs.min(), self.log_cutoffs.max())
            if len(self.log_cutoffs)
            else (0.0, 0.0)
        )
        within_spectrum, resolved = reach is Reach.SPECTRUM, self.modes.resolved
        if reach is not Reach.WHOLE and (self.modes.singular_values < resolved).any():
            low = min(2 * self.power * np.log(resolved), high)
        elif not within_spectrum:
            low -= REACH_BELOW
        if not within_spectrum:
            high += REACH_ABOVE
        # From the top down in whole steps: the lowest mode is rounding, and must not move the grid.
        steps = max(2, int(np.ceil((high - low) / step - 1e-6)))
        if within_spectrum and high - low > 2 * step:
            step = (high - low) / steps
        return high + step * np.arange(-steps - MARGIN, MARGIN + 1)

    def filters(self, positions: Array) -> tuple[Array, Array]:
        # A criterion asks for the same grid several times.
        if self._latest is None or self._latest[0] is not positions:
            passed, damped = tikhonov_filters(positions, self.log_cutoffs)
            damped[positions == -np.inf] = 0
            passed.flags.writeable = damped.flags.writeable = False
            self._latest = positions, passed, damped
        return self._latest[1:]

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_latest": None}

    def lam(self, positions: Array) -> Array:
        with np.errstate(over="ignore"):
            return np.exp(positions)

    def position(self, lam: float) -> float:
        return float(np.log(lam)) if lam > 0 else -np.inf

    def null_weights(self, grid: Array) -> Array | None:
        if self.confined or self.modes.null_part is None:
            return None
        return np.where(np.isfinite(grid), np.exp(-grid), 0)

    def solutions(self, positions: Array) -> Array:
        solutions = super().solutions(positions)
        weights = self.null_weights(positions)
        return solutions if weights is None else solutions + weights * self.modes.null_part

    def clear_of_null_part(self, positions: Array) -> Array:
        """These positions, raised where the null_part would be a sizeable part of the estimate."""
        if self.confined or self.modes.null_part is None:
            return positions
        sizes = column_squares(super().solutions(positions))
        least = np.log(column_squares(self.modes.null_part) / (NULL_SHARE**2 * sizes)) / 2
        return np.fmax(positions, np.where(sizes > 0, least, -np.inf))


def tikhonov_filters(positions: Array, log_cutoffs: Array) -> tuple[Array, Array]:
    top = log_cutoffs.max(initial=-np.inf)
    shifted, depths = positions - top, top - log_cutoffs
    if shifted.min() > -LOG_LIMIT and shifted.max() + depths.max(initial=0) < LOG_LIMIT:
        ratio = np.dot(np.exp(shifted)[:, None], np.exp(depths)[None])  # twice as fast as outer
    else:
        ratio = positions[:, None] - log_cutoffs
        np.exp(np.clip(ratio, -LOG_LIMIT, LOG_LIMIT, out=ratio), out=ratio)
    passed = ratio + 1
    np.reciprocal(passed, out=passed)
    ratio *= passed
    return passed, ratio


@dataclass(eq=False)
class TruncatedPath(FilterPath):
    """f = 1 on the first k modes and 0 after, at position k."""

    def grid(self, step: float, reach: Reach = Reach.WHOLE) -> Array:
        least = 0 if reach is Reach.WHOLE else self.modes.resolved
        kept = counts(
            int((self.modes.singular_values >= least).sum()), every_up_to=1000, growth=1.005
        )
        return self.entries[kept.astype(int) - 1]

    @property
    def entries(self) -> Array:
        """The position at which each mode enters."""
        return np.arange(1.0, len(self.modes.singular_values) + 1)

    def filters(self, positions: Array) -> tuple[Array, Array]:
        passed = (self.entries <= positions[:, None]).astype(float)
        return passed, 1 - passed

    def position(self, lam: float) -> float:
        # As everywhere, 0 stands for no regularization.
        return float(min(lam or np.inf, len(self.modes.singular_values)))


def counts(largest: int, every_up_to: int, growth: float) -> Array:
    """largest … 1: every count up to a point, and geometric steps above it."""
    steps = int(np.log(max(largest / every_up_to, 1)) / np.log(growth)) + 2
    sparse = np.geomspace(min(every_up_to, largest), largest, steps).round()
    return np.unique(np.r_[1 : min(every_up_to, largest) + 1, sparse])[::-1].astype(float)
