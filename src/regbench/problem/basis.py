"""Cells, hats and B-splines on [0, radius]: the one basis layer of the learned kernels."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np

from regbench.errors import InputError
from regbench.parameters.validation import suggest
from regbench.problem.arrays import Array
from regbench.problem.space import Space, Truth

BasisName = Literal["cells", "hats", "splines"]
DRAWN_POINTS = 240
MAX_INTERVALS = 2000


@dataclass(frozen=True)
class Measure:
    """Masses at points: ρ, or a quadrature of it."""

    points: Array
    weights: Array


@dataclass(frozen=True)
class Basis:
    """B-splines of one degree on equal intervals, and zero beyond; 0 is cells and 1 is hats."""

    radius: float
    intervals: int
    degree: int

    @classmethod
    def named(cls, name: BasisName, radius: float, intervals: int, degree: int = 3) -> Basis:
        return cls(radius, intervals, {"cells": 0, "hats": 1, "splines": degree}[name])

    @property
    def size(self) -> int:
        return self.intervals + self.degree

    @property
    def spacing(self) -> float:
        return self.radius / self.intervals

    @cached_property
    def knots(self) -> Array:
        return np.pad(np.linspace(0, self.radius, self.intervals + 1), self.degree, mode="edge")

    @cached_property
    def centres(self) -> Array:
        """The centre of mass of each function."""
        return np.convolve(self.knots, np.ones(self.degree + 2), "valid") / (self.degree + 2)

    def _spline(self, coefficients: Array) -> Any:
        from scipy.interpolate import BSpline  # slow to import, and most jobs do without

        return BSpline(self.knots, coefficients, self.degree)

    def values(self, points: Array) -> Any:
        """The sparse (points × functions) matrix, for points in [0, radius]."""
        from scipy.interpolate import BSpline

        # With `extrapolate`, SciPy does not check their range, which it does one point at a time.
        return BSpline.design_matrix(points, self.knots, self.degree, extrapolate=True)

    def function(self, coefficients: Array, points: Array) -> Array:
        inside = points <= self.radius
        return np.where(inside, self._spline(coefficients)(np.minimum(points, self.radius)), 0)

    @cached_property
    def pieces(self) -> Array:
        """[i, j, p]: function i + j on interval i, in falling powers of the position within it."""
        nodes = (np.arange(self.degree + 1) + 0.5) / (self.degree + 1)
        points = (np.arange(self.intervals)[:, None] + nodes) * self.spacing
        # Each row of a design matrix stores its degree + 1 live functions in order.
        values = self.values(points.ravel()).data.reshape(self.intervals, len(nodes), len(nodes))
        return np.ascontiguousarray(np.linalg.solve(np.vander(nodes), values).transpose(0, 2, 1))

    def gram(self, measure: Measure) -> Array:
        """B in L²(measure); its diagonal alone for cells."""
        values = self.values(measure.points)
        gram = values.T @ values.multiply(measure.weights[:, None])
        return gram.diagonal() if self.degree == 0 else gram.toarray()

    def roughness(self, order: int) -> Array:
        """P with ‖Pc‖² = ∫ φ^(order)²; past the degree, difference quotients take over."""
        exact = min(order, self.degree)
        lower = Basis(self.radius, self.intervals, self.degree - exact)
        derivative = np.eye(self.size)
        if exact:
            derivative = self._spline(derivative).derivative(exact).c[: lower.size]
        if lower.degree == 0:
            rest = order - exact
            return np.diff(derivative, rest, axis=0) * self.spacing ** (0.5 - rest)
        lebesgue = gauss_measure(np.linspace(0, self.radius, self.intervals + 1), self.degree + 1)
        return np.linalg.cholesky(lower.gram(lebesgue)).T @ derivative

    @cached_property
    def _drawing(self) -> tuple[Array, Array]:
        # The plain error is summed over these, so they must resolve each piece.
        count = max(DRAWN_POINTS, self.intervals * (8 if self.degree else 1))
        points = midpoints(self.radius, count)
        return points, self.values(points).toarray()

    def space(self, gram: Array) -> Space:
        points, drawing = self._drawing
        # The functions sum to 1, so a row of B sums to the mass of ρ under that function.
        masses = gram if gram.ndim == 1 else gram.sum(axis=1)
        widths = (self.knots[self.degree + 1 :] - self.knots[: self.size]) / (self.degree + 1)
        return Space(gram, self.centres, self, points, drawing @ (masses / widths), drawing)

    def truth(self, space: Space, measure: Measure, values: Array, drawn: Array) -> Truth:
        """The function with these values at the measure's points, scored in `space`."""
        inside = measure.points <= self.radius
        design = self.values(measure.points[inside])
        moments = design.T @ (measure.weights * values)[inside]
        coefficients = space.whitener @ (space.whitener.T @ moments)
        misfit = values.copy()
        misfit[inside] -= design @ coefficients
        return Truth(coefficients, space.root, float(np.sqrt(measure.weights @ misfit**2)), drawn)


def checked_basis(name: BasisName, radius: float, intervals: int) -> Basis:
    if name not in get_args(BasisName):
        raise InputError(f"basis: unknown value '{name}'; {suggest(name, get_args(BasisName))}")
    if not 0 < radius < np.inf:
        raise InputError(f"radius: must be positive, not {radius}")
    if not 1 <= intervals <= MAX_INTERVALS:
        raise InputError(f"intervals: must be from 1 to {MAX_INTERVALS}, not {intervals}")
    return Basis.named(name, radius, intervals)


def midpoints(length: float, count: int) -> Array:
    return (np.arange(count) + 0.5) * (length / count)


def gauss_measure(edges: Array, order: int) -> Measure:
    """Gauss–Legendre quadrature with `order` points in each cell, cell by cell."""
    nodes, weights = np.polynomial.legendre.leggauss(order)
    halves = np.diff(edges)[:, None] / 2
    return Measure((edges[:-1, None] + halves * (1 + nodes)).ravel(), (halves * weights).ravel())
