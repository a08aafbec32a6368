"""Ranks and intervals. Classes weigh the same, as do a class's problems and a problem's cases."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, get_args

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from regbench.analysis.ratios import Case, Entry
from regbench.problem.arrays import Array
from regbench.status import Needs

BLUNDER = 10.0
STATISTICS = ("geometric_mean", "p95", "share_above_10", "failed", "fits", "cases")
PAIRED = ("reference", "paired_ratio", "low", "high", "shared")
COLUMNS = ("method", "needs", *STATISTICS, *PAIRED, "rank", "seconds")

Ratios = Mapping[Case, Array]


def is_practical(needs: str) -> bool:
    return needs not in ("truth", "theory")


def _weights(cases: Iterable[Case]) -> Array:
    problems = [case[:3] for case in cases]
    sizes = Counter(problems)
    kinds = Counter(problem[0] for problem in sizes)
    return np.array([1 / (len(kinds) * kinds[one[0]] * sizes[one]) for one in problems])


def weighted_draws(ratios: Ratios) -> tuple[Array, Array]:
    """All ratios in rising order, and the share of draws up to each."""
    draws = [values[~np.isnan(values)] for values in ratios.values()]
    counts, every = list(map(len, draws)), np.concatenate(draws)
    order = np.argsort(every)
    return every[order], np.cumsum(np.repeat(_weights(ratios) / counts, counts)[order])


def geometric_mean(ratios: Ratios) -> tuple[float, float, float]:
    """With its 95 % interval over each class's problems; in a class of one, over its draws."""
    kinds: dict[str, dict[Any, list[Array]]] = defaultdict(lambda: defaultdict(list))
    for case, values in ratios.items():
        if len(logs := np.log(values[np.isfinite(values) & (values > 0)])):
            kinds[case.kind][case.study, case.problem].append(logs)
    if not kinds:
        return np.nan, np.nan, np.nan
    centres, parts = [], []
    for problems in kinds.values():
        means = np.array([np.mean([logs.mean() for logs in own]) for own in problems.values()])
        samples = [means] if len(means) > 1 else next(iter(problems.values()))
        centres.append(means.mean())
        parts += [
            (own.var(ddof=1), 1 / len(own) / (len(samples) * len(kinds)) ** 2, len(own) - 1)
            for own in samples
            if len(own) > 1
        ]
    half = np.nan
    if parts:
        variances, weights, freedoms = np.transpose(parts)
        total = variances @ weights
        # Welch and Satterthwaite's degrees of freedom; but a small class may look steady by chance.
        shares = weights / weights.sum(), variances * weights / (total or np.inf)
        half = stdtrit(1 / max(np.sum(own**2 / freedoms) for own in shares), 0.975) * total**0.5
    centre = np.mean(centres)
    return float(np.exp(centre)), float(np.exp(centre - half)), float(np.exp(centre + half))


def paired(entry: Entry, reference: Entry) -> tuple[float, float, float]:
    """The one's error over the other's on the draws that they share, and its interval."""
    shared = [case for case in entry.ratios if case in reference.ratios]
    with np.errstate(invalid="ignore"):
        return geometric_mean({c: entry.ratios[c] / reference.ratios[c] for c in shared})


def statistics(ratios: Ratios) -> dict[str, float]:
    """A failed fit cannot enter the mean; it counts as above 10× and in the percentile."""
    every, shares = weighted_draws(ratios)
    within = np.searchsorted(every, BLUNDER, side="right")
    values = (
        geometric_mean(ratios)[0],
        float(every[min(int(np.searchsorted(shares, 0.95)), len(every) - 1)]),
        round(1 - float(shares[within - 1]), 9) + 0.0 if within else 1.0,
        int(np.isinf(every).sum()),
        len(every),
        len(ratios),
    )
    return dict(zip(STATISTICS, values, strict=True))


def leaderboard(entries: list[Entry]) -> pd.DataFrame:
    """A method has a rank only if it is practical, and gave a fit in every case.

    Unless a study names the reference, it is the best of those that ran on the most cases.
    """
    scores = {entry.name: statistics(entry.ratios) for entry in entries}
    every = {case for entry in entries for case in entry.ratios}
    reference = min(
        entries,
        key=lambda entry: (
            not entry.is_reference,
            get_args(Needs).index(entry.needs),
            -len(entry.ratios),
            np.nan_to_num(scores[entry.name]["geometric_mean"], nan=np.inf),
        ),
        default=None,
    )
    rows = []
    for entry in entries:
        assert reference is not None
        is_whole = sum(np.isfinite(values).any() for values in entry.ratios.values()) == len(every)
        seconds = {case: np.array([time]) for case, time in entry.seconds.items()}
        rows.append(
            [
                entry.name,
                entry.needs,
                *scores[entry.name].values(),
                reference.name,
                *paired(entry, reference),
                len(entry.ratios.keys() & reference.ratios.keys()),
                1.0 if is_whole and is_practical(entry.needs) else np.nan,
                geometric_mean(seconds)[0],
            ]
        )
    table = pd.DataFrame(rows, columns=COLUMNS)
    table["rank"] = (table["rank"] * table["geometric_mean"]).rank(method="min").astype("Int64")
    order = table.assign(informed=[not is_practical(needs) for needs in table["needs"]])
    order = order.sort_values(["informed", "rank", "paired_ratio"])
    return table.loc[order.index].reset_index(drop=True)


def grouped(entries: list[Entry], name_of: Callable[[Case], str]) -> dict[str, list[Entry]]:
    """The entries cut down to each group of cases."""
    groups = defaultdict(list)
    for entry in entries:
        own = defaultdict(list)
        for case in entry.ratios:
            own[name_of(case)].append(case)
        for name, cases in own.items():
            ratios = {case: entry.ratios[case] for case in cases}
            groups[name].append(
                replace(entry, ratios=ratios, seconds={case: entry.seconds[case] for case in cases})
            )
    return dict(groups)


def by_class(entries: list[Entry]) -> pd.DataFrame:
    """A leaderboard for each class."""
    rows = [
        [kind, *row]
        for kind, own in grouped(entries, lambda case: case.kind).items()
        for row in leaderboard(own).itertuples(index=False)
    ]
    return pd.DataFrame(rows, columns=["class", *COLUMNS]).astype({"rank": "Int64"})


def breakdown(entries: list[Entry], by_problem: bool) -> pd.DataFrame:
    """The statistics for each study, or for each of its problems."""
    groups = grouped(
        entries, lambda c: f"{c.study}: {c.problem}" if by_problem and c.problem else c.study
    )
    rows = [
        [name, entry.name, *statistics(entry.ratios).values()]
        for name, own in groups.items()
        for entry in own
    ]
    first = "problem" if by_problem else "study"
    table = pd.DataFrame(rows, columns=[first, "method", *STATISTICS])
    return table.sort_values([first, "geometric_mean"]).reset_index(drop=True)
