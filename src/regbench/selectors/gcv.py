"""Generalised cross-validation (Golub, Heath and Wahba), and its robust form (Lukas)."""

from typing import Annotated

import numpy as np
from pydantic import Field

from regbench.candidates.base import Candidates
from regbench.problem.arrays import Array
from regbench.problem.problem import Problem
from regbench.selectors.base import Selector, filter_path, require_rows


class Gcv(Selector):
    """The global minimum of residual²/(m − Σf)²."""

    def criterion(self, path: Candidates, grid: Array, problem: Problem) -> Array:
        require_rows(problem)
        path = filter_path(path)
        _, damped, weights = path.trace_filters(grid)
        # m − Σf, without the subtraction that cancels when m is the rank.
        free = max(path.modes.rows - weights.sum(), 0) + damped @ weights
        values = path.residuals(grid)
        values *= np.where(free > 0, free**-2.0, np.nan)[:, None]
        return values


class RobustGcv(Gcv):
    """GCV times γ + (1 − γ)·Σf²/m, which guards against too small a λ."""

    gamma: Annotated[float, Field(gt=0, le=1)] = 0.1

    def criterion(self, path: Candidates, grid: Array, problem: Problem) -> Array:
        values = super().criterion(path, grid, problem)
        path, rows = filter_path(path), problem.design.rows
        passed, _, weights = path.trace_filters(grid)
        influence = (passed**2 @ weights + rows - path.modes.rows) / rows
        return values * (self.gamma + (1 - self.gamma) * influence)[:, None]
