"""A Gaussian process whose smoothness, length, scale and noise have the greatest likelihood.

C. E. Rasmussen and C. K. I. Williams, Gaussian Processes for Machine Learning (2006), 5.4.
"""

from itertools import product
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from regbench.peers.sharing import shared
from regbench.problem.arrays import Array

KERNELS = {
    0.5: lambda d: np.exp(-d),
    1.5: lambda d: (1 + 3**0.5 * d) * np.exp(-(3**0.5) * d),
    2.5: lambda d: (1 + 5**0.5 * d + 5 / 3 * d**2) * np.exp(-(5**0.5) * d),
    np.inf: lambda d: np.exp(-(d**2) / 2),
}
# The noise's variance over the signal's greatest.
RATIOS = np.exp(np.arange(-32, 3, 0.1))


def _covariance(grid: Array, smoothness: float, length: float) -> Array:
    points = grid.reshape(len(grid), -1)
    distances = cdist(points, points)
    return KERNELS[smoothness](distances / (distances.max() * length))


def _factors(A: Array, grid: Array) -> tuple[Array, list[Any]]:
    """A basis of the range; and in it, each prior's covariance of the data by its eigenpairs."""
    basis, core = np.linalg.qr(A)
    # Past 1,000 unknowns each length takes seconds, and the longest are of no use on a picture.
    lengths = np.geomspace(0.004, 4, 25) if len(grid) <= 1000 else np.geomspace(0.012, 0.7, 6)
    priors = product(KERNELS, lengths)
    return basis, [(p, *np.linalg.eigh(core @ _covariance(grid, *p) @ core.T)) for p in priors]


def matern(A: Array, y: Array, grid: Array, bounds: Any) -> Array:
    basis, factors = shared(_factors, A, grid)
    inside = basis.T @ y
    outside, fits = np.sum((y - basis @ inside) ** 2), []
    for prior, values, vectors in factors:
        data, noises = vectors.T @ inside, values[-1] * RATIOS
        spreads = 1 + values.clip(0) / noises[:, None]
        scores = len(y) * np.log((data**2 / spreads).sum(1) + outside) + np.log(spreads).sum(1)
        at = scores.argmin()
        fits.append((scores[at], prior, vectors @ (data / spreads[at]) / noises[at]))
    _, prior, weights = min(fits, key=lambda fit: fit[0])
    return np.clip(_covariance(grid, *prior) @ (A.T @ (basis @ weights)), *bounds)
