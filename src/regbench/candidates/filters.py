"""Paths that filter one factorisation: every criterion over them is a matrix product."""

from abc import abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from regbench.candidates.base import Candidates, Capability
from regbench.linalg.modes import Modes
from regbench.problem.arrays import (
    Array,
    Diagonal,
    Matrix,
    cached_runs,
    column_squares,
    same,
    uniform_scale,
)
from regbench.problem.space import Truth


@dataclass(eq=False)
class FilterPath(Candidates):
    modes: Modes

    gives = frozenset(
        {Capability.DEGREES_OF_FREEDOM, Capability.FILTER_FACTORS, Capability.NORMAL_ERROR}
    )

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
        weights = self.modes.multiplicities
        return *self.filters(grid), np.ones(len(self.modes.beta)) if weights is None else weights

    def residual_freedom(self, grid: Array) -> Array:
        _, damped, weights = self.trace_filters(grid)
        # m − Σf, without the subtraction that cancels when m is the rank.
        spare = self.modes.rows - weights.sum()
        # The weights of probes add up to m only to rounding, which must not pass for spare rows.
        return (spare * (spare > 1e-10 * self.modes.rows) + damped @ weights)[:, None]

    def solutions(self, positions: Array) -> Array:
        solutions, weights = self.solutions_in_range(positions), self.null_weights(positions)
        return solutions if weights is None else solutions + weights * self.modes.null_part

    def solutions_in_range(self, positions: Array) -> Array:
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
        if not np.count_nonzero(shaped):
            return super().unresolved(positions)
        return self.filters(positions)[0][:, shaped].max(axis=1, initial=0) > 0.01

    def null_weights(self, grid: Array) -> Array | None:
        """How much of the modes' null part each candidate holds."""
        return None

    def distances(self, grid: Array, matrix: Matrix, target: Array) -> Array:
        modes = self.modes
        if not isinstance(modes.vectors, np.ndarray):
            return super().distances(grid, matrix, target)
        images = matrix @ modes.vectors
        if modes.offset is not None:
            target = target - matrix @ modes.offset
        if (weights := self.null_weights(grid)) is None:
            return self.misfits(grid, images, target)
        null_part, filters = matrix @ modes.null_part, self.filters(grid)[0]
        misfits = (
            (images * passed) @ self.unregularised + weight * null_part - target
            for passed, weight in zip(filters, weights, strict=True)
        )
        return np.array(list(map(column_squares, misfits)))

    def misfits(self, grid: Array, images: Array, target: Array) -> Array:
        """‖images·(f·unregularised) − target‖² for each filter f."""
        unregularised, (filters, _), outside = self.unregularised, self.filters(grid), np.zeros(1)
        if len(images) > 1.5 * images.shape[1] and 4 * images.shape[1] < len(grid) * self.width:
            basis, images = np.linalg.qr(images)
            inside = basis.T @ target
            outside, target = column_squares(target - basis @ inside), inside
        distances = np.zeros((len(grid), self.width))
        if self.width < len(grid) // 8:
            targets = np.broadcast_to(target, (len(images), self.width))
            for column in range(self.width):
                coefficients = (filters * unregularised[:, column]).T
                for rows in cached_runs(len(images), len(grid), least=256):
                    misfit = images[rows] @ coefficients - targets[rows, column, None]
                    distances[:, column] += column_squares(misfit)
            return distances + outside
        for index, passed in enumerate(filters):
            misfit = (images * passed) @ unregularised
            misfit -= target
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

    def separations(self, changes: Array) -> Array:
        """The squared size, in the filter's own norm, of each row's change in the factors."""
        return changes**2 @ self.unregularised**2

    def noise_gains(self, grid: Array) -> Array:
        """The expected squared size, in that norm, of a candidate for white noise of variance 1."""
        passed, _, weights = self.trace_filters(grid)
        return passed**2 @ (weights / self.modes.singular_values**2)

    def risks(self, grid: Array, truth: Truth) -> tuple[Array, Array]:
        modes, root = self.modes, truth.root
        if modes.noiseless is None:
            return super().risks(grid, truth)
        if isinstance(modes.vectors, Diagonal):
            norms = (root @ modes.vectors.entries) ** 2
        elif scale := uniform_scale(root):
            norms = scale**2 * column_squares(modes.vectors)
        else:
            norms = column_squares(root @ modes.vectors)
        fixed = 0.0 if modes.offset_noise is None else np.sum((root @ modes.offset_noise) ** 2)
        variances = (self.filters(grid)[0] / modes.singular_values) ** 2 @ norms + fixed
        return replace(self, modes=modes.noiseless).errors(grid, truth)[:, 0], variances
