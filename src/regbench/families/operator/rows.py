"""The regression rows of f(x) = ∫ φ(r)·g[u](x, r) dr, from inputs known on a lattice."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from regbench.errors import InputError
from regbench.problem.arrays import Array
from regbench.problem.basis import Basis, Measure, midpoints
from regbench.problem.problem import Design

Kind = Literal["integral", "nonlocal", "nonlinear", "aggregation", "convolution"]
# What a coarser basis cannot hold leaves a smooth residual, which would pass for correlated noise.
FINE_BASIS = 200


@dataclass(frozen=True)
class Lattice:
    """u and u′, one row an input function, at `per_step` equal steps to each mesh step dx."""

    values: Array
    slopes: Array
    dx: float
    per_step: int

    @property
    def row_weight(self) -> float:
        return float(np.sqrt(self.dx / len(self.values)))

    def integrand(self, kind: Kind, function: int, centres: Array, cells: int, split: int) -> Array:
        """g(x, r) at lattice indices x, and the midpoints r of `cells` cells of width dx/split."""
        u, du, x = self.values[function], self.slopes[function], centres[:, None]
        r = (2 * np.arange(cells) + 1) * (self.per_step // (2 * split))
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
        outputs = [
            self.integrand(kind, function, centres, len(kernel), split) @ kernel
            for function in range(len(self.values))
        ]
        return np.array(outputs) * self.dx / split


def assemble(kind: Kind, lattice: Lattice, centres: Array, basis: Basis) -> tuple[Design, Measure]:
    """The weighted rows in the basis, and ρ ∝ Σ|g| on the mesh's midpoints."""
    cells, functions = round(basis.radius / lattice.dx), len(lattice.values)
    points = midpoints(basis.radius, cells)
    values, masses = basis.values(points), np.zeros(cells)
    rows = np.empty((functions, len(centres), basis.size))
    for function in range(functions):
        integrand = lattice.integrand(kind, function, centres, cells, 1)
        masses += np.abs(integrand).sum(axis=0)
        rows[function] = integrand @ values
    if not masses.any():
        raise InputError("the input functions reach no part of the kernel")
    measure = Measure(points, masses / masses.sum())
    rows *= lattice.dx * lattice.row_weight
    units = np.repeat(np.arange(functions), len(centres))
    space = basis.space(basis.gram(measure))
    is_fine = basis.size >= min(cells, FINE_BASIS)
    operator = rows.reshape(-1, basis.size)
    return Design(operator, space, units=units, residual_is_noise=is_fine), measure
