"""Choosing a Gaussian prior, and its λ, by the evidence of the data.

Each prior takes the λ of greatest marginal likelihood. The winner has the greatest likelihood
over relative posterior uncertainty: of priors that explain the data equally well, a rough one may
owe its likelihood to one noisy mode, and pays for that in its uncertainty.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from regbench.candidates.search import MARGIN, Choice, minimise
from regbench.candidates.tikhonov import TikhonovPath
from regbench.linalg.modes import euclidean_factor, factorise, weighted_factor
from regbench.problem.arrays import EPS, Array, Diagonal, column_squares
from regbench.problem.problem import Problem
from regbench.regularizers.adaptive.matern import matern_root
from regbench.regularizers.adaptive.posterior import (
    TINY,
    Posterior,
    PosteriorPath,
    posterior,
    unseen_variance,
)
from regbench.status import Status

FRACTIONS = (0.0, 0.5, 1.0, 2.0)
MATERN_SMOOTHNESS = (0.5, 1.5, 2.5, np.inf)
MATERN_LENGTHS = (0.1, 0.3, 1.0, 3.0)
# No prior gets credit for claiming a relative error below this.
LEAST_UNCERTAINTY = 1e-3
# Scores this close differ by rounding, and the earlier, plainer prior stands.
TIE = 1e-6
STEP = 0.5


def weigh_priors(problem: Problem) -> list[PosteriorPath]:
    """One path for each prior that wins some right-hand side."""
    least, winners = np.full(problem.columns, np.inf), np.zeros(problem.columns, dtype=int)
    leaders: dict[int, tuple[str, TikhonovPath, Choice, Posterior]] = {}
    bands = []
    for index, (name, path, unseen) in enumerate(_priors(problem)):
        choice, belief, score = _assess(problem, path, unseen)
        bands.append(_for_bands(path, choice, unseen))
        better = score < least - TIE
        least[better], winners[better] = score[better], index
        leaders[index] = name, path, choice, belief
        leaders = {key: leader for key, leader in leaders.items() if key in winners}
    mean, variance = _mixture(bands)
    paths = []
    for index, (name, path, choice, belief) in leaders.items():
        whole = PosteriorPath(
            path.modes, path.power, choice=choice, noise=belief.noise,
            neg_log_likelihood=belief.neg_log_likelihood, mean=mean, variance=variance,
        )  # fmt: skip
        whole.note = name
        paths.append(whole.take(winners == index))
    return paths


def _priors(problem: Problem) -> Iterator[tuple[str, TikhonovPath, Array]]:
    """Each prior's name and path, and its variance where the operator sees nothing."""
    design, grid = problem.design, problem.space.grid
    plain, weighted = euclidean_factor(design), weighted_factor(design)
    yield "l2", TikhonovPath(plain.modes(problem)), unseen_variance(plain)
    if design.rows < 3:
        return  # a scale and a noise level use up two rows, and leave nothing to judge a prior by
    modes, beyond = weighted.modes(problem), unseen_variance(weighted)
    for s in FRACTIONS:
        # Past the last mode, such a prior is continued at that mode's variance.
        unseen = beyond * weighted.singular_values.min() ** (2 * s)
        yield f"fractional s={s:g}", TikhonovPath(modes, 1 + s), unseen
    if grid is None or len(grid) < 3 or isinstance(design.operator, Diagonal):
        return
    for smoothness, length in product(MATERN_SMOOTHNESS, MATERN_LENGTHS):
        root = matern_root(grid, smoothness, length)
        factor = factorise(design, root, covariance_error=EPS * column_squares(root).max())
        name = f"matern nu={smoothness:g} length={length:g}"
        yield name, TikhonovPath(factor.modes(problem)), unseen_variance(factor)


def _assess(problem: Problem, path: TikhonovPath, unseen: Array) -> tuple[Choice, Posterior, Array]:
    """The prior's λ, its posterior there, and its score; lower is better."""

    def scored(positions: Array) -> tuple[Posterior, Array]:
        # A fractional norm confines the estimate to the identifiable space, and is scored there.
        belief = posterior(path, positions, unseen if path.power == 1 else None)
        uncertainty = problem.space.diagonal @ belief.variance
        size = problem.space.diagonal @ belief.mean**2
        relative = np.maximum(uncertainty / (uncertainty + size + TINY), LEAST_UNCERTAINTY**2)
        return belief, belief.neg_log_likelihood + np.log(relative) / 2

    grid = path.grid(STEP)
    choice = minimise(grid, path.evidence(grid), discrete=False)
    belief, score = scored(choice.positions)
    if path.modes.rows == len(path.modes.singular_values):
        # With no spare rows, exact data and noisy data can be about as likely: try both.
        exact = np.full(problem.columns, grid[MARGIN])
        if (is_exact := scored(exact)[1] < score - TIE).any():
            choice.positions[is_exact], choice.status[is_exact] = grid[MARGIN], Status.BOUNDARY
            belief, score = scored(choice.positions)
    return choice, belief, score


def _for_bands(path: TikhonovPath, choice: Choice, unseen: Array) -> Posterior:
    """With no spare rows, zero noise is often the likeliest, but is never certain.

    The bands then take the greatest λ that is within half a unit of the best log-likelihood.
    """
    positions, grid, curve = choice.positions, choice.grid, choice.curve
    if (
        path.modes.rows == len(path.modes.singular_values)
        and grid is not None
        and curve is not None
    ):
        plausible = curve <= curve.min(axis=0) * np.exp(1 / path.modes.rows)
        positions = np.maximum(positions, grid[::-1][plausible[::-1].argmax(axis=0)])
    return posterior(path, positions, unseen)


def _mixture(posteriors: list[Posterior]) -> tuple[Array, Array]:
    neg_log_likelihoods = np.array([belief.neg_log_likelihood for belief in posteriors])
    weights = np.exp(neg_log_likelihoods.min(axis=0) - neg_log_likelihoods)
    weighted = list(zip(weights / weights.sum(axis=0), posteriors, strict=True))
    mean = sum(weight * belief.mean for weight, belief in weighted)
    variance = sum(weight * (b.variance + (b.mean - mean) ** 2) for weight, b in weighted)
    return np.asarray(mean), np.asarray(variance)
