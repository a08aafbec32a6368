"""Values between equally spaced points: straight, or bent as far as the values are smooth."""

from functools import lru_cache

import numpy as np

from regbench.problem.arrays import Array


def interpolation(places: Array, count: int, smoothness: float) -> tuple[Array, Array]:
    """For each place among `count` points: its neighbours, and their weights in value and slope."""
    width, below = min(count, 4), np.minimum(places.astype(int), count - 2)
    first, share = np.minimum(np.maximum(below - 1, 0), count - width), (places - below)[..., None]
    value, slope, bend = _parabolas(width, smoothness)[:, below - first]
    weights = np.empty((*places.shape, 2, width))
    weights[..., 0, :] = value + share * (slope + share * bend)
    weights[..., 1, :] = slope + 2 * share * bend
    return first[..., None] + np.arange(width), weights


@lru_cache(maxsize=8)
def _parabolas(width: int, smoothness: float) -> Array:
    """In each gap between so many points: their weights in the value, slope and half the bend."""
    values = np.eye(width)
    bends = np.diff(values, 2, axis=0)
    bends = smoothness / 4 * (np.r_[bends[:1], bends] + np.r_[bends, bends[-1:]])
    return np.array([values[:-1], np.diff(values, axis=0) - bends, bends])
