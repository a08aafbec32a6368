"""Differences between two sets of results."""

from collections.abc import Iterator

import numpy as np
import xarray as xr

from regbench.analysis.layout import study_of, sweep_axes

# The results proper. The rest is for drawing, and holds modes at rounding level that vary by CPU.
COMPARED = ("error", "relative_error", "lam", "residual", "status", "error_floor", "risk")
# An error this small, relative to the truth, is rounding.
ROUNDING = 1e-9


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
    allowed = 0 * scale if name == "status" else rtol * scale
    if name in ("error", "error_floor", "relative_error") and "truth_norm" in first:
        allowed = allowed + ROUNDING * (1 if name == "relative_error" else first["truth_norm"])
    apart = (abs(one - other) > allowed) | (one.isnull() != other.isnull())
    if not (count := int(apart.sum())):
        return
    gaps = (abs(one - other) / scale).where(apart, 0).fillna(np.inf)
    worst = dict(zip(gaps.dims, np.unravel_index(gaps.values.argmax(), gaps.shape), strict=True))
    where = ", ".join(f"{dim}={gaps[dim].values[index]}" for dim, index in worst.items())
    values = f"{one.isel(worst).item():.6g} against {other.isel(worst).item():.6g}"
    yield f"{name}: {count} of {one.size} values differ; most at {where}: {values}"
