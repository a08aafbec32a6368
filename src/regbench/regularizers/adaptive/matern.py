"""Matérn covariances on a grid, by their square roots."""

from functools import lru_cache

import numpy as np

from regbench.problem.arrays import EPS, Array


def correlation(smoothness: float, distance: Array) -> Array:
    """For ν = ½, 3/2, 5/2 or ∞, with the distance in correlation lengths."""
    if smoothness == np.inf:
        return np.exp(-(distance**2) / 2)
    scaled = np.sqrt(2 * smoothness) * distance
    polynomial = {0.5: 1, 1.5: 1 + scaled, 2.5: 1 + scaled + scaled**2 / 3}[smoothness]
    return polynomial * np.exp(-scaled)


def matern_root(grid: Array, smoothness: float, length: float) -> Array:
    """L with L·Lᵀ the covariance; `length` is a share of the grid's extent."""
    places = np.round((grid - grid.min()) / np.ptp(grid), 12)
    return _root(places.tobytes(), smoothness, length)


@lru_cache(maxsize=64)
def _root(packed_places: bytes, smoothness: float, length: float) -> Array:
    places = np.frombuffer(packed_places) / length
    values, vectors = np.linalg.eigh(correlation(smoothness, np.abs(places[:, None] - places)))
    kept = values > 16 * EPS * values[-1]
    return vectors[:, kept] * np.sqrt(values[kept])
