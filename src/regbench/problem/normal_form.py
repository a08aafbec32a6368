"""A problem that comes as its normal equations."""

import numpy as np

from regbench.errors import InputError
from regbench.problem.arrays import EPS, Array
from regbench.problem.problem import Design, Problem
from regbench.problem.space import Space


def from_normal_form(normal_matrix: Array, normal_data: Array, space: Space) -> Problem:
    """Rows D and data y with DᵀD = Ā, and with Dᵀy as much of b̄ as the range of Ā holds."""
    whitener = space.whitener
    if whitener.shape[1] < space.explored.sum():
        seen = whitener @ space.root
        hidden = (normal_matrix - normal_matrix @ seen)[space.explored][:, space.explored]
        if np.abs(hidden).max() > 1e-5 * np.abs(normal_matrix).max():
            raise InputError("B: is singular in a direction that Abar is not, so it is no norm")
    values, vectors = np.linalg.eigh(whitener.T @ normal_matrix @ whitener)
    if values[-1] <= 0 or values[0] < -1e-6 * values[-1]:
        raise InputError("Abar: must be positive semi-definite and not zero")
    # A negative eigenvalue shows how much error Ā carries.
    kept = values > max(space.size * EPS * values[-1], -2 * values[0])
    singular_values, vectors = np.sqrt(values[kept][::-1]), vectors[:, kept][:, ::-1]
    rows = (vectors * singular_values).T @ space.root
    data = (whitener @ vectors).T @ normal_data / singular_values[:, None]
    normal_error = None if kept.all() else normal_data - rows.T @ data
    return Problem(Design(rows, space, normal_form=True), data, normal_error=normal_error)
