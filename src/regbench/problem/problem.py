"""The one form in which every family ends: minimise ‖y − Dc‖² + λ‖c‖²_*."""

import random
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from regbench.problem.arrays import (
    EPS,
    Array,
    Diagonal,
    Matrix,
    column_squares,
    dense,
    read_only,
    uniform_scale,
)
from regbench.problem.space import Space, Truth
from regbench.problem.stopwatch import Stopwatch

# Past these, an SVD takes minutes and gigabytes.
MAX_FACTOR_UNKNOWNS = 5_000
MAX_FACTOR_ENTRIES = 200_000_000


def can_factor(rows: int, unknowns: int) -> bool:
    return min(rows, unknowns) <= MAX_FACTOR_UNKNOWNS and rows * unknowns <= MAX_FACTOR_ENTRIES


@dataclass(eq=False)
class Design:
    """All that right-hand sides share, and so all that a factorisation may depend on.

    Parameters
    ----------
    operator : (m, n) array, sparse matrix or linear operator
        The weighted rows D, or triangular factors that stand for them.
    space : Space
    rows : int, optional
        How many rows the operator stands for, if not those that it has.
    units : (m,) array, optional
        For each row, the independent unit that it belongs to: 0, 1, …; `cv` keeps units whole.
    unit_rows : array, optional
        How many rows each unit stands for, if the operator is reduced.
    normal_form : bool
        The rows were rebuilt from Ā, so the residual outside their range is unknown.
    only_data : (m, k) array, optional
        The right-hand sides, if no others will come; a few can ride along in the QR.
    residual_is_noise : bool
        False where the operator's own error rules the residual, whose shape then says nothing.
    is_large : bool
        Whether it is to be taken as too large to factor, whatever its size.
    operator_noise : (n, n) array, optional
        An estimate of EᵀE, where the operator is built from measurements and has the noise E.
    is_shared : bool
        False if it was made for particular right-hand sides, whose own cost its factors then are.
    """

    operator: Matrix
    space: Space
    rows: int = 0
    units: Array | None = None
    unit_rows: Array | None = None
    normal_form: bool = False
    only_data: Array | None = None
    residual_is_noise: bool = True
    is_large: bool = False
    operator_noise: Array | None = None
    is_shared: bool = True
    _memo: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        self.rows = self.rows or self.operator.shape[0]

    @property
    def is_direct(self) -> bool:
        """Whether the operator can be factored, or needs no factoring."""
        is_diagonal = isinstance(self.operator, Diagonal) or self.has_waves
        return not self.is_large and (is_diagonal or can_factor(*self.operator.shape))

    @cached_property
    def has_waves(self) -> bool:
        """Whether the waves of the unknowns' lattice diagonalise the operator, and B too."""
        return (
            getattr(self.operator, "eigenvalues", None) is not None
            and self.operator.lattice == self.space.lattice
            and uniform_scale(self.space.root) is not None
        )

    @property
    def has_observed_rows(self) -> bool:
        """Whether each row is an observation, and not one of a factor that stands for them."""
        return not self.normal_form and self.unit_rows is None

    def once[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute something of this design the first time that it is asked for."""
        if not self.is_shared:
            if key not in self._memo:
                self._memo[key] = compute()
            return self._memo[key]
        if key not in self._memo:
            with Stopwatch() as watch:
                self._memo[key] = compute(), watch
        value, watch = self._memo[key]
        watch.charge()
        return value

    def with_array(self) -> Design:
        """The same with the operator as a read-only array, unless that is too large to hold."""
        rows, unknowns = self.operator.shape
        if isinstance(self.operator, np.ndarray) or rows * unknowns > MAX_FACTOR_ENTRIES:
            return self
        return self.once("array", lambda: replace(self, operator=read_only(dense(self.operator))))

    def without_bounds(self) -> Design:
        """It shares what was computed, none of which depends on them."""
        if self.space.bounds is None:
            return self
        other = replace(self, space=replace(self.space, bounds=None))
        other._memo = self._memo
        return other

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_memo": {}}


@dataclass(eq=False)
class Problem:
    """An operator and its right-hand sides, with whatever else is known of them.

    Parameters
    ----------
    design : Design
        The operator, and the space of the unknowns.
    data : (m, k) array
        One right-hand side a column.
    truth : Truth, optional
    sigma : float, optional
        The standard deviation of the noise in one row, where it is white and known.
    clean : (m,) array, optional
        The noiseless data.
    normal_error : (n, k) array, optional
        What b̄ holds besides Dᵀy: numerical or model error.
    known : dict
        What theory knows of this case. Numbers among it go into the results.
    pictures : dict of Picture
        Raw data to draw, by name.
    seeds : (k,) array, optional
        Set by a study, for methods that draw random numbers.
    sigma_is_given : bool
        Whether every method may use `sigma`. In a study, those that need only data do not.
    """

    design: Design
    data: Array
    truth: Truth | None = None
    sigma: float | None = None
    clean: Array | None = None
    normal_error: Array | None = None
    known: dict[str, Any] = field(default_factory=dict)
    pictures: dict[str, Picture] = field(default_factory=dict)
    seeds: Array | None = None
    sigma_is_given: bool = False

    @property
    def columns(self) -> int:
        return self.data.shape[1]

    @property
    def space(self) -> Space:
        return self.design.space

    @property
    def has_model_error(self) -> bool:
        """Whether b̄ differs from Dᵀy by more than a normal form's rounding."""
        if self.normal_error is None or not self.design.normal_form:
            return self.normal_error is not None
        sizes = column_squares(self.design.operator.T @ self.data)
        return bool((column_squares(self.normal_error) > EPS * sizes).any())

    @property
    def data_are_images(self) -> bool:
        """Whether each row is a pixel of the unknowns' own image, as under a blur."""
        return self.space.is_image and hasattr(self.design.operator, "lattice")

    def changed(self, **fields: Any) -> Self:
        """A copy with these fields; unlike `dataclasses.replace`, it reads none of the others."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), **fields)
        return other

    def column(self, index: int) -> Self:
        """The problem of one right-hand side."""
        parts = {name: vars(self)[name] for name in ("data", "normal_error", "seeds")}
        return self.changed(**{k: v[..., [index]] for k, v in parts.items() if v is not None})

    def once[T](self, key: str, compute: Callable[[], T]) -> T:
        """Compute something of these data; the design keeps it until it is asked about others."""
        latest: list = self.design.once(("latest", key), list)
        if not latest or latest[0] is not self.data:
            latest[:] = self.data, compute()
        return latest[1]

    def freeze(self) -> None:
        """Let no method alter what later fits rely on."""
        carries_data = self.design.only_data is self.data
        for owner in filter(None, (self, self.design, self.space, vars(self)["truth"])):
            for name, value in vars(owner).items():
                if isinstance(value, np.ndarray) and value.flags.writeable:
                    vars(owner)[name] = read_only(value)
        if carries_data:
            self.design.only_data = self.data

    def reseed(self, column: int = 0) -> None:
        """Make a method that uses the global generators give the same numbers on each run."""
        if self.seeds is not None:
            seed_global_generators(self.seeds[column])


@contextmanager
def seeded_global_generators(seed: int) -> Iterator[None]:
    states = np.random.get_state(), random.getstate()  # noqa: NPY002
    seed_global_generators(seed)
    try:
        yield
    finally:
        np.random.set_state(states[0])  # noqa: NPY002
        random.setstate(states[1])


def seed_global_generators(seed: int) -> None:
    np.random.seed(seed)  # noqa: NPY002
    random.seed(int(seed))


@dataclass(frozen=True)
class Picture:
    """Curves over a common abscissa; `values` has one row a curve."""

    abscissa: Array
    values: Array
    xlabel: str = ""
    ylabel: str = ""
