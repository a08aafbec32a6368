"""Candidate solutions along one parameter, for many right-hand sides at once."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from itertools import pairwise
from types import MappingProxyType
from typing import ClassVar

import numpy as np

from regbench.candidates.search import Choice, fixed_choice
from regbench.errors import NotApplicable
from regbench.problem.arrays import Array, Matrix, column_squares
from regbench.problem.space import Truth
from regbench.status import Status


class Capability(Enum):
    """What candidates may give besides solutions and residuals."""

    DEGREES_OF_FREEDOM = "degrees of freedom"
    FILTER_FACTORS = "filter factors"
    SMOOTH_FILTER = "filter factors that vary smoothly with λ"
    EVIDENCE = "a marginal likelihood"
    NORMAL_ERROR = "a response to an error in the normal equations"

    def missing(self) -> NotApplicable:
        return NotApplicable(f"it needs {self.value}, which this regularizer does not give")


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

    gives: ClassVar[frozenset[Capability]] = frozenset()
    discrete = True
    # Which of the problem's right-hand sides these candidates are for.
    columns: Array | slice = slice(None)
    # What the regularizer chose by itself, such as its `prior`.
    labels: Mapping[str, str] = MappingProxyType({})
    # Whether its residuals are other than the plain misfit, as when it weighted or left out rows.
    weighs_rows = False
    # Why some candidates are NaN.
    failure = ""
    # The filter on which rules that need filter factors choose for this path.
    hybrid: Candidates | None = None
    # The choice of greatest evidence, where finding the path has already made it.
    most_likely: Choice | None = None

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

    def choice_at(self, lam: float) -> Choice:
        choice = fixed_choice(self.position(lam), self.width)
        if self.discrete:  # a rank beyond what the operator has is cut down, and flagged
            choice.status[self.lam(choice.positions) < lam] = Status.BOUNDARY
        return choice

    def along(self, grid: Array) -> Iterator[Array]:
        """The (n × k) solutions at each position in turn."""
        return (self.solutions(np.full(self.width, position)) for position in grid)

    def distances(self, grid: Array, matrix: Matrix, target: Array) -> Array:
        """‖matrix·c − target‖² for each candidate c."""
        return np.array([column_squares(matrix @ c - target) for c in self.along(grid)])

    def errors(self, grid: Array, truth: Truth) -> Array:
        """Squared errors, less the truth's distance from the space, which no candidate changes."""
        return self.distances(grid, truth.root, (truth.root @ truth.coefficients)[:, None])

    def risks(self, grid: Array, truth: Truth) -> tuple[Array, Array]:
        """The squared bias, and the variance under white noise of variance 1."""
        raise NotApplicable("it needs white noise, and an estimate that is linear in the data")

    def movements(self, grid: Array) -> Array:
        """How fast the estimate moves with its parameter, squared."""
        steps = [column_squares(less - more) for less, more in pairwise(self.along(grid))]
        speeds = np.array([*steps, np.zeros(self.width)])
        # Towards either end the solutions settle, at the unregularised one or at zero. With no
        # spectrum to keep within, the search keeps between the first and the last peak.
        padded = np.pad(speeds, ((1, 1), (0, 0)))
        peaks = (
            (speeds > padded[:-2]) & (speeds >= padded[2:]) & (speeds > 1e-6 * speeds.max(axis=0))
        )
        between = np.logical_or.accumulate(peaks) & np.logical_or.accumulate(peaks[::-1])[::-1]
        return np.where((between & (speeds > 0)) | ~peaks.any(axis=0), speeds, np.inf)

    def filters(self, positions: Array) -> tuple[Array, Array]:
        """f and g = 1 − f, each (positions × modes)."""
        raise Capability.FILTER_FACTORS.missing()

    @property
    def energy(self) -> Array:
        """β², the data's squared coefficients: (modes × k)."""
        raise Capability.FILTER_FACTORS.missing()

    def residual_freedom(self, grid: Array) -> Array:
        """The number of rows less the degrees of freedom: (grid × 1), or (grid × k)."""
        raise Capability.DEGREES_OF_FREEDOM.missing()

    def cross_validation(self, grid: Array) -> Array:
        """The criterion of generalised cross-validation."""
        free = self.residual_freedom(grid)
        values = self.residuals(grid)
        values *= np.where(free > 0, 1 / (free * free), np.nan)
        return values

    def evidence(self, grid: Array) -> Array:
        """exp(2/m × the negative log marginal likelihood), with the noise level profiled out."""
        raise Capability.EVIDENCE.missing()

    def matching(self, choice: Choice) -> Choice:
        """The choice on this path that stands for one made on its hybrid."""
        return choice

    def clear_of_null_part(self, positions: Array) -> Array:
        """These positions, moved until an error outside the range does not swamp the estimate."""
        return positions

    def cut_short(self, positions: Array) -> Array:
        """Which of these candidates an iteration limit kept from converging."""
        return np.zeros(self.width, dtype=bool)

    def unresolved(self, positions: Array) -> Array:
        """Which of these candidates take in modes that rounding shapes."""
        return np.zeros(self.width, dtype=bool)

    def extras(self, positions: Array) -> dict[str, Array]:
        """Further results by name, with the right-hand sides on the last axis."""
        return {}


def counts(largest: float, every_up_to: int, growth: float) -> Array:
    """largest … 1: every count up to a point, and geometric steps above it."""
    every = int(min(every_up_to, largest))
    steps = int(np.log(max(largest / every_up_to, 1)) / np.log(growth)) + 2
    return np.unique(np.r_[1 : every + 1, np.geomspace(every, largest, steps).round()])[::-1]
