"""Candidate solutions along one parameter, for many right-hand sides at once."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

import numpy as np

from regbench.errors import InputError
from regbench.problem.arrays import Array, Matrix, column_squares
from regbench.problem.problem import Problem
from regbench.problem.space import Truth

if TYPE_CHECKING:
    from regbench.candidates.search import Choice

# Grid points past each end of a continuous range, for interpolation.
MARGIN = 3


class Reach(Enum):
    """How far a search goes."""

    WHOLE = auto()
    # Not down to the modes that rounding shapes: a criterion that can be lowest by fitting noise
    # would there choose differently on each CPU.
    RESOLVED = auto()
    # Nor past either end of the spectrum.
    SPECTRUM = auto()


class Candidates(ABC):
    """Candidates indexed by a position: log λ on a continuous path, else a rank or the like.

    A grid is a vector of positions that all right-hand sides share, and gives (grid × k) arrays.
    Grids run from the least regularised candidate to the most.
    """

    discrete = True
    # Which of the problem's right-hand sides these candidates are for.
    columns: Array | slice = slice(None)
    # What the regularizer chose by itself, such as a prior.
    note = ""
    # A Tikhonov path on which rules that need filter factors choose for this one.
    hybrid: "Candidates | None" = None

    @abstractmethod
    def grid(self, step: float, reach: Reach = Reach.WHOLE) -> Array: ...

    @abstractmethod
    def solutions(self, positions: Array) -> Array:
        """(n × k): for each right-hand side, the candidate at its own position."""

    @abstractmethod
    def residuals(self, grid: Array) -> Array:
        """Squared norms of the misfit."""

    @abstractmethod
    def residuals_at(self, positions: Array) -> Array:
        """Squared norms of the misfit, each right-hand side at its own position."""

    @property
    @abstractmethod
    def width(self) -> int:
        """The number of right-hand sides."""

    @property
    def holds_first(self) -> bool:
        """Whether the problem's first right-hand side, which figures draw, is on this path."""
        return isinstance(self.columns, slice) or self.columns[0] == 0

    def lam(self, positions: Array) -> Array:
        return positions

    def position(self, lam: float) -> float:
        return lam

    def distances(self, grid: Array, matrix: Matrix, target: Array) -> Array:
        """‖matrix·c − target‖² for each candidate c."""
        return np.array(
            [
                column_squares(matrix @ self.solutions(np.full(self.width, position)) - target)
                for position in grid
            ]
        )

    def errors(self, grid: Array, truth: Truth) -> Array:
        """Squared errors, less the truth's distance from the space, which no candidate changes."""
        return self.distances(grid, truth.root, (truth.root @ truth.coefficients)[:, None])

    def matching(self, choice: "Choice") -> "Choice":
        """The choice on this path that stands for one made on its hybrid."""
        raise NotImplementedError

    def cut_short(self, positions: Array) -> Array:
        """Which of these candidates an iteration limit kept from converging."""
        return np.zeros(self.width, dtype=bool)

    def unresolved(self, positions: Array) -> Array:
        """Which of these candidates take in modes that rounding shapes."""
        return np.zeros(self.width, dtype=bool)

    def extras(self, positions: Array) -> dict[str, Array]:
        """Further results by name, with the right-hand sides on the last axis."""
        return {}


@dataclass(eq=False)
class SolvedPath(Candidates):
    """Candidates that were solved for one by one, for a method that is no linear filter.

    lams: (L,), from the least regularised to the most; cube: (L × n × k).
    """

    problem: Problem
    lams: Array
    cube: Array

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

    def residuals(self, grid: Array) -> Array:
        return self.distances(grid, self.problem.design.operator, self.problem.data)

    def residuals_at(self, positions: Array) -> Array:
        fitted = self.problem.design.operator @ self.solutions(positions)
        return column_squares(fitted - self.problem.data)
