"""The quasi-optimality rule (Tikhonov and Glasko)."""

from typing import ClassVar

from regbench.candidates.base import Candidates, Reach
from regbench.problem.arrays import Array, column_squares
from regbench.problem.problem import Problem
from regbench.selectors.base import Selector, filter_path


class QuasiOptimality(Selector):
    """Where the estimate moves least: ‖f·g·β/√e‖, or the step from the rank before."""

    reach: ClassVar[Reach] = Reach.SPECTRUM

    def criterion(self, path: Candidates, grid: Array, problem: Problem) -> Array:
        path = filter_path(path)
        passed, damped = path.filters(grid)
        if path.discrete:
            last = passed.sum(axis=1).astype(int) - 1
            return path.unregularised[last] ** 2 * column_squares(path.modes.vectors)[last, None]
        return (passed * damped) ** 2 @ path.unregularised**2
