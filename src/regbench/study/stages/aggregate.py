"""Stream the shards' records into one netCDF file, holding one shard's part at a time."""

import json
from collections import Counter
from typing import Any

import netCDF4
import numpy as np

from regbench.io.atomic import replacing
from regbench.io.schema import FORMAT_VERSION, attributes, package_versions
from regbench.status import STATUS_NAMES
from regbench.study.task import Record, Task, load

CHUNK_VALUES = 65_536


def run(task: Task) -> None:
    study, resolved = task.study, task.plan["resolved"]
    labels = {axis.name: axis.labels for axis in study.axes}
    for kind in ("regularizer", "selector"):
        labels[kind] = [method["label"] for method in resolved[f"{kind}s"]]
    labels["replicate"] = list(range(study.spec.replicates))
    lengths: dict[str, int] = {}
    for path in task.inputs:
        for name, length in load(path).items():
            lengths[name] = max(length, lengths.get(name, 1))

    messages: Counter[tuple[Any, ...]] = Counter()
    with replacing(task.output) as partial, netCDF4.Dataset(partial, "w") as file:
        file.set_auto_maskandscale(False)
        for name, values in labels.items():
            _coordinate(file, name, values)
        for name in sorted(lengths.keys() - labels.keys()):
            file.createDimension(name, lengths[name])
        writer = _Writer(file, {axis.name: len(axis.labels) for axis in study.axes})
        for number, path in enumerate(task.inputs):
            # Each shard gives its description, and then a part for each regularizer.
            regularizer = number % (1 + len(labels["regularizer"])) - 1
            records, notes = load(path, skip=1)
            for record in _joined(records):
                writer.write(record, None if regularizer < 0 else regularizer)
            messages.update({(regularizer, *key): count for key, count in notes})
        writer.finish()
        file.setncatts(
            {
                "format_version": FORMAT_VERSION,
                "name": study.name,
                "study": json.dumps(resolved),
                "code_hash": task.plan["code_hash"],
                "versions": package_versions(),
                "input_checksums": json.dumps(task.plan["input_checksums"]),
                "messages": json.dumps(
                    [
                        {
                            "regularizer": labels["regularizer"][regularizer],
                            "selector": labels["selector"][selector],
                            "status": STATUS_NAMES[status],
                            "message": message,
                            "fits": count,
                        }
                        for (regularizer, selector, status, message), count in sorted(
                            messages.items()
                        )
                    ]
                ),
            }
        )


def _coordinate(file: netCDF4.Dataset, name: str, values: list[Any]) -> None:
    array = np.array(values, dtype=object if isinstance(values[0], str) else None)
    file.createDimension(name, len(values))
    file.createVariable(name, str if array.dtype == object else array.dtype, (name,))[:] = array


def _joined(records: list[Record]) -> list[Record]:
    """Neighbouring replicates as one record, since a write costs far more than its values."""
    runs: list[list[Record]] = []
    latest: dict[tuple[str, int], list[Record]] = {}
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
        self.priors = {"": 0}

    def write(self, record: Record, regularizer: int | None) -> None:
        values = record.values
        if record.name == "prior":
            codes = [self.priors.setdefault(name, len(self.priors)) for name in values.flat]
            values = np.array(codes, dtype=np.int16).reshape(values.shape)
        index: list[Any] = list(np.unravel_index(record.case, tuple(self.sweep.values())))
        dims = list(self.sweep)
        if regularizer is not None:
            index.append(regularizer)
            dims.append("regularizer")
        for dim, length in zip(record.dims, values.shape, strict=True):
            first = record.start if dim == "replicate" else 0
            index.append(slice(first, first + length))
        self._variable(record.name, (*dims, *record.dims), values.dtype)[tuple(index) or ...] = (
            values
        )

    def _variable(self, name: str, dims: tuple[str, ...], dtype: Any) -> Any:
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
        variable.setncatts(attributes(name))
        if name == "prior":
            variable[...] = 0
        return variable

    def finish(self) -> None:
        if "prior" in self.file.variables:
            # In sorted order, so that the codes do not depend on the sharding.
            ranks = np.argsort(np.argsort(list(self.priors))).astype(np.int16)
            self.file["prior"][...] = ranks[self.file["prior"][...]]
            _coordinate(self.file, "prior_name", sorted(self.priors))
