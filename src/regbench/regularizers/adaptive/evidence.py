"""One prior's λ, noise level and score, under each account of where white noise lies."""

from collections.abc import Callable
from dataclasses import dataclass, replace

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

    def take(self, columns: Array) -> "Rows":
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
    noisy: the score and the variance along the choice's grid, at the likeliest level with noise.
    """

    choice: Choice
    score: Array
    variance: Array
    level: Array
    cautious: tuple[Array, Array]
    noisy: Curves

    def choice_for(self, columns: Array, rows: Rows) -> Choice:
        own = self.choice
        assert own.curve is not None
        # A signal that noise alone explains nearly as well has not been found.
        is_faint = self.score > rows.noise_alone - rows.charge
        status = np.where(is_faint & (own.status == Status.OK), Status.BOUNDARY, own.status)
        return Choice(own.positions[columns], status[columns], own.grid, own.curve[:, columns])


def weigh(path: SmoothPath, rows: Rows) -> Evidence:
    grid, modes = path.grid(STEP), path.modes
    misfits = path.filters(grid)[1] @ path.energy
    determinants = path.log_determinants(grid)[:, None] / 2

    def profiled(count: int, rest: Array) -> Curves:
        variances = (misfits + rest) / max(count, 1) + rows.floor
        return count / 2 * (np.log(variances) + 1) + determinants, variances

    white, variances = profiled(modes.rows, modes.outside_residual)
    levels = {"white": (white, variances)}
    if rows.sigma is not None:
        given = (misfits + modes.outside_residual) / (2 * rows.sigma**2)
        given += modes.rows * np.log(rows.sigma) + determinants
        # The data may overrule the caller, at twice the usual charge.
        levels["white"] = white + 2 * rows.charge, variances
        levels["given"] = given, np.broadcast_to(rows.sigma**2, given.shape)
    elif rows.spare is not None and modes.rows > rows.spare:
        levels = _apart(path, rows, grid, profiled) | (levels if rows.spare else {})

    best = np.argmin([curve[MARGIN:-MARGIN].min(axis=0) for curve, _ in levels.values()], axis=0)
    curve, variances = (np.choose(best, parts) for parts in zip(*levels.values(), strict=True))
    choice = minimise(grid, curve - curve.min(axis=0) + 1, discrete=False)
    place = np.interp(choice.positions, grid, np.arange(len(grid)))
    score, variance = _at(curve, place), _at(variances, place)
    trend_score = 0.0
    if modes.trend is not None and len(trend := modes.trend**2):
        # A free trend has a variance of its own.
        spread = np.maximum(trend.mean(axis=0), variance)
        trend_score = (
            len(trend) / 2 * np.log(spread) + trend.sum(axis=0) / (2 * spread) + rows.charge
        )
    level = np.array(list(levels))[best]
    noisy, noise = levels["model error" if "model error" in levels else "white"]
    is_exact = level == "none"
    curves = np.where(is_exact, noisy, curve) + trend_score, np.where(is_exact, noise, variances)

    cautious = choice.positions, variance
    outside = 0.0 if rows.spare == 0 else rows.outside
    if rows.sigma is None and outside is not None:
        last = len(grid) - 1 - (noisy <= noisy.min(axis=0) + 0.5)[::-1].argmax(axis=0)
        blind = (
            (outside <= rows.floor * rows.count) & (last > place) & np.isfinite(noisy).any(axis=0)
        )
        widest = grid[last], noise[last, np.arange(path.width)]
        cautious = np.where(blind, widest[0], cautious[0]), np.where(blind, widest[1], variance)
    return Evidence(choice, score + trend_score, variance, level, cautious, curves)


def _apart(
    path: SmoothPath, rows: Rows, grid: Array, profiled: Callable[[int, Array], Curves]
) -> dict[str, Curves]:
    """Noise within the operator's range that is not the spare rows': more, or none.

    Discretisation error lies mostly within the range. With no spare rows, all noise does.
    """
    modes, spare = path.modes, rows.spare or 0
    outside = rows.outside if spare and rows.outside is not None else 0.0
    beyond = outside / max(spare, 1) + rows.floor
    inside, within = profiled(modes.rows - spare, np.maximum(modes.outside_residual - outside, 0))
    inside += spare / 2 * (np.log(beyond) + 1)
    looks_exact = beyond <= within[MARGIN] if spare else np.full(path.width, True)
    noisy = np.where(within >= beyond, inside + rows.charge, np.inf)
    levels = {"model error" if spare else "white": (noisy, within)}
    if path.spans(modes.rows - spare) and (below := grid < path.last_cutoff - EXACT_BELOW).any():
        exact = np.full_like(inside, np.inf)
        exact[: 2 * MARGIN + 1] = np.where(looks_exact, inside[below].min(axis=0), np.inf)
        levels["none"] = exact, within
    return levels


def _at(curve: Array, place: Array) -> Array:
    """Each column at its own fractional row, by the parabola through the three nearest."""
    near, columns = place.round().astype(int), np.arange(curve.shape[1])
    before, middle, after = curve[near + np.array([[-1], [0], [1]]), columns]
    offset = place - near
    values = middle + offset * ((after - before) + offset * (after - 2 * middle + before)) / 2
    return np.where(np.isfinite(values), values, middle)
