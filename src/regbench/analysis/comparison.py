"""Differences between two sets of results."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import xarray as xr

from regbench.analysis.layout import error_norm, study_of, sweep_axes
from regbench.io.data_file import with_paths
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
    for key in differing_keys(first, second):
        yield f"the studies differ in {key}"
    if set(_inputs(first).values()) != set(_inputs(second).values()):
        yield "the input files differ"
    if sweep_axes(first) != sweep_axes(second):
        return
    for name in COMPARED:
        if (name in first) != (name in second):
            yield f"{name} is in only one"
        elif name in first:
            yield from _compare(name, first, second, rtol)


def differing_keys(first: xr.Dataset, second: xr.Dataset) -> Iterator[str]:
    # A file counts by its content, wherever it lay.
    one, other = (with_paths(study_of(dataset), _inputs(dataset)) for dataset in (first, second))
    yield from (key for key in ("sweep", "replicates", "seed") if one[key] != other[key])
    for key in ("problem", "regularizers", "selectors"):
        lists = [study[key] if key != "problem" else [study[key]] for study in (one, other)]
        # A later release may spell out a parameter that an earlier one lacked.
        is_same_release = _release(first) == _release(second)
        if len(lists[0]) != len(lists[1]) or any(
            a != b if is_same_release else any(a[name] != b[name] for name in a.keys() & b.keys())
            for a, b in zip(*lists, strict=True)
        ):
            yield key
    if error_norm(first) != error_norm(second):
        yield "error_norm"


def _inputs(dataset: xr.Dataset) -> dict[str, str]:
    return json.loads(dataset.attrs["input_checksums"])


def _release(dataset: xr.Dataset) -> str:
    return json.loads(dataset.attrs["versions"])["regbench"]


def code_differences(first: xr.Dataset, second: xr.Dataset) -> Iterator[str]:
    """Why the numbers might differ, whether or not they do."""
    if first.attrs["code_hash"] != second.attrs["code_hash"]:
        yield "the code differs"
    one, other = (json.loads(dataset.attrs["versions"]) for dataset in (first, second))
    for name in sorted(one.keys() & other.keys()):
        if one[name] != other[name]:
            yield f"{name} is {one[name]} against {other[name]}"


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
