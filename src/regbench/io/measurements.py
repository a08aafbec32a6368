"""Measured trajectories and (u, f) pairs in netCDF files, by the names of their dimensions."""

from pathlib import Path

import numpy as np
import xarray as xr
from netCDF4 import default_fillvals

from regbench.errors import InputError
from regbench.io.data_file import reading
from regbench.parameters.validation import suggest
from regbench.problem.arrays import Array
from regbench.problem.problem import MAX_FACTOR_ENTRIES


def read_trajectories(path: Path) -> tuple[Array, Array]:
    """position(trajectory, time, particle, coordinate), and time."""
    dims = ("trajectory", "time", "particle", "coordinate")
    with reading(path), _open(path) as dataset:
        positions = _field(dataset, "position", dims, optional=("trajectory", "coordinate"))
        return positions, _field(dataset, "time", ("time",))


def read_pairs(path: Path) -> tuple[Array, Array, Array]:
    """u(function, x), f(function, x), and x."""
    with reading(path), _open(path) as dataset:
        u, f = (_field(dataset, name, ("function", "x"), ("function",)) for name in "uf")
        return u, f, _field(dataset, "x", ("x",))


def _open(path: Path) -> xr.Dataset:
    if not path.is_file():
        raise InputError("no such file")
    # Times stay the numbers that were stored, so the kernel is in the file's own unit of time.
    return xr.open_dataset(path, engine="netcdf4", decode_times=False, decode_timedelta=False)


def _field(
    dataset: xr.Dataset, name: str, dims: tuple[str, ...], optional: tuple[str, ...] = ()
) -> Array:
    if name not in dataset.variables:
        raise InputError(f"has no variable '{name}'; {suggest(name, map(str, dataset.variables))}")
    field = dataset[name]
    if not set(dims) - set(optional) <= set(field.dims) <= set(dims):
        raise InputError(f"{name}: has the dimensions {field.dims}, but needs {dims}")
    if field.size > MAX_FACTOR_ENTRIES:
        raise InputError(f"{name}: is past the limit of {MAX_FACTOR_ENTRIES:,} values")
    if field.dtype.kind in "fiu" and "_FillValue" not in field.encoding:
        # What was never written holds netCDF's default, which xarray takes for a value.
        stored = np.dtype(field.encoding.get("dtype", field.dtype))
        unwritten = np.array(default_fillvals[stored.str[1:]], stored)
        scaled = unwritten * field.encoding.get("scale_factor", 1) + field.encoding.get(
            "add_offset", 0
        )
        field = field.where(field != scaled) if stored.itemsize > 1 else field
    return np.asarray(field.expand_dims([d for d in dims if d not in field.dims]).transpose(*dims))
