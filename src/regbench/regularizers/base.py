"""What a regularizer is, and what it declares."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from regbench.candidates.base import Candidates
from regbench.candidates.search import Choice
from regbench.parameters.component import Component
from regbench.problem.problem import Problem
from regbench.status import Needs

Norm = Literal["plain", "rho"]


@dataclass(frozen=True)
class Traits:
    """What the results store of a regularizer, so that nothing has to know it by name.

    tunes_itself: it gives one fit, whatever the selector; `lam_is_fixed` if by a given λ.
    lam_is_comparable: its λ means the same from one draw to the next.
    smoothness, norm: s, if its penalty is the fractional norm of that order over this norm.
    qualification: q, if it is a filter in that norm whose 1 − f falls like e^(−q).
    lam_power: the power of the filter's cut in e that its λ is.
    subspaces: those whose dimension its parameter counts.
    """

    needs: Needs = "data"
    tunes_itself: bool = False
    lam_is_fixed: bool = False
    lam_is_comparable: bool = True
    smoothness: float | None = None
    norm: Norm | None = None
    subspaces: Literal["fixed", "from the operator"] | None = None
    colour: str | None = None
    qualification: float | None = None
    lam_power: float | None = None

    def stored(self) -> dict[str, Any]:
        """As JSON, which has no infinity."""
        return asdict(self) | ({"qualification": "inf"} if self.qualification == math.inf else {})


class Regularizer(Component):
    """A method in its most general form: define `candidates`.

    For one formula, subclass `Filter`; for a solver, a plain function is enough. Typed attributes
    of a subclass are its parameters, and are validated.

    Parameters
    ----------
    lam : float, optional
        A fixed λ. No selector then runs.

    Attributes
    ----------
    needs : {"data", "noise level", "theory", "truth"}
        What it must know. A study also notices when it reads ``problem.sigma`` or
        ``problem.truth``, and stores the greater.
    takes_array : bool
        Whether ``problem.design.operator`` is made a dense array, where that fits in memory.
    honours : set of {"bounds", "free"}
        Which of these it reads from ``problem.space``. It is not applicable where there are others.
    """

    lam: Annotated[float, Field(ge=0)] | None = None

    needs: ClassVar[Needs] = "data"
    takes_array: ClassVar[bool] = True
    honours: ClassVar[frozenset[str]] = frozenset()
    # Whether it uses ρ, which a large operator may be unable to give.
    uses_measure: ClassVar[bool] = True

    @property
    def fixed_lam(self) -> float | None:
        return self.lam

    @property
    def tunes_itself(self) -> bool:
        return self.fixed_lam is not None

    def traits(self) -> Traits:
        return Traits(self.needs, self.tunes_itself, lam_is_fixed=self.fixed_lam is not None)

    def candidates(self, problem: Problem) -> Iterable[Candidates]:
        """Paths that between them cover each right-hand side once; usually a list of one.

        Yield them if there are many: `solve` then holds only the latest.
        """
        raise NotImplementedError

    def retrain(self, problem: Problem, path: Candidates) -> Iterable[Candidates]:
        """The candidates of a training fold, at the same positions as on `path`."""
        return self.candidates(problem)

    def own_choice(self, path: Candidates) -> Choice:
        """The choice of a regularizer that tunes itself."""
        assert self.fixed_lam is not None
        return path.choice_at(self.fixed_lam)


class OnFactors(Regularizer):
    """A regularizer that leaves the operator to the factorisations, which use its structure."""

    takes_array: ClassVar[bool] = False
