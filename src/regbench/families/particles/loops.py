"""The compiled loops of particle systems.

They share one file because numba's cache notices a change in the caller's file only.
Each takes `axes`, a tuple as long as the dimension: numba compiles a tuple's length into the
code, and so unrolls the loops over coordinates. `live` does the same for the basis's degree.
"""

from typing import Any

import numpy as np
from numba import njit

from regbench.problem.arrays import Array


def _compiled(function: Any) -> Any:
    try:
        return njit(function, cache=True, error_model="numpy")
    except RuntimeError:  # a read-only installation with no writable home has nowhere to cache
        return njit(function, error_model="numpy")


@_compiled
def advance(
    paths: Array,
    table: Array,
    radius: float,
    dt: float,
    substeps: int,
    sigma: float,
    rng: np.random.Generator,
    axes: tuple[int, ...],
) -> None:
    """Fill paths[:, 1:] from paths[:, 0] by Euler–Maruyama.

    paths is (trajectory, time, particle, coordinate). φ is linear between the equally spaced
    values of `table` on [0, radius], and zero beyond.
    """
    (trajectories, times, count, _), dimension = paths.shape, len(axes)
    scale, kick, pull = (len(table) - 1) / radius, sigma * np.sqrt(dt), dt / count
    state, drift = np.empty((count, dimension)), np.zeros((count, dimension))
    for m in range(trajectories):
        state[:] = paths[m, 0]
        for time in range(1, times):
            for _ in range(substeps):
                for i in range(count):
                    for j in range(i):
                        squared = 0.0
                        for a in range(dimension):
                            squared += (state[i, a] - state[j, a]) ** 2
                        # No branch on the range: whether a pair interacts is unpredictable.
                        r = abs(state[i, 0] - state[j, 0]) if dimension == 1 else np.sqrt(squared)
                        place = min(r, radius) * scale
                        cell = np.uint64(min(int(place), len(table) - 2))
                        rise = table[cell + np.uint64(1)] - table[cell]
                        strength = (table[cell] + (place - cell) * rise) * (r < radius)
                        strength /= max(r, 1e-150)
                        for a in range(dimension):
                            force = strength * (state[i, a] - state[j, a])
                            drift[i, a] -= force
                            drift[j, a] += force
                for i in range(count):
                    for a in range(dimension):
                        state[i, a] += pull * drift[i, a] + kick * rng.standard_normal()
                        paths[m, time, i, a] = state[i, a]
                        drift[i, a] = 0


