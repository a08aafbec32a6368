"""The slope of a curve in log–log axes, its interval, and the range over which it is a slope.

The rule for the range never sees a predicted value:

1. Points run towards the limit: small noise, many samples.
2. If the error stops falling, or meets a known floor, points within FLOOR_MARGIN of that level go.
3. While the two halves of what is left differ in slope, the point furthest from the limit goes.
"""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from scipy.special import stdtrit

from regbench.problem.arrays import Array

RESAMPLES, MAX_BATCHES = 400, 1000
FLOOR_MARGIN = 3.0
# A tail is flat if it falls slower than both this, and a quarter as fast as the start.
FLAT_SLOPE = 0.1
# Halves differ if their slopes are further apart than both BEND·max(1, |slope|) and noise.
BEND, SIGNIFICANCE = 0.05, 3.0
MIN_POINTS = 3

FLOOR = "error floor"
EARLY_BEND = "pre-asymptotic bend left out"
LATE_BEND = "bend: no straight range"
FEW_POINTS = "too few points"


@dataclass
class RateFit:
    """log y ≈ intercept + slope·log x, for x from `first` to `last`, with a 95 % interval."""

    slope: float = np.nan
    low: float = np.nan
    high: float = np.nan
    intercept: float = np.nan
    first: float = np.nan
    last: float = np.nan
    points: int = 0
    flags: list[str] = field(default_factory=list)

    def verdict(self, predicted: float | None, tolerance: float, has_caveats: bool = False) -> str:
        """`agrees` if the whole interval is within tolerance of theory; `differs` if none is."""
        if predicted is None:
            return "no theory"
        if has_caveats or set(self.flags) - {EARLY_BEND}:
            return "inconclusive"
        if predicted - tolerance <= self.low and self.high <= predicted + tolerance:
            return "agrees"
        if self.high < predicted - tolerance or predicted + tolerance < self.low:
            return "differs"
        return "inconclusive"


@lru_cache(maxsize=8)
def _resamples(batches: int) -> Array:
    """How often each batch is drawn; the first row is the sample itself."""
    counts = np.random.default_rng(0).multinomial(batches, np.full(batches, 1 / batches), RESAMPLES)
    return np.vstack([np.ones(batches), counts])


def log_means(samples: Array, p: float) -> Array:
    """(1 + resamples) × points: the log of the L^p mean over replicates; p = 0 is geometric.

    Replicates are resampled whole, across all points, which is right whether or not the points
    share their draws.
    """
    batches = min(samples.shape[1], MAX_BATCHES)
    edges = np.arange(batches) * samples.shape[1] // batches
    with np.errstate(divide="ignore", invalid="ignore"):
        scale = np.fmax.reduce(samples, axis=1)
        terms = (samples / scale[:, None]) ** p if p else np.log(samples / scale[:, None])
        present = ~np.isnan(terms)
        sums = np.add.reduceat(np.where(present, terms, 0), edges, axis=1)
        counts = np.add.reduceat(present.astype(float), edges, axis=1)
        means = (_resamples(batches) @ sums.T) / (_resamples(batches) @ counts.T)
        logs = (np.log(means) / p if p else means) + np.log(scale)
    return np.where(np.isfinite(logs), logs, logs[0])


