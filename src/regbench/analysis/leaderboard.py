"""Methods across studies, by their error over the oracle's on the same draw."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
import pandas as pd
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
from regbench.status import Needs, Status, most

BLUNDER = 10.0
# A baseline this far below the truth's norm is rounding, and no yardstick.
EXACT = 1e-12
STATISTICS = ("geometric_mean", "p95", "share_above_10", "failed", "fits", "cases")

Case = tuple[str, str, int]  # the study, the problem within it, and the case's number


@dataclass
class Entry:
    """One method's ratios by case: NaN where there is no baseline, infinite where it failed."""

    name: str
    regularizer: dict[str, Any]
    needs: Needs
    ratios: dict[Case, Array]


def gather(datasets: Iterable[xr.Dataset]) -> list[Entry]:
    """Methods are the same across studies if their parameters are, whatever their labels."""
    entries: dict[str, Entry] = {}
    for dataset in datasets:
        study = study_of(dataset)
        if not study["leaderboard"] or (ratios := _ratios(dataset)) is None:
            continue
        cases = [
            (dataset.attrs["name"], describe_setting(_categories(dataset, setting)), number)
            for number, setting in enumerate(settings(dataset, sweep_axes(dataset)))
        ]
        for i, regularizer in enumerate(methods_of(dataset, "regularizers")):
            for j, rule in enumerate(methods_of(dataset, "selectors")):
                if regularizer["tunes_itself"]:
                    label = "fixed" if regularizer["lam_is_fixed"] else "own tuning"
                    rule = {"label": label, "parameters": {}, "needs": "data"}
                key = json.dumps([m["parameters"] for m in (regularizer, rule)], sort_keys=True)
                name = f"{regularizer['label']} / {rule['label']}"
                needs = most(regularizer["needs"], rule["needs"])
                entry = entries.setdefault(key, Entry(name, regularizer, needs, {}))
                entry.needs = most(entry.needs, needs)
                for case, values in zip(cases, ratios[:, i, j], strict=True):
                    if not np.isnan(values).all():
                        entry.ratios[case] = values
    found = [entry for entry in entries.values() if entry.ratios]
    uses = Counter(entry.name for entry in found)
    for entry in found:
        if uses[entry.name] > 1:
            entry.name += f" (in {next(iter(entry.ratios))[0]})"
    return found


def _categories(dataset: xr.Dataset, setting: dict[str, Any]) -> dict[str, Any]:
    return {axis: label for axis, label in setting.items() if not is_numeric(dataset, axis)}


def _ratios(dataset: xr.Dataset) -> Array | None:
    """(case × regularizer × selector × replicate)."""
    error, status = dataset["error"], dataset["status"]
    oracles = [s["label"] for s in methods_of(dataset, "selectors") if s["optimal_for"] == "draw"]
    if "baseline_error" in dataset:
        baseline = dataset["baseline_error"]
    elif oracles and "truth_norm" in dataset:
        # Too large to factor: the study's own best oracle stands in.
        baseline = error.sel(selector=oracles).min(["regularizer", "selector"])
    else:
        return None
    baseline = baseline.where(baseline > EXACT * dataset["truth_norm"])
    ratios = (error.where(status != Status.FAILED, np.inf) / baseline).transpose(*error.dims)
    return np.maximum(ratios.values, 1e-300).reshape(-1, *error.shape[-3:])


def weighted_draws(cases: Iterable[Array]) -> tuple[Array, Array]:
    """All ratios in rising order, and the share of draws up to each; every case weighs the same."""
    draws = [values[~np.isnan(values)] for values in cases]
    ratios = np.concatenate(draws)
    weights = np.concatenate([np.full(len(values), 1 / len(values)) for values in draws])
    order = np.argsort(ratios)
    return ratios[order], np.cumsum(weights[order]) / len(draws)


def _mean_log(cases: Iterable[Array]) -> tuple[float, float]:
    """The mean over cases of the mean log ratio, and its standard error over draws."""
    logs = [np.log(values[np.isfinite(values) & (values > 0)]) for values in cases]
    logs = [values for values in logs if len(values)]
    if not logs:
        return np.nan, np.nan
    variance = sum(values.var(ddof=1) / len(values) for values in logs if len(values) > 1)
    return float(np.mean([values.mean() for values in logs])), float(np.sqrt(variance) / len(logs))


def statistics(cases: list[Array]) -> dict[str, float]:
    """A failed fit cannot enter the mean; it counts as above 10× and in the percentile."""
    ratios, shares = weighted_draws(cases)
    within = np.searchsorted(ratios, BLUNDER, side="right")
    values = (
        float(np.exp(_mean_log(cases)[0])),
        float(ratios[min(int(np.searchsorted(shares, 0.95)), len(ratios) - 1)]),
        round(1 - float(shares[within - 1]), 9) + 0.0 if within else 1.0,
        int(np.isinf(ratios).sum()),
        len(ratios),
        len(cases),
    )
    return dict(zip(STATISTICS, values, strict=True))


def leaderboard(entries: list[Entry]) -> pd.DataFrame:
    """Methods ran on different studies, so they are ranked by paired ratios to one reference.

    The reference is the best of the methods that need the least, and ran on nearly as many
    cases as any. Methods that ran on few cases, and then those that know the truth, come last.
    """
    columns = ["method", "needs", *STATISTICS, "reference", "paired_ratio", "low", "high", "shared"]
    scores = {entry.name: statistics(list(entry.ratios.values())) for entry in entries}
    by_needs = ([entry for entry in entries if entry.needs == needs] for needs in get_args(Needs))
    practical = next(filter(None, by_needs), [])
    widest = max((len(entry.ratios) for entry in practical), default=0)
    reference = min(
        (entry for entry in practical if len(entry.ratios) >= 0.75 * widest),
        key=lambda entry: np.nan_to_num(scores[entry.name]["geometric_mean"], nan=np.inf),
        default=None,
    )
    rows = []
    for entry in entries:
        assert reference is not None
        shared = [case for case in entry.ratios if case in reference.ratios]
        with np.errstate(invalid="ignore"):
            mean, error = _mean_log(entry.ratios[c] / reference.ratios[c] for c in shared)
        paired = np.exp(mean + 1.96 * error * np.array([0, -1, 1]))
        rows.append(
            [
                entry.name,
                entry.needs,
                *scores[entry.name].values(),
                reference.name,
                *paired,
                len(shared),
            ]
        )
    table = pd.DataFrame(rows, columns=columns)
    order = table.assign(
        informed=table["needs"].isin(["truth", "theory"]), narrow=table["cases"] < widest / 2
    ).sort_values(["informed", "narrow", "paired_ratio"])
    return table.loc[order.index].reset_index(drop=True)


def breakdown(entries: list[Entry], by_problem: bool) -> pd.DataFrame:
    """The same statistics for each study, or for each of its problems."""
    rows = []
    for entry in entries:
        groups = defaultdict(list)
        for (study, problem, _), values in entry.ratios.items():
            groups[f"{study}: {problem}" if by_problem and problem else study].append(values)
        rows += [
            [group, entry.name, *statistics(cases).values()] for group, cases in groups.items()
        ]
    first = "problem" if by_problem else "study"
    table = pd.DataFrame(rows, columns=[first, "method", *STATISTICS])
    return table.sort_values([first, "geometric_mean"]).reset_index(drop=True)
