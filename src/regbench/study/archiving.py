"""Archives of results: writing them, and comparing them."""

import hashlib
import json
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from regbench.analysis.comparison import code_differences, differences
from regbench.analysis.layout import study_of, sweep_axes
from regbench.errors import InputError
from regbench.io.archive import write_archive
from regbench.io.results import dataset_sources, load_dataset
from regbench.io.schema import DATASET
from regbench.study.ledger import (
    SOURCES,
    TABLES,
    Ledger,
)
from regbench.study.sources import read_sources, study_text

PROVENANCE = ("code_hash", "versions", "input_checksums")
# Dimensions that serve only these figures.
DRAWING_DIMS = {
    "point": {"estimates"},
    "image_row": {"estimates"},
    "row": {"signal"},
    "candidate": {"lcurve", "selectors"},
}
ABOUT = """\
An archive of regbench results. Each folder is a study: results.nc (netCDF-4; xarray opens it),
its tables, and NAME.yaml, which runs it again, with its own modules and small input files.
manifest.json holds the code hash, the package versions, and
the SHA-256 of the input files and of every file here.

regbench verify ARCHIVE      checks every byte
regbench redraw ARCHIVE DIR  makes the tables, the figures and the report again
"""


class Archived(NamedTuple):
    studies: list[str]
    notes: list[str]


class Comparison(NamedTuple):
    """`notes`: differences in code and versions, each with the studies that show it."""

    differences: list[str]
    notes: dict[str, list[str]]


def archive(results: Path, output: Path, digits: int | None = None) -> Archived:
    """Archive every study under `results`, once."""
    if not results.is_dir():
        raise InputError(f"{results}: is not a folder of results")
    if output.suffix == ".nc":
        raise InputError(f"{output}: an archive is a zip file; name it .zip")
    members, studies = {"README.txt": ABOUT.encode()}, {}
    found, notes = dataset_sources(results), []
    for name in _renamed(results, found):
        del found[name]
        notes.append(
            f"Left out {name}, whose study file is gone; to keep it, archive {results / name}"
        )
    for name, source in found.items():
        assert isinstance(source, Path)
        if missing := [table for table in TABLES if not (source.parent / table).exists()]:
            raise InputError(f"{source.parent}: has no {missing[0]}; finish the run first")
        dataset = load_dataset(content := source.read_bytes(), source)
        members[f"{name}/{DATASET}"] = content if digits is None else _compacted(dataset, digits)
        members |= {f"{name}/{table}": (source.parent / table).read_bytes() for table in TABLES}
        if (source.parent / SOURCES).exists():
            own = read_sources(source.parent / SOURCES)
        else:  # results of format 1
            own = {f"{name}.yaml": study_text(study_of(dataset))}
        members |= {f"{name}/{file}": content for file, content in own.items()}
        code, versions, inputs = (dataset.attrs[key] for key in PROVENANCE)
        held = {hashlib.sha256(content).hexdigest() for content in own.values()}
        notes += [
            f"{name} also needs {path}, which is not included"
            for path, checksum in json.loads(inputs).items()
            if checksum not in held
        ]
        studies[name] = {
            "code_hash": code,
            "versions": json.loads(versions),
            "inputs": json.loads(inputs),
        }
    write_archive(output, members, {"digits": digits, "studies": studies})
    return Archived(list(studies), notes)


def _renamed(results: Path, names: Iterable[str]) -> list[str]:
    """Earlier runs' studies whose file is gone from a folder that holds one of the latest run's."""
    sources = {name: Ledger.of_study(results / name).entry.get("source") for name in names}
    files = {
        name: Path(os.path.abspath(results / name / path)) for name, path in sources.items() if path
    }
    latest = Ledger.of_leaderboard(results).entry.get("studies", [])
    in_use = {file.parent for name, file in files.items() if name in latest and file.exists()}
    return [
        n
        for n, file in files.items()
        if n not in latest and file.parent in in_use and not file.exists()
    ]


def _compacted(dataset: xr.Dataset, digits: int) -> bytes:
    """Rounded to significant digits, and with the curves of only the cases that figures draw."""
    from regbench.report.view import example_settings

    drawn = xr.zeros_like(
        dataset["status"].isel(regularizer=0, selector=0, replicate=0, drop=True), bool
    )
    for setting in example_settings(dataset):
        drawn.loc[setting] = True
    encoding: dict[Any, Any] = {}
    wanted = study_of(dataset)["figures"]
    for name, variable in list(dataset.data_vars.items()):
        for dim in DRAWING_DIMS.keys() & set(variable.dims):
            is_used = wanted is None or not DRAWING_DIMS[str(dim)].isdisjoint(wanted)
            dataset[name] = variable.where(drawn & is_used).assign_attrs(variable.attrs)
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


def compare(first: Path, second: Path, rtol: float) -> Comparison:
    """The differences between two archives or folders; rounding that one states is allowed."""
    sources = dataset_sources(first), dataset_sources(second)
    if len(sources[0]) == len(sources[1]) == 1:  # whatever their folders are called
        sources = sources[0], dict(zip(sources[0], sources[1].values(), strict=True))
    found = Comparison([], defaultdict(list))
    for name in sorted(sources[0].keys() | sources[1].keys()):
        if name not in sources[0] or name not in sources[1]:
            found.differences.append(
                f"{name}: is only in {first if name in sources[0] else second}"
            )
            continue
        one, other = (load_dataset(each[name], name) for each in sources)
        rounding = sum(10.0 ** -int(d.attrs["digits"]) for d in (one, other) if "digits" in d.attrs)
        lines = differences(one, other, rtol + rounding)
        found.differences.extend(f"{name}: {line}" for line in lines)
        for note in code_differences(one, other):
            found.notes[note].append(name)
    return found
