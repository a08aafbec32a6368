"""What a caller says of the unknowns, checked: their bounds, their places, and which are free."""

import math
from typing import Any

import numpy as np

from regbench.errors import InputError
from regbench.problem.arrays import Array, Matrix
from regbench.problem.checks import checked_array
from regbench.problem.lattice import Lattice
from regbench.problem.mesh import lattice_of
from regbench.problem.space import Bounds, Space

MAX_DIMENSION = 4


def described_space(
    measure: Array,
    operator: Matrix,
    grid: Any = None,
    shape: Any = None,
    free: Any = None,
    bounds: Any = None,
) -> Space:
    """Point values under this measure; in equal steps on a line, unless told otherwise."""
    size = len(measure)
    is_free = np.zeros(size, dtype=bool) if free is None else _checked_free(free, size)
    placed = size - int(np.count_nonzero(is_free))
    if placed < size:
        # Their scale is arbitrary, and would decide the norm of all the others.
        measure = measure * ~is_free
        if not measure.any():
            raise InputError("free: leaves no unknown that the data reach")
        measure /= measure.sum()
    lattice = getattr(operator, "lattice", None)
    if shape is not None:
        shape = checked_shape(shape)
        if math.prod(shape) != placed:
            raise InputError(
                f"shape: {shape} holds {math.prod(shape)} unknowns, {_count(placed, size)}"
            )
        if lattice and lattice.shape != shape:
            raise InputError(f"shape: is {shape}, but the operator's is {lattice.shape}")
        lattice = lattice or (Lattice(shape) if sum(side > 1 for side in shape) > 1 else None)
    if lattice and lattice.size != placed:
        raise InputError("free: every unknown of a convolution lies in its image")
    if grid is not None:
        grid = _checked_grid(grid, is_free)
        found = lattice_of(grid) if grid.ndim == 2 else None
        if lattice and not found and (grid.ndim == 2 or len(lattice.shape) > 1):
            raise InputError("grid: is not the equal steps of an image; give grid or shape")
        lattice = lattice or found
    elif lattice is None:
        grid = np.arange(float(placed))
    return Space(
        measure,
        grid,
        lattice=lattice,
        free=np.flatnonzero(is_free) if placed < size else None,
        bounds=None if bounds is None else checked_bounds(bounds, is_free),
    )


def _count(placed: int, size: int) -> str:
    return f"but there are {placed}" + " that are not free" * (placed < size)


def checked_shape(shape: Any) -> tuple[int, ...]:
    sides = checked_array(shape, "shape", (0, 1)).ravel()
    if len(sides) > MAX_DIMENSION or (sides < 1).any() or (sides % 1).any():
        raise InputError(f"shape: must be 1 to {MAX_DIMENSION} positive whole numbers, not {shape}")
    return tuple(int(side) for side in sides)


def _checked_free(free: Any, size: int) -> Array:
    given, is_free = np.ravel(free), np.zeros(size, dtype=bool)
    if given.dtype == bool and len(given) == size:
        return given
    if given.size and (given.dtype.kind not in "iu" or given.min() < -size or given.max() >= size):
        raise InputError(f"free: must list columns, counting from 0 to {size - 1}; not {free}")
    is_free[given.astype(int)] = True
    return is_free


def _checked_grid(grid: Any, is_free: Array) -> Array:
    size, placed = len(is_free), int((~is_free).sum())
    if placed < size and np.shape(grid)[:1] == (size,):
        grid = np.asarray(grid)[~is_free]
    points = checked_array(grid, "grid", (1, 2))
    if len(points) != placed:
        raise InputError(f"grid: places {len(points)} unknowns, {_count(placed, size)}")
    if points.ndim == 2 and points.shape[1] > MAX_DIMENSION:
        raise InputError(
            f"grid: has {points.shape[1]} coordinates, past the limit of {MAX_DIMENSION}"
        )
    if len(np.unique(points, axis=0 if points.ndim == 2 else None)) < placed:
        raise InputError("grid: two unknowns sit at the same point")
    if points.ndim == 2 and placed > 1:
        points = points[:, np.ptp(points, axis=0) > 0]
        _, extents, directions = np.linalg.svd(points - points[0], full_matrices=False)
        if not (is_used := extents > 1e-9 * extents[0]).all():  # on a slanted line or plane
            points = points @ directions[is_used].T
    return np.array(points[:, 0] if points.shape[1:] == (1,) else points)


def checked_bounds(bounds: Any, is_free: Array) -> Bounds | None:
    """As `scipy.optimize.lsq_linear` takes them; None for a side is no bound."""
    pair = (bounds.lb, bounds.ub) if hasattr(bounds, "lb") else bounds
    if isinstance(pair, str) or not hasattr(pair, "__len__") or len(pair) != 2:
        raise InputError("bounds: must be a pair (lower, upper), such as (0, numpy.inf)")
    sides = np.repeat([[-np.inf], [np.inf]], len(is_free), axis=1)
    for side, given, name in zip(sides, pair, ("lower", "upper"), strict=True):
        values = np.ravel(side[0] if given is None else given)
        if values.dtype.kind not in "iuf" or np.isnan(values).any():
            raise InputError(f"bounds: the {name} must be numbers, or infinite")
        if len(values) not in (1, len(side), (~is_free).sum()):
            raise InputError(
                f"bounds: the {name} has {len(values)} values for {len(side)} unknowns"
            )
        side[~is_free] = values[~is_free] if len(values) == len(side) else values
    lower, upper = sides
    if (crossed := (lower > upper) | (lower == np.inf) | (upper == -np.inf)).any():
        index = int(crossed.argmax())
        raise InputError(
            f"bounds: no number lies from {lower[index]:g} up to {upper[index]:g}, "
            f"at unknown {index} counting from 0"
        )
    return Bounds(lower, upper) if np.isfinite(sides).any() else None
