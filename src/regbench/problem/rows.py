"""Changes to a problem's rows: leaving some out, and whitening their noise."""

from functools import partial
from typing import Any

import numpy as np

from regbench.errors import InputError
from regbench.problem.arrays import Array, Composed, Diagonal, Matrix, RowMap, dense
from regbench.problem.checks import checked_array
from regbench.problem.problem import Design, Problem, can_factor


def mixed_rows(operator: Matrix, mix: RowMap, adjoint: RowMap | None = None) -> Matrix:
    """M·operator, for the linear map M = `mix`; an array if it can be factored."""
    if can_factor(*operator.shape):
        return mix(dense(operator))
    shape = len(mix(np.zeros(operator.shape[0]))), operator.shape[1]
    backward = None if adjoint is None else partial(_chain, adjoint, operator.T.__matmul__)
    return Composed(shape, partial(_chain, operator.__matmul__, mix), backward)


def _chain(first: RowMap, second: RowMap, vectors: Array) -> Array:
    return second(first(vectors))


def informative_rows(problem: Problem) -> Problem:
    """Without rows of zeros and copies of rows, which would pass for evidence of exact data."""
    design = problem.design
    if not design.has_observed_rows or isinstance(design.operator, Diagonal) or design.has_waves:
        return problem
    seen, firsts, groups = design.once("distinct rows", lambda: _distinct(design.operator))
    # Rows that are alike and whose data differ are true repeats, and show the noise.
    are_copies = (
        len(firsts) < len(seen) and (problem.data[seen] == problem.data[seen[firsts[groups]]]).all()
    )
    kept = np.sort(seen[firsts]) if are_copies else seen
    if len(kept) == design.rows:
        return problem

    def smaller() -> Design:
        maps = partial(np.take, indices=kept, axis=0), partial(_scatter, kept, design.rows)
        operator = mixed_rows(design.operator, *maps)
        return Design(operator, design.space, residual_is_noise=design.residual_is_noise)

    return problem.changed(
        design=design.once(("rows", len(kept)), smaller), data=problem.data[kept]
    )


def _distinct(operator: Matrix) -> tuple[Array, Array, Array]:
    """The rows that are not zero; and among them, the first of each kind, and each one's kind."""
    marks = operator @ np.random.default_rng(0).standard_normal((operator.shape[1], 2))
    seen = np.flatnonzero(marks.any(axis=1))
    # Rounded, since equal rows need not give equal bits.
    fractions, exponents = np.frexp(marks[seen])
    rounded = np.ldexp(fractions.round(11), exponents)
    _, firsts, groups = np.unique(rounded @ [1, 1j], return_index=True, return_inverse=True)
    return seen, firsts, groups


def _scatter(kept: Array, rows: int, values: Array) -> Array:
    whole = np.zeros((rows, *values.shape[1:]))
    whole[kept] = values
    return whole


def whitened(operator: Matrix, data: Array, sigma: Any) -> tuple[Matrix, Array, float]:
    """The operator and the data with white noise, and its standard deviation.

    sigma: a number, which changes neither; a standard deviation for each row; or a covariance.
    """
    rows = len(data)
    given = checked_array(dense(sigma) if hasattr(sigma, "toarray") else sigma, "sigma", (0, 1, 2))
    if given.shape not in ((), (rows,), (rows, rows)):
        raise InputError(
            f"sigma: has shape {given.shape}, and needs to be one number, {rows} standard "
            f"deviations or a {rows} × {rows} covariance"
        )
    if given.ndim < 2 and not (given > 0).all():
        raise InputError(f"sigma: must be positive, not {given.min():g}")
    if given.ndim == 0:
        return operator, data, float(given)
    if given.ndim == 1 and hasattr(operator, "tocsr"):
        return operator.multiply(1 / given[:, None]).tocsr(), (data.T / given).T, 1.0
    mix, adjoint = (
        _inverse_root(given) if given.ndim == 2 else 2 * (Diagonal(1 / given).__matmul__,)
    )
    return mixed_rows(operator, mix, adjoint), mix(data), 1.0


def _inverse_root(covariance: Array) -> tuple[Any, Any]:
    from scipy.linalg import solve_triangular

    if np.abs(covariance - covariance.T).max() > 1e-8 * np.abs(covariance).max():
        raise InputError("sigma: a covariance must be symmetric")
    try:
        lower = np.linalg.cholesky(covariance)
    except np.linalg.LinAlgError as error:
        raise InputError("sigma: a covariance must be positive definite") from error
    solve = partial(solve_triangular, lower, lower=True, check_finite=False)
    return solve, partial(solve, trans="T")
