"""Rules that estimate the error in prediction: GCV, its robust form, Mallows' risk and BIC."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from regbench.candidates.base import Candidates
from regbench.problem.arrays import Array
from regbench.problem.problem import Problem
from regbench.selectors.base import FILTER, FREEDOM, Selector, noise_level, require_rows


class Gcv(Selector):
    """The global minimum of residual²/(m − Σf)² (Golub, Heath and Wahba)."""

    reads = FREEDOM

    def criterion(self, path: Candidates, grid: Array, problem: Problem) -> Array:
        require_rows(problem)
        return path.cross_validation(grid)


class RobustGcv(Gcv):
    """GCV times γ + (1 − γ)·Σf²/m, which guards against too small a λ (Lukas)."""

    gamma: Annotated[float, Field(gt=0, le=1)] = 0.1

    reads = FILTER

    def criterion(self, path: Any, grid: Array, problem: Problem) -> Array:
        values, rows = super().criterion(path, grid, problem), problem.design.rows
        passed, _, weights = path.trace_filters(grid)
        influence = (passed**2 @ weights + rows - path.modes.rows) / rows
        return values * (self.gamma + (1 - self.gamma) * influence)[:, None]


class Bic(Selector):
    """Least m·log residual² + log m·(degrees of freedom), among fits that use at most half of m.

    After Schwarz. Nearer to interpolation the logarithm falls without bound, so there it is held
    at its greatest.
    """

    reads = FREEDOM

    def criterion(self, path: Candidates, grid: Array, problem: Problem) -> Array:
        require_rows(problem)
        share = 1 - path.residual_freedom(grid) / problem.design.rows
        misfits = np.where(share <= 0.5, path.residuals(grid), path.residuals(grid).max(axis=0))
        return misfits * problem.design.rows**share


class Upre(Selector):
    """Least residual² + 2σ²·Σf, an unbiased estimate of the predictive risk (Mallows; Vogel)."""

    needs = "noise level"
    reads = FREEDOM

    def criterion(self, path: Candidates, grid: Array, problem: Problem) -> Array:
        freedom = problem.design.rows - path.residual_freedom(grid)
        return path.residuals(grid) + 2 * noise_level(problem) ** 2 * freedom
