"""Choices that know the truth: the yardsticks for the others."""

import numpy as np

from regbench.candidates.base import Candidates, Reach
from regbench.candidates.search import Choice, minimise
from regbench.errors import NotApplicable
from regbench.problem.arrays import Array
from regbench.problem.problem import Problem
from regbench.regularizers.base import Regularizer
from regbench.selectors.base import SOLUTIONS, Selector

# The risk levels off within this factor of its ends; its rounding is this share of the greatest.
CLEARANCE, ROUNDING = 30.0, 1e-28


class Oracle(Selector):
    """Least true error, for each draw."""

    needs = "truth"
    optimal_for = "draw"
    # Outside its own norm, each λ costs a matrix product; this spacing finds the error to 1e-3.
    step = 0.8
    reach = Reach.WHOLE
    reads = SOLUTIONS

    def criterion(self, path: Candidates, grid: Array, problem: Problem) -> Array:
        if problem.truth is None:
            raise NotApplicable("it needs the truth")
        return path.errors(grid, problem.truth)


class OracleMean(Selector):
    """Least expected squared error under white noise, in closed form: the theorems' λ*."""

    needs = "truth"
    optimal_for = "mean"
    reads = SOLUTIONS

    def choose(self, path: Candidates, problem: Problem, regularizer: Regularizer) -> Choice:
        truth, sigma = problem.truth, problem.sigma
        if truth is None or sigma is None:
            raise NotApplicable("it needs the truth, and the level of the noise")

        grid = path.grid(self.step)
        biases, variances = path.risks(grid, truth)
        risks = (biases + sigma**2 * variances)[:, None]
        best = minimise(grid, risks, path.discrete)
        bias, variance = path.risks(best.positions, truth)
        bias, variance = bias + truth.distance**2, sigma**2 * variance
        extras = {"risk": bias + variance, "squared_bias": bias, "variance": variance}
        extras |= _limiting_exponents(biases + truth.distance**2, variances, path.lam(grid))
        return Choice(
            best.positions.repeat(path.width),
            best.status.repeat(path.width),
            grid,
            risks,
            extras={name: value.repeat(path.width) for name, value in extras.items()},
        )


def _limiting_exponents(biases: Array, variances: Array, lams: Array) -> dict[str, Array]:
    """In σ, of the least risk and of its λ, over all the noise levels that the spectrum can show.

    A sweep has reached the limit if its own slopes are these.
    """
    biases, sigmas = (
        np.maximum(biases, ROUNDING * biases.max()),
        np.exp(-np.arange(-100, 300, 0.25)),
    )
    risks = biases[:, None] + np.outer(variances, sigmas**2)
    best, least = risks.argmin(axis=0), risks.min(axis=0)
    # Clear of the first modes and of the last, where the risk levels off.
    is_inside = (least < biases.max() / CLEARANCE) & (least > CLEARANCE * biases.min())
    inside = np.flatnonzero(is_inside & (variances[best] < variances.max() / CLEARANCE))
    inside, exponents = inside[len(inside) // 3 :], np.full((2, 1), np.nan)
    if len(inside) > 8:
        logs = np.log([least[inside], lams[best[inside]]]).T
        exponents = np.polyfit(np.log(sigmas[inside]), logs, 1)[0][:, None]
    return dict(zip(("risk_exponent", "lam_exponent"), exponents, strict=True))