def fit_rate(
    x: Array,
    samples: Array,
    p: float = 2.0,
    limit_is_small: bool = True,
    floor: Array | None = None,
    is_error: bool = True,
) -> RateFit:
    """Fit samples (points × replicates; NaN for a failed fit) against x."""
    logs = log_means(samples, p)
    order = np.argsort(-x if limit_is_small else x)
    order = order[(x[order] > 0) & np.isfinite(logs[0, order])]
    if len(order) < 2:
        return RateFit(flags=[FEW_POINTS])
    x, logs = x[order], logs[:, order]
    log_x, flags, stop = np.log(x), [], len(x)
    level = _floor_level(log_x, logs, None if floor is None else floor[order]) if is_error else None
    if level is not None:
        flags.append(FLOOR)
        clear = int(np.logical_and.accumulate(logs[0] > level + np.log(FLOOR_MARGIN)).sum())
        stop = clear if clear >= 2 else stop

    starts = range(stop - MIN_POINTS + 1)
    start = next((s for s in starts if _is_straight(log_x[s:stop], logs[:, s:stop])), None)
    if start is None:
        flags.append(LATE_BEND if starts else FEW_POINTS)
    elif start:
        flags.append(EARLY_BEND)
    window = slice(start, stop)
    x, log_x, logs = x[window], log_x[window], logs[:, window]

    slopes = logs @ _slope_weights(log_x)
    slope, intercept = slopes[0], np.mean(logs[0] - slopes[0] * log_x)
    replicates, spread = samples.shape[1], slopes[1:].std()
    if spread > 1e-9:
        half = stdtrit(replicates - 1, 0.975) * spread * np.sqrt(replicates / (replicates - 1))
    elif len(x) > 2:
        # An exact curve has no sampling error; what is left is its scatter about the line.
        scatter = np.linalg.norm(logs[0] - intercept - slope * log_x) / np.sqrt(len(x) - 2)
        half = stdtrit(len(x) - 2, 0.975) * scatter * np.linalg.norm(_slope_weights(log_x))
    else:
        half = np.nan
    return RateFit(slope, slope - half, slope + half, intercept, x.min(), x.max(), len(x), flags)


def _slope_weights(log_x: Array, part: slice = slice(None)) -> Array:
    """w such that w·log y is the least-squares slope over `part`."""
    weights, centred = np.zeros(len(log_x)), log_x[part] - log_x[part].mean()
    weights[part] = centred / (centred @ centred)
    return weights


def _is_straight(log_x: Array, logs: Array) -> bool:
    count = len(log_x)
    early, late = slice(count // 2 + 1), slice((count - 1) // 2, None)
    contrast = _slope_weights(log_x, late) - _slope_weights(log_x, early)
    changes = logs @ contrast
    noise = changes[1:].std()
    if count >= 7:
        # Steps of an integer dimension, or of a sparse spectrum, are scatter and not a bend.
        squares = np.polyfit(log_x - log_x.mean(), logs[0], 3, full=True)[1]
        noise = max(noise, np.sqrt(squares.sum() / (count - 4)) * np.linalg.norm(contrast))
    allowed = BEND * max(1, abs(logs[0] @ _slope_weights(log_x)))
    return bool(abs(changes[0]) <= max(allowed, SIGNIFICANCE * noise))


def _floor_level(log_x: Array, logs: Array, floor: Array | None) -> float | None:
    """The log of the level at which the error stalls, if it does."""
    # A floor that falls along the axis, as a growing basis makes it, is part of the rate.
    stays = floor is not None and floor[-1] > 0.9 * floor[0] and floor[-1] > 0
    if floor is not None and stays and np.exp(logs[0, -1]) < FLOOR_MARGIN * floor[-1]:
        return float(np.log(floor[-1]))
    count = len(log_x)
    if count < MIN_POINTS:
        return None
    tail = slice(count - max(2, count // 4 + 1), None)
    above = int(np.logical_and.accumulate(logs[0] > logs[0, -1] + np.log(FLOOR_MARGIN)).sum())
    head = slice(above if above >= 2 else (count + 1) // 2)
    direction = -np.sign(log_x[-1] - log_x[0])
    early, late = (direction * logs @ _slope_weights(log_x, part) for part in (head, tail))
    significant = early[0] - late[0] > max(SIGNIFICANCE * (early - late)[1:].std(), BEND)
    if early[0] > 0 and significant and late[0] < min(early[0] / 4, FLAT_SLOPE):
        return float(logs[0, tail].min())
    return None
