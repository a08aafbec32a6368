"""Opening results, from a folder, a file or an archive."""

import os
from pathlib import Path

import netCDF4
import xarray as xr

from regbench.errors import InputError
from regbench.io.archive import archived_datasets
from regbench.io.data_file import reading
from regbench.io.migration import migrated
from regbench.io.schema import DATASET, check_format
from regbench.parameters.validation import suggest


def open_results(path: str | os.PathLike[str], study: str | None = None) -> xr.Dataset:
    """The dataset of a study, in memory.

    Parameters
    ----------
    path : path
        A results folder, a study's folder, a ``results.nc`` or an archive, of any release.
    study : str, optional
        Picks one of several in a folder or an archive.

    Returns
    -------
    xarray.Dataset
        docs/results-format.md lists its variables.
    """
    sources = dataset_sources(Path(path))
    if study is None and len(sources) > 1:
        raise InputError(f"{path}: holds the studies {', '.join(sources)}; pass study=NAME")
    if study is not None and study not in sources:
        raise InputError(f"{path}: has no study '{study}'; {suggest(study, sources)}")
    return load_dataset(sources[study or next(iter(sources))], path)


def dataset_sources(path: Path) -> dict[str, Path | bytes]:
    """Each study's dataset under `path`, as a file or as the bytes of one."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if path.is_file() and path.suffix != ".nc":
        return dict(archived_datasets(path))
    if path.is_file():
        files = [path]
    else:
        files = list(path.glob(DATASET)) or sorted(path.glob(f"[!.]*/{DATASET}"))
    if not files:
        raise InputError(f"{path}: holds no {DATASET}")
    return {Path(os.path.abspath(file)).parent.name: file for file in files}


def load_dataset(source: Path | bytes, name: object = None) -> xr.Dataset:
    with reading(name or source):
        content = source if isinstance(source, bytes) else source.read_bytes()
        store = xr.backends.NetCDF4DataStore(netCDF4.Dataset(DATASET, memory=content))
        dataset = xr.load_dataset(store)
    check_format(dataset.attrs.get("format_version"), name or source)
    # A stored string width would cut longer labels short if the dataset were joined and saved.
    return migrated(dataset.drop_encoding())
