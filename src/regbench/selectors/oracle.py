"""Choices that know the truth: the yardsticks for the others."""

import numpy as np

from regbench.candidates.base import Candidates, Reach
from regbench.candidates.search import Choice, minimise
from regbench.errors import NotApplicable
from regbench.problem.arrays import Array
from regbench.problem.problem import Problem
from regbench.regularizers.base import Regularizer
from regbench.selectors.base import SOLUTIONS, Selector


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

        def parts(grid: Array) -> tuple[Array, Array]:
            bias, variance = path.risks(grid, truth)
            return bias, sigma**2 * variance

        grid = path.grid(self.step)
        risks = np.add(*parts(grid))[:, None]
        best = minimise(grid, risks, path.discrete)
        bias, variance = parts(best.positions)
        bias = bias + truth.distance**2
        extras = {"risk": bias + variance, "squared_bias": bias, "variance": variance}
        return Choice(
            best.positions.repeat(path.width),
            best.status.repeat(path.width),
            grid,
            risks,
            extras={name: value.repeat(path.width) for name, value in extras.items()},
        )
