"""Solve one problem of the user's."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from regbench.errors import InputError, NotApplicable
from regbench.parameters.validation import validated
from regbench.problem import checks
from regbench.problem.arrays import Array, Matrix, dense
from regbench.problem.problem import Design, Problem, can_factor, from_normal_form
from regbench.problem.space import Space, Truth, exploration_measure
from regbench.registry import build
from regbench.regularizers.base import Regularizer
from regbench.selectors.base import Selector
from regbench.solving.estimates import select
from regbench.solving.fit import Fit
from regbench.status import Status

Method = str | Mapping[str, Any] | Regularizer | Selector | None


def solve(
    A: Any,
    y: Any,
    regularizer: Method = None,
    selector: Method = None,
    *,
    lam: float | None = None,
    sigma: float | None = None,
    weights: Any = None,
    truth: Any = None,
    units: Any = None,
) -> Fit:
    """Minimise ‖y − Ac‖² + λ‖c‖²_*, with a λ of its own for each column of y.

    A: (m, n) array, sparse matrix or LinearOperator.
    y: (m,) or (m, k).
    regularizer: a name, or a mapping of `name` and parameters. The default is `adaptive`, or
        `idarr` for an operator too large to factor.
    selector: likewise. The default is the one that measures best for the regularizer.
    lam: a fixed λ. With no regularizer named, 0 gives the minimum-norm least-squares solution.
    sigma: the standard deviation of the noise in one row, for `discrepancy`.
    weights: the exploration measure; the default is ρ_l ∝ Σ_i |A_il|.
    truth: (n,), for the oracle selectors and `Fit.error`.
    units: (m,) labels of the independent units that `cv` keeps whole; the default is each row.
    """
    operator = checks.checked_operator(A, "A")
    rows, unknowns = operator.shape
    data = checks.checked_data(y, rows, "y")
    if regularizer is None and not can_factor(rows, unknowns):
        regularizer = "lsqr" if lam == 0 else "idarr"
    if sigma is not None and not (np.ndim(sigma) == 0 and 0 < sigma < np.inf):
        raise InputError(f"sigma: must be one positive number, not {sigma}")
    if units is not None and np.shape(units) != (rows,):
        raise InputError(f"units: needs one label for each of the {rows} rows")
    labels = np.arange(rows) if units is None else np.unique(units, return_inverse=True)[1]
    space = Space(_measure(operator, weights, regularizer), np.arange(float(unknowns)))
    columns = data.reshape(rows, -1).copy()  # the fit outlives the call, and the caller may reuse y
    problem = Problem(
        Design(operator, space, units=labels, only_data=columns), columns, sigma=sigma
    )
    if truth is not None:
        problem.truth = Truth(checks.checked_vector(truth, unknowns, "truth"), space.root)
        problem.clean = operator @ problem.truth.coefficients
    return solve_problem(problem, regularizer, selector, lam=lam, single=data.ndim == 1)


def solve_normal(
    Abar: Any,
    bbar: Any,
    B: Any = None,
    regularizer: Method = None,
    selector: Method = None,
    *,
    lam: float | None = None,
    truth: Any = None,
) -> Fit:
    """Minimise cᵀĀc − 2·b̄ᵀc + λ‖c‖²_*; the other arguments are those of `solve`.

    B is the Gram matrix of the basis in L²(ρ), or its diagonal; the default is the identity.
    """
    matrix = _symmetric(Abar, "Abar")
    size = len(matrix)
    data = checks.checked_data(bbar, size, "bbar")
    gram = np.ones(size) if B is None else _gram(B, size)
    space = Space(gram, np.arange(float(size)))
    problem = from_normal_form(matrix, data.reshape(size, -1), space)
    if truth is not None:
        problem.truth = Truth(checks.checked_vector(truth, size, "truth"), space.root)
    return solve_problem(problem, regularizer, selector, lam=lam, single=data.ndim == 1)


def solve_problem(
    problem: Problem,
    regularizer: Method = None,
    selector: Method = None,
    *,
    lam: float | None = None,
    single: bool = False,
) -> Fit:
    """Solve a `Problem`, such as a family generates; `single` drops the right-hand sides' axis."""
    if regularizer is None:
        if lam:
            raise InputError("lam: a fixed λ needs a regularizer, such as 'l2' or 'dartr'")
        regularizer = "adaptive" if lam is None else "l2"
    penalty: Regularizer = build("regularizer", regularizer, "regularizer")
    if lam is not None:
        if not (np.ndim(lam) == 0 and 0 <= lam < np.inf):
            raise InputError(f"lam: must be one number, 0 or more, not {lam}")
        if penalty.fixed_lam is not None:
            raise InputError("lam: the regularizer's own parameters already fix it")
        penalty = validated(type(penalty), dict(penalty) | {"lam": float(lam)})
    if selector is not None and penalty.fixed_lam is not None:
        raise InputError("selector: there is nothing to select when λ or the rank is given")
    if selector is None:
        normal = problem.design.normal_form
        selector = penalty.normal_form_selector if normal else penalty.default_selector
    rule: Selector = build("selector", selector, "selector")
    names = _name(regularizer), "fixed" if penalty.fixed_lam is not None else _name(selector)
    try:
        estimates = select(problem, penalty.candidates(problem), penalty, rule)
    except NotApplicable as error:
        raise NotApplicable(f"{names[0]} with {names[1]} does not apply: {error}") from error
    if failures := int((estimates.status == Status.FAILED).sum()):
        message = f"{failures} of {problem.columns} fits failed: {estimates.message}"
        warnings.warn(message, stacklevel=3)
    return Fit(problem, estimates, *names, single)


def _name(method: Method) -> str:
    if isinstance(method, Mapping):
        return str(method["name"])
    return method if isinstance(method, str) else type(method).__name__


def _measure(operator: Matrix, weights: Any, regularizer: Method) -> Array:
    rows, unknowns = operator.shape
    if weights is not None:
        return checks.checked_weights(weights, unknowns, "weights")
    if not hasattr(operator, "matvec"):
        return exploration_measure(operator)
    if can_factor(rows, unknowns):
        return exploration_measure(dense(operator))
    if _name(regularizer) == "lsqr":
        return np.full(unknowns, 1 / unknowns)
    raise InputError(
        "weights: an operator this large cannot give its absolute column sums; pass them, or "
        "numpy.ones(n) if it treats all unknowns alike"
    )


def _symmetric(values: Any, name: str) -> Array:
    matrix = checks.checked_array(dense(values) if hasattr(values, "tocsr") else values, name, (2,))
    if len(matrix) != matrix.shape[1] or np.abs(matrix - matrix.T).max() > 1e-6 * abs(matrix).max():
        raise InputError(f"{name}: must be square and symmetric")
    return (matrix + matrix.T) / 2


def _gram(values: Any, size: int) -> Array:
    gram = (
        checks.checked_array(values, "B", (1,)) if np.ndim(values) == 1 else _symmetric(values, "B")
    )
    if len(gram) != size:
        raise InputError(f"B: has {len(gram)} rows, but Abar has {size}")
    eigenvalues = gram if gram.ndim == 1 else np.linalg.eigvalsh(gram)
    if eigenvalues.max() <= 0 or eigenvalues.min() < -1e-12 * (gram.ndim - 1) * eigenvalues.max():
        raise InputError("B: must be positive semi-definite and not zero")
    return gram
