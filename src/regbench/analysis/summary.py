"""The summary table: each method's errors in each case, with its failures beside them."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from regbench.analysis.layout import sweep_axes
from regbench.problem.arrays import Array
from regbench.status import Status


def quantiles(values: Array, levels: list[float]) -> Array:
    """Over the last axis, leaving out NaN; far quicker than nanquantile on many short rows."""
    ordered = np.sort(values, axis=-1)
    last = np.maximum((~np.isnan(values)).sum(axis=-1, keepdims=True) - 1, 0)
    places = last * np.array(levels)
    low, high = (
        np.take_along_axis(ordered, f(places).astype(int), -1) for f in (np.floor, np.ceil)
    )
    with np.errstate(invalid="ignore"):
        return np.moveaxis(np.where(low == high, low, low + (high - low) * (places % 1)), -1, 0)


def deviation(values: xr.DataArray) -> xr.DataArray:
    """The sample's standard deviation over the replicates; NaN if there is only one."""
    counts, squares = values.count("replicate"), (values - values.mean("replicate")) ** 2
    return (squares.sum("replicate") / (counts - 1).where(counts > 1)) ** 0.5


def summary_table(dataset: xr.Dataset) -> pd.DataFrame:
    dims = [*sweep_axes(dataset), "regularizer", "selector"]
    relative, status = dataset["relative_error"], dataset["status"]
    # A failed fit is worse than any error.
    low, median, high = quantiles(
        np.where(status == Status.FAILED, np.inf, relative), [0.1, 0.5, 0.9]
    )
    ranked = np.where(status == Status.FAILED, np.inf, np.nan_to_num(dataset["error"], nan=-1))
    columns: dict[str, Any] = {
        "median_relative_error": (dims, median),
        "q10_relative_error": (dims, low),
        "q90_relative_error": (dims, high),
        "rms_relative_error": (relative**2).mean("replicate") ** 0.5,
        "mean_relative_error": relative.mean("replicate"),
        "std_relative_error": deviation(relative),
        "rms_error": (dataset["error"] ** 2).mean("replicate") ** 0.5,
        "median_lam": (dims, quantiles(dataset["lam"].values, [0.5])[0]),
        # Where nothing applies, there is no worst.
        "worst_replicate": (
            dims,
            np.where(ranked.max(axis=-1) < 0, np.nan, ranked.argmax(axis=-1)),
        ),
        "worst_relative_error": relative.max("replicate"),
        **{state.name.lower(): (status == state).sum("replicate") for state in Status},
    }
    if "known_lower_bound" in dataset:
        columns["over_lower_bound"] = columns["rms_error"] / dataset["known_lower_bound"]
    for name in (
        "error_floor",
        "coercivity",
        "unexplored",
        "coverage",
        "risk",
        "seconds",
        "products",
    ):
        if name in dataset:
            values = dataset[name]
            columns[name] = values.mean("replicate") if "replicate" in values.dims else values
    return xr.Dataset(columns, {dim: dataset[dim] for dim in dims}).to_dataframe(dims).reset_index()
