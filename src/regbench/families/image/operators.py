"""Point-spread functions, and parallel-beam projections."""

from typing import Any

import numpy as np

from regbench.problem.arrays import Array
from regbench.problem.basis import midpoints

# A pixel of a psf is the mean of this many samples a side.
SAMPLES = 9


def point_spread(kind: str, width: float) -> Array:
    """With sum 1. width, in pixels: the standard deviation, the radius, or half the stroke."""
    reach = int(np.ceil(width * (5 if kind == "gaussian" else 1) + 0.5))
    x = midpoints(2 * reach + 1, SAMPLES * (2 * reach + 1)) - reach - 0.5
    y = x[:, None]
    if kind == "gaussian":
        values = np.exp(-(x**2 + y**2) / (2 * width**2))
    elif kind == "disc":
        values = 1.0 * (np.hypot(x, y) <= width)
    else:  # a stroke at 30°, a tenth as wide as it is long
        along, across = (x * 3**0.5 + y) / 2, (y * 3**0.5 - x) / 2
        values = 1.0 * ((abs(along) <= width) & (abs(across) <= width / 5))
    return coarsened(values, SAMPLES) * (SAMPLES**2 / values.sum())


def coarsened(picture: Array, factor: int) -> Array:
    rows, columns = picture.shape
    return picture.reshape(rows // factor, factor, columns // factor, factor).mean(axis=(1, 3))


def detectors(shape: tuple[int, ...]) -> int:
    """Enough strips, a pixel wide, for the picture's diagonal."""
    return int(np.ceil(np.linalg.norm(shape)))


def projection(shape: tuple[int, ...], angle: float, count: int, pixel: float = 1.0) -> Any:
    """The area of each square pixel in each of `count` strips of width 1: their mean chords."""
    from scipy import sparse

    y, x = ((np.arange(side) - (side - 1) / 2) * pixel for side in shape)
    centres = (x * np.cos(angle) + y[:, None] * np.sin(angle)).ravel() + count / 2
    # A pixel's shadow is the convolution of two boxes.
    short, long = np.sort(np.abs([np.cos(angle), np.sin(angle)])).clip(1e-4) * pixel
    edges = np.floor(centres - (short + long) / 2).astype(int) + np.arange(4)[:, None]
    corners = np.array([long + short, long - short, short - long, -long - short])[:, None, None] / 2
    ramps = np.maximum(np.minimum(edges - centres, corners[0]) + corners, 0) ** 2
    areas = (
        np.diff(ramps[0] - ramps[1] - ramps[2] + ramps[3], axis=0) * pixel**2 / (2 * short * long)
    )
    strips, pixels = edges[:-1], np.broadcast_to(np.arange(len(centres)), areas.shape)
    kept = (areas > 1e-7) & (strips >= 0) & (strips < count)
    return sparse.csr_array((areas[kept], (strips[kept], pixels[kept])), (count, len(centres)))
