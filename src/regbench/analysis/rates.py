"""The rate table: for each curve of a study, the measured slope beside the theory."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from regbench.analysis.layout import is_fixed, rate_axes, settings, study_of, sweep_axes
from regbench.analysis.predictions import Prediction, Theory
from regbench.analysis.rate_fit import RateFit, fit_rate
from regbench.io.schema import RATE_COLUMNS
from regbench.problem.arrays import Array
from regbench.status import Status

# Along these axes the limit is 0; along any other, it is infinity.
VANISHING = ("sigma", "nsr", "dx", "dt", "model_error", "observe_every", "snapshot_gap")


def rate_table(dataset: xr.Dataset) -> pd.DataFrame:
    rows = []
    for axis in rate_axes(dataset):
        others = [other for other in sweep_axes(dataset) if other != axis]
        for setting in settings(dataset, others):
            rows += [setting | row for row in _rows(dataset.sel(setting), axis)]
    return pd.DataFrame(rows, columns=[*sweep_axes(dataset), *RATE_COLUMNS], dtype=object)


def _rows(curves: xr.Dataset, axis: str) -> Iterator[dict[str, Any]]:
    study, theory, x = study_of(curves), Theory(curves, axis), curves[axis].values.astype(float)
    arrays = {k: curves[k].values for k in ("error", "lam", "status", "risk") if k in curves}
    # On a random design that distance is only the tail past the modes, and part of the rate.
    has_floor = "error_floor" in curves and "known_design_t" not in curves
    floor = curves["error_floor"].values.mean(axis=1) if has_floor else None
    for i, regularizer in enumerate(study["regularizers"]):
        for j, selector in enumerate(study["selectors"]):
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
            prediction = theory.predict(
                regularizer, selector, np.nan_to_num(values["lam"], nan=np.inf)
            )
            if row["failed"]:
                prediction.caveats.append(f"{row['failed']} failed fits are not in the mean")
            if (x <= 0).any():
                prediction.notes.append(f"{axis} <= 0 is left out")
            fits = _fits(x, values, study["rates"]["p"], axis in VANISHING, floor, regularizer)
            for quantity, p, fit in fits:
                yield row | _judged(quantity, p, fit, prediction, study["rates"]["tolerance"])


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
    # A fixed λ has no rate, and adaptive's λ belongs to another prior from draw to draw.
    if not is_fixed(regularizer) and regularizer["name"] != "adaptive":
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
