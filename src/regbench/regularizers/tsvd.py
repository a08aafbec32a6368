"""The truncated singular value decomposition."""

from typing import ClassVar

from regbench.candidates.base import Candidates
from regbench.candidates.filters import TruncatedPath
from regbench.linalg.modes import euclidean_factor
from regbench.parameters.component import Count, Whole
from regbench.problem.problem import Problem
from regbench.regularizers.base import Regularizer


class Tsvd(Regularizer):
    """Least squares on the leading singular vectors; `lam` reports the rank."""

    lam: Whole | None = None
    rank: Count | None = None

    normal_form_selector: ClassVar[str] = "quasi-optimality"

    @property
    def fixed_lam(self) -> float | None:
        return self.rank or self.lam

    def candidates(self, problem: Problem) -> list[Candidates]:
        return [TruncatedPath(euclidean_factor(problem.design).modes(problem))]
