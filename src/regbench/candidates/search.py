"""From a criterion on a grid to one position for each right-hand side.

Criteria are analytic in log λ, so a local polynomial through the scan refines the choice, and
no criterion is ever evaluated at a λ that belongs to one right-hand side alone.
"""

import math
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


@np.errstate(invalid="ignore", divide="ignore", over="ignore")
def minimise(grid: Array, curve: Array, discrete: bool) -> Choice:
    """The global minimum of each column. A tie goes to an end, or else to more regularization."""
    margin = 0 if discrete else MARGIN
    if math.isnan(curve.min()):
        curve = np.where(np.isnan(curve), np.inf, curve)
    searched = curve[margin : len(curve) - margin]
    least, last = searched.min(axis=0), len(searched) - 1
    is_least = searched <= least + TIE * np.abs(least)
    place = np.where(is_least[0], 0, last - is_least[::-1].argmax(axis=0))
    if not discrete:
        place = _within(place + _refine(curve, place), 0, last)
    status = np.where(place * (last - place), Status.OK.value, Status.BOUNDARY.value)
    choice = Choice(
        np.interp(place, np.arange(-margin, last + margin + 1), grid), status, grid, curve
    )
    if np.count_nonzero(is_finite := np.isfinite(least)) < len(least):
        choice.status[~is_finite], choice.message = Status.FAILED, "the criterion is finite nowhere"
    return choice


def _within(values: Array, low: float, high: float) -> Array:
    return np.minimum(np.maximum(values, low), high)  # np.clip takes three times as long


def _refine(curve: Array, places: Array) -> Array:
    """The offset, in grid steps, of the minimum of the polynomial round each column's place."""
    columns = np.arange(len(places))
    window = curve[places + _WINDOW, columns]
    centre = window[MARGIN]
    fine = _INTERPOLATE @ (window - centre)
    best = fine[1:-1].argmin(axis=0) + 1
    left, middle, right = fine[best + _AROUND, columns]
    bend = left + right - 2 * middle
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
