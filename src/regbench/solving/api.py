"""Solve one problem of the user's."""

import warnings
from collections.abc import Mapping
from typing import Any, get_args

import numpy as np

from regbench.errors import InputError, NotApplicable
from regbench.parameters.validation import suggest
from regbench.problem import checks
from regbench.problem.arrays import Array, Composed, Matrix, dense
from regbench.problem.normal_form import from_normal_form
from regbench.problem.problem import Design, Problem, can_factor
from regbench.problem.rows import whitened
from regbench.problem.space import ErrorNorm, Space, Truth, exploration_measure
from regbench.problem.stopwatch import Stopwatch
from regbench.problem.unknowns import described_space
from regbench.registry import build
from regbench.regularizers.base import Regularizer
from regbench.regularizers.baseline import DEFAULT_SELECTOR, default_regularizer
from regbench.selectors.base import Selector
from regbench.solving.estimates import candidates_of, select
from regbench.solving.fit import Fit
from regbench.status import Status

# A name; a class, an instance or a function; or a mapping of `name` and parameters.
Method = Any


def solve(
    A: Any,
    y: Any,
    regularizer: Method = None,
    selector: Method = None,
    *,
    lam: float | None = None,
    sigma: Any = None,
    bounds: Any = None,
    grid: Any = None,
    shape: Any = None,
    free: Any = None,
    weights: Any = None,
    truth: Any = None,
    units: Any = None,
    error_norm: ErrorNorm = "rho",
) -> Fit:
    """Minimise ‖y − Ac‖² + λ‖c‖²_*, with a λ of its own for each column of y.

    Parameters
    ----------
    A : (m, n) array, sparse matrix or linear operator
    y : (m,) or (m, k) array
        For a `ConvolutionOperator`, also the image itself.
    regularizer : str, mapping, function, class or instance, optional
        A name from ``regbench list``; a mapping of ``name`` and parameters; a function of (A, y);
        a scikit-learn estimator; or a `Filter` or `Regularizer`. The default needs no tuning.
    selector : str, mapping, class or instance, optional
        The rule for λ. The default is `pilot`.
    lam : float, optional
        A fixed λ. With no regularizer named, 0 gives the minimum-norm least-squares solution.
    sigma : float, (m,) or (m, m) array, optional
        The noise's standard deviation, one for each row, or its covariance. With an array, A and y
        are first whitened, and the residual is that of the whitened rows.
    bounds : (lower, upper), optional
        Numbers or (n,) arrays, as in ``scipy.optimize.lsq_linear``.
    grid : (n,) or (n, d) array, optional
        Where the unknowns sit. The default is equal steps along a line.
    shape : tuple of int, optional
        The unknowns are an image or a volume, in C order. A `ConvolutionOperator` knows its own.
    free : list of int, optional
        Columns that are neither penalised nor bounded. `grid` and `shape` are those of the others.
    weights : (n,) array, optional
        The exploration measure ρ. The default is ρ_l ∝ Σ_i |A_il|.
    truth : (n,) array, optional
        For the oracle selectors and `Fit.error`.
    units : (m,) array, optional
        Labels of the independent units that `cv` keeps whole. The default is each row.
    error_norm : {"rho", "plain"}
        The norm of `Fit.error` and of the oracles: that of L²(ρ), or the Euclidean one.

    Returns
    -------
    Fit

    Raises
    ------
    InputError
        If an argument is wrong; `NotApplicable`, if the methods do not suit the problem.

    Examples
    --------
    >>> fit = regbench.solve(A, y)
    >>> fit = regbench.solve(A, y, {"name": "fractional", "s": 1.5}, "lcurve")
    """
    operator = given = checks.checked_operator(A, "A")
    rows, unknowns = operator.shape
    is_image = hasattr(given, "lattice") and getattr(y, "shape", None) == given.lattice.shape
    data = checks.checked_data(np.ravel(y) if is_image else y, rows, "y")
    name, penalty = _regularizer(regularizer, lam, can_factor(rows, unknowns) or bounds is not None)
    if sigma is not None:
        operator, data, sigma = whitened(operator, data, sigma)
    if units is not None and np.shape(units) != (rows,):
        raise InputError(f"units: needs one label for each of the {rows} rows")
    labels = np.arange(rows) if units is None else np.unique(units, return_inverse=True)[1]
    space = described_space(_measure(operator, weights, penalty), given, grid, shape, free, bounds)
    columns = data.reshape(rows, -1).copy()  # the fit outlives the call, and the caller may reuse y
    problem = Problem(
        Design(operator, space, units=labels, only_data=columns),
        columns,
        sigma=sigma,
        sigma_is_given=True,
    )
    if truth is not None:
        problem.truth = _truth(truth, space, error_norm)
        problem.clean = operator @ problem.truth.coefficients
    return _fit(problem, name, penalty, selector, data.ndim == 1)


