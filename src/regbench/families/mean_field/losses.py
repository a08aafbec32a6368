"""The two regressions that recover the kernel from snapshots of the density."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from regbench.problem.arrays import Array, Matrix
from regbench.problem.normal_form import from_normal_form
from regbench.problem.problem import Problem
from regbench.problem.space import Space

# Cells that ρ reaches less than this, relative to its peak, count as unexplored.
NEGLIGIBLE = 1e-6


@dataclass(frozen=True)
class Snapshots:
    """Densities (times × nodes) on a mesh of size `spacing`, a time `gap` apart."""

    densities: Array
    spacing: float
    gap: float
    viscosity: float

    def _steps(self, cells: int) -> Iterator[tuple[Array, Array, Array, Array, Array]]:
        """Between snapshots: u, u_t, u on the faces, and u at each distance to either side."""
        for before, after in zip(self.densities, self.densities[1:], strict=False):
            u = (before + after) / 2
            windows = sliding_window_view(np.pad(u, cells - 1), cells)
            left, right = windows[: len(u) - 1, ::-1], windows[cells:]
            yield u, (after - before) / self.gap, (u[1:] + u[:-1]) / 2, left, right

    def exploration(self, cells: int) -> Array:
        """ρ on the cells [lh, (l + 1)h], up to the last that is explored."""
        masses = sum(faces @ (left + right) for _, _, faces, left, right in self._steps(cells))
        masses = np.trim_zeros(np.where(masses > NEGLIGIBLE * np.max(masses), masses, 0), "b")
        return masses / masses.sum()

    def strong(self, averages: Matrix, space: Space) -> Problem:
        """Fit ∂ₓ(u·(K ∗ u)) to u_t − ν·u_xx; `averages` holds the basis on the cells."""
        from regbench.linalg.reduction import RowReducer

        reducer = RowReducer()
        for u, change, faces, left, right in self._steps(averages.shape[0]):
            columns = np.diff(faces[:, None] * ((left - right) @ averages), axis=0)
            target = change[1:-1] - self.viscosity * np.diff(u, 2) / self.spacing**2
            reducer.add(np.column_stack([columns, target]))
        return Problem(*reducer.finish(space, np.sqrt(self.spacing / (len(self.densities) - 1))))

    def self_test(self, averages: Matrix, space: Space) -> Problem:
        """The loss of Lang and Lu, in normal form so that nothing is divided by u."""
        matrix, vector = np.zeros((space.size, space.size)), np.zeros(space.size)
        for u, change, faces, left, right in self._steps(averages.shape[0]):
            velocities = self.spacing * ((left - right) @ averages)
            change = change - u * change.sum() / u.sum()
            flux = (
                self.spacing * np.cumsum(change)[:-1] - self.viscosity * np.diff(u) / self.spacing
            )
            # Noise can push u below zero, which would make the loss indefinite.
            weighted = np.sqrt(np.maximum(faces, 0))[:, None] * velocities
            matrix += weighted.T @ weighted
            vector += flux @ velocities
        weight = self.spacing / (len(self.densities) - 1)
        return from_normal_form(weight * matrix, weight * vector[:, None], space)
