"""The leaderboard as tables, a heat map, performance profiles, and accuracy against cost."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import LogNorm

from regbench.analysis.leaderboard import breakdown, by_class, leaderboard, weighted_draws
from regbench.analysis.ratios import Entry
from regbench.report.figures import save_all
from regbench.report.latex import PREAMBLE, latex_table
from regbench.report.names import printed_method
from regbench.report.options import Style
from regbench.report.style import (
    MARKERS,
    heading,
    legend,
    log_scale,
    method_colours,
    new_figure,
    plain,
    show_legend,
)
from regbench.report.tables import interval, number, write_csv
from regbench.report.view import Drawings

HEADINGS = (
    "rank", "method", "needs", "geometric mean", "95th percentile", "above 10×", "failed", "cases",
    "paired ratio", "95 % interval",
)  # fmt: skip
MAX_METHODS, MAX_CLASSES, MAX_PROFILES = 24, 12, 8
OVER = "error over the best oracle's"


def write_leaderboard(entries: list[Entry], folder: Path, style: Style) -> pd.DataFrame:
    table, classes = leaderboard(entries), by_class(entries)
    named = {entry.name: entry for entry in entries}
    practical = table[table["needs"] != "truth"]
    shown = [
        entry
        for entry in map(named.__getitem__, (table if practical.empty else practical)["method"])
        if entry.regularizer["label"] in (style.regularizers or [entry.regularizer["label"]])
        and (entry.regularizer["tunes_itself"] or entry.rule in (style.selectors or [entry.rule]))
    ]
    drawings = {
        "heatmap": _heat_map(classes, shown),
        "profiles": _profiles(shown),
        "cost": _cost(table, shown),
    }
    save_all(drawings if shown else {}, folder, style)
    write_csv(table, folder / "leaderboard.csv")
    write_csv(classes, folder / "by_class.csv")
    write_csv(breakdown(entries, by_problem=False), folder / "by_study.csv")
    write_csv(breakdown(entries, by_problem=True), folder / "by_problem.csv")
    kept = (0, 1, 3, 5, 6, 8, 9)
    text = latex_table(
        f"The {OVER}, and over that of {printed_method(next(iter(table['reference']), ''))}",
        [HEADINGS[column] for column in kept],
        [[row[column] for column in kept] for row in text_rows(table)],
        (0.6, 3.2, 1.3, 1, 0.8, 1.1, 2.1),
    )
    (folder / "leaderboard.tex").write_text(PREAMBLE + text, encoding="utf-8")
    return table


def text_rows(table: pd.DataFrame) -> list[list[str]]:
    return [
        [
            "" if pd.isna(row["rank"]) else str(row["rank"]),
            printed_method(row["method"]),
            row["needs"],
            number(row["geometric_mean"]),
            number(row["p95"]).replace("inf", "failed"),
            f"{100 * row['share_above_10']:.1f} %",
            *(str(row[count]) for count in ("failed", "cases")),
            number(row["paired_ratio"]),
            interval(row["low"], row["high"]),
        ]
        for row in table.to_dict("records")
    ]


def _varied(entries: list[Entry], count: int) -> list[Entry]:
    """Each regularizer's best rule, then its second best, and so on; in the table's order."""
    labels = [entry.regularizer["label"] for entry in entries]
    order = sorted(range(len(labels)), key=lambda index: labels[:index].count(labels[index]))
    return [entries[index] for index in sorted(order[:count])]


def _colours(entries: list[Entry]) -> dict[str, str]:
    return method_colours(list({e.regularizer["label"]: e.regularizer for e in entries}.values()))


def _heat_map(classes: pd.DataFrame, entries: list[Entry]) -> Drawings:
    kinds = list(classes["class"].unique())
    whole = classes["cases"] == classes.groupby("class")["cases"].transform("max")
    rows = [entry.name for entry in _varied(entries, MAX_METHODS)]
    grid, marks = (
        classes.assign(mark=np.where(whole, "", "*"))
        .pivot(index="method", columns="class", values=values)
        .loc[rows, kinds[:MAX_CLASSES]]
        for values in ("geometric_mean", "mark")
    )
    if grid.isna().all(axis=None):
        return
    import seaborn as sns  # it takes a second to load, and a run may have no leaderboard

    figure = new_figure(2.6 + 0.7 * grid.shape[1], 1.1 + 0.17 * len(grid))
    panel = figure.subplots()
    texts = grid.map(lambda ratio: ">99" if ratio >= 99.5 else f"{ratio:.{int(ratio < 9.95)}f}")
    is_tight = figure.get_figwidth() < 2.2 + 0.65 * grid.shape[1]
    titles = {kind: heading(kind, 10) for kind in kinds}
    sns.heatmap(
        grid.rename(index=lambda name: heading(printed_method(name), 40), columns=titles),
        annot=(texts + marks.fillna("")).values, fmt="", cmap="rocket_r", norm=LogNorm(0.8, 60),
        cbar=False, ax=panel, xticklabels=True, yticklabels=True,
    )  # fmt: skip
    panel.set(xlabel="", ylabel="")
    panel.tick_params("x", labelrotation=90 * is_tight)
    panel.tick_params("y", labelrotation=0)
    for text in panel.texts:
        text.set_in_layout(False)
    cut = f" The first {MAX_CLASSES} classes are drawn." * (len(kinds) > MAX_CLASSES)
    yield (
        figure,
        f"The geometric mean of the {OVER}, by class, with each regularizer's best rules. A blank: "
        "the method does not apply, or is not in that study. A star: only to some of the cases."
        + cut,
    )


def _profiles(entries: list[Entry]) -> Drawings:
    chosen = _varied(
        [e for e in entries if e.ratios.keys() == entries[0].ratios.keys()], MAX_PROFILES
    )
    colours, figure = _colours(entries), new_figure(5.5, 3.4)
    panel, factors, lines = figure.subplots(), np.geomspace(0.5, 100, 300), {}
    for index, entry in enumerate(chosen):
        ratios, shares = weighted_draws(entry.ratios)
        label = entry.regularizer["label"]
        earlier = sum(other.regularizer["label"] == label for other in chosen[:index])
        look: dict[str, Any] = {
            "color": colours[label],
            "linestyle": ("-", "--", ":", "-.")[earlier % 4],
        }
        panel.plot(factors, np.r_[0, shares][np.searchsorted(ratios, factors, "right")], **look)
        lines[plain(printed_method(entry.name))] = look
    log_scale(panel, "x")
    panel.set(ylim=(0, 1.02), xlabel=OVER, ylabel="share of draws")
    show_legend(figure, lines)
    yield (
        figure,
        "Performance profiles: the share of draws within a factor of the best oracle, on the "
        f"{len(chosen[0].ratios)} cases that these methods all ran.",
    )


def _cost(table: pd.DataFrame, entries: list[Entry]) -> Drawings:
    rows = table.set_index("method").dropna(subset=["rank", "seconds"])
    if not (entries := [entry for entry in entries if entry.name in rows.index]):
        return
    colours, figure = _colours(entries), new_figure(5.5, 4.2)
    panel = figure.subplots()
    markers = dict(zip(dict.fromkeys(entry.rule for entry in entries), MARKERS * 10, strict=False))
    for entry in entries:
        seconds, ratio = rows.loc[entry.name, ["seconds", "geometric_mean"]]
        colour = colours[entry.regularizer["label"]]
        panel.plot(seconds, ratio, markers[entry.rule], color=colour, markersize=5, alpha=0.85)
    log_scale(panel)
    panel.set(xlabel="seconds for one fit", ylabel=OVER)
    rules = {rule: {"color": "0.4", "marker": m, "linestyle": ""} for rule, m in markers.items()}
    legend(figure, colours, rules)
    yield figure, "Accuracy against cost, for the methods that have a rank: both geometric means."
