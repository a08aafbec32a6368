"""Filters that keep the first modes whole and drop the rest."""

from dataclasses import dataclass

import numpy as np

from regbench.candidates.base import Reach, counts
from regbench.candidates.filters import FilterPath
from regbench.problem.arrays import Array, column_squares


@dataclass(eq=False)
class TruncatedPath(FilterPath):
    """f = 1 on the first k modes and 0 after, at position k."""

    def grid(self, step: float, reach: Reach = Reach.WHOLE) -> Array:
        least = 0 if reach is Reach.WHOLE else self.modes.resolved
        rank = int((self.modes.singular_values >= least).sum())
        return self.entries[counts(rank, every_up_to=1000, growth=1.005).astype(int) - 1]

    @property
    def entries(self) -> Array:
        """The position at which each mode enters."""
        counts = self.modes.multiplicities
        return np.arange(1.0, len(self.modes.beta) + 1) if counts is None else np.cumsum(counts)

    def filters(self, positions: Array) -> tuple[Array, Array]:
        passed = (self.entries <= positions[:, None]).astype(float)
        return passed, 1 - passed

    def position(self, lam: float) -> float:
        # As everywhere, 0 stands for no regularization.
        return float(min(lam or np.inf, len(self.modes.singular_values)))

    def movements(self, grid: Array) -> Array:
        last = np.searchsorted(self.entries, grid, side="right") - 1
        counts = self.modes.multiplicities
        sizes = column_squares(self.modes.vectors) if counts is None else 1 / counts
        return self.unregularised[last] ** 2 * sizes[last, None]
