"""Finding one's way in a study's dataset."""

import json
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import Any

import xarray as xr

_parsed = lru_cache(maxsize=8)(json.loads)


def study_of(dataset: xr.Dataset) -> dict[str, Any]:
    return _parsed(dataset.attrs["study"])


def sweep_axes(dataset: xr.Dataset) -> list[str]:
    return list(study_of(dataset)["sweep"])


def is_numeric(dataset: xr.Dataset, axis: str) -> bool:
    return dataset[axis].dtype.kind in "if"


def methods_of(dataset: xr.Dataset, kind: str) -> list[dict[str, Any]]:
    """The `regularizers` or `selectors`: what each declared, its label and its `parameters`."""
    specs, declared = study_of(dataset)[kind], _parsed(dataset.attrs["declared"])[kind]
    return [
        traits | {"label": spec["label"], "parameters": {k: spec[k] for k in spec if k != "label"}}
        for spec, traits in zip(specs, declared, strict=True)
    ]


def is_vanishing(dataset: xr.Dataset, axis: str) -> bool:
    """Whether the axis's limit is 0, and not infinity."""
    return axis in _parsed(dataset.attrs["declared"])["vanishing"]


def case_numbers(dataset: xr.Dataset, setting: dict[str, Any]) -> dict[str, float]:
    """The problem's parameters that the study's formulas name, at a setting's first case."""
    numbers, index = _parsed(dataset.attrs["declared"]).get("numbers"), 0
    for axis in sweep_axes(dataset):
        labels = dataset[axis].values.tolist()
        index = index * len(labels) + (labels.index(setting[axis]) if axis in setting else 0)
    return numbers[index] if numbers else {}


def error_norm(dataset: xr.Dataset) -> str:
    return study_of(dataset).get("error_norm", "rho")


def rate_axes(dataset: xr.Dataset) -> list[str]:
    named = study_of(dataset)["rates"]["axes"]
    if named is not None:
        return named
    return [a for a in sweep_axes(dataset) if is_numeric(dataset, a) and dataset.sizes[a] > 1]


def settings(dataset: xr.Dataset, axes: list[str]) -> Iterator[dict[str, Any]]:
    """Every combination of labels on these axes."""
    for labels in product(*(dataset[axis].values.tolist() for axis in axes)):
        yield dict(zip(axes, labels, strict=True))


def describe_setting(setting: dict[str, Any]) -> str:
    return ", ".join(
        value if isinstance(value, str) else f"{axis} = {value:g}"
        for axis, value in setting.items()
    )
