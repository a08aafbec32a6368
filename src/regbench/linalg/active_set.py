"""Exact solutions under bounds or an absolute penalty. Both are one non-negative least squares.

C. L. Lawson and R. J. Hanson, Solving Least Squares Problems (1974), chapter 23.
"""

import numpy as np

from regbench.problem.arrays import TINY, Array, column_squares
from regbench.problem.space import Bounds

# The weights come from a difference that loses the square of ‖Bx‖; past this, h is scaled anew.
WELL_SCALED = 30.0
MOST_ROUNDS = 50
# Past this many unknowns a solve takes seconds, and the iterations take over.
EXACT_UNKNOWNS = 600


def _nonnegative_minimum(columns: Array, pulls: Array, size: float) -> Array:
    """The x ≥ 0 of least ½‖Bx‖² − hᵀx, for B = `columns` of norm 1, and ‖Bx‖ about `size`."""
    from scipy.optimize import nnls

    stack, target = np.vstack([columns, pulls]), np.r_[np.zeros(len(columns)), 1]
    for _ in range(4):
        stack[-1] = pulls / size
        try:
            weights, distance = nnls(stack, target, maxiter=50 * len(pulls))
        except RuntimeError:  # it cycles among columns that differ by rounding
            break
        if distance * WELL_SCALED > 1:
            return weights * (size / (1 - stack[-1] @ weights))
        size /= max(distance, 1e-6)
    return np.full(len(pulls), np.nan)


def nearest_within(mean: Array, root: Array, bounds: Bounds) -> tuple[Array, float]:
    """The mode within the bounds of the normal law with this mean and covariance root·rootᵀ.

    Also its squared distance from the mean in that law's metric. NaN if the law has no such point.
    """
    deviations = np.sqrt(column_squares(root.T))
    low, high = (np.flatnonzero(np.isfinite(side) & (deviations > 0)) for side in bounds)
    rows, limits = np.r_[low, high], np.r_[bounds.lower[low], bounds.upper[high]]
    scales = np.repeat([1, -1], [len(low), len(high)]) / deviations[rows]
    pulls = (limits - mean[rows]) * scales
    found, step, held = mean, np.zeros(1), np.zeros(0, dtype=int)
    # Few constraints can be active, so of very many only a sample of the broken ones is taken in.
    room = 8 * root.shape[1] + 64
    for _ in range(MOST_ROUNDS if len(rows) > room else 1):
        broken = np.flatnonzero((limits - found[rows]) * scales > 1e-10 * np.abs(pulls))
        if not len(broken):
            break
        tried = np.union1d(
            held, broken[:: len(broken) // room + 1] if len(rows) > room else np.arange(len(rows))
        )
        columns = root[rows[tried]].T * scales[tried]
        weights = _nonnegative_minimum(columns, pulls[tried], 3 * pulls.max())
        step, held = columns @ weights, tried[weights > 0]
        found = mean + root @ step
        found[rows[held]] = limits[held]
    return bounds.clip(found), float(step @ step)


def lasso(matrix: Array, data: Array, lam: float, signs: tuple[int, ...] = (1, -1)) -> Array:
    """The c of least ‖data − matrix·c‖² + λ‖c‖₁, whose entries have these signs."""
    norms = np.sqrt(column_squares(matrix)) + TINY
    columns = np.hstack([sign * matrix / norms for sign in signs])
    pulls = data @ columns - np.tile(lam / 2 / np.maximum(norms, 1e-100 * lam), len(signs))
    # A column whose pull is this low can never enter.
    size = float(np.linalg.norm(data))
    live, weights = np.flatnonzero(pulls > -size), np.zeros(len(pulls))
    if (pulls > 0).any():
        weights[live] = _nonnegative_minimum(columns[:, live], pulls[live], size)
    return np.array(signs) @ weights.reshape(len(signs), -1) / norms
