"""One prior's λ, noise level and score, under each account of where white noise lies."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from regbench.candidates.search import MARGIN, Choice, minimise
from regbench.candidates.smooth import SmoothPath
from regbench.problem.arrays import EPS, TINY, Array
from regbench.status import Status

STEP = 0.5
# No data are more exact than this, relatively; below it, likelihoods would compare rounding.
ROUNDING = 100 * EPS
# This far below the last mode, in log λ, a fit passes all but a thousandth of it.
EXACT_BELOW = 7.0
# With this many right-hand sides, the scores cost more than the filters.
MANY_COLUMNS = 16

# For each λ and right-hand side: the score, and the noise's variance.
Curves = tuple[Array, Array]


@dataclass(frozen=True)
class Rows:
    """What is known of the rows whatever the prior.

    total: the data's squared norms.
    spare, outside: the rows beyond the operator's rank and the squared data in them, if known.
    sigma: the noise level, if the caller gave it.
    """

    count: int
    total: Array
    spare: int | None = None
    outside: Array | None = None
    sigma: float | None = None

    def take(self, columns: Array) -> Rows:
        outside = None if self.outside is None else self.outside[columns]
        return replace(self, total=self.total[columns], outside=outside)

    @property
    def charge(self) -> float:
        """What each further variance or correlation must gain in log-likelihood."""
        return float(np.log(self.count))

    @property
    def floor(self) -> Array:
        return ROUNDING**2 * self.total / self.count + TINY

    @property
    def noise_alone(self) -> Array:
        """The score of there being no signal."""
        variance = self.total / self.count + TINY
        if self.sigma is not None:
            return self.count * (np.log(self.sigma) + variance / self.sigma**2 / 2)
        return self.count / 2 * (np.log(variance) + 1) + self.charge * (self.spare == 0)


@dataclass
class Evidence:
    """For each right-hand side. `score` is the negative log-likelihood, with its charges.

    level: where the noise lies: everywhere, nowhere, as given, or more within the range.
    cautious: the position and variance for the bands. Where no row shows the noise, none is
        often likeliest but never certain, so these are the greatest that are nearly as likely.
    curves: for some right-hand sides, those of each level along the choice's grid. They are made
        again when asked for, since they would be most of the memory.
    """

    choice: Choice
    score: Array
    variance: Array
    level: Array
    cautious: tuple[Array, Array]
    trend_score: Array
    curves: Callable[[Array], dict[str, Curves]]

    def choice_for(self, columns: Array, rows: Rows) -> Choice:
        own = self.choice
        # A signal that noise alone explains nearly as well has not been found.
        is_faint = self.score > rows.noise_alone - rows.charge
        status = np.where(is_faint & (own.status == Status.OK), Status.BOUNDARY, own.status)
        curve, _ = _merged(self.curves(columns), self.level[columns])
        curve = curve - curve.min(axis=0) + 1
        return Choice(own.positions[columns], status[columns], own.grid, curve)

    def noisy(self, column: int) -> Curves:
        """At the likeliest level with noise."""
        levels, level = self.curves(np.array([column])), self.level[column]
        curve, variances = _with_noise(levels) if level == "none" else levels[level]
        return curve[:, 0] + self.trend_score[column], variances[:, 0]


def weigh(path: SmoothPath, rows: Rows) -> Evidence:
    whole, modes = path.grid(STEP), path.modes
    grid = _past_falling(path, rows, whole) if path.width >= MANY_COLUMNS else whole
    levels = _levels(path, rows, grid, slice(None))
    least = np.array([curve[MARGIN:-MARGIN].min(axis=0) for curve, _ in levels.values()])
    level = np.array(list(levels))[least.argmin(axis=0)]
    curve, variances = _merged(levels, level)
    choice = minimise(grid, curve - (least.min(axis=0) - 1), discrete=False)
    place = np.interp(choice.positions, grid, np.arange(len(grid)))
    score, variance = _at(curve, place), _at(variances, place)
    trend_score = np.zeros(path.width)
    if modes.trend is not None and len(trend := modes.trend**2):
        # A free trend has a variance of its own.
        spread = np.maximum(trend.mean(axis=0), variance)
        trend_score = len(trend) / 2 * np.log(spread) + trend.sum(axis=0) / (2 * spread)
        trend_score += rows.charge

    cautious = choice.positions, variance
    outside = 0.0 if rows.spare == 0 else rows.outside
    is_blind = outside is not None and outside <= rows.floor * rows.count
    if rows.sigma is None and np.any(is_blind):
        noisy, noise = _with_noise(levels)
        last = len(grid) - 1 - (noisy <= noisy.min(axis=0) + 0.5)[::-1].argmax(axis=0)
        blind = is_blind & (last > place) & np.isfinite(noisy).any(axis=0)
        widest = grid[last], noise[last, np.arange(path.width)]
        cautious = np.where(blind, widest[0], cautious[0]), np.where(blind, widest[1], variance)
    choice.grid, choice.curve, curves = whole, None, partial(_levels, path, rows, whole)
    return Evidence(choice, score + trend_score, variance, level, cautious, trend_score, curves)


def _past_falling(path: SmoothPath, rows: Rows, grid: Array) -> Array:
    """The grid without the low λ at which every score is sure to be still falling.

    In log λ a score has the slope (Σ f·g·β²/variance − Σf)/2, and the residual bounds the variance.
    """
    modes, (passed, damped) = path.modes, path.filters(grid)
    rest = rows.outside if rows.spare and rows.outside is not None else modes.outside_residual
    variances = np.minimum(rest / rows.count, (rows.sigma or np.inf) ** 2)
    falls = (passed * damped) @ (modes.beta**2 / variances).max(axis=1) < passed.sum(axis=1)
    trimmed = grid[max(int(falls.argmin()) - MARGIN - 2, 0) :]
    # An exact fit is sought at the grid's own end.
    return trimmed if trimmed[0] > path.last_cutoff - EXACT_BELOW else grid


def _with_noise(levels: dict[str, Curves]) -> Curves:
    return levels["model error" if "model error" in levels else "white"]


def _merged(levels: dict[str, Curves], level: Array) -> Curves:
    """Each right-hand side's curves at its own level."""
    used = [name for name in levels if (level == name).any()]
    curve, variances = levels[used[0]]
    for name in used[1:]:
        curve = np.where(level == name, levels[name][0], curve)
        variances = np.where(level == name, levels[name][1], variances)
    return curve, variances


