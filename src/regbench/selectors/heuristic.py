"""Rules that minimise a stand-in for the error, within the spectrum, with no noise level."""

from typing import Any

from regbench.candidates.base import Candidates, Reach
from regbench.problem.arrays import Array
from regbench.problem.problem import Problem
from regbench.selectors.base import SMOOTH_FILTER, Selector


class QuasiOptimality(Selector):
    """Where the estimate moves least: ‖dc/d log λ‖, or the step from the candidate before.

    After Tikhonov and Glasko. For Tikhonov's filter it is ‖f·g·β/√e‖.
    """

    reach = Reach.SPECTRUM

    def criterion(self, path: Candidates, grid: Array, problem: Problem) -> Array:
        return path.movements(grid)


class HankeRaus(Selector):
    """Least Σg³β²/λ for Tikhonov's filter, and its like for any other (Hanke and Raus)."""

    reads = SMOOTH_FILTER
    reach = Reach.SPECTRUM

    def criterion(self, path: Any, grid: Array, problem: Problem) -> Array:
        return (path.dual_slopes(grid)[0] * path.filters(grid)[1]) @ path.energy
