"""The two regressions that recover the kernel from snapshots of the density."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from regbench.families.mean_field.potential import Potential, offset_distances
from regbench.linalg.reduction import RowReducer
from regbench.problem.arrays import Array, Matrix
from regbench.problem.normal_form import from_normal_form
from regbench.problem.operator_noise import noise_levels
from regbench.problem.problem import Problem
from regbench.problem.space import Space

# Cells that ρ reaches less than this, relative to its peak, count as unexplored.
NEGLIGIBLE = 1e-6
# About this many snapshots are enough to gauge the noise in the operator.
PROBED = 40

Loss = Literal["strong", "self_test"]


def _on_faces(u: Array, axis: int) -> Array:
    return (np.delete(u, 0, axis) + np.delete(u, -1, axis)) / 2


@dataclass(frozen=True)
class Snapshots:
    """Densities (times × nodes, or × nodes²) on a mesh of size `spacing`, a time `gap` apart."""

    densities: Array
    spacing: float
    gap: float
    viscosity: float

    @property
    def dimension(self) -> int:
        return self.densities.ndim - 1

    @property
    def _weight(self) -> float:
        return self.spacing**self.dimension / (len(self.densities) - 1)

    def _midpoints(self) -> Array:
        return (self.densities[1:] + self.densities[:-1]) / 2

    def _sides(self, u: Array, cells: int) -> tuple[Array, Array]:
        """On a line: u at each distance to the left of each face, and to the right."""
        windows = sliding_window_view(np.pad(u, cells - 1), cells)
        return windows[: len(u) - 1, ::-1], windows[cells:]

    def _steps(self, averages: Matrix) -> Iterator[tuple[Array, Array, list[Array]]]:
        """Between snapshots: u, u_t, and for each axis K ∗ u on its faces, a column a function."""
        cells, changes = averages.shape[0], np.diff(self.densities, axis=0) / self.gap
        if self.dimension == 1:
            for u, change in zip(self._midpoints(), changes, strict=True):
                yield u, change, [self.spacing * (np.subtract(*self._sides(u, cells)) @ averages)]
            return
        distances = offset_distances(self.densities.shape[1], self.dimension)
        ramps = np.clip(distances.ravel() - np.arange(cells)[:, None], 0, 1)
        # Each function's integral, over the step by which its field is then differenced.
        potentials = Potential(
            (averages.T @ ramps).reshape(-1, *distances.shape), self.dimension, self.spacing
        )
        for u, change in zip(self._midpoints(), changes, strict=True):
            fields = np.moveaxis(potentials.field(u), 0, -1)
            yield u, change, [np.diff(fields, axis=axis) for axis in range(self.dimension)]

    def exploration(self, cells: int) -> Array:
        """ρ on the cells [lh, (l + 1)h], up to the last that is explored: the law of distances."""
        if self.dimension == 1:
            masses = sum(
                _on_faces(u, 0) @ np.add(*self._sides(u, cells)) for u in self._midpoints()
            )
        else:
            distances = offset_distances(self.densities.shape[1], self.dimension)
            axes = range(1, self.dimension + 1)
            powers = np.abs(np.fft.rfftn(self._midpoints(), distances.shape, axes)) ** 2
            pairs = np.fft.irfftn(powers.sum(axis=0), distances.shape, range(self.dimension))
            # A pair of nodes stands for the distances within half a step of theirs.
            shares = np.clip(1 - np.abs(distances.ravel() - np.arange(cells)[:, None] - 0.5), 0, 1)
            masses = shares @ pairs.ravel()
        masses = np.trim_zeros(np.where(masses > NEGLIGIBLE * np.max(masses), masses, 0), "b")
        return masses / masses.sum()

    def _strong_rows(self, averages: Matrix) -> Iterator[tuple[Array, Array]]:
        inner = slice(1, -1)
        for u, change, velocities in self._steps(averages):
            columns, target = np.zeros(1), change[(inner,) * u.ndim]
            for axis, velocity in enumerate(velocities):
                across = tuple(slice(None) if other == axis else inner for other in range(u.ndim))
                fluxes = _on_faces(u, axis)[..., None] * velocity
                columns = columns + np.diff(fluxes, axis=axis)[across] / self.spacing
                target = target - self.viscosity * np.diff(u, 2, axis)[across] / self.spacing**2
            yield columns.reshape(target.size, -1), target.ravel()

    def _self_test_rows(self, averages: Matrix) -> Iterator[tuple[Array, Array]]:
        """Rows of the operator, and their part of b̄."""
        for u, change, velocities in self._steps(averages):
            # Against a gradient, any flux with the divergence u_t serves: one axis after another.
            left = change - u * change.sum() / u.sum()
            for axis, velocity in enumerate(velocities):
                mean = np.broadcast_to(
                    left.mean(axis, keepdims=True) * (axis < u.ndim - 1), u.shape
                )
                flux = self.spacing * np.delete(np.cumsum(left - mean, axis), -1, axis)
                flux -= self.viscosity * np.diff(u, axis=axis) / self.spacing
                left, columns = mean, velocity.reshape(flux.size, -1)
                # Noise can push u below zero, which would make the loss indefinite.
                weights = np.sqrt(np.maximum(_on_faces(u, axis), 0)).reshape(-1, 1)
                yield weights * columns, flux.ravel() @ columns

    def strong(self, averages: Matrix, space: Space) -> Problem:
        """Fit ∇·(u·(K ∗ u)) to u_t − ν·Δu inside; `averages` holds the basis on the cells."""
        reducer = RowReducer()
        for rows_and_target in self._strong_rows(averages):
            reducer.add(np.column_stack(rows_and_target))
        return Problem(*reducer.finish(space, np.sqrt(self._weight)))

    def self_test(self, averages: Matrix, space: Space) -> Problem:
        """The loss of Lang and Lu, in normal form so that nothing is divided by u."""
        matrix, vector = np.zeros((space.size, space.size)), np.zeros(space.size)
        for rows, part in self._self_test_rows(averages):
            matrix += rows.T @ rows
            vector += part
        return from_normal_form(self._weight * matrix, self._weight * vector[:, None], space)

    def operator_noise(self, loss: Loss, averages: Matrix) -> Array:
        """EᵀE, for what as much noise again as the densities show would add to the operator."""
        level = min(np.median(noise_levels(u)) for u in (self.densities, self.densities.T))
        few = replace(self, densities=self.densities[:: max(len(self.densities) // PROBED, 1)])
        noise = level * np.random.default_rng(0).standard_normal(few.densities.shape)
        rows_of = Snapshots._strong_rows if loss == "strong" else Snapshots._self_test_rows
        shaken, gram = replace(few, densities=few.densities + noise), np.zeros(1)
        for (rows, _), (plain, _) in zip(
            rows_of(shaken, averages), rows_of(few, averages), strict=True
        ):
            rows -= plain
            gram = gram + rows.T @ rows
        return few._weight * gram
