"""Differences between two sets of results."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import xarray as xr

from regbench.analysis.layout import study_of, sweep_axes
from regbench.problem.arrays import EPS

# The results proper. The rest is for drawing, and holds modes at rounding level that vary by CPU.
COMPARED = ("error", "relative_error", "lam", "residual", "status", "error_floor", "risk")
# Relative to the size of the truth, and of the data; a normal form keeps half their digits.
ROUNDING, DATA_ROUNDING = 1e-9, 1e-7
# The identifiable space ends at modes of rounding level, and so its edge moves with the CPU.
FLOOR_ROUNDING = 1e-4
# A criterion is flat at its minimum, so rounding moves λ far more than it moves the estimate.
LAM_ROUNDING = 0.02
# For the fits that are marked `rounding_limited`; three CPUs differed by up to 0.022.
LIMITED_ROUNDING = 0.1


def differences(first: xr.Dataset, second: xr.Dataset, rtol: float) -> Iterator[str]:
    studies = study_of(first), study_of(second)
    for key in ("problem", "sweep", "replicates", "seed", "regularizers", "selectors"):
        if studies[0][key] != studies[1][key]:
            yield f"the studies differ in {key}"
    if first.attrs["input_checksums"] != second.attrs["input_checksums"]:
        yield "the input files differ"
    if sweep_axes(first) != sweep_axes(second):
        return
    for name in COMPARED:
        if (name in first) != (name in second):
            yield f"{name} is in only one"
        elif name in first:
            yield from _compare(name, first, second, rtol)


def _compare(name: str, first: xr.Dataset, second: xr.Dataset, rtol: float) -> Iterator[str]:
    one, other = xr.align(first[name], second[name], join="inner")
    scale = np.maximum(abs(one), abs(other))
    allowed = 0 if name == "status" else rtol * scale + _rounding(name, scale, first, second)
    apart = (abs(one - other) > allowed) | (one.isnull() != other.isnull())
    if not (count := int(apart.sum())):
        return
    gaps = (abs(one - other) / scale).where(apart, 0).fillna(np.inf)
    worst = dict(zip(gaps.dims, np.unravel_index(gaps.values.argmax(), gaps.shape), strict=True))
    where = ", ".join(f"{dim}={gaps[dim].values[index]}" for dim, index in worst.items())
    values = f"{one.isel(worst).item():.6g} against {other.isel(worst).item():.6g}"
    yield f"{name}: {count} of {one.size} values differ; most at {where}: {values}"


def _rounding(name: str, scale: Any, first: xr.Dataset, second: xr.Dataset) -> Any:
    """How far rounding alone may move each value."""
    if "truth_norm" not in first or name == "risk":
        return 0
    size = first["truth_norm"]
    if name == "error_floor":
        return FLOOR_ROUNDING * size
    # An estimate that is many times the truth has lost that many digits.
    growth = 1 + first["relative_error"].fillna(0)
    relative: Any = 100 * EPS * growth
    for dataset in (first, second):
        if "rounding_limited" in dataset:
            relative = np.maximum(relative, LIMITED_ROUNDING * (dataset["rounding_limited"] == 1))
    if name == "lam":
        return np.maximum(relative, LAM_ROUNDING) * scale
    if name == "residual":
        gain = first["spectrum"].max("mode").fillna(0) ** 0.5 if "spectrum" in first else 0
        return relative * scale + (DATA_ROUNDING + 100 * EPS * growth) * gain * size
    return relative * scale + ROUNDING * (size if name == "error" else 1)
