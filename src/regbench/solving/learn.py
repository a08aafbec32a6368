"""Learning a kernel from measurements, with no truth."""

from typing import Any, get_args

import numpy as np

from regbench.errors import InputError
from regbench.families.operator.rows import Kind, Lattice, assemble
from regbench.families.particles.system import even_block, regress
from regbench.parameters.validation import suggest
from regbench.problem.arrays import Array
from regbench.problem.basis import Basis, BasisName
from regbench.problem.checks import checked_array
from regbench.problem.problem import Problem
from regbench.solving.api import Method, solve_problem
from regbench.solving.fit import Fit

FOLDS = 5
MAX_INTERVALS = 2000
# A difference this many times both of its neighbours is a jump, and no slope.
JUMP = 8.0


def learn_particles(
    positions: Any,
    time: Any,
    radius: float | None = None,
    *,
    basis: BasisName = "hats",
    intervals: int = 20,
    regularizer: Method = None,
    selector: Method = None,
) -> Fit:
    """The kernel φ of dX_i = −(1/n)·Σ_j φ(r_ij)·(X_i − X_j)/r_ij dt + noise.

    Parameters
    ----------
    positions : (trajectory, time, particle, coordinate) array
    time : array or float
        The equally spaced times, or their spacing.
    radius : float, optional
        The range of φ. The default reaches every pair.
    basis : {"hats", "cells", "splines"}
    intervals : int
        Of the basis, on [0, radius].
    regularizer, selector
        As for `solve`.

    Returns
    -------
    Fit
        Its ``function(r)`` evaluates φ.
    """
    paths = np.ascontiguousarray(checked_array(positions, "position", (4,)))
    trajectories, times, particles, dimension = paths.shape
    if times < 2 or particles < 2:
        raise InputError("position: needs at least two times and two particles")
    gap = _spacing(time, times, "time")
    if radius is None:
        reach = (
            np.linalg.norm(paths[:, :-1, i, None] - paths[:, :-1, :i], axis=-1).max()
            for i in range(1, particles)
        )
        radius = float(max(reach)) * (1 + 1e-9)
    functions = _basis(basis, radius, intervals)
    step = even_block(trajectories, (times - 1) * particles * dimension, FOLDS)
    blocks = (paths[first : first + step] for first in range(0, trajectories, step))
    problem = Problem(*regress(blocks, gap, functions, FOLDS))
    return solve_problem(problem, regularizer, selector, single=True)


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
        Of the basis, on [0, radius]. The default is the mesh's.
    regularizer, selector
        As for `solve`.

    Returns
    -------
    Fit
        Its ``function(r)`` evaluates φ.
    """
    if kind not in get_args(Kind):
        raise InputError(f"kind: unknown value '{kind}'; {suggest(kind, get_args(Kind))}")
    inputs = np.atleast_2d(checked_array(u, "u", (1, 2)))
    if np.atleast_2d(f).shape != inputs.shape:
        raise InputError(f"f: has shape {np.shape(f)}, but u has {inputs.shape}")
    points = inputs.shape[1]
    dx = _spacing(x, points, "x")
    cells = round(radius / dx) if 0 < radius < np.inf else 0
    if not 2 <= cells < points / 2:
        raise InputError(f"radius: must be from two steps of x, {2 * dx:g}, to half its range")
    outputs = checked_array(np.atleast_2d(f)[:, cells : points - cells], "f", (2,))
    lattice = _half_step_lattice(inputs, dx)
    functions = _basis(basis, cells * dx, min(intervals or cells, cells))
    design, _ = assemble(kind, lattice, 2 * np.arange(cells, points - cells), functions)
    problem = Problem(design, outputs.reshape(-1, 1) * lattice.row_weight)
    return solve_problem(problem, regularizer, selector, single=True)


def _half_step_lattice(inputs: Array, dx: float) -> Lattice:
    """u and u′ at the nodes and between them, to second order, with no slope across a jump."""
    slopes = np.diff(inputs) / dx
    padded = np.pad(slopes, ((0, 0), (1, 1)), mode="reflect")
    before, after = padded[:, :-2], padded[:, 2:]
    is_jump = np.abs(slopes) > JUMP * np.maximum(np.abs(before), np.abs(after))
    slopes = np.where(is_jump, (before + after) / 2, slopes)
    values, derivatives = np.empty((2, len(inputs), 2 * inputs.shape[1] - 1))
    values[:, ::2], values[:, 1::2] = inputs, (inputs[:, 1:] + inputs[:, :-1]) / 2
    edged = np.pad(slopes, ((0, 0), (1, 1)), mode="edge")
    derivatives[:, ::2], derivatives[:, 1::2] = (edged[:, 1:] + edged[:, :-1]) / 2, slopes
    return Lattice(values, derivatives, dx, 2)


def _spacing(values: Any, count: int, name: str) -> float:
    points = checked_array(values, name, (0, 1))
    if points.ndim and (len(points) != count or count < 2):
        raise InputError(f"{name}: has {len(points)} values, but the data have {count}")
    steps = np.diff(points) if points.ndim else points
    if steps.min() <= 0 or np.ptp(steps) > 1e-3 * steps.mean():
        raise InputError(f"{name}: must rise in equal steps")
    return float(steps.mean())


def _basis(name: BasisName, radius: float, intervals: int) -> Basis:
    if name not in get_args(BasisName):
        raise InputError(f"basis: unknown value '{name}'; {suggest(name, get_args(BasisName))}")
    if not 0 < radius < np.inf:
        raise InputError(f"radius: must be positive, not {radius}")
    if not 1 <= intervals <= MAX_INTERVALS:
        raise InputError(f"intervals: must be from 1 to {MAX_INTERVALS}, not {intervals}")
    return Basis.named(name, radius, intervals)
