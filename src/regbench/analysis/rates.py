"""The rate table: for each curve of a study, the measured slope beside the theory."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from regbench.analysis.layout import (
    case_numbers,
    error_norm,
    is_vanishing,
    methods_of,
    rate_axes,
    settings,
    study_of,
    sweep_axes,
)
from regbench.analysis.predictions import predict
from regbench.analysis.rate_fit import Exact, RateFit, fit_rate, log_means
from regbench.families.theory import Prediction, SweepCurve
from regbench.io.schema import RATE_COLUMNS
from regbench.problem.arrays import Array
from regbench.status import Status

# A slope of 0 has no proportion, so no tolerance is below this.
LEAST_TOLERANCE = 0.01
# An oracle whose error falls slower than this has no rate to keep.
LEAST_RATE = 0.1
OWN_ORACLE = "its oracle"


def rate_table(dataset: xr.Dataset) -> pd.DataFrame:
    """The rows that have a theory come first."""
    rows = []
    for axis in rate_axes(dataset):
        others = [other for other in sweep_axes(dataset) if other != axis]
        for setting in settings(dataset, others):
            curves = _Curves(dataset.sel(setting), axis, case_numbers(dataset, setting))
            rows += [setting | row for row in curves.rows()]
    rows.sort(key=lambda row: row.get("predicted") is None)
    return pd.DataFrame(rows, columns=[*sweep_axes(dataset), *RATE_COLUMNS], dtype=object)


@dataclass
class _Curves:
    """Every method along one axis. case: the problem's numbers that formulas use."""

    dataset: xr.Dataset
    axis: str
    case: dict[str, float]

    @cached_property
    def variables(self) -> dict[str, Array]:
        return {str(name): variable.values for name, variable in self.dataset.data_vars.items()}

    @cached_property
    def x(self) -> Array:
        return self.dataset[self.axis].values.astype(float)

    @cached_property
    def selectors(self) -> list[dict[str, Any]]:
        return methods_of(self.dataset, "selectors")

    @property
    def options(self) -> dict[str, Any]:
        return study_of(self.dataset)["rates"]

    def rows(self) -> Iterator[dict[str, Any]]:
        for i, regularizer in enumerate(methods_of(self.dataset, "regularizers")):
            for j, selector in enumerate(self.selectors):
                status = self.variables["status"][:, i, j]
                row = {
                    "regularizer": regularizer["label"],
                    "selector": selector["label"],
                    "axis": self.axis,
                    "fits": int((status != Status.NOT_APPLICABLE).sum()),
                    "failed": int((status == Status.FAILED).sum()),
                    "boundary": int((status == Status.BOUNDARY).sum()),
                }
                if not row["fits"]:
                    yield row | {"quantity": "error", "verdict": "not applicable"}
                    continue
                for quantity, p, fit, prediction in self._fits(i, j, regularizer):
                    caveats = [f"{row['failed']} failed fits are not in the mean"] * bool(
                        row["failed"]
                    )
                    yield row | self._judged(quantity, p, fit, prediction, caveats)

    def _fit(self, samples: Array, p: float, **options: Any) -> RateFit:
        return fit_rate(self.x, samples, p, is_vanishing(self.dataset, self.axis), **options)

    def _fits(
        self, i: int, j: int, regularizer: dict[str, Any]
    ) -> Iterator[tuple[str, float | None, RateFit, Prediction]]:
        variables, selector = self.variables, self.selectors[j]
        curve = SweepCurve(self.axis, variables, regularizer, selector, error_norm(self.dataset))
        prediction = predict(curve, self.options["predicted"].get(self.axis), self.case)
        floor = None
        if prediction.has_floor and "error_floor" in variables:
            floor = variables["error_floor"].mean(axis=1)
        errors, (risk, lam) = variables["error"][:, i, j], self._exact(i)
        for p in self.options["p"]:
            exact = risk and Exact(np.sqrt(risk.values), risk.limit / 2)
            fit = self._fit(errors, p, floor=floor, exact=exact)
            is_open = not prediction.slopes and selector["optimal_for"] is None
            paired = (
                is_open and not regularizer["tunes_itself"] and self._against_oracle(i, errors, p)
            )
            yield "error", p, *(paired or (fit, prediction))
        if "risk" in variables and not np.isnan(own := variables["risk"][:, i, j]).all():
            squared = None if floor is None else floor**2
            yield "risk", None, self._fit(own[:, None], 1, floor=squared, exact=risk), prediction
        if regularizer["lam_is_comparable"] and not regularizer["tunes_itself"]:
            exact = lam if selector["optimal_for"] == "mean" else None
            yield (
                "lam",
                None,
                self._fit(variables["lam"][:, i, j], 0, is_error=False, exact=exact),
                prediction,
            )

    def _exact(self, i: int) -> tuple[Exact | None, Exact | None]:
        """A regularizer's least risk and its λ, if they are known and the axis is the noise's."""
        variables, known = self.variables, self.variables.get("risk_exponent")
        noise = variables.get("noise_level", np.nan) / np.where(self.x > 0, self.x, np.nan)
        if known is None or not np.ptp(noise) < 1e-3 * np.mean(noise):
            return None, None
        for j in np.flatnonzero(np.isfinite(known[:, i]).all(axis=0)):
            risk = Exact(variables["risk"][:, i, j], known[0, i, j])
            return risk, Exact(variables["lam"][:, i, j, 0], variables["lam_exponent"][0, i, j])
        return None, None

    def _against_oracle(self, i: int, errors: Array, p: float) -> tuple[RateFit, Prediction] | None:
        """With no theorem, a rule should still keep its oracle's measured slope."""
        aims = [selector["optimal_for"] for selector in self.selectors]
        for j in [aims.index(aim) for aim in ("draw", "mean") if aim in aims][:1]:
            best = self.variables["error"][:, i, j]
            means, x = np.exp(log_means(best, p)[0]), self.x
            if not ((means > 0).all() and (x > 0).all()):
                return None
            slope, intercept = np.polyfit(np.log(x), np.log(means), 1)
            if abs(slope) >= LEAST_RATE:
                # Shared bends cancel, and the slope over the whole range is the rule's own.
                fit = self._fit(
                    errors * (np.exp(intercept) * x**slope / means)[:, None], p, is_error=False
                )
                return fit, Prediction({"error": slope}, OWN_ORACLE)
        return None

    def _judged(
        self,
        quantity: str,
        p: float | None,
        fit: RateFit,
        prediction: Prediction,
        caveats: list[str],
    ) -> dict[str, Any]:
        predicted, caveats = prediction.slopes.get(quantity), prediction.caveats + caveats
        notes = prediction.notes if predicted is not None or quantity == "error" else []
        tolerance = self.options["tolerance"] or max(
            self.options["relative_tolerance"] * abs(predicted or 0), LEAST_TOLERANCE
        )
        left_out = [f"{self.axis} <= 0 is left out"] * bool((self.x <= 0).any())
        return {
            "quantity": quantity,
            "squared": {"error": "no", "risk": "yes"}.get(quantity),
            "norm_p": p,
            "slope": fit.slope,
            "low": fit.low,
            "high": fit.high,
            "predicted": predicted,
            "theory": None if predicted is None else prediction.source,
            "verdict": fit.verdict(predicted, tolerance, bool(caveats)),
            "fit_from": fit.first,
            "fit_to": fit.last,
            "fit_points": fit.points,
            "intercept": fit.intercept,
            "notes": "; ".join([*fit.flags, *caveats, *notes, *left_out]),
        }
