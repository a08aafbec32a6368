"""The truncated singular value decomposition."""

import math
from dataclasses import replace

from regbench.candidates.base import Candidates
from regbench.candidates.truncated import TruncatedPath
from regbench.linalg.factorisation import euclidean_factor
from regbench.parameters.component import Count, Whole
from regbench.problem.problem import Problem
from regbench.regularizers.base import OnFactors, Traits


class Tsvd(OnFactors):
    """Least squares on the leading singular vectors; `lam` reports the rank."""

    lam: Whole | None = None
    rank: Count | None = None

    honours = frozenset({"free"})

    @property
    def fixed_lam(self) -> float | None:
        return self.rank or self.lam

    def traits(self) -> Traits:
        return replace(
            super().traits(),
            subspaces="from the operator",
            qualification=math.inf,
            colour="#56b4e9",
        )

    def candidates(self, problem: Problem) -> list[Candidates]:
        return [TruncatedPath(euclidean_factor(problem.design).modes(problem))]
