"""Matérn priors on a grid, as square roots of their covariances."""

from functools import lru_cache

import numpy as np

from regbench.problem.arrays import EPS, Array

# A longer grid is interpolated from this many points, so that a prior costs n and not n³.
INDUCING_POINTS = 256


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


@lru_cache(maxsize=32)
def _root(packed_places: bytes, smoothness: float, length: float) -> Array:
    places = np.frombuffer(packed_places) / length
    exact = len(places) <= INDUCING_POINTS
    inducing = places if exact else np.linspace(0, 1 / length, INDUCING_POINTS)
    values, vectors = np.linalg.eigh(correlation(smoothness, np.abs(inducing[:, None] - inducing)))
    kept = values > 16 * EPS * values[-1]
    roots, vectors = np.sqrt(values[kept]), vectors[:, kept]
    if exact:
        return vectors * roots
    return correlation(smoothness, np.abs(places[:, None] - inducing)) @ (vectors / roots)
