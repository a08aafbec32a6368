"""Each method's errors over the yardstick's on the same draw, gathered across studies."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from regbench.analysis.layout import (
    describe_setting,
    is_numeric,
    methods_of,
    settings,
    study_of,
    sweep_axes,
)
from regbench.problem.arrays import Array
from regbench.registry import is_users
from regbench.status import Needs, Status, most

# A yardstick this far below the truth's norm is rounding.
EXACT = 1e-12


class Case(NamedTuple):
    """A problem is a setting of the axes that are not numbers. `kind` is its class."""

    kind: str
    study: str
    problem: str
    number: int


@dataclass
class Entry:
    """One method. Its ratios are NaN where there is no yardstick, and infinite where it failed."""

    name: str
    regularizer: dict[str, Any]
    rule: str
    needs: Needs
    ratios: dict[Case, Array] = field(default_factory=dict)
    seconds: dict[Case, float] = field(default_factory=dict)
    is_reference: bool = False


def pairs(dataset: xr.Dataset) -> Iterator[tuple[int, int, dict[str, Any], dict[str, Any]]]:
    """Each regularizer with each rule, and their indices. One that tunes itself has no rule."""
    for i, regularizer in enumerate(methods_of(dataset, "regularizers")):
        for j, rule in enumerate(methods_of(dataset, "selectors")):
            if regularizer["tunes_itself"]:
                label = "fixed" if regularizer["lam_is_fixed"] else "own tuning"
                yield i, j, regularizer, {"label": label, "parameters": {}, "needs": "data"}
                break
            yield i, j, regularizer, rule


def knows_truth(regularizer: dict[str, Any], rule: dict[str, Any]) -> bool:
    return "truth" in (regularizer["needs"], rule["needs"])


def gather(datasets: Iterable[xr.Dataset]) -> list[Entry]:
    """Methods are the same across studies if their parameters are, whatever their labels."""
    entries: dict[str, Entry] = {}
    for dataset in datasets:
        options = study_of(dataset)["leaderboard"]
        if options is False or (ratios := _ratios(dataset)) is None:
            continue
        options = {} if options is True else options
        cases = list(_cases(dataset, options.get("classes", {})))
        seconds = dataset.get("seconds", np.nan * dataset["error"]).mean("replicate").values
        seconds = seconds.reshape(ratios.shape[:-1])
        for i, j, regularizer, rule in pairs(dataset):
            key = json.dumps([m["parameters"] for m in (regularizer, rule)], sort_keys=True)
            name = f"{regularizer['label']} / {rule['label']}"
            entry = entries.setdefault(key, Entry(name, regularizer, rule["label"], "data"))
            entry.needs = most(entry.needs, most(regularizer["needs"], rule["needs"]))
            entry.is_reference |= options.get("reference") in (
                name,
                *[regularizer["label"]] * regularizer["tunes_itself"],
            )
            for case, values, time in zip(cases, ratios[:, i, j], seconds[:, i, j], strict=True):
                if not np.isnan(values).all():
                    entry.ratios[case], entry.seconds[case] = values, time
    found = [entry for entry in entries.values() if entry.ratios]
    uses = Counter(entry.name for entry in found)
    for entry in found:
        if uses[entry.name] > 1:
            entry.name += f" (in {next(iter(entry.ratios)).study})"
    return found


def _cases(dataset: xr.Dataset, classes: dict[str, list[str]]) -> Iterator[Case]:
    name = dataset.attrs["name"]
    kinds = {label: kind for kind, labels in classes.items() for label in labels}
    for number, setting in enumerate(settings(dataset, sweep_axes(dataset))):
        named = {axis: label for axis, label in setting.items() if not is_numeric(dataset, axis)}
        kind = next((kinds[label] for label in named.values() if label in kinds), name)
        yield Case(kind, name, describe_setting(named), number)


def _ratios(dataset: xr.Dataset) -> Array | None:
    """(case × regularizer × selector × replicate)."""
    error, status = dataset["error"], dataset["status"]
    oracles = [s["label"] for s in methods_of(dataset, "selectors") if s["optimal_for"] == "draw"]
    methods = methods_of(dataset, "regularizers")
    built_in = [m["label"] for m in methods if not is_users(m["parameters"]["name"])]
    bests = [dataset["baseline_error"]] if "baseline_error" in dataset else []
    # On an operator too large to factor, the study's own methods may be all that there is.
    if oracles and (rivals := built_in or ([] if bests else [m["label"] for m in methods])):
        bests.append(
            error.sel(regularizer=rivals, selector=oracles).min(["regularizer", "selector"])
        )
    if not bests or "truth_norm" not in dataset:
        return None
    yardstick = xr.concat(bests, "source").min("source")
    yardstick = yardstick.where(yardstick > EXACT * dataset["truth_norm"])
    ratios = (error.where(status != Status.FAILED, np.inf) / yardstick).transpose(*error.dims)
    return np.maximum(ratios.values, 1e-300).reshape(-1, *error.shape[-3:])
