"""What a family's theory is shown, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from regbench.problem.arrays import Array


@dataclass
class SweepCurve:
    """One method's results along one axis of a study.

    variables: those of the results, with the axis first.
    regularizer, selector: what each declared, and its `parameters`.
    """

    axis: str
    variables: Mapping[str, Array]
    regularizer: Mapping[str, Any]
    selector: Mapping[str, Any]
    error_norm: str

    def has(self, name: str) -> bool:
        """Whether the family knew this of the problem."""
        return not np.isnan(self.variables.get(f"known_{name}", np.nan)).all()

    def values(self, name: str) -> Array:
        return self.variables[f"known_{name}"]

    def value(self, name: str) -> float:
        return float(np.nanmax(self.values(name)))


@dataclass
class Prediction:
    """Slopes by quantity.

    caveats: broken assumptions, which make a verdict inconclusive.
    has_floor: whether the truth's distance from the space is a floor, and not part of the rate.
    """

    slopes: dict[str, float] = field(default_factory=dict)
    source: str = ""
    notes: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    has_floor: bool = True
