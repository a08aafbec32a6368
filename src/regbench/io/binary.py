"""Arrays in NumPy, MATLAB, netCDF and Matrix Market files."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from regbench.errors import InputError
from regbench.parameters.validation import suggest
from regbench.problem.problem import MAX_FACTOR_ENTRIES

MAX_SPARSE_SIDE = 50_000_000


def _pick(names: Iterable[str], variable: str | None) -> str:
    names = list(names)
    if variable is None and len(names) == 1:
        return names[0]
    if variable is None:
        raise InputError(f"holds the variables {names}; name one, as in FILE:VARIABLE")
    if variable not in names:
        raise InputError(f"has no variable '{variable}'; {suggest(variable, names)}")
    return variable


def _check_size(shape: tuple[int, ...]) -> None:
    if np.prod(shape, dtype=float) > MAX_FACTOR_ENTRIES:
        raise InputError(f"has shape {shape}, past the limit of {MAX_FACTOR_ENTRIES:,} entries")


def _check_numpy_header(stream: Any) -> None:
    major, _ = np.lib.format.read_magic(stream)
    read = (
        np.lib.format.read_array_header_1_0 if major == 1 else np.lib.format.read_array_header_2_0
    )
    shape, _, dtype = read(stream)
    if dtype.hasobject:
        raise InputError("holds pickled objects, which can run code; save a plain array")
    _check_size(shape)


def read_npy(path: Path, variable: str | None) -> Any:
    if variable is not None:
        raise InputError(f"holds one unnamed array, so there is no '{variable}' in it")
    with path.open("rb") as stream:
        _check_numpy_header(stream)
    return np.load(path)


def read_npz(path: Path, variable: str | None) -> Any:
    with np.load(path) as arrays:
        if variable is None and {"format", "shape", "data"} <= set(arrays):
            from scipy.sparse import load_npz

            return load_npz(path)
        name = _pick(arrays, variable)
        with arrays.zip.open(f"{name}.npy") as stream:
            _check_numpy_header(stream)
        return arrays[name]


def read_mat(path: Path, variable: str | None) -> Any:
    from scipy.io import loadmat, whosmat

    try:
        listed = {name: (shape, kind) for name, shape, kind in whosmat(path)}
    except NotImplementedError as error:
        raise InputError("is a MATLAB 7.3 file; save it with save(..., '-v7')") from error
    name = _pick(listed, variable)
    if listed[name][1] != "sparse":
        _check_size(listed[name][0])
    return loadmat(path, variable_names=[name])[name]


def read_netcdf(path: Path, variable: str | None) -> Any:
    from netCDF4 import Dataset

    with Dataset(path) as dataset:
        fields = [name for name in dataset.variables if name not in dataset.dimensions]
        found = dataset[_pick(dataset.variables if variable else fields, variable)]
        _check_size(found.shape)
        return found[...]


def read_matrix_market(path: Path, variable: str | None) -> Any:
    from scipy.io import mminfo, mmread

    rows, columns, entries = mminfo(path)[:3]
    _check_size((entries,))
    if max(rows, columns) > MAX_SPARSE_SIDE:
        raise InputError(f"has a side past the limit of {MAX_SPARSE_SIDE:,}")
    return mmread(path)


READERS: dict[str, Callable[[Path, str | None], Any]] = {
    ".npy": read_npy,
    ".npz": read_npz,
    ".mat": read_mat,
    ".nc": read_netcdf,
    ".nc4": read_netcdf,
    ".cdf": read_netcdf,
    ".mtx": read_matrix_market,
}