def _levels(path: SmoothPath, rows: Rows, grid: Array, columns: Any) -> dict[str, Curves]:
    modes, rows = path.modes, rows.take(columns)
    misfits = path.filters(grid)[1] @ modes.beta[:, columns] ** 2
    determinants, rest = path.log_determinants(grid)[:, None] / 2, modes.outside_residual[columns]

    def profiled(count: int, rest: Array) -> Curves:
        variances = misfits + (rest + max(count, 1) * rows.floor)
        variances *= 1 / max(count, 1)
        scores = np.log(variances)
        scores *= count / 2
        scores += determinants + count / 2
        return scores, variances

    if rows.sigma is not None:
        white, variances = profiled(modes.rows, rest)
        given = (misfits + rest) / (2 * rows.sigma**2)
        given += modes.rows * np.log(rows.sigma) + determinants
        # The data may overrule the caller, at twice the usual charge.
        return {
            "white": (white + 2 * rows.charge, variances),
            "given": (given, np.broadcast_to(rows.sigma**2, given.shape)),
        }
    if rows.spare is None or modes.rows <= rows.spare:
        return {"white": profiled(modes.rows, rest)}
    levels = _apart(path, rows, grid, rest, profiled)
    return levels | {"white": profiled(modes.rows, rest)} if rows.spare else levels


def _apart(
    path: SmoothPath, rows: Rows, grid: Array, rest: Array, profiled: Callable[[int, Array], Curves]
) -> dict[str, Curves]:
    """Noise within the operator's range that is not the spare rows': more, or none.

    Discretisation error lies mostly within the range. With no spare rows, all noise does.
    """
    modes, spare = path.modes, rows.spare or 0
    outside = rows.outside if spare and rows.outside is not None else 0.0
    beyond = outside / max(spare, 1) + rows.floor
    inside, within = profiled(modes.rows - spare, np.maximum(rest - outside, 0))
    spared = spare / 2 * (np.log(beyond) + 1)
    levels = {"model error" if spare else "white": (inside, within)}
    if path.spans(modes.rows - spare) and (below := grid < path.last_cutoff - EXACT_BELOW).any():
        looks_exact = beyond <= within[MARGIN] if spare else np.full(len(rest), True)
        if looks_exact.any():
            exact, least = np.full_like(inside, np.inf), inside[below].min(axis=0) + spared
            exact[: 2 * MARGIN + 1] = np.where(looks_exact, least, np.inf)
            levels["none"] = exact, within
    inside += spared + rows.charge
    inside[within < beyond] = np.inf
    return levels


def _at(curve: Array, place: Array) -> Array:
    """Each column at its own fractional row, by the parabola through the three nearest."""
    near, columns = place.round().astype(int), np.arange(curve.shape[1])
    before, middle, after = curve[near + np.array([[-1], [0], [1]]), columns]
    offset = place - near
    values = middle + offset * ((after - before) + offset * (after - 2 * middle + before)) / 2
    return np.where(np.isfinite(values), values, middle)
