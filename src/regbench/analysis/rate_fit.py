"""The slope of a curve in log–log axes, its interval, and where its limit may lie.

Nothing here sees a predicted value until the verdict:

1. Points run towards the limit: small noise, many samples.
2. If the error stops falling, or meets a known floor, points within FLOOR_MARGIN of that level go.
3. If the curve bends one way and then runs straight for half of its length, the bend goes.
4. What the slope still does within the range says how far from it the limit may be.
"""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from regbench.problem.arrays import Array

RESAMPLES, MAX_BATCHES = 400, 1000
FLOOR_MARGIN = 3.0
# A tail is flat if it falls slower than both this, and a quarter as fast as the start.
FLAT_SLOPE = 0.1
# Halves differ if their slopes are further apart than both BEND·|slope| and noise.
BEND, SIGNIFICANCE = 0.05, 3.0
MIN_POINTS = 3
# How many times its change within the range a slope may yet change beyond it: surely enough to
# withhold `agrees`, and possibly enough to withhold `differs`. benchmarks/verdicts.py tests both.
SURELY, POSSIBLY = 1.0, 2.0
# However straight a curve looks, its constant may be drifting by this factor over the sweep.
DRIFT = 1.25
# A mean is ruled by its tail if one of ten draws or more has this share of it.
TAIL_SHARE = 0.5

FLOOR = "error floor"
EARLY_BEND = "pre-asymptotic bend left out"
LATE_BEND = "not straight: a ripple, or a slow approach"
FEW_POINTS = "too few points"
HEAVY_TAIL = "single draws rule the mean"

Span = tuple[float, float]


@dataclass
class RateFit:
    """log y ≈ intercept + slope·log x, for x from `first` to `last`, with a 95 % interval.

    likely, possible: where the slope's limit lies, by the curve's clear and by its faint features.
    """

    slope: float = np.nan
    low: float = np.nan
    high: float = np.nan
    intercept: float = np.nan
    first: float = np.nan
    last: float = np.nan
    points: int = 0
    flags: list[str] = field(default_factory=list)
    likely: Span = (np.nan, np.nan)
    possible: Span = (np.nan, np.nan)

    def verdict(self, predicted: float | None, tolerance: float, has_caveats: bool = False) -> str:
        """`agrees` if all that is likely is within tolerance; `differs` if nothing possible is."""
        if predicted is None:
            return "no theory"
        if has_caveats or {FLOOR, FEW_POINTS} & set(self.flags):
            return "inconclusive"
        if predicted - tolerance <= self.likely[0] and self.likely[1] <= predicted + tolerance:
            return "agrees"
        if self.possible[1] < predicted - tolerance or predicted + tolerance < self.possible[0]:
            return "differs"
        return "inconclusive"


@dataclass(frozen=True)
class Exact:
    """A curve with no sampling error that this one should follow, and its limiting slope."""

    values: Array
    limit: float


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
    exact: Exact | None = None,
) -> RateFit:
    """Fit samples (points × replicates; NaN for a failed fit) against x."""
    logs = log_means(samples, p)
    order = np.argsort(-x if limit_is_small else x)
    order = order[(x[order] > 0) & np.isfinite(logs[0, order])]
    if len(order) < 2:
        return RateFit(flags=[FEW_POINTS])
    x, logs, samples = x[order], logs[:, order], samples[order]
    log_x, flags, stop = np.log(x), [], len(x)
    level = _floor_level(log_x, logs, None if floor is None else floor[order]) if is_error else None
    if level is not None:
        flags.append(FLOOR)
        clear = int(np.logical_and.accumulate(logs[0] > level + np.log(FLOOR_MARGIN)).sum())
        stop = clear if clear >= 2 else stop

    # Where the exact curve is known, its ripple is no bend, and only the rest is judged by shape.
    shape = logs - (0 if exact is None else np.log(exact.values[order]))
    size = float(abs(logs[0, :stop] @ _slope_weights(log_x[:stop])))
    start = _past_the_bend(log_x[:stop], shape[:, :stop], size)
    window = slice(start, stop)
    weights = _slope_weights(log_x, window)
    slope, half = logs[0] @ weights, _sampling_error(logs @ weights, samples.shape[1])
    doubt, suspicion = (
        _doubt(log_x[window], shape[:, window]),
        _suspicion(log_x[:stop], shape[:, :stop]),
    )
    suspicion += np.log(DRIFT) / np.ptp(log_x[:stop])
    flags += [FEW_POINTS] * (stop < MIN_POINTS) + [EARLY_BEND] * bool(start)
    flags += [LATE_BEND] * bool(doubt > BEND * size + 1e-9)
    # Other values that the slope might as well have.
    centres = [slope]
    if exact is not None:
        gap = exact.limit - np.log(exact.values[order]) @ weights
        centres.append(slope + gap)
        flags += [f"the exact curve's slope moves by {gap:+.2g} past the sweep"] * bool(
            abs(gap) > BEND * size
        )
    if p and _has_heavy_tail(samples[window], p):
        flags.append(HEAVY_TAIL)
        centres.append(log_means(samples, 0)[0] @ weights)
    whole = logs[0] @ _slope_weights(log_x, slice(stop))
    likely = min(centres) - half - doubt, max(centres) + half + doubt
    possible = min(*centres, whole) - half - suspicion, max(*centres, whole) + half + suspicion
    intercept, x = np.mean(logs[0, window] - slope * log_x[window]), x[window]
    if not half:
        half = _scatter_error(log_x[window], logs[0, window] - intercept - slope * log_x[window])
    return RateFit(
        slope,
        slope - half,
        slope + half,
        intercept,
        x.min(),
        x.max(),
        len(x),
        flags,
        likely,
        possible,
    )


