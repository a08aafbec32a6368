"""Quadratic penalties that are diagonal in the SVD of the operator."""

from typing import Annotated, ClassVar

from pydantic import Field

from regbench.candidates.base import Candidates
from regbench.candidates.filters import TikhonovPath
from regbench.linalg.modes import euclidean_factor, weighted_factor
from regbench.problem.problem import Problem
from regbench.regularizers.base import Regularizer


class L2(Regularizer):
    """Ridge regression: the penalty cᵀc."""

    normal_form_selector: ClassVar[str] = "quasi-optimality"

    def candidates(self, problem: Problem) -> list[Candidates]:
        return [TikhonovPath(euclidean_factor(problem.design).modes(problem), confined=False)]


class L2Rho(Regularizer):
    """The penalty cᵀBc of L²(ρ); with `fsoi`, restricted to the identifiable space."""

    fsoi: bool = False

    normal_form_selector: ClassVar[str] = "quasi-optimality"

    def candidates(self, problem: Problem) -> list[Candidates]:
        return [TikhonovPath(weighted_factor(problem.design).modes(problem), confined=self.fsoi)]


class Dartr(Regularizer):
    """The data-adaptive RKHS norm Σ c_i²/e_i (Lu, Lang and An)."""

    def candidates(self, problem: Problem) -> list[Candidates]:
        return Fractional(s=1).candidates(problem)


class Fractional(Regularizer):
    """The fractional RKHS norm Σ c_i²/e_i^s on the identifiable space (Lang and Lu)."""

    s: Annotated[float, Field(ge=0, le=10)] = 1.0

    def candidates(self, problem: Problem) -> list[Candidates]:
        return [TikhonovPath(weighted_factor(problem.design).modes(problem), 1 + self.s)]
