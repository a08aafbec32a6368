"""The one form in which every family ends: minimise ‖y − Dc‖² + λ‖c‖²_*."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from regbench.errors import InputError
from regbench.problem.arrays import EPS, Array, Matrix
from regbench.problem.space import Space, Truth

T = TypeVar("T")

# Past these, an SVD takes minutes and gigabytes.
MAX_FACTOR_UNKNOWNS = 5_000
MAX_FACTOR_ENTRIES = 200_000_000


def can_factor(rows: int, unknowns: int) -> bool:
    return min(rows, unknowns) <= MAX_FACTOR_UNKNOWNS and rows * unknowns <= MAX_FACTOR_ENTRIES


@dataclass(eq=False)
class Design:
    """All that right-hand sides share, and so all that a factorisation may depend on.

    operator: weighted rows D, or triangular factors that stand for them.
    rows: how many rows the operator stands for.
    units: for each row of the operator, the independent unit that it belongs to.
    unit_rows: how many rows each unit stands for, if not those that it has.
    normal_form: the rows were rebuilt from Ā, so the residual outside their range is unknown.
    only_data: the right-hand sides, if no others will come; a few can ride along in the QR.
    """

    operator: Matrix
    space: Space
    rows: int = 0
    units: Array | None = None
    unit_rows: Array | None = None
    normal_form: bool = False
    only_data: Array | None = None
    _memo: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        self.rows = self.rows or self.operator.shape[0]

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute something of this design the first time that it is asked for."""
        if key not in self._memo:
            self._memo[key] = compute()
        return self._memo[key]

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_memo": {}}


@dataclass(eq=False)
class Problem:
    """A design and its right-hand sides, one a column.

    sigma: the standard deviation of the noise in one row, where it is white and known.
    clean: the noiseless data.
    normal_error: what b̄ holds besides Dᵀy (numerical or model error), shape (n, k).
    known: what theory knows of this case. Numbers among it go into the results.
    pictures: raw data to draw, by name.
    """

    design: Design
    data: Array
    truth: Truth | None = None
    sigma: float | None = None
    clean: Array | None = None
    normal_error: Array | None = None
    known: dict[str, Any] = field(default_factory=dict)
    pictures: dict[str, "Picture"] = field(default_factory=dict)

    @property
    def columns(self) -> int:
        return self.data.shape[1]

    @property
    def space(self) -> Space:
        return self.design.space


@dataclass(frozen=True)
class Picture:
    """Curves over a common abscissa; `values` has one row a curve."""

    abscissa: Array
    values: Array


def from_normal_form(normal_matrix: Array, normal_data: Array, space: Space) -> Problem:
    """Rows D and data y with DᵀD = Ā, and with Dᵀy as much of b̄ as the range of Ā holds."""
    whitener = space.whitener
    if whitener.shape[1] < space.explored.sum():
        seen = whitener @ space.root
        hidden = (normal_matrix - normal_matrix @ seen)[space.explored][:, space.explored]
        if np.abs(hidden).max() > 1e-5 * np.abs(normal_matrix).max():
            raise InputError("B: is singular in a direction that Abar is not, so it is no norm")
    values, vectors = np.linalg.eigh(whitener.T @ normal_matrix @ whitener)
    if values[-1] <= 0 or values[0] < -1e-6 * values[-1]:
        raise InputError("Abar: must be positive semi-definite and not zero")
    # A negative eigenvalue shows how much error Ā carries.
    kept = values > max(space.size * EPS * values[-1], -2 * values[0])
    singular_values, vectors = np.sqrt(values[kept][::-1]), vectors[:, kept][:, ::-1]
    rows = (vectors * singular_values).T @ space.root
    data = (whitener @ vectors).T @ normal_data / singular_values[:, None]
    normal_error = None if kept.all() else normal_data - rows.T @ data
    return Problem(Design(rows, space, normal_form=True), data, normal_error=normal_error)
