"""Archives of results: writing them, comparing them, and drawing from them again."""

import io
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from ruamel.yaml import YAML

from regbench.analysis.comparison import differences
from regbench.analysis.layout import study_of, sweep_axes
from regbench.errors import InputError
from regbench.io.archive import read_archive, write_archive
from regbench.io.atomic import replacing
from regbench.io.results import DATASET, dataset_sources, load_dataset

PROVENANCE = ("code_hash", "versions", "input_checksums")
TABLES = ("rates.csv", "rates.tex", "summary.csv")
DRAWING_DIMS = {"point", "row", "candidate"}
ABOUT = """\
An archive of regbench results. Each folder is a study: results.nc (netCDF-4; xarray opens it),
its tables, and NAME.yaml, which runs it again. manifest.json holds the code hash, the package
versions, and the SHA-256 of the input files and of every file here.

regbench verify ARCHIVE      checks every byte
regbench redraw ARCHIVE DIR  makes the tables, the figures and the report again
"""


def archive(results: Path, output: Path, digits: int | None = None) -> list[str]:
    """Archive every study under `results`, and return their names."""
    if not results.is_dir():
        raise InputError(f"{results}: is not a folder of results")
    if output.suffix == ".nc":
        raise InputError(f"{output}: an archive is a zip file; name it .zip")
    members, studies = {"README.txt": ABOUT.encode()}, {}
    for name, source in dataset_sources(results).items():
        assert isinstance(source, Path)
        if missing := [table for table in TABLES if not (source.parent / table).exists()]:
            raise InputError(f"{source.parent}: has no {missing[0]}; finish the run first")
        dataset = load_dataset(content := source.read_bytes(), source)
        members[f"{name}/{DATASET}"] = content if digits is None else _compacted(dataset, digits)
        members |= {f"{name}/{table}": (source.parent / table).read_bytes() for table in TABLES}
        writer, text = YAML(typ="safe", pure=True), io.BytesIO()
        writer.representer.sort_base_mapping_type_on_output = False  # the sweep's order matters
        writer.dump(study_of(dataset), text)
        members[f"{name}/{name}.yaml"] = text.getvalue()
        code, versions, inputs = (dataset.attrs[key] for key in PROVENANCE)
        studies[name] = {
            "code_hash": code,
            "versions": json.loads(versions),
            "inputs": json.loads(inputs),
        }
    write_archive(output, members, {"digits": digits, "studies": studies})
    return list(studies)


def _compacted(dataset: xr.Dataset, digits: int) -> bytes:
    """Rounded to significant digits, and with the curves of only the cases that figures draw."""
    from regbench.report.view import example_settings

    drawn = xr.zeros_like(
        dataset["status"].isel(regularizer=0, selector=0, replicate=0, drop=True), bool
    )
    for setting in example_settings(dataset):
        drawn.loc[setting] = True
    encoding: dict[Any, Any] = {}
    for name, variable in list(dataset.data_vars.items()):
        if DRAWING_DIMS & set(variable.dims):
            dataset[name] = variable.where(drawn).assign_attrs(variable.attrs)
        if variable.ndim:
            encoding[name] = {
                "zlib": True,
                "complevel": 9,
                "shuffle": True,
                "chunksizes": variable.shape,
            }
        if variable.dtype.kind == "f" and variable.ndim > len(sweep_axes(dataset)):
            bits = int(np.ceil(digits * np.log2(10)))
            encoding[name] |= {"significant_digits": bits, "quantize_mode": "BitRound"}
    with tempfile.TemporaryDirectory() as folder:
        dataset.assign_attrs(digits=digits).to_netcdf(Path(folder, DATASET), encoding=encoding)
        return Path(folder, DATASET).read_bytes()


def compare(first: Path, second: Path, rtol: float) -> Iterator[str]:
    """The differences between two archives or folders; rounding that one states is allowed."""
    sources = dataset_sources(first), dataset_sources(second)
    if len(sources[0]) == len(sources[1]) == 1:  # whatever their folders are called
        sources = sources[0], dict(zip(sources[0], sources[1].values(), strict=True))
    for name in sorted(sources[0].keys() | sources[1].keys()):
        if name not in sources[0] or name not in sources[1]:
            yield f"{name}: is only in {first if name in sources[0] else second}"
            continue
        one, other = (load_dataset(found[name], name) for found in sources)
        rounding = sum(10.0 ** -int(d.attrs["digits"]) for d in (one, other) if "digits" in d.attrs)
        yield from (f"{name}: {line}" for line in differences(one, other, rtol + rounding))


def redraw(path: Path, results: Path) -> None:
    """Unpack the datasets into a new folder, and make everything else from them alone."""
    from regbench.report.figures import draw_figures
    from regbench.report.page import write_report
    from regbench.report.tables import read_table, write_tables

    manifest, members = read_archive(path)
    if results.exists() and (not results.is_dir() or any(results.iterdir())):
        raise InputError(f"{results}: is not empty; give a new folder, so that nothing is lost")
    names = list(manifest["studies"])
    if unlisted := [name for name in names if f"{name}/{DATASET}" not in members]:
        raise InputError(f"{path}: has no dataset for the study '{unlisted[0]}'")
    for name in names:
        folder = results / name
        for file in (DATASET, f"{Path(name).name}.yaml"):
            with replacing(folder / file) as partial:
                partial.write_bytes(members.get(f"{name}/{file}", b""))
        dataset = load_dataset(folder / DATASET)
        write_tables(dataset, folder)
        draw_figures(dataset, read_table(folder / "rates.csv"), folder / "figures")
    write_report(results, names)
