"""From a criterion on a grid to one position for each right-hand side.

Criteria are analytic in log λ, so a local polynomial through the scan refines the choice, and
no criterion is ever evaluated at a λ that belongs to one right-hand side alone.
"""

from dataclasses import dataclass

import numpy as np

from regbench.problem.arrays import Array
from regbench.status import Status

# Grid points past each end of a continuous range, for interpolation.
MARGIN = 3
# Criteria closer than this, relatively, differ by rounding alone.
TIE = 1e-12

_NODES = np.arange(-MARGIN, MARGIN + 1)
_WINDOW, _AROUND = MARGIN + _NODES[:, None], np.array([[-1], [0], [1]])
_FINE = np.linspace(-1, 1, 65)
_INTERPOLATE = np.vander(_FINE, len(_NODES)) @ np.linalg.inv(np.vander(_NODES))


@dataclass
class Choice:
    """Positions and statuses, (k,); and the criterion behind them, (grid × k)."""

    positions: Array
    status: Array
    grid: Array | None = None
    curve: Array | None = None
    message: str = ""
    extras: dict[str, Array] | None = None


def fixed_choice(position: float, width: int) -> Choice:
    return Choice(np.full(width, position), np.full(width, Status.OK))


def minimise(grid: Array, curve: Array, discrete: bool) -> Choice:
    """The global minimum of each column. A tie goes to an end, or else to more regularization."""
    margin = 0 if discrete else MARGIN
    if np.isnan(curve.min()):
        curve = np.where(np.isnan(curve), np.inf, curve)
    searched = curve[margin : len(curve) - margin]
    columns, last = np.arange(curve.shape[1]), len(searched) - 1
    least = searched.min(axis=0)
    failed = ~np.isfinite(least)
    with np.errstate(invalid="ignore"):
        tied = least + TIE * np.abs(least)
    best = np.where(searched[0] <= tied, 0, last - (searched[::-1] <= tied).argmax(axis=0))
    place = best.astype(float)
    if not discrete:
        place = _within(best + _refine(curve[best + _WINDOW, columns]), 0, last)
    status = np.where((place == 0) | (place == last), Status.BOUNDARY.value, Status.OK.value)
    choice = Choice(np.interp(place + margin, np.arange(len(grid)), grid), status, grid, curve)
    if failed.any():
        choice.status[failed], choice.message = Status.FAILED, "the criterion is finite nowhere"
    return choice


def _within(values: Array, low: float, high: float) -> Array:
    return np.minimum(np.maximum(values, low), high)  # np.clip takes three times as long


def _refine(window: Array) -> Array:
    """The offset, in grid steps, of the minimum of the polynomial through each column."""
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        centre = window[MARGIN]
        fine = _INTERPOLATE @ (window - centre)
        columns = np.arange(window.shape[1])
        best = fine[1:-1].argmin(axis=0) + 1
        left, middle, right = fine[best + _AROUND, columns]
        bend = left - 2 * middle + right
        shift = _within(np.where(bend > 0, (left - right) / (2 * bend), 0), -1, 1)
        tie, spread = TIE * np.abs(centre), window.max(axis=0) - window.min(axis=0)
        improves = (middle <= tie) & (1e3 * tie < spread) & (spread < np.inf)
    return np.where(improves, _FINE[best] + shift * (_FINE[1] - _FINE[0]), 0)


def crossing(grid: Array, curve: Array, discrete: bool) -> Choice:
    """The most regularised position at which a rising curve is at most 0; failed if none is."""
    margin = 0 if discrete else MARGIN
    below = curve[margin : len(curve) - margin] <= 0
    last = len(below) - 1
    index = last - below[::-1].argmax(axis=0)
    place = index.astype(float)
    if not discrete:
        columns = np.arange(curve.shape[1])
        half = len(_FINE) // 2
        fine = _INTERPOLATE[half:] @ curve[index + _WINDOW, columns]
        step = np.clip((fine <= 0).sum(axis=0) - 1, 0, half - 1)
        low, high = fine[step, columns], fine[step + 1, columns]
        share = np.divide(-low, high - low, out=np.zeros_like(low), where=high > low)
        place = np.minimum(index + (step + np.clip(share, 0, 1)) / half, last)
    status = np.where((place == last) | (place == 0), Status.BOUNDARY, Status.OK)
    status = np.where(below.any(axis=0), status, Status.FAILED)
    return Choice(np.interp(place + margin, np.arange(len(grid)), grid), status, grid, curve)
