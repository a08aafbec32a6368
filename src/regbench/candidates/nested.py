"""Least squares on the first k functions of a fixed basis, at position k."""

from dataclasses import dataclass

import numpy as np

from regbench.candidates.truncated import TruncatedPath
from regbench.problem.arrays import Array, Diagonal, Matrix, column_squares


@dataclass(eq=False)
class NestedPath(TruncatedPath):
    """Selectors search the dimensions that have full rank; a fixed one may lie beyond them."""

    functions: Array
    seen: Array
    core: Array
    data: Array
    outside: Array
    radii: Array | None

    @property
    def entries(self) -> Array:
        return self.seen + 1.0

    def position(self, lam: float) -> float:
        return float(min(lam or np.inf, self.functions.shape[1]))

    def solutions(self, positions: Array) -> Array:
        solutions = super().solutions(positions)
        for dimension in np.unique(positions[positions > self.entries[-1]]):
            chosen, functions = positions == dimension, self.functions[:, : int(dimension)]
            fitted = np.linalg.lstsq(self.core @ functions, self.data[:, chosen])[0]
            solutions[:, chosen] = functions @ fitted
        if self.radii is not None:
            solutions *= column_squares(solutions) <= self.radii[positions.astype(int) - 1] ** 2
        return solutions

    def residuals_at(self, positions: Array) -> Array:
        return column_squares(self.core @ self.solutions(positions) - self.data) + self.outside

    def separations(self, changes: Array) -> Array:
        """In the norm of the coefficients, since the modes are orthonormal only in the data."""
        # Each change is a run of modes, and all start at the same one: one running sum serves.
        first, lengths = np.flatnonzero(changes.any(axis=0))[0], np.count_nonzero(changes, axis=1)
        vectors, plain = self.modes.vectors, self.unregularised
        total, sizes = np.zeros((len(vectors), self.width)), []
        for mode in range(first, first + lengths.max()):
            total += np.outer(vectors[:, mode], plain[mode])
            sizes.append(column_squares(total))
        return np.array(sizes)[lengths - 1]

    def noise_gains(self, grid: Array) -> Array:
        return self.filters(grid)[0] @ column_squares(self.modes.vectors)

    def distances(self, grid: Array, matrix: Matrix, target: Array) -> Array:
        distances = super().distances(grid, matrix, target)
        if self.radii is None:
            return distances
        size = len(self.functions)
        norms = super().distances(grid, Diagonal(np.ones(size)), np.zeros((size, 1)))
        cut = norms > self.radii[grid.astype(int) - 1, None] ** 2
        return np.where(cut, column_squares(target), distances)
