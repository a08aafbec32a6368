"""Candidates that were solved for one by one."""

from dataclasses import dataclass

import numpy as np

from regbench.candidates.base import Candidates, Reach
from regbench.errors import InputError
from regbench.problem.arrays import Array, column_squares
from regbench.problem.problem import Problem


@dataclass(eq=False)
class OnRows(Candidates):
    """Candidates whose residuals come from the problem's own rows."""

    problem: Problem

    def residuals(self, grid: Array) -> Array:
        return self.distances(grid, self.problem.design.operator, self.problem.data)

    def residuals_at(self, positions: Array) -> Array:
        fitted = self.problem.design.operator @ self.solutions(positions)
        return column_squares(fitted - self.problem.data)


@dataclass(eq=False)
class SolvedPath(OnRows):
    """Solutions at given values of a parameter, for a method that is no linear filter.

    Every rule that needs only solutions and residuals applies.

    Parameters
    ----------
    problem : Problem
        The problem that was solved.
    lams : (L,) array
        The parameter's values, from the least regularised to the most.
    cube : (L, n, k) array
        The solution for each value and right-hand side; NaN where there is none.
    products : (L, k) array, optional
        The products with the operator that each solution took.
    """

    lams: Array
    cube: Array
    products: Array | None = None

    def __post_init__(self) -> None:
        self.lams, self.cube = np.asarray(self.lams, float), np.asarray(self.cube, float)
        wanted = len(self.lams), self.problem.space.size, self.problem.columns
        if self.cube.shape != wanted:
            raise InputError(f"cube: has shape {self.cube.shape}, and needs {wanted}")

    @property
    def width(self) -> int:
        return self.cube.shape[2]

    def grid(self, step: float, reach: Reach = Reach.WHOLE) -> Array:
        return np.arange(len(self.lams), dtype=float)

    def lam(self, positions: Array) -> Array:
        return self.lams[positions.astype(int)]

    def position(self, lam: float) -> float:
        matches = np.flatnonzero(np.isclose(self.lams, lam, rtol=1e-9, atol=0))
        if not len(matches):
            raise InputError(f"lam: {lam:g} is not among the values that were solved for")
        return float(matches[0])

    def solutions(self, positions: Array) -> Array:
        return self.cube[positions.astype(int), :, np.arange(self.width)].T

    def extras(self, positions: Array) -> dict[str, Array]:
        if self.products is None:
            return {}
        return {"products": self.products[positions.astype(int), np.arange(self.width)]}


class TunedSolutions(SolvedPath):
    """The one candidate of a method that tunes itself; `chosen` is the λ it reports, or NaN."""

    chosen: Array

    def lam(self, positions: Array) -> Array:
        return self.chosen