@_compiled
def _assemble(
    paths: Array,
    gap: float,
    radius: float,
    pieces: Array,
    gram: Array,
    rows: Array,
    normal: Array,
    box: Array,
    axes: tuple[int, ...],
    live: tuple[int, ...],
) -> None:
    """If `normal` is not empty, `rows` holds one frame at a time, which is then added to it."""
    (trajectories, times, count, _), dimension = paths.shape, len(axes)
    cells, neighbours = np.empty((count, count), np.uint32), np.zeros(count, np.uint32)
    most = count * len(live)
    columns, entries = np.empty(most, np.uint32), np.empty((most, dimension))
    intervals, size, scale = len(pieces), len(gram), len(pieces) / radius
    values, apart, is_periodic = np.empty(len(live)), np.empty(dimension), box.any()
    for m in range(trajectories):
        for time in range(times - 1):
            first = 0 if len(normal) else (m * (times - 1) + time) * count * dimension
            neighbours[:] = 0
            for i in range(count):
                for a in range(dimension):
                    step = paths[m, time + 1, i, a] - paths[m, time, i, a]
                    rows[first + i * dimension + a, size] = step / gap
                for j in range(i):
                    squared = 0.0
                    for a in range(dimension):
                        apart[a] = paths[m, time, i, a] - paths[m, time, j, a]
                        if is_periodic and box[a] > 0:
                            apart[a] -= box[a] * np.rint(apart[a] / box[a])
                        squared += apart[a] ** 2
                    if not 0 < squared < radius * radius:
                        continue
                    r = np.sqrt(squared)
                    cell = max(min(int(r * scale), intervals - 1), 0)
                    within = r * scale - cell
                    for b in range(len(live)):
                        value = 0.0
                        for power in range(len(live)):
                            value = value * within + pieces[cell, b, power]
                        values[b] = value
                    for b in range(len(live)):
                        for c in range(len(live)):
                            gram[cell + b, cell + c] += values[b] * values[c]
                    for a in range(dimension):
                        direction = apart[a] / (r * count)
                        for b in range(len(live)):
                            rows[first + i * dimension + a, cell + b] -= values[b] * direction
                            rows[first + j * dimension + a, cell + b] += values[b] * direction
                    cells[i, neighbours[i]] = cells[j, neighbours[j]] = cell
                    neighbours[i] += 1
                    neighbours[j] += 1
            for i in range(count if len(normal) else 0):
                # Each entry is cleared as it is taken, so a cell that comes twice counts once.
                taken = 0
                for neighbour in range(neighbours[i]):
                    for b in range(len(live)):
                        columns[taken] = cells[i, neighbour] + b
                        for a in range(dimension):
                            entries[taken, a] = rows[i * dimension + a, columns[taken]]
                            rows[i * dimension + a, columns[taken]] = 0
                        taken += 1
                columns[taken] = size
                for a in range(dimension):
                    entries[taken, a] = rows[i * dimension + a, size]
                for b in range(np.uint32(taken + 1)):
                    line, own = normal[columns[b]], 0.0
                    for c in range(b):
                        product = 0.0
                        for a in range(dimension):
                            product += entries[b, a] * entries[c, a]
                        line[columns[c]] += product
                    for a in range(dimension):
                        own += entries[b, a] ** 2
                    line[columns[b]] += own / 2


def assemble(
    paths: Array, gap: float, radius: float, pieces: Array, gram: Array, box: Array | None = None
) -> Array:
    """Rows [drift of each basis function | increment/gap]; adds Σ ψψᵀ over pairs to `gram`.

    box: each coordinate's period, or 0. A particle whose position is NaN acts on no other.
    """
    box = np.zeros(paths.shape[3]) if box is None else box
    rows = np.zeros((paths[:, 1:].size, len(gram) + 1))
    _assemble(
        paths, gap, radius, pieces, gram, rows, np.zeros((0, 0)), box, *_tuples(paths, pieces)
    )
    return rows


def assemble_normal(paths: Array, gap: float, radius: float, pieces: Array, gram: Array) -> Array:
    """RᵀR for those rows R, from their few entries that are not zero."""
    frame, half = np.zeros((paths[0, 0].size, len(gram) + 1)), np.zeros(2 * (len(gram) + 1,))
    box = np.zeros(paths.shape[3])
    _assemble(paths, gap, radius, pieces, gram, frame, half, box, *_tuples(paths, pieces))
    return half + half.T


def _tuples(paths: Array, pieces: Array) -> tuple[tuple[int, ...], tuple[int, ...]]:
    return (0,) * paths.shape[3], (0,) * pieces.shape[1]


@_compiled
def count_distances(paths: Array, radius: float, histogram: Array, axes: tuple[int, ...]) -> None:
    """Add the pair distances at the start of each step to equal bins on [0, radius]."""
    (trajectories, times, count, _), dimension = paths.shape, len(axes)
    for m in range(trajectories):
        for time in range(times - 1):
            for i in range(count):
                for j in range(i):
                    squared = 0.0
                    for a in range(dimension):
                        squared += (paths[m, time, i, a] - paths[m, time, j, a]) ** 2
                    place = np.sqrt(squared) / radius * len(histogram)
                    if place < len(histogram):
                        histogram[int(place)] += 1
