"""What the report says in words, made from the data."""

from collections import Counter

import numpy as np
import pandas as pd
import xarray as xr

from regbench.analysis.layout import methods_of
from regbench.analysis.leaderboard import grouped, leaderboard, paired
from regbench.analysis.rates import OWN_ORACLE
from regbench.analysis.ratios import Entry, knows_truth, pairs
from regbench.report.names import printed, printed_method
from regbench.report.tables import interval, number

VERDICTS = ("agrees", "differs", "inconclusive")
WINNER_HEADINGS = (
    "kind of problem", "problems", "best method", "over the best oracle", "ms",
    "next regularizer", "error over that one's", "its ms",
)  # fmt: skip


def winners(entries: list[Entry]) -> list[list[str]]:
    """For each class, and for all: the first in rank, against the next with another regularizer."""
    groups, rows = grouped(entries, lambda case: case.kind), []
    for kind, own in [*groups.items(), *[("all", entries)] * (len(groups) > 1)]:
        named = {entry.name: entry for entry in own}
        ranked = leaderboard(own).dropna(subset="rank").to_dict("records")
        if not ranked:
            continue
        best = named[ranked[0]["method"]]
        row = [kind, str(len({case[:3] for case in best.ratios})), printed_method(best.name)]
        row += [
            number(ranked[0]["geometric_mean"]),
            _milliseconds(ranked[0]["seconds"]),
            "",
            "",
            "",
        ]
        others = [r for r in ranked if named[r["method"]].regularizer != best.regularizer]
        for other in others[:1]:
            ratio, low, high = paired(best, named[other["method"]])
            row[-3:] = (
                printed_method(other["method"]),
                f"{ratio:.2f} {interval(low, high, '.2f')}",
                _milliseconds(other["seconds"]),
            )
        rows.append(row)
    return rows


def _milliseconds(seconds: float) -> str:
    return number(float(f"{1e3 * seconds:.2g}"), "g")


def verdicts(dataset: xr.Dataset, rates: pd.DataFrame) -> dict[str, Counter[str]]:
    """Of the slopes that have a theory: at the best λ, and with a rule."""
    best = [s["label"] for s in methods_of(dataset, "selectors") if s["optimal_for"]]
    rows = rates[~rates["theory"].isin(["", OWN_ORACLE])]
    is_best = rows["selector"].isin(best)
    return {"best": Counter(rows["verdict"][is_best]), "rules": Counter(rows["verdict"][~is_best])}


def finding(dataset: xr.Dataset, counts: dict[str, Counter[str]]) -> str:
    sentences = [_least_error(dataset)]
    for kind, words in (("best", "at the best λ"), ("rules", "with a rule for λ")):
        if total := counts[kind].total():
            agree, differ, other = (counts[kind][verdict] for verdict in VERDICTS)
            sentences.append(
                f"Of {total} predicted slopes {words}: {agree} agree, {differ} differ, "
                f"{other} inconclusive."
            )
    return " ".join(filter(None, sentences))


def _least_error(dataset: xr.Dataset) -> str:
    errors, scores = dataset["relative_error"].values, []
    for i, j, regularizer, rule in pairs(dataset):
        if np.isfinite(own := errors[..., i, j, :]).all():
            is_informed = knows_truth(regularizer, rule)
            name = f"{printed(regularizer['label'])} / {printed(rule['label'])}"
            scores.append((is_informed, np.exp(np.log(np.maximum(own, 1e-300)).mean()), i, name))
    if not scores:
        return ""
    is_informed, least, index, name = min(scores)
    others = sorted(score for score in scores if score[0] == is_informed and score[2] != index)
    text = f"{name} has a relative error of {least:.2g} in the geometric mean"
    return (
        text
        + "".join(
            f", the least of those that fit every draw{' without the truth' * (not is_informed)};"
            f" that is {least / error:.2f} times that of {other}, the next regularizer"
            for _, error, _, other in others[:1]
        )
        + "."
    )
