"""The eight standard test problems, as collected in Hansen's Regularization Tools."""

from collections.abc import Callable
from itertools import product
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from regbench.families.base import Size
from regbench.families.linear import BoundableFamily, Model
from regbench.parameters.component import Count
from regbench.problem.arrays import Array, cached_runs
from regbench.problem.basis import gauss_measure, midpoints
from regbench.problem.toeplitz import ToeplitzOperator

# The operator, the truth and the grid.
Parts = tuple[Array, Array, Array]
Kernel = Callable[[Array, Array], Array]
Function = Callable[[Array], Array]
GAUSS_POINTS = 6


def shaw(n: int) -> Parts:
    t = midpoints(np.pi, n) - np.pi / 2
    kernel, cos, sin = np.empty((n, n)), np.cos(t), np.sin(t)
    for rows in cached_runs(n, n):
        kernel[rows] = ((cos[rows, None] + cos) * np.sinc(sin[rows, None] + sin)) ** 2 * np.pi / n
    truth = 2 * np.exp(-6 * (t - 0.8) ** 2) + np.exp(-2 * (t + 0.5) ** 2)
    return kernel, truth, t


def gravity(n: int) -> Parts:
    t, depth = midpoints(1, n), 0.25
    kernel = depth * (depth**2 + (t[:, None] - t) ** 2) ** -1.5
    return kernel / n, np.sin(np.pi * t) + np.sin(2 * np.pi * t) / 2, t


def foxgood(n: int) -> Parts:
    t = midpoints(1, n)
    return np.hypot(t[:, None], t) / n, t, t


def heat(n: int) -> Parts:
    t, z = midpoints(1, n), 20 * np.arange(1, n + 1) / n
    kernel = t**-1.5 * np.exp(-1 / (4 * t)) / (2 * np.sqrt(np.pi) * n)
    pieces = [3 * z**2 / 16, 0.75 + (z - 2) * (3 - z), 0.75 * np.exp(-2 * (z - 3))]
    truth = np.select([z < 2, z < 3, z <= 10], pieces)
    return ToeplitzOperator(kernel, np.zeros(n)).toarray(), truth, t


def _galerkin(n: int, kernel: Kernel, truth: Function, s_range: Array, t_range: Array) -> Parts:
    """In orthonormal box functions, by Gauss quadrature on each cell."""
    rules = [gauss_measure(np.linspace(a, b, n + 1), GAUSS_POINTS) for a, b in (s_range, t_range)]
    s, t = (rule.points.reshape(n, -1).T for rule in rules)
    ds, dt = (rule.weights[:GAUSS_POINTS] for rule in rules)
    ds, dt = ds / np.sqrt(ds.sum()), dt / np.sqrt(dt.sum())
    operator = np.zeros((n, n))
    for rows, (i, j) in product(cached_runs(n, n), np.ndindex(GAUSS_POINTS, GAUSS_POINTS)):
        operator[rows] += ds[i] * dt[j] * kernel(s[i][rows, None], t[j])
    return operator, dt @ truth(t), t.mean(axis=0)


def baart(n: int) -> Parts:
    span = np.array([0, np.pi])
    return _galerkin(n, lambda s, t: np.exp(s * np.cos(t)), np.sin, span / 2, span)


def phillips(n: int) -> Parts:
    def bump(x: Array) -> Array:
        return np.where(np.abs(x) < 3, 1 + np.cos(np.pi * x / 3), 0)

    span = np.array([-6, 6])
    return _galerkin(n, lambda s, t: bump(s - t), bump, span, span)


def deriv2(n: int) -> Parts:
    # The kernel is bilinear on each cell off the diagonal, so the integrals are exact.
    t = midpoints(1, n)
    kernel = np.minimum(t[:, None], t) * (np.maximum(t[:, None], t) - 1) + np.eye(n) / (6 * n)
    return kernel / n, t / np.sqrt(n), t


def wing(n: int) -> Parts:
    span = np.array([0, 1])
    operator, _, t = _galerkin(n, lambda s, t: t * np.exp(-s * t**2), np.zeros_like, span, span)
    return operator, ((t > 1 / 3) & (t < 2 / 3)) / np.sqrt(n), t


PROBLEMS = {f.__name__: f for f in (shaw, gravity, foxgood, heat, baart, phillips, deriv2, wing)}


class Classic(BoundableFamily):
    """A standard test problem with n unknowns and n data. As is the custom, the data are A·x."""

    name: Literal["shaw", "gravity", "foxgood", "heat", "baart", "phillips", "deriv2", "wing"] = (
        "shaw"
    )
    n: Annotated[Count, Field(ge=4)] = 64

    def size(self) -> Size:
        is_analytic = self.name in ("shaw", "gravity", "baart", "wing")
        return Size(self.n, self.n, seconds=1e-6 * self.n**2, low_rank=is_analytic)

    def model(self, rng: np.random.Generator) -> Model:
        operator, truth, grid = PROBLEMS[self.name](self.n)
        return Model.of_matrix(operator, truth, grid=grid, bounds=self.bounds)
