"""Array types, and a diagonal matrix that multiplies like a dense one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# Anything with `shape`, `@` and `.T`: an array, a Diagonal, a sparse matrix, a LinearOperator.
Matrix = Any

RowMap = Callable[[Array], Array]

EPS = float(np.finfo(float).eps)
TINY = float(np.finfo(float).tiny)
# A piece of this many values stays in the processor's cache from one pass to the next.
CACHED_VALUES = 32_000

# glibc gives freed memory back to the system, and faults it in again for the next temporary array,
# until it has once freed a larger block (see mallopt). That was a third of a Monte Carlo solve.
np.empty(2**25 - 2**13, np.uint8)


def cached_runs(count: int, width: int, least: int = 1) -> Iterator[slice]:
    """Of `count` rows or columns, each of `width` values: as many at a time as stay in cache."""
    step = max(CACHED_VALUES // width, least)
    return (slice(first, first + step) for first in range(0, count, step))


@dataclass(frozen=True, eq=False)
class Diagonal:
    entries: Array

    __array_ufunc__ = None  # makes `array @ self` reach __rmatmul__

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.entries), len(self.entries)

    @property
    def T(self) -> Diagonal:
        return self

    def __matmul__(self, other: Array) -> Array:
        return (self.entries * other.T).T

    def __rmatmul__(self, other: Array) -> Array:
        return other * self.entries

    def toarray(self) -> Array:
        return np.diag(self.entries)


@dataclass(frozen=True)
class Composed:
    """An operator given by its products alone."""

    shape: tuple[int, int]
    forward: RowMap
    backward: RowMap | None

    def __matmul__(self, vectors: Array) -> Array:
        return self.forward(vectors)

    @property
    def T(self) -> Composed:
        assert self.backward is not None
        return Composed(self.shape[::-1], self.backward, self.forward)


@dataclass(frozen=True, eq=False)
class Projector:
    """I − along·againstᵀ."""

    along: Array
    against: Array

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.along), len(self.along)

    @property
    def T(self) -> Projector:
        return Projector(self.against, self.along)

    def __matmul__(self, vectors: Array) -> Array:
        return vectors - self.along @ (self.against.T @ vectors)


class Product:
    """Matrices that are applied one by one, and multiplied out only if that is asked for.

    is_kept: whether it then keeps the result.
    """

    __array_ufunc__ = None

    def __init__(self, *factors: Matrix, is_kept: bool = False) -> None:
        self.factors, self.shape = factors, (factors[0].shape[0], factors[-1].shape[1])
        self._is_kept = is_kept
        self._whole: Array | None = None

    @property
    def T(self) -> Product:
        return Product(*(factor.T for factor in reversed(self.factors)))

    def __matmul__(self, vectors: Array) -> Array:
        for factor in reversed(self.factors):
            vectors = factor @ vectors
        return vectors

    def __rmatmul__(self, rows: Array) -> Array:
        return (self.T @ rows.T).T

    def toarray(self) -> Array:
        if self._whole is not None:
            return self._whole
        *others, last = self.factors
        if not others:
            return dense(last)
        rest = Product(*others)
        whole = dense(rest) @ last if isinstance(last, Diagonal) else rest @ dense(last)
        self._whole = whole if self._is_kept else None
        return whole

    def column_squares(self) -> Array:
        """A few columns at a time, so that it is never held whole."""
        count, step = self.shape[1], 128
        units = (np.eye(count, min(step, count - first), -first) for first in range(0, count, step))
        return np.concatenate([column_squares(self @ part) for part in units])


def written_out(matrix: Matrix) -> Matrix:
    """An array for a `Product`; other kinds keep their structure."""
    return matrix.toarray() if isinstance(matrix, Product) else matrix


def dense(matrix: Matrix) -> Array:
    if isinstance(matrix, np.ndarray):
        return matrix
    if hasattr(matrix, "toarray"):
        return np.asarray(matrix.toarray(), dtype=float)
    rows, columns = matrix.shape
    if rows < columns:
        return np.asarray(matrix.T @ np.eye(rows), dtype=float).T
    return np.asarray(matrix @ np.eye(columns), dtype=float)


def read_only(array: Array) -> Array:
    """A view that cannot be written to; the array's owner still can."""
    if array.flags.writeable:
        array = array.view()
        array.setflags(write=False)
    return array


def column_squares(matrix: Matrix) -> Array:
    """The squared norm of each column."""
    if isinstance(matrix, Diagonal):
        return matrix.entries**2
    if hasattr(matrix, "column_squares"):
        return matrix.column_squares()
    return np.einsum("ij,ij->j", matrix, matrix)


def uniform_scale(matrix: Matrix) -> float | None:
    """s, if the matrix is s times the identity."""
    if isinstance(matrix, Diagonal) and np.ptp(matrix.entries) <= 1e-12 * matrix.entries[0]:
        return float(matrix.entries[0])
    return None


def same(first: Matrix, second: Matrix) -> bool:
    if isinstance(first, Diagonal) and isinstance(second, Diagonal):
        first, second = first.entries, second.entries
    return isinstance(first, np.ndarray) and np.array_equal(first, second)
