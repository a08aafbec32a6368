"""Quadratic penalties that are diagonal in the SVD of the operator."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from regbench.candidates.base import Candidates
from regbench.candidates.tikhonov import TikhonovPath
from regbench.linalg.modes import euclidean_factor, weighted_factor
from regbench.problem.problem import Problem
from regbench.regularizers.base import OnFactors, Traits


class L2(OnFactors):
    """Ridge regression: the penalty cᵀc."""

    def traits(self) -> Traits:
        return replace(super().traits(), smoothness=0.0, norm="plain", colour="#0173b2")

    def candidates(self, problem: Problem) -> list[Candidates]:
        return [TikhonovPath(euclidean_factor(problem.design).modes(problem), confined=False)]


class L2Rho(OnFactors):
    """The penalty cᵀBc of L²(ρ); with `fsoi`, restricted to the identifiable space."""

    fsoi: bool = False

    def traits(self) -> Traits:
        return replace(super().traits(), smoothness=0.0, norm="rho", colour="#de8f05")

    def candidates(self, problem: Problem) -> list[Candidates]:
        return [TikhonovPath(weighted_factor(problem.design).modes(problem), confined=self.fsoi)]


class Dartr(OnFactors):
    """The data-adaptive RKHS norm Σ c_i²/e_i (Lu, Lang and An)."""

    def traits(self) -> Traits:
        return replace(super().traits(), smoothness=1.0, norm="rho", colour="#029e73")

    def candidates(self, problem: Problem) -> list[Candidates]:
        return Fractional(s=1).candidates(problem)


class Fractional(OnFactors):
    """The fractional RKHS norm Σ c_i²/e_i^s on the identifiable space (Lang and Lu)."""

    s: Annotated[float, Field(ge=0, le=10)] = 1.0

    def traits(self) -> Traits:
        same = {0.0: L2Rho(), 1.0: Dartr()}.get(self.s)
        colour = same.traits().colour if same else None
        return replace(super().traits(), smoothness=self.s, norm="rho", colour=colour)

    def candidates(self, problem: Problem) -> list[Candidates]:
        return [TikhonovPath(weighted_factor(problem.design).modes(problem), 1 + self.s)]
