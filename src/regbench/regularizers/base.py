"""What a regularizer is."""

from typing import Annotated, ClassVar

from pydantic import Field

from regbench.candidates.base import Candidates
from regbench.parameters.component import Component
from regbench.problem.problem import Problem


class Regularizer(Component):
    """Define `candidates`. With `lam` given, no selector runs."""

    lam: Annotated[float, Field(ge=0)] | None = None

    # The selectors that measure best; docs/leaderboard.md has the figures.
    default_selector: ClassVar[str] = "guarded-gcv"
    normal_form_selector: ClassVar[str] = "likelihood"

    @property
    def fixed_lam(self) -> float | None:
        return self.lam

    def candidates(self, problem: Problem) -> list[Candidates]:
        """Paths that between them cover each right-hand side once; usually one."""
        raise NotImplementedError

    def retrain(self, problem: Problem, path: Candidates) -> list[Candidates]:
        """The candidates of a training fold, at the same positions as on `path`."""
        return self.candidates(problem)
