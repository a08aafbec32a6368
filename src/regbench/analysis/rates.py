"""The rate table: for each curve of a study, the measured slope beside the theory."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from regbench.analysis.layout import (
    error_norm,
    is_vanishing,
    methods_of,
    rate_axes,
    settings,
    study_of,
    sweep_axes,
)
from regbench.analysis.rate_fit import RateFit, fit_rate
from regbench.families.theory import Prediction, SweepCurve
from regbench.io.schema import RATE_COLUMNS
from regbench.problem.arrays import Array
from regbench.registry import theories
from regbench.status import Status


def rate_table(dataset: xr.Dataset) -> pd.DataFrame:
    rows = []
    for axis in rate_axes(dataset):
        others = [other for other in sweep_axes(dataset) if other != axis]
        for setting in settings(dataset, others):
            rows += [setting | row for row in _rows(dataset.sel(setting), axis)]
    return pd.DataFrame(rows, columns=[*sweep_axes(dataset), *RATE_COLUMNS], dtype=object)


def _rows(curves: xr.Dataset, axis: str) -> Iterator[dict[str, Any]]:
    study, x = study_of(curves), curves[axis].values.astype(float)
    variables = {str(name): variable.values for name, variable in curves.data_vars.items()}
    arrays = {k: variables[k] for k in ("error", "lam", "status", "risk") if k in curves}
    floor = variables["error_floor"].mean(axis=1) if "error_floor" in curves else None
    selectors = methods_of(curves, "selectors")
    for i, regularizer in enumerate(methods_of(curves, "regularizers")):
        for j, selector in enumerate(selectors):
            values = {name: array[:, i, j] for name, array in arrays.items()}
            status = values["status"]
            row = {
                "regularizer": regularizer["label"],
                "selector": selector["label"],
                "axis": axis,
                "fits": int((status != Status.NOT_APPLICABLE).sum()),
                "failed": int((status == Status.FAILED).sum()),
                "boundary": int((status == Status.BOUNDARY).sum()),
            }
            if not row["fits"]:
                yield row | {"quantity": "error", "verdict": "not applicable"}
                continue
            lam = np.nan_to_num(values["lam"], nan=np.inf)
            curve = SweepCurve(axis, variables, regularizer, selector, lam, error_norm(curves))
            prediction = _predict(curve, study["rates"]["predicted"])
            if row["failed"]:
                prediction.caveats.append(f"{row['failed']} failed fits are not in the mean")
            if (x <= 0).any():
                prediction.notes.append(f"{axis} <= 0 is left out")
            fits = _fits(
                x,
                values,
                study["rates"]["p"],
                is_vanishing(curves, axis),
                floor if prediction.has_floor else None,
                regularizer,
            )
            for quantity, p, fit in fits:
                yield row | _judged(quantity, p, fit, prediction, study["rates"]["tolerance"])


def _predict(curve: SweepCurve, own: dict[str, float]) -> Prediction:
    """By the first family's theory that covers the curve, unless the study has its own."""
    covering = (predict(curve) for predict in theories())
    prediction = next(filter(None, covering), Prediction())
    if (slope := own.get(curve.axis)) is None:
        return prediction
    return Prediction({"error": slope, "risk": 2 * slope}, "study", has_floor=prediction.has_floor)


def _fits(
    x: Array,
    values: dict[str, Array],
    powers: list[float],
    vanishing: bool,
    floor: Array | None,
    regularizer: dict[str, Any],
) -> Iterator[tuple[str, float | None, RateFit]]:
    for p in powers:
        yield "error", p, fit_rate(x, values["error"], p, vanishing, floor)
    if "risk" in values and not np.isnan(values["risk"]).all():
        squared = None if floor is None else floor**2
        yield "risk", None, fit_rate(x, values["risk"][:, None], 1, vanishing, squared)
    if regularizer["lam_is_comparable"] and not regularizer["tunes_itself"]:
        yield "lam", None, fit_rate(x, values["lam"], 0, vanishing, is_error=False)


def _judged(
    quantity: str, p: float | None, fit: RateFit, prediction: Prediction, tolerance: float
) -> dict[str, Any]:
    predicted = prediction.slopes.get(quantity)
    notes = prediction.notes if predicted is not None or quantity == "error" else []
    return {
        "quantity": quantity,
        "squared": {"error": "no", "risk": "yes"}.get(quantity),
        "norm_p": p,
        "slope": fit.slope,
        "low": fit.low,
        "high": fit.high,
        "predicted": predicted,
        "theory": None if predicted is None else prediction.source,
        "verdict": fit.verdict(predicted, tolerance, bool(prediction.caveats)),
        "fit_from": fit.first,
        "fit_to": fit.last,
        "fit_points": fit.points,
        "intercept": fit.intercept,
        "notes": "; ".join([*fit.flags, *prediction.caveats, *notes]),
    }
