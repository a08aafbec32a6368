"""Regularizers that are one formula in the spectrum."""

from dataclasses import replace
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from regbench.candidates.base import Candidates
from regbench.candidates.formula import FormulaPath
from regbench.candidates.landweber import LandweberPath
from regbench.linalg.factorisation import euclidean_factor, weighted_factor
from regbench.linalg.modes import Modes
from regbench.parameters.component import Count, Whole
from regbench.problem.arrays import Array
from regbench.problem.problem import Problem
from regbench.regularizers.base import Norm, OnFactors, Traits


class _Spectral(OnFactors):
    norm: Norm = "plain"

    honours = frozenset({"free"})

    def traits(self) -> Traits:
        return replace(super().traits(), norm=self.norm)

    def _modes(self, problem: Problem) -> Modes:
        factor = euclidean_factor if self.norm == "plain" else weighted_factor
        return factor(problem.design).modes(problem)


class Filter(_Spectral):
    """A spectral filter: define `factors`, and every selector applies.

    With the operator's singular values √e and the data's coefficients β, the estimate has the
    coefficients ``factors(e, lam)``·β/√e.

    Parameters
    ----------
    lam : float, optional
        A fixed λ. No selector then runs.
    norm : {"plain", "rho"}
        The norm in which the SVD is taken: Euclidean, or that of L²(ρ).

    Attributes
    ----------
    qualification : float, optional
        q, if 1 − f falls like e^(−q) above the cut; the rate table then predicts its slopes.
        Without it, `apriori` measures q from the formula.

    Notes
    -----
    The range of λ is found from the formula, so λ may have any scale. A method
    ``complement(e, lam)`` may give 1 − f without cancellation.

    Examples
    --------
    >>> class Showalter(regbench.Filter):
    ...     def factors(self, e, lam):
    ...         return -np.expm1(-e / lam)
    """

    qualification: ClassVar[float | None] = None

    def traits(self) -> Traits:
        return replace(super().traits(), qualification=self.qualification)

    def factors(self, e: Array, lam: Array) -> Array:
        """The share of each mode that passes, falling from 1 to 0 as λ grows; both broadcast."""
        raise NotImplementedError("a Filter must define factors(e, lam)")

    def candidates(self, problem: Problem) -> list[Candidates]:
        path = FormulaPath(
            self._modes(problem),
            confined=False,
            factors=self.factors,
            complement=getattr(self, "complement", None),
            declared_qualification=self.qualification,
        )
        return [path]


class IteratedTikhonov(Filter):
    """Tikhonov, applied `order` times to its own residual (King and Chillingworth)."""

    order: Annotated[Count, Field(le=1000)] = 2

    @property
    def qualification(self) -> float:  # type: ignore[override]
        return self.order

    def factors(self, e: Array, lam: Array) -> Array:
        return -np.expm1(-self.order * np.log1p(e / lam))

    def complement(self, e: Array, lam: Array) -> Array:
        return np.exp(np.maximum(-self.order * np.log1p(e / lam), -690))

    def traits(self) -> Traits:
        return replace(super().traits(), lam_power=1.0, colour="#8c510a")


class Landweber(_Spectral):
    """Gradient descent from zero, stopped early; `lam` reports the iteration.

    The step is `step` over the greatest eigenvalue. The iterates come from the SVD, so any number
    of them costs the same.
    """

    lam: Whole | None = None
    iterations: Count | None = None
    step: Annotated[float, Field(gt=0, le=1)] = 1.0

    @property
    def fixed_lam(self) -> float | None:
        return self.iterations or self.lam

    def traits(self) -> Traits:
        return replace(super().traits(), qualification=np.inf, lam_power=-1.0, colour="#7a7a00")

    def candidates(self, problem: Problem) -> list[Candidates]:
        modes = self._modes(problem)
        step_size = self.step / modes.singular_values.max() ** 2
        return [LandweberPath(modes, confined=False, step_size=step_size)]
