"""Named arrays to a file for MATLAB, NumPy or netCDF."""

from pathlib import Path
from typing import Any

import numpy as np

from regbench.errors import InputError
from regbench.io.atomic import replacing

SUFFIXES = (".mat", ".npz", ".nc")


def check_suffix(path: Path) -> None:
    if path.suffix not in SUFFIXES:
        raise InputError(f"{path}: must end in {', '.join(SUFFIXES)}")


def write_arrays(path: Path, arrays: dict[str, tuple[tuple[str, ...], Any]]) -> None:
    """`arrays` holds the dimensions and the values of each."""
    plain = {
        name: np.asarray(values, str if isinstance(values, str) else float)
        for name, (_, values) in arrays.items()
    }
    with replacing(path) as partial:
        if path.suffix == ".mat":
            from scipy.io import savemat

            savemat(partial, plain, oned_as="column")
        elif path.suffix == ".npz":
            np.savez(partial, allow_pickle=False, **plain)
        else:
            import xarray as xr

            xr.Dataset(arrays).to_netcdf(partial)
