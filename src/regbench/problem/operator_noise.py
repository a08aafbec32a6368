"""An operator that is built from measurements, and so has noise of its own."""

import math

import numpy as np

from regbench.errors import NotApplicable
from regbench.problem.arrays import Array, column_squares, dense
from regbench.problem.problem import Design, Problem

# Differences of this order leave nothing of a function that its samples resolve.
NOISE_ORDER = 12
# A direction is kept if the operator along it is this many times its own noise, in squares.
SIGNAL_TO_NOISE = 10.0


def noise_levels(samples: Array) -> Array:
    """Of each function along the last axis, by the median, which jumps do not move."""
    order = min(NOISE_ORDER, samples.shape[-1] // 3)
    spread = np.median(np.abs(np.diff(samples, order)), axis=-1, keepdims=True) / 0.6745
    return spread / np.sqrt(math.comb(2 * order, order))


def against_noise(operator: Array, noise: Array) -> tuple[Array, Array, Array]:
    """operator = U·diag(ratios)·W, with U orthonormal and unit noise along each row of W.

    noise: EᵀE, for the noise E in the operator.
    """
    variances, directions = np.linalg.eigh(noise)
    sizes = np.sqrt(np.maximum(variances, 1e-12 * variances[-1]))
    left, ratios, right = np.linalg.svd(operator @ directions / sizes, full_matrices=False)
    return left, ratios, (right * sizes) @ directions.T


def above_operator_noise(problem: Problem) -> Problem:
    """Without the combinations of rows in which the operator is mostly noise.

    That noise is in the data too, so along them a wrong unknown fits better than the truth.
    """
    design = problem.design
    if design.operator_noise is None or not design.operator_noise.any():
        return problem
    left, ratios, right = against_noise(dense(design.operator), design.operator_noise)
    if (kept := ratios**2 > SIGNAL_TO_NOISE).all():
        return problem
    if not kept.any():
        raise NotApplicable("the operator's own noise swamps it")
    operator, along = ratios[kept, None] * right[kept], left.T @ problem.data
    if design.normal_form:  # whose rows are its modes
        turn = np.linalg.svd(operator @ design.space.whitener)[0].T
        own = Design(turn @ operator, design.space, normal_form=True)
        return problem.changed(design=own, data=turn @ along[kept])
    rows, data = design.rows - int((~kept).sum()), along[kept]
    if rows > len(data):  # one row stands for all that lie outside the range
        operator = np.vstack([operator, 0 * operator[0]])
        data = np.vstack([data, np.sqrt(column_squares(problem.data - left @ along))])
    own = Design(operator, design.space, rows, unit_rows=np.array([rows]))
    return problem.changed(design=own, data=data)
