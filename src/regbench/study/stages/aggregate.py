"""Stream the shards' records into one netCDF file, holding one shard's part at a time."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np

from regbench.io.schema import FORMAT_VERSION, attributes, package_versions
from regbench.status import STATUS_NAMES, most
from regbench.study.records import Part, Record

CHUNK_VALUES = 65_536


def write_dataset(
    path: Path,
    whole: dict[str, Any],
    provenance: dict[str, str],
    lengths: dict[str, int],
    parts: Iterable[tuple[int | None, Part]],
) -> None:
    """`parts`: each with the index of its regularizer, or None if it describes the problems."""
    study, declared, labels = json.loads(whole["study"]), whole["declared"], dict(whole["axes"])
    sweep = {name: len(values) for name, values in labels.items()}
    for kind in ("regularizer", "selector"):
        labels[kind] = [method["label"] for method in study[f"{kind}s"]]
    labels["replicate"] = list(range(study["replicates"]))
    places = defaultdict(list)
    for index, case in enumerate(whole["cases"]):
        places[case].append(index)

    messages: Counter[tuple[Any, ...]] = Counter()
    with netCDF4.Dataset(path, "w") as file:
        file.set_auto_maskandscale(False)
        for name, values in labels.items():
            _coordinate(file, name, values)
        for name in sorted(lengths.keys() - labels.keys()):
            file.createDimension(name, lengths[name])
        writer = _Writer(file, sweep)
        for regularizer, part in parts:
            for record in _joined(_shared_out(r, study["replicates"]) for r in part.records):
                for place in places[record.case]:
                    writer.write(record, place, regularizer)
            for (case, *key), count in part.messages.items():
                messages[regularizer, *key] += count * len(places[case])
            for selector, needs in part.needs.items():
                kind, number = (
                    ("regularizers", regularizer) if selector is None else ("selectors", selector)
                )
                declared[kind][number]["needs"] = most(declared[kind][number]["needs"], needs)
        writer.finish()
        notes = [
            {
                "regularizer": labels["regularizer"][regularizer],
                "selector": labels["selector"][selector],
                "status": STATUS_NAMES[status],
                "message": message,
                "fits": count,
            }
            for (regularizer, selector, status, message), count in sorted(messages.items())
        ]
        file.setncatts(
            {
                "format_version": FORMAT_VERSION,
                "name": whole["name"],
                "study": whole["study"],
                "declared": json.dumps(declared),
                "versions": package_versions(),
                "messages": json.dumps(notes),
                **provenance,
            }
        )


def _shared_out(record: Record, replicates: int) -> Record:
    if record.per_case is None:
        return record
    return record._replace(values=record.values + record.per_case / replicates)


def _coordinate(file: netCDF4.Dataset, name: str, values: list[Any]) -> None:
    array = np.array(values, dtype=object if isinstance(values[0], str) else None)
    file.createDimension(name, len(values))
    file.createVariable(name, str if array.dtype == object else array.dtype, (name,))[:] = array


def _joined(records: Iterable[Record]) -> list[Record]:
    """Neighbouring replicates as one record, since a write costs far more than its values."""
    runs: list[list[Record]] = []
    latest: dict[tuple[str, str], list[Record]] = {}
    for record in records:
        run = latest.get((record.name, record.case))
        if run is None or run[-1].start + run[-1].values.shape[-1] != record.start:
            runs.append(run := [])
            latest[record.name, record.case] = run
        run.append(record)
    return [
        run[0]._replace(values=np.concatenate([part.values for part in run], axis=-1))
        if len(run) > 1
        else run[0]
        for run in runs
    ]


class _Writer:
    def __init__(self, file: netCDF4.Dataset, sweep: dict[str, int]) -> None:
        self.file, self.sweep = file, sweep
        # Labels are stored as codes, with their texts in a coordinate.
        self.codes: dict[str, dict[str, int]] = {}

    def write(self, record: Record, case: int, regularizer: int | None) -> None:
        values = record.values
        if values.dtype == object:
            known = self.codes.setdefault(record.name, {"": 0})
            codes = [known.setdefault(label, len(known)) for label in values.flat]
            values = np.array(codes, dtype=np.int16).reshape(values.shape)
        index: list[Any] = list(np.unravel_index(case, tuple(self.sweep.values())))
        dims = list(self.sweep)
        if regularizer is not None:
            index.append(regularizer)
            dims.append("regularizer")
        for dim, length in zip(record.dims, values.shape, strict=True):
            first = record.start if dim == "replicate" else 0
            index.append(slice(first, first + length))
        self._variable(record, (*dims, *record.dims), values.dtype)[tuple(index) or ...] = values

    def _variable(self, record: Record, dims: tuple[str, ...], dtype: Any) -> Any:
        name = record.name
        if name in self.file.variables:
            return self.file.variables[name]
        chunks: list[int] = []
        for dim in reversed(dims):
            room = max(CHUNK_VALUES // int(np.prod(chunks)), 1)
            chunks.insert(0, min(len(self.file.dimensions[dim]), room, 2000))
        variable = self.file.createVariable(
            name, dtype, dims, compression="zlib", complevel=1, chunksizes=chunks or None,
            fill_value=np.nan if dtype.kind == "f" else None,
        )  # fmt: skip
        variable.set_auto_maskandscale(False)
        variable.setncatts(
            {"long_name": record.long_name} if record.long_name else attributes(name)
        )
        if name in self.codes:
            variable[...] = 0
        return variable

    def finish(self) -> None:
        for name, known in self.codes.items():
            # In sorted order, so that the codes do not depend on the sharding.
            ranks = np.argsort(np.argsort(list(known))).astype(np.int16)
            self.file[name][...] = ranks[self.file[name][...]]
            _coordinate(self.file, f"{name}_name", sorted(known))
