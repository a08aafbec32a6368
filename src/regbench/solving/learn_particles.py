"""Learning a particle system's kernel from measured tracks."""

from typing import Any

import numpy as np

from regbench.errors import InputError
from regbench.families.particles.tracks import Tracks
from regbench.problem.basis import BasisName, checked_basis
from regbench.problem.checks import checked_array, checked_spacing
from regbench.solving.api import Method, solve_problem
from regbench.solving.fit import Fit

FOLDS = 5


def learn_particles(
    positions: Any,
    time: Any,
    radius: float | None = None,
    *,
    box: Any = None,
    basis: BasisName = "hats",
    intervals: int = 100,
    regularizer: Method = None,
    selector: Method = None,
) -> Fit:
    """The kernel φ of dX_i = −(1/n)·Σ_j φ(r_ij)·(X_i − X_j)/r_ij dt + noise.

    Parameters
    ----------
    positions : (trajectory, time, particle, coordinate) array
        NaN or masked where a particle was not seen.
    time : array or float
        The equally spaced times, or their spacing.
    radius : float, optional
        The range of φ. The default reaches every pair, or half of the box.
    box : float or one for each coordinate, optional
        The period of a periodic domain; ``inf`` for a coordinate that is open.
    basis : {"hats", "cells", "splines"}
    intervals : int
        Of the basis, on [0, radius].
    regularizer, selector
        As for `solve`.

    Returns
    -------
    Fit
        Its ``function(r)`` evaluates φ.

    Notes
    -----
    Independent error in the positions is found from the tracks, and corrected by instrumental
    variables. Jumps that `box` does not explain are refused, as is an error over a tenth of the
    radius.
    """
    paths = np.ascontiguousarray(checked_array(positions, "position", (4,), gaps=True))
    _, times, particles, dimension = paths.shape
    if times < 2 or particles < 2:
        raise InputError("position: needs at least two times and two particles")
    tracks = Tracks(paths, checked_spacing(time, times, "time"), _periods(box, dimension))
    tracks.refuse_jumps()
    if radius is not None and tracks.box.any() and radius > tracks.reach():
        raise InputError(f"radius: may be at most half of the box, {tracks.reach():g}")
    functions = checked_basis(basis, tracks.reach() if radius is None else radius, intervals)
    return solve_problem(
        tracks.problem(functions, FOLDS), regularizer, selector, single=True
    ).flagged_if_faint()


def _periods(box: Any, dimension: int) -> Any:
    if box is None:
        return np.zeros(dimension)
    periods = np.ravel(box)
    if (
        periods.dtype.kind not in "iuf"
        or len(periods) not in (1, dimension)
        or not (periods > 0).all()
    ):
        raise InputError(f"box: must be one positive number, or {dimension}; not {box}")
    return np.where(np.isinf(periods), 0.0, periods) * np.ones(dimension)
