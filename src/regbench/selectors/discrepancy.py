"""Rules that bring a measure of the residual down to the noise level."""

from typing import Any

import numpy as np

from regbench.candidates.base import Candidates
from regbench.candidates.search import Choice, crossing
from regbench.candidates.smooth import SmoothPath
from regbench.parameters.component import Positive
from regbench.problem.arrays import Array
from regbench.problem.problem import Problem
from regbench.regularizers.base import Regularizer
from regbench.selectors.base import SMOOTH_FILTER, SOLUTIONS, Selector, noise_level, require_rows
from regbench.status import Status


class Discrepancy(Selector):
    """The most regularised candidate whose residual is τ·σ·√m; failed if none gets that low."""

    tau: Positive = 1.0

    needs = "noise level"
    reads = SOLUTIONS
    step = 0.25

    def misfits(self, path: Any, grid: Array) -> Array:
        return path.residuals(grid)

    def choose(self, path: Candidates, problem: Problem, regularizer: Regularizer) -> Choice:
        require_rows(problem)
        grid = path.grid(self.step)
        target = (self.tau * noise_level(problem)) ** 2 * problem.design.rows
        choice = crossing(grid, self.misfits(path, grid) / target - 1, path.discrete)
        if (choice.status == Status.FAILED).any():
            choice.message = "no λ brings the residual down to tau·sigma·√m; raise tau or sigma"
        return choice


class MonotoneError(Discrepancy):
    """The least λ down to which the error must still be falling (Tautenhahn and Hämarik).

    For Tikhonov's filter, Σg³β²/√(Σg⁴β²) = τ·σ·√m, with r₀ in both sums.
    """

    reads = SMOOTH_FILTER

    def misfits(self, path: SmoothPath, grid: Array) -> Array:
        inside, outside = path.dual_slopes(grid)
        scale = np.maximum(inside.max(axis=1, initial=0), outside)[:, None]
        inside, outside, rest = (
            inside / scale,
            outside[:, None] / scale,
            path.modes.outside_residual,
        )
        along = (inside * path.filters(grid)[1]) @ path.energy + outside * rest
        squares = inside**2 @ path.energy + outside**2 * rest
        return np.divide(along**2, squares, out=np.zeros_like(along), where=squares != 0)
