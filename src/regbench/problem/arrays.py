"""Array types, and a diagonal matrix that multiplies like a dense one."""

from collections.abc import Callable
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


@dataclass(frozen=True, eq=False)
class Diagonal:
    entries: Array

    __array_ufunc__ = None  # makes `array @ self` reach __rmatmul__

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.entries), len(self.entries)

    @property
    def T(self) -> "Diagonal":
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
    def T(self) -> "Composed":
        assert self.backward is not None
        return Composed(self.shape[::-1], self.backward, self.forward)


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
        array.flags.writeable = False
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
