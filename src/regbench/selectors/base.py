"""What a selector is, and what it declares."""

from typing import ClassVar, Literal

from regbench.candidates.base import Candidates, Capability, Reach
from regbench.candidates.search import Choice, minimise
from regbench.errors import NotApplicable
from regbench.parameters.component import Component
from regbench.problem.arrays import Array
from regbench.problem.problem import Problem
from regbench.regularizers.base import Regularizer
from regbench.status import Needs, Status

SOLUTIONS: frozenset[Capability] = frozenset()
FREEDOM = frozenset({Capability.DEGREES_OF_FREEDOM})
FILTER = frozenset({Capability.FILTER_FACTORS})
SMOOTH_FILTER = frozenset({Capability.SMOOTH_FILTER})


class Selector(Component):
    """A rule for λ: define `criterion`, which is minimised, or `choose` for any other rule.

    Typed attributes of a subclass are its parameters, and are validated.

    Attributes
    ----------
    needs : {"data", "noise level", "theory", "truth"}
        What it must know. A study also notices when it reads ``problem.sigma`` or
        ``problem.truth``, and stores the greater.
    reads : set of Capability, optional
        What the candidates must give besides solutions and residuals. Without it, the rule is not
        applicable as soon as it asks for something that they lack.
    step : float
        The scan's spacing in log λ.
    """

    needs: ClassVar[Needs] = "data"
    reads: ClassVar[frozenset[Capability] | None] = None
    step: ClassVar[float] = 0.4
    reach: ClassVar[Reach] = Reach.RESOLVED
    # What its choice is the best for, if theorems speak of it.
    optimal_for: ClassVar[Literal["draw", "mean", "rate"] | None] = None

    def criterion(self, path: Candidates, grid: Array, problem: Problem) -> Array:
        """(grid × right-hand sides); lower is better."""
        raise NotImplementedError("a Selector must define criterion(path, grid, problem)")

    def choose(self, path: Candidates, problem: Problem, regularizer: Regularizer) -> Choice:
        grid = path.grid(self.step, self.reach)
        return minimise(grid, self.criterion(path, grid, problem), path.discrete)

    def select(self, path: Candidates, problem: Problem, regularizer: Regularizer) -> Choice:
        if self.reads == SOLUTIONS:
            return self.choose(path, problem, regularizer)
        if path.hybrid is not None:
            return path.matching(self.select(path.hybrid, problem, regularizer))
        for capability in (self.reads or SOLUTIONS) - path.gives:
            raise capability.missing()
        choice = self.choose(path, problem, regularizer)
        if problem.design.normal_form:
            # The filters do not show the part of b̄ below Ā's rounding, which grows like 1/λ.
            cleared = path.clear_of_null_part(choice.positions)
            moved = (cleared != choice.positions) & (choice.status == Status.OK)
            choice.positions, choice.status[moved] = cleared, Status.BOUNDARY
        return choice


def require_rows(problem: Problem) -> None:
    if problem.design.normal_form:
        raise NotApplicable("it needs the whole residual, which the normal form does not hold")


def noise_level(problem: Problem) -> float:
    if not problem.sigma:
        raise NotApplicable("it needs sigma, a positive noise level")
    return problem.sigma
