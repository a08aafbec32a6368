"""The corner of the L-curve (Hansen)."""

from dataclasses import replace
from typing import Any

import numpy as np

from regbench.candidates.base import Reach
from regbench.candidates.search import Choice
from regbench.linalg.modes import Modes
from regbench.problem.arrays import Array
from regbench.problem.problem import Problem
from regbench.regularizers.base import Regularizer
from regbench.selectors.base import SMOOTH_FILTER, Selector, require_rows

# The least e that counts, over the greatest; and the least λ, over that and in units of e₁.
RANGE_CUT, LEAST_LAM = 1e-14, 0.01


class LCurve(Selector):
    """Greatest signed curvature of (log residual, log penalty)."""

    reads = SMOOTH_FILTER
    step = 0.25
    reach = Reach.SPECTRUM

    def criterion(self, path: Any, grid: Array, problem: Problem) -> Array:
        require_rows(problem)
        return -path.curvature(grid)


class LCurveRange(LCurve):
    """The L-curve of the residual within the range, as in the DARTR authors' code."""

    def criterion(self, path: Any, grid: Array, problem: Problem) -> Array:
        curvatures = -path.curvature(grid)
        if path.power > 1 and len(values := path.modes.singular_values):
            # Their λ keeps to the range of e, though the penalty has a higher power of e.
            depth = 2 * np.log(values.min() / values.max()) + np.log(LEAST_LAM)
            curvatures[grid < path.cutoffs(values.max(keepdims=True)) + depth] = np.nan
        return curvatures

    def choose(self, path: Any, problem: Problem, regularizer: Regularizer) -> Choice:
        modes, values = path.modes, path.modes.singular_values
        kept = values > np.sqrt(RANGE_CUT) * values.max(initial=0)
        inside = Modes(None, values[kept], modes.beta[kept], 0 * modes.outside_residual, modes.rows)
        return super().choose(replace(path, modes=inside), problem, regularizer)
