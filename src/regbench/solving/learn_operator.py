"""Learning an operator's kernel from measured pairs of functions."""

from typing import Any, get_args

import numpy as np

from regbench.errors import InputError
from regbench.families.operator.pairs import pairs_problem
from regbench.families.operator.rows import Kind
from regbench.parameters.validation import suggest
from regbench.problem.basis import BasisName, checked_basis
from regbench.problem.checks import checked_array, checked_spacing
from regbench.solving.api import Method, solve_problem
from regbench.solving.fit import Fit

# More than this gains nothing that shows, and costs its square.
MOST_INTERVALS = 500
# A kernel that explains less than this share of f's squares is taken for a wrong kind or range.
LEAST_EXPLAINED = 0.05


def learn_operator(
    u: Any,
    f: Any,
    x: Any,
    kind: Kind,
    radius: float,
    *,
    basis: BasisName = "cells",
    intervals: int | None = None,
    regularizer: Method = None,
    selector: Method = None,
) -> Fit:
    """The kernel φ of f(x) = ∫₀^radius φ(r)·g[u](x, r) dr.

    Parameters
    ----------
    u, f : (function, x) arrays
        Only the values of f at least `radius` from both ends are used, since the others depend on
        u outside the mesh; they may be NaN.
    x : array or float
        The equally spaced points, or their spacing.
    kind : {"integral", "nonlocal", "nonlinear", "aggregation", "convolution"}
    radius : float
        The range of φ.
    basis : {"cells", "hats", "splines"}
    intervals : int, optional
        Of the basis, on [0, radius]. The default is the mesh's, up to 500.
    regularizer, selector
        As for `solve`.

    Returns
    -------
    Fit
        Its ``function(r)`` evaluates φ.

    Notes
    -----
    Independent noise on u is found from its samples, and what it hides is left to the prior.
    """
    if kind not in get_args(Kind):
        raise InputError(f"kind: unknown value '{kind}'; {suggest(kind, get_args(Kind))}")
    inputs = np.atleast_2d(checked_array(u, "u", (1, 2)))
    if np.atleast_2d(f).shape != inputs.shape:
        raise InputError(f"f: has shape {np.shape(f)}, but u has {inputs.shape}")
    points = inputs.shape[1]
    dx = checked_spacing(x, points, "x")
    cells = round(radius / dx) if 0 < radius < np.inf else 0
    if not 2 <= cells < points / 2:
        raise InputError(f"radius: must be from two steps of x, {2 * dx:g}, to half its range")
    outputs = checked_array(np.atleast_2d(f)[:, cells : points - cells], "f", (2,))
    functions = checked_basis(basis, cells * dx, min(intervals or MOST_INTERVALS, cells))
    fit = solve_problem(
        pairs_problem(kind, inputs, outputs, dx, functions), regularizer, selector, single=True
    )
    return fit.flagged_if_faint(LEAST_EXPLAINED)
