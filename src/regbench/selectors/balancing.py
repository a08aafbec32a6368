"""Lepskii's balancing principle."""

from typing import Any

import numpy as np

from regbench.candidates.search import MARGIN, Choice
from regbench.parameters.component import Positive
from regbench.problem.problem import Problem
from regbench.regularizers.base import Regularizer
from regbench.selectors.base import FILTER, Selector, noise_level
from regbench.status import Status


class Balancing(Selector):
    """The most regularised candidate within κ·σ·√(Σf′²/e) of every less regularised one, f′."""

    kappa: Positive = 4.0

    needs = "noise level"
    reads = FILTER
    step = 0.2

    def choose(self, path: Any, problem: Problem, regularizer: Regularizer) -> Choice:
        grid = path.grid(self.step, self.reach)
        grid = grid if path.discrete else grid[MARGIN:-MARGIN]
        bounds = (self.kappa * noise_level(problem)) ** 2 * path.noise_gains(grid)[:, None]
        passed = path.filters(grid)[0]
        # The greatest distance over its bound; the scan ends once every column has its answer.
        curve, chosen = np.full((len(grid), path.width), np.nan), np.zeros(path.width, dtype=int)
        for index in range(len(grid) - 1, 0, -1):
            ratios = path.separations(passed[:index] - passed[index]) / bounds[:index]
            curve[index] = np.sqrt(ratios.max(axis=0))
            chosen[(chosen == 0) & (curve[index] <= 1)] = index
            if chosen.all():
                break
        at_end = (chosen == 0) | (chosen == len(grid) - 1)
        return Choice(grid[chosen], np.where(at_end, Status.BOUNDARY, Status.OK), grid, curve)
