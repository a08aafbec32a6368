"""The slope that a curve should have: by the study's own formula, or by a family's theory."""

from typing import Any

import numpy as np

from regbench.errors import InputError
from regbench.families.formula import evaluate, names_in
from regbench.families.theory import Prediction, SweepCurve
from regbench.registry import theories


def method_numbers(parameters: dict[str, Any], qualification: Any) -> dict[str, float]:
    """What a formula may use of a regularizer."""
    numbers = {} if qualification is None else {"q": float(qualification)}
    return numbers | {k: float(v) for k, v in parameters.items() if type(v) in (int, float)}


def predict(curve: SweepCurve, own: float | str | None, case: dict[str, float]) -> Prediction:
    """`own` covers the methods that have all the parameters that it names."""
    covering = (theory(curve) for theory in theories())
    prediction = next(filter(None, covering), Prediction())
    method = curve.regularizer
    numbers = case | method_numbers(method["parameters"], method["qualification"])
    if own is None or not names_in(str(own)) <= numbers.keys():
        return prediction
    try:
        slope = float(evaluate(str(own), **{k: np.array(numbers[k]) for k in names_in(str(own))}))
    except InputError as error:
        return Prediction(notes=[str(error)])
    return Prediction({"error": slope, "risk": 2 * slope}, "study", has_floor=prediction.has_floor)
