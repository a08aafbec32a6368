"""What a selector is."""

from typing import TYPE_CHECKING, ClassVar

from regbench.candidates.base import Candidates, Reach
from regbench.candidates.filters import FilterPath, TikhonovPath
from regbench.candidates.search import Choice, minimise
from regbench.errors import NotApplicable
from regbench.parameters.component import Component
from regbench.problem.arrays import Array
from regbench.problem.problem import Problem
from regbench.status import Status

if TYPE_CHECKING:
    from regbench.regularizers.base import Regularizer


class Selector(Component):
    """Define `criterion`, which is minimised; or `choose`, for a rule that is no minimum."""

    # The scan's spacing in log λ.
    step: ClassVar[float] = 0.4
    reach: ClassVar[Reach] = Reach.RESOLVED
    # Whether the rule reads filter factors, which an iteration lends through its hybrid.
    reads_filters: ClassVar[bool] = True

    def criterion(self, path: Candidates, grid: Array, problem: Problem) -> Array:
        """(grid × right-hand sides); lower is better."""
        raise NotImplementedError

    def choose(self, path: Candidates, problem: Problem, regularizer: "Regularizer") -> Choice:
        grid = path.grid(self.step, self.reach)
        return minimise(grid, self.criterion(path, grid, problem), path.discrete)

    def select(self, path: Candidates, problem: Problem, regularizer: "Regularizer") -> Choice:
        if not self.reads_filters:
            return self.choose(path, problem, regularizer)
        if path.hybrid is not None:
            return path.matching(self.choose(path.hybrid, problem, regularizer))
        choice = self.choose(path, problem, regularizer)
        if problem.design.normal_form and isinstance(path, TikhonovPath):
            # The filters do not show the part of b̄ below Ā's rounding, which grows like 1/λ.
            raised = path.clear_of_null_part(choice.positions)
            choice.status[(raised > choice.positions) & (choice.status == Status.OK)] = (
                Status.BOUNDARY
            )
            choice.positions = raised
        return choice


def filter_path(path: Candidates) -> FilterPath:
    if not isinstance(path, FilterPath):
        raise NotApplicable("it needs filter factors, and this regularizer has none")
    return path


def tikhonov_path(path: Candidates) -> TikhonovPath:
    if not isinstance(path, TikhonovPath):
        raise NotApplicable("it needs a quadratic penalty with a continuous λ")
    return path


def require_rows(problem: Problem) -> None:
    if problem.design.normal_form:
        raise NotApplicable("it needs the whole residual, which the normal form does not hold")
