"""Pictures that are formulas on the square [−1, 1]², so that they exist on any mesh."""

from collections.abc import Callable

import numpy as np

from regbench.problem.arrays import Array


def _bell(x: Array, y: Array, at: complex, width: float) -> Array:
    return np.exp(-((x - at.real) ** 2 + (y - at.imag) ** 2) / (2 * width**2))


def disc(x: Array, y: Array) -> Array:
    return 1.0 * (np.hypot(x, y) < 0.6)


def shapes(x: Array, y: Array) -> Array:
    """Flat regions with sharp edges."""
    picture = 0.4 * (np.hypot(x / 0.85, y / 0.72) < 1)
    picture += 0.6 * ((abs(x + 0.33) < 0.21) & (abs(y - 0.12) < 0.31))
    picture -= 0.3 * (np.hypot(x - 0.36, y + 0.2) < 0.23)
    return picture + 0.45 * (abs(x - 0.3) + abs(y - 0.36) < 0.19)


def blobs(x: Array, y: Array) -> Array:
    return _bell(x, y, -0.25 + 0.2j, 0.24) + 0.7 * _bell(x, y, 0.33 - 0.25j, 0.14)


def scene(x: Array, y: Array) -> Array:
    """Edges, shading and a fine texture together."""
    ripples = 0.12 * np.sin(34 * x + 21 * y) * _bell(x, y, 0.35 - 0.2j, 0.25)
    return 0.25 + 0.1 * y + 0.5 * shapes(x, y) * (1 + 0.4 * x) + 0.3 * blobs(-x, y) + ripples


def stars(x: Array, y: Array) -> Array:
    """Points on a sunflower's spiral, smaller than a pixel of a small picture."""
    ranks = np.arange(1, 25)
    places = 0.17 * np.sqrt(ranks) * np.exp(2.4j * ranks)
    picture = np.zeros(np.broadcast_shapes(x.shape, y.shape))
    for rank, place in zip(ranks, places, strict=True):
        picture += (4 + rank % 5) * _bell(x, y, place, 0.008)
    return picture


PHANTOMS: dict[str, Callable[[Array, Array], Array]] = {
    phantom.__name__: phantom for phantom in (shapes, blobs, scene, stars, disc)
}
