"""The summary table: each method's errors in each case, with its failures beside them."""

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
    return np.moveaxis(low + (high - low) * (places % 1), -1, 0)


def summary_table(dataset: xr.Dataset) -> pd.DataFrame:
    dims = [*sweep_axes(dataset), "regularizer", "selector"]
    relative, status = dataset["relative_error"], dataset["status"]
    low, median, high = quantiles(relative.values, [0.1, 0.5, 0.9])
    ranked = np.where(status == Status.FAILED, np.inf, np.nan_to_num(dataset["error"], nan=-1))
    columns = {
        "median_relative_error": (dims, median),
        "q10_relative_error": (dims, low),
        "q90_relative_error": (dims, high),
        "rms_relative_error": (relative**2).mean("replicate") ** 0.5,
        "rms_error": (dataset["error"] ** 2).mean("replicate") ** 0.5,
        "median_lam": (dims, quantiles(dataset["lam"].values, [0.5])[0]),
        # A failed fit is worse than any error; where nothing applies, there is no worst.
        "worst_replicate": (
            dims,
            np.where(ranked.max(axis=-1) < 0, np.nan, ranked.argmax(axis=-1)),
        ),
        "worst_relative_error": relative.max("replicate"),
        **{state.name.lower(): (status == state).sum("replicate") for state in Status},
    }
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
