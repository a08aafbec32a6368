"""Morozov's discrepancy principle."""

from typing import TYPE_CHECKING, ClassVar

from regbench.candidates.base import Candidates
from regbench.candidates.search import Choice, crossing
from regbench.errors import NotApplicable
from regbench.parameters.component import Positive
from regbench.problem.problem import Problem
from regbench.selectors.base import Selector, require_rows
from regbench.status import Status

if TYPE_CHECKING:
    from regbench.regularizers.base import Regularizer


class Discrepancy(Selector):
    """The most regularised candidate whose residual is τ·σ·√m; failed if none gets that low."""

    tau: Positive = 1.0

    step: ClassVar[float] = 0.25
    reads_filters: ClassVar[bool] = False

    def choose(self, path: Candidates, problem: Problem, regularizer: "Regularizer") -> Choice:
        require_rows(problem)
        if not problem.sigma:
            raise NotApplicable("it needs sigma, a positive noise level")
        grid = path.grid(self.step)
        target = (self.tau * problem.sigma) ** 2 * problem.design.rows
        choice = crossing(grid, path.residuals(grid) / target - 1, path.discrete)
        if (choice.status == Status.FAILED).any():
            choice.message = "no λ brings the residual down to tau·sigma·√m; raise tau or sigma"
        return choice
