"""The regression rows of f(x) = ∫ φ(r)·g[u](x, r) dr, from inputs known in equal steps."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np

from regbench.errors import InputError
from regbench.linalg.reduction import RowReducer
from regbench.problem.arrays import Array
from regbench.problem.basis import Basis, Measure, midpoints
from regbench.problem.problem import Design
from regbench.problem.space import Space

Kind = Literal["integral", "nonlocal", "nonlinear", "aggregation", "convolution"]
# What a coarser basis cannot hold leaves a smooth residual, which would pass for correlated noise.
FINE_BASIS = 200
BLOCK_ENTRIES = 1_000_000


@dataclass(frozen=True)
class Samples:
    """u and u′, one row an input function, at `per_step` equal steps to each mesh step dx."""

    values: Array
    slopes: Array
    dx: float
    per_step: int

    @property
    def row_weight(self) -> float:
        return float(np.sqrt(self.dx / len(self.values)))

    def integrand(
        self, kind: Kind, function: int, centres: Array, cells: Array, split: int
    ) -> Array:
        """g(x, r) at the indices x, and the midpoints r of these cells of width dx/split."""
        u, du, x = self.values[function], self.slopes[function], centres[:, None]
        r = (2 * cells + 1) * (self.per_step // (2 * split))
        match kind:
            case "integral":
                return u[x + r] + u[x - r]
            case "nonlocal":
                return u[x + r] + u[x - r] - 2 * u[x]
            case "nonlinear":
                return u[x] * (du[x + r] + du[x - r])
            case "aggregation":
                return du[x] * (u[x - r] - u[x + r]) + u[x] * (du[x - r] - du[x + r])
            case "convolution":
                return u[x - r]

    def apply(self, kind: Kind, centres: Array, kernel: Array, split: int) -> Array:
        """(functions × centres): f by the midpoint rule, from φ on cells of width dx/split."""
        cells, outputs = np.flatnonzero(kernel), np.empty((len(self.values), len(centres)))
        for function, own in self.blocks(len(centres), len(cells)):
            integrand = self.integrand(kind, function, centres[own], cells, split)
            outputs[function, own] = integrand @ kernel[cells]
        return outputs * self.dx / split

    def blocks(self, centres: int, cells: int) -> Iterator[tuple[int, slice]]:
        """Each function's centres, a few at a time."""
        count = max(BLOCK_ENTRIES // max(cells, 1), 1)
        for function, first in product(range(len(self.values)), range(0, centres, count)):
            yield function, slice(first, first + count)


class Rows:
    """The weighted rows in a basis. Going through them adds up ρ ∝ Σ|g| on the mesh's midpoints."""

    def __init__(self, kind: Kind, samples: Samples, centres: Array, basis: Basis) -> None:
        self.kind, self.samples, self.centres, self.basis = kind, samples, centres, basis
        self._points = midpoints(basis.radius, round(basis.radius / samples.dx))
        self._masses = np.zeros(len(self._points))

    def _blocks(self) -> Iterator[tuple[int, slice, Array]]:
        samples, cells = self.samples, np.arange(len(self._points))
        values = self.basis.values(self._points) * (samples.dx * samples.row_weight)
        for function, own in samples.blocks(len(self.centres), len(cells)):
            integrand = samples.integrand(self.kind, function, self.centres[own], cells, 1)
            self._masses += np.abs(integrand).sum(axis=0)
            yield function, own, integrand @ values
        if not self._masses.any():
            raise InputError("the input functions reach no part of the kernel")

    @property
    def measure(self) -> Measure:
        return Measure(self._points, self._masses / self._masses.sum())

    @property
    def _space(self) -> Space:
        return self.basis.space(self.basis.gram(self.measure))

    def design(self) -> Design:
        functions, size = len(self.samples.values), self.basis.size
        rows = np.empty((functions, len(self.centres), size))
        for function, own, block in self._blocks():
            rows[function, own] = block
        units = np.repeat(np.arange(functions), len(self.centres))
        is_fine = size >= min(len(self._points), FINE_BASIS)
        return Design(rows.reshape(-1, size), self._space, units=units, residual_is_noise=is_fine)

    def reduced(self, data: Array, folds: int) -> tuple[Design, Array]:
        """With the weighted `data`, (functions × centres); the functions are dealt to the folds."""
        reducer = RowReducer(folds)
        for function, own, block in self._blocks():
            reducer.add(np.c_[block, data[function, own]], function % folds)
        return reducer.finish(self._space, 1.0)