def _sampling_error(slopes: Array, replicates: int) -> float:
    if (spread := slopes[1:].std()) < 1e-9:
        return 0.0
    return _student(replicates - 1) * spread * np.sqrt(replicates / (replicates - 1))


def _scatter_error(log_x: Array, residuals: Array) -> float:
    """For a curve with no sampling error, from its scatter about the line."""
    if len(log_x) <= 2:
        return np.nan
    scatter = np.linalg.norm(residuals) / np.sqrt(len(log_x) - 2)
    return _student(len(log_x) - 2) * scatter * np.linalg.norm(_slope_weights(log_x))


def _has_heavy_tail(samples: Array, p: float) -> bool:
    shares = (samples / np.nanmax(samples, axis=1, keepdims=True)) ** p
    return samples.shape[1] >= 10 and bool((np.nansum(shares, axis=1) < 1 / TAIL_SHARE).any())


def _slope_weights(log_x: Array, part: slice = slice(None)) -> Array:
    """w such that w·log y is the least-squares slope over `part`."""
    weights, centred = np.zeros(len(log_x)), log_x[part] - log_x[part].mean()
    weights[part] = centred / (centred @ centred)
    return weights


def _changes(log_x: Array, logs: Array) -> tuple[Array, Array]:
    """The slope's change from the first half to the second, and from both ends to the middle.

    With the standard error of each. A slow approach shows in the first, and a ripple in either.
    """
    count, third = len(log_x), max(len(log_x) // 3, 1)
    parts = slice(count // 2 + 1), slice((count - 1) // 2, None)
    early, late = (_slope_weights(log_x, part) for part in parts)
    contrasts = [late - early]
    if count > MIN_POINTS:
        parts = slice(third + 1), slice(-third - 1, None)
        ends = np.mean([_slope_weights(log_x, part) for part in parts], axis=0)
        middle = slice(third, count - third) if count - 2 * third > 1 else slice(1, -1)
        contrasts.append((_slope_weights(log_x, middle) - ends) / 2)
    changes = logs @ np.transpose(contrasts)
    return changes[0], changes[1:].std(axis=0)


def _doubt(log_x: Array, logs: Array) -> float:
    changes, errors = _changes(log_x, logs)
    return SURELY * float(np.maximum(np.abs(changes) - 2 * errors, 0).max())


def _suspicion(log_x: Array, logs: Array) -> float:
    changes, errors = _changes(log_x, logs)
    return POSSIBLY * float(np.maximum(np.abs(changes) - errors / 2, 0).max())


def _past_the_bend(log_x: Array, logs: Array, size: float) -> int:
    """The first point of the longest straight end, if the slope comes to it from one side."""
    for start in range(min(len(log_x) // 2, len(log_x) - MIN_POINTS) + 1):
        changes, errors = _changes(log_x[start:], logs[:, start:])
        if (np.abs(changes) <= np.maximum(BEND * size, SIGNIFICANCE * errors)).all():
            gaps = logs - np.outer(logs @ _slope_weights(log_x, slice(start, None)), log_x)
            steps = np.diff(gaps[:, : start + 1])
            is_clear = np.abs(steps[0]) > 2 * steps[1:].std(axis=0) + 1e-9
            # A ripple would have left the line on both sides, or be slower at its far end.
            return (
                start
                if start
                and is_clear[0]
                and np.abs(steps[0]).argmax() == 0
                and abs(np.sign(steps[0, is_clear]).mean()) == 1
                else 0
            )
    return 0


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


def _student(freedom: int) -> float:
    """The half-width of Student's 95 % interval."""
    from scipy.special import stdtrit  # slow to import, and some jobs fit no rate

    return float(stdtrit(freedom, 0.975))
