"""Arrays in NumPy, MATLAB, HDF5, netCDF, Matrix Market and picture files."""

import re
from collections.abc import Callable, Iterable
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from regbench.errors import InputError
from regbench.io.text import read_text
from regbench.parameters.validation import suggest
from regbench.problem.problem import MAX_FACTOR_ENTRIES

MAX_SPARSE_SIDE = 50_000_000
MAX_MATRIX_MARKET_BYTES = 4_000_000_000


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
    except NotImplementedError:  # from version 7.3
        return read_hdf5(path, variable)
    name = _pick(listed, variable)
    if listed[name][1] not in ("sparse", "logical"):  # a logical one may be sparse too
        _check_size(listed[name][0])
    if isinstance(values := loadmat(path, variable_names=[name], spmatrix=False)[name], np.ndarray):
        _check_size(values.shape)
    return values


def read_hdf5(path: Path, variable: str | None) -> Any:
    """MATLAB marks its arrays, which it stores transposed."""
    import h5py
    from scipy.sparse import csc_array

    with h5py.File(path) as file:
        items: dict[str, Any] = {}
        file.visititems(lambda name, item: items.update({name: item}))
        names = [name for name, item in items.items() if "MATLAB_sparse" in item.attrs]
        names += [
            name
            for name, item in items.items()
            if isinstance(item, h5py.Dataset)
            and name[0] != "#"
            and "MATLAB_sparse" not in item.parent.attrs
        ]
        found = items[_pick(names, variable and variable.lstrip("/"))]
        if found.attrs.get("MATLAB_class") in (b"char", b"cell") or "MATLAB_empty" in found.attrs:
            raise InputError(f"{found.name}: holds no numbers")
        if "MATLAB_sparse" in found.attrs:
            _check_size((max(part.size for part in found.values()),))
            shape = int(found.attrs["MATLAB_sparse"]), len(found["jc"]) - 1
            rows, starts = (found[part][()].astype(np.int64) for part in ("ir", "jc"))
            matrix = csc_array((found["data"][()], rows, starts), shape)
            matrix.check_format()
            return matrix
        _check_size(found.shape)
        if {"scale_factor", "add_offset", "_FillValue"} & set(found.attrs):
            return read_netcdf(path, found.name)
        return found[()].T if "MATLAB_class" in found.attrs else found[()]


def read_netcdf(path: Path, variable: str | None) -> Any:
    from netCDF4 import Dataset

    with Dataset(path) as dataset:
        fields = [name for name in dataset.variables if name not in dataset.dimensions]
        found = dataset[_pick(dataset.variables if variable else fields, variable)]
        _check_size(found.shape)
        return found[...]


def read_matrix_market(path: Path, variable: str | None) -> Any:
    """SciPy stops reading a number at what it does not know, so NumPy vets the entries first."""
    from scipy.io import mminfo, mmread

    banner, _, body = read_text(path, MAX_MATRIX_MARKET_BYTES).lstrip().partition("\n")
    banner = "%%" + re.sub(r"(?i)\binteger\b", "real", banner.lstrip("% "))
    body = re.sub(r"(?m)^[ \t]*%.*", "", body).lstrip().replace("D", "e").replace("d", "e")
    content = f"{banner}\n{body}".encode()
    rows, columns, entries, layout, field, _ = mminfo(BytesIO(content))
    _check_size((entries,))
    if max(rows, columns) > MAX_SPARSE_SIDE:
        raise InputError(f"has a side past the limit of {MAX_SPARSE_SIDE:,}")
    width = 2 * (layout == "coordinate") + {"pattern": 0, "complex": 2}.get(field, 1)
    if entries:
        found = np.loadtxt(BytesIO(content), skiprows=2, comments=None, ndmin=2).shape[1]
        if found != width:
            raise InputError(f"has {found} numbers on a line, but its banner calls for {width}")
    return mmread(BytesIO(content), spmatrix=False)


def _read_picture(path: Path, variable: str | None) -> Any:
    """Its grey levels as they are stored; a colour picture's luminance."""
    from PIL import Image

    with Image.open(path) as picture:
        if getattr(picture, "n_frames", 1) > 1:
            raise InputError("holds several frames; save one, or a volume as .npy")
        return np.asarray(picture.convert("F"), dtype=float)


READERS: dict[str, Callable[[Path, str | None], Any]] = {
    ".npy": read_npy,
    ".npz": read_npz,
    ".mat": read_mat,
    ".nc": read_netcdf,
    ".nc4": read_netcdf,
    ".cdf": read_netcdf,
    ".h5": read_hdf5,
    ".hdf5": read_hdf5,
    ".mtx": read_matrix_market,
    **dict.fromkeys((".png", ".tif", ".tiff", ".jpg", ".jpeg", ".bmp"), _read_picture),
}
