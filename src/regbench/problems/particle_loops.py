"""The compiled loops of particle systems.

They share one file because numba's cache notices a change in the caller's file only.
"""

import numpy as np
from numba import njit

from regbench.core.arrays import Array

_compiled = njit(cache=True, error_model="numpy")


@_compiled
def advance(
    paths: Array,
    table: Array,
    radius: float,
    dt: float,
    substeps: int,
    sigma: float,
    rng: np.random.Generator,
) -> None:
    """Fill paths[:, 1:] from paths[:, 0] by Euler–Maruyama.

    paths is (trajectory, time, particle, coordinate). φ is linear between the equally spaced
    values of `table` on [0, radius], and zero beyond.
    """
    trajectories, times, count, dimension = paths.shape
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
                        if 0 < squared < radius * radius:
                            r = np.sqrt(squared)
                            cell = min(int(r * scale), len(table) - 2)
                            rise = table[cell + 1] - table[cell]
                            strength = (table[cell] + (r * scale - cell) * rise) / r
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
def assemble(paths: Array, gap: float, radius: float, pieces: Array, gram: Array) -> Array:
    """Rows [drift of each basis function | increment/gap]; adds Σ ψψᵀ over pairs to `gram`."""
    trajectories, times, count, dimension = paths.shape
    intervals, live, _ = pieces.shape
    size, scale = len(gram), intervals / radius
    rows = np.zeros((trajectories * (times - 1) * count * dimension, size + 1))
    values = np.empty(live)
    for m in range(trajectories):
        for time in range(times - 1):
            first = (m * (times - 1) + time) * count * dimension
            for i in range(count):
                for a in range(dimension):
                    step = paths[m, time + 1, i, a] - paths[m, time, i, a]
                    rows[first + i * dimension + a, size] = step / gap
                for j in range(i):
                    squared = 0.0
                    for a in range(dimension):
                        squared += (paths[m, time, i, a] - paths[m, time, j, a]) ** 2
                    if not 0 < squared < radius * radius:
                        continue
                    r = np.sqrt(squared)
                    cell = min(int(r * scale), intervals - 1)
                    within = r * scale - cell
                    for b in range(live):
                        value = 0.0
                        for power in range(live):
                            value = value * within + pieces[cell, b, power]
                        values[b] = value
                    for b in range(live):
                        for c in range(live):
                            gram[cell + b, cell + c] += values[b] * values[c]
                    for a in range(dimension):
                        direction = (paths[m, time, i, a] - paths[m, time, j, a]) / (r * count)
                        for b in range(live):
                            rows[first + i * dimension + a, cell + b] -= values[b] * direction
                            rows[first + j * dimension + a, cell + b] += values[b] * direction
    return rows


@_compiled
def count_distances(paths: Array, radius: float, histogram: Array) -> None:
    """Add the pair distances at the start of each step to equal bins on [0, radius]."""
    trajectories, times, count, dimension = paths.shape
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
