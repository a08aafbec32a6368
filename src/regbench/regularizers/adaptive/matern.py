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


def matern_root(points: Array, smoothness: float, length: float) -> Array:
    """L with L·Lᵀ the covariance of (points × dimension); `length` is a share of their extent."""
    places = np.round((points - points.min(axis=0)) / np.ptp(points, axis=0).max(), 12)
    return _root(places.tobytes(), places.shape, smoothness, length)


@lru_cache(maxsize=128)
def _root(packed: bytes, shape: tuple[int, int], smoothness: float, length: float) -> Array:
    places = np.frombuffer(packed).reshape(shape) / length
    distances = np.linalg.norm(places[:, None] - places, axis=2)
    values, vectors = np.linalg.eigh(correlation(smoothness, distances))
    kept = values > 16 * EPS * values[-1]
    return vectors[:, kept] * np.sqrt(values[kept])
