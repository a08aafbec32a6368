"""Checks on the arrays that users bring, from Python or from files."""

from functools import partial
from typing import Any

import numpy as np

from regbench.errors import InputError
from regbench.problem.arrays import Array, Composed, Matrix

# Squares, and the squares of a solution, stay within floating point between these.
SMALLEST, LARGEST = 1e-65, 1e65


def checked_array(values: Any, name: str, ranks: tuple[int, ...], gaps: bool = False) -> Array:
    """Finite real numbers, with one of these numbers of axes; with `gaps`, NaN too."""
    if gaps and np.ma.isMaskedArray(values):
        values = np.ma.filled(values.astype(float), np.nan)
    if np.ma.is_masked(values):
        raise InputError(f"{name}: has masked values")
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"{name}: its rows differ in length") from error
    if array.dtype.kind == "c":
        raise InputError(f"{name}: is complex; stack the real and imaginary parts as rows")
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name}: must hold numbers, not {array.dtype}")
    if array.ndim not in ranks or array.size == 0:
        wanted = " or ".join(str(rank) for rank in ranks)
        raise InputError(f"{name}: must have {wanted} axes and not be empty; got {array.shape}")
    array = array.astype(float, copy=False)
    if gaps and (is_missing := np.isnan(array)).any():
        checked_array(np.where(is_missing, 0, array), name, ranks)
        return array
    flat = array.ravel("K")
    if SMALLEST**2 * array.size < np.vdot(flat, flat) < LARGEST**2:
        return array  # one pass settles nearly every case
    largest = np.maximum(array.max(), -array.min())
    if not np.isfinite(largest):
        place = np.argwhere(~np.isfinite(array))[0]
        where = ", ".join(str(index + 1) for index in place)
        raise InputError(f"{name}: holds {array[tuple(place)]} at ({where}), counting from 1")
    if largest and not SMALLEST <= largest <= LARGEST:
        raise InputError(
            f"{name}: its largest entry, {largest:g}, is outside {SMALLEST:g} … {LARGEST:g}; "
            "change its units"
        )
    return array


def checked_operator(operator: Any, name: str) -> Matrix:
    """A dense array, a sparse matrix, or anything that multiplies like a LinearOperator."""
    if hasattr(operator, "tocsr"):
        sparse = operator.tocsr()
        if sparse.ndim != 2:
            raise InputError(f"{name}: must have 2 axes; got {sparse.shape}")
        entries = checked_array(np.r_[sparse.data, 0], name, (1,))
        operator = sparse.astype(float)
    elif hasattr(operator, "absolute_column_sums"):  # one of regbench's own
        entries = operator.absolute_column_sums()
    elif hasattr(operator, "matvec"):
        operator = _by_vectors(operator)
        try:
            probe = operator.T @ (operator @ np.random.default_rng(0).random(operator.shape[1]))
        except (NotImplementedError, TypeError) as error:
            raise InputError(f"{name}: the operator needs its transpose (rmatvec)") from error
        entries = checked_array(np.sqrt(np.abs(probe)) * np.sign(probe), f"{name}·x", (1,))
    else:
        entries = operator = checked_array(operator, name, (2,))
    if not (entries[0].any() or entries.any()):
        raise InputError(f"{name}: is all zero, so the data say nothing of the unknowns")
    return operator


def _by_vectors(operator: Any) -> Composed:
    """Only ever given flat vectors: much users' code is wrong on a column of shape (n, 1)."""

    def each(product: Any, vectors: Array) -> Array:
        if vectors.ndim == 2:
            return np.array([each(product, column) for column in vectors.T]).T
        return np.asarray(product(np.array(vectors))).ravel()  # a copy, which it may write to

    adjoint = getattr(operator, "rmatvec", None)
    return Composed(operator.shape, partial(each, operator.matvec), partial(each, adjoint))


def checked_vector(values: Any, length: int, name: str) -> Array:
    vector = checked_array(values, name, (1, 2))
    if vector.shape not in ((length,), (length, 1), (1, length)):
        raise InputError(f"{name}: has shape {vector.shape}, but there are {length} unknowns")
    return vector.ravel()


def checked_spacing(values: Any, count: int, name: str) -> float:
    """The step of `count` equally spaced values, which may be given by itself."""
    points = checked_array(values, name, (0, 1))
    if points.ndim and (len(points) != count or count < 2):
        raise InputError(f"{name}: has {len(points)} values, but the data have {count}")
    steps = np.diff(points) if points.ndim else points
    if steps.min() <= 0 or np.ptp(steps) > 1e-3 * steps.mean():
        raise InputError(f"{name}: must rise in equal steps")
    return float(steps.mean())


def checked_weights(values: Any, length: int, name: str) -> Array:
    """An exploration measure, scaled to mass 1."""
    weights = checked_vector(values, length, name)
    if (weights < 0).any() or not weights.any():
        raise InputError(f"{name}: must be non-negative and not all zero")
    return weights / weights.sum()


def checked_data(values: Any, rows: int, name: str) -> Array:
    """One right-hand side, or a column for each."""
    data = checked_array(values, name, (1, 2))
    if len(data) != rows:
        hint = "; transpose it" if data.shape[-1] == rows else ""
        raise InputError(f"{name}: has {len(data)} rows, but the operator has {rows}{hint}")
    return data