def solve_normal(
    Abar: Any,
    bbar: Any,
    B: Any = None,
    regularizer: Method = None,
    selector: Method = None,
    *,
    lam: float | None = None,
    truth: Any = None,
    error_norm: ErrorNorm = "rho",
) -> Fit:
    """Minimise cᵀĀc − 2·b̄ᵀc + λ‖c‖²_*, for a problem that comes as its normal equations.

    Parameters
    ----------
    Abar : (n, n) array
        Symmetric and positive semi-definite.
    bbar : (n,) or (n, k) array
    B : (n, n) or (n,) array, optional
        The Gram matrix of the basis in L²(ρ), or its diagonal. The default is the identity.
    regularizer, selector, lam, truth, error_norm
        As for `solve`.

    Returns
    -------
    Fit

    Notes
    -----
    Forming Ā loses half the digits, and the residual outside its range, so rules such as `gcv` do
    not apply. If you have the rows, give them to `solve`.
    """
    matrix = _symmetric(Abar, "Abar")
    size = len(matrix)
    data = checks.checked_data(bbar, size, "bbar")
    gram = np.ones(size) if B is None else _gram(B, size)
    space = Space(gram, np.arange(float(size)))
    problem = from_normal_form(matrix, data.reshape(size, -1), space)
    if truth is not None:
        problem.truth = _truth(truth, space, error_norm)
    return solve_problem(problem, regularizer, selector, lam=lam, single=data.ndim == 1)


def solve_problem(
    problem: Problem,
    regularizer: Method = None,
    selector: Method = None,
    *,
    lam: float | None = None,
    single: bool = False,
) -> Fit:
    """Solve a `Problem`, such as a family generates.

    Parameters
    ----------
    problem : Problem
    regularizer, selector, lam
        As for `solve`.
    single : bool
        Whether to drop the right-hand sides' axis from the fit's values.

    Returns
    -------
    Fit
    """
    return _fit(
        problem, *_regularizer(regularizer, lam, problem.design.is_direct), selector, single
    )


def _regularizer(method: Method, lam: float | None, is_direct: bool) -> tuple[str, Regularizer]:
    if method is None:
        if lam:
            raise InputError("lam: a fixed λ needs a regularizer, such as 'l2' or 'dartr'")
        method = default_regularizer(is_direct, least_squares=lam == 0)
    if lam is None:
        return _name(method), build("regularizer", method, "regularizer")
    if not (np.ndim(lam) == 0 and 0 <= lam < np.inf):
        raise InputError(f"lam: must be one number, 0 or more, not {lam}")
    spec = dict(method) if isinstance(method, Mapping) else {"name": method}
    penalty = build("regularizer", spec | {"lam": float(lam)}, "regularizer")
    if penalty.fixed_lam != lam or spec.get("lam", getattr(method, "lam", None)) is not None:
        raise InputError("lam: the regularizer's own parameters already fix it")
    return _name(method), penalty


def _fit(problem: Problem, name: str, penalty: Regularizer, selector: Method, single: bool) -> Fit:
    if selector is not None and penalty.fixed_lam is not None:
        raise InputError("selector: there is nothing to select when λ or the rank is given")
    selector = DEFAULT_SELECTOR if selector is None else selector
    rule: Selector = build("selector", selector, "selector")
    own = "its own tuning" if penalty.fixed_lam is None else "fixed"
    names = name, own if penalty.tunes_itself else _name(selector)
    try:
        with Stopwatch() as watch:
            estimates = select(problem, candidates_of(problem, penalty), penalty, rule)
    except NotApplicable as error:
        raise NotApplicable(f"{names[0]} with {names[1]} does not apply: {error}") from error
    if failures := np.count_nonzero(estimates.status == Status.FAILED.value):
        message = f"{failures} of {problem.columns} fits failed: {estimates.message}"
        warnings.warn(message, stacklevel=3)
    seconds = (watch.seconds + watch.shared_seconds) / problem.columns
    return Fit(problem, estimates, *names, single, seconds)


def _name(method: Method) -> str:
    method = method["name"] if isinstance(method, Mapping) else method
    return method if isinstance(method, str) else getattr(method, "__name__", type(method).__name__)


def _truth(values: Any, space: Space, norm: ErrorNorm) -> Truth:
    if norm not in get_args(ErrorNorm):
        raise InputError(
            f"error_norm: unknown value {norm!r}; {suggest(norm, get_args(ErrorNorm))}"
        )
    truth = Truth(checks.checked_vector(values, space.size, "truth"), space.root)
    return truth if norm == "rho" else truth.unweighted(space)


def _measure(operator: Matrix, weights: Any, regularizer: Regularizer) -> Array:
    rows, unknowns = operator.shape
    if weights is not None:
        return checks.checked_weights(weights, unknowns, "weights")
    if not isinstance(operator, Composed):
        return exploration_measure(operator)
    if can_factor(rows, unknowns):
        return exploration_measure(dense(operator))
    if not regularizer.uses_measure:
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
