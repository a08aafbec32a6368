"""Quadratic penalties that are diagonal in the SVD of the operator."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field

from regbench.linalg.factorisation import euclidean_factor, weighted_factor
from regbench.linalg.modes import Factor
from regbench.linalg.shifted import Penalised
from regbench.linalg.splitting import Penalty
from regbench.problem.problem import Design
from regbench.problem.space import Space
from regbench.regularizers.base import Traits
from regbench.regularizers.quadratic import Quadratic


class _Fractional(Quadratic):
    def traits(self) -> Traits:
        power = self.power
        return replace(super().traits(), smoothness=power - 1, qualification=power, lam_power=power)


class L2(_Fractional):
    """Ridge regression: the penalty cᵀc."""

    def traits(self) -> Traits:
        return replace(super().traits(), norm="plain", colour="#0173b2")

    def factor(self, design: Design) -> Factor:
        return euclidean_factor(design)

    def penalty_on(self, space: Space) -> Penalty:
        return Penalty(Penalised.values(space))


class _Weighted(_Fractional):
    def factor(self, design: Design) -> Factor:
        return weighted_factor(design)

    @property
    def confined(self) -> bool:
        return True


class L2Rho(_Weighted):
    """The penalty cᵀBc of L²(ρ); with `fsoi`, restricted to the identifiable space."""

    fsoi: bool = False

    def traits(self) -> Traits:
        return replace(super().traits(), norm="rho", colour="#de8f05")

    @property
    def confined(self) -> bool:
        return self.fsoi

    def penalty_on(self, space: Space) -> Penalty:
        return Penalty(Penalised.values(space, np.sqrt(space.diagonal)))


class Dartr(_Weighted):
    """The data-adaptive RKHS norm Σ c_i²/e_i (Lu, Lang and An)."""

    def traits(self) -> Traits:
        return replace(super().traits(), norm="rho", colour="#029e73")

    @property
    def power(self) -> float:
        return 2.0


class Fractional(_Weighted):
    """The fractional RKHS norm Σ c_i²/e_i^s on the identifiable space (Lang and Lu)."""

    s: Annotated[float, Field(ge=0, le=10)] = 1.0

    def traits(self) -> Traits:
        same = {0.0: L2Rho(), 1.0: Dartr()}.get(self.s)
        colour = same.traits().colour if same else None
        return replace(super().traits(), norm="rho", colour=colour)

    @property
    def power(self) -> float:
        return 1 + self.s
