"""The leaderboard as tables, a heat map and performance profiles."""

from pathlib import Path

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from regbench.analysis.leaderboard import Entry, breakdown, leaderboard, weighted_draws
from regbench.report.figures import save_all
from regbench.report.style import method_colours, plain
from regbench.report.tables import latex_table, number, write_csv
from regbench.report.view import Drawings

HEADINGS = (
    "method", "needs", "geometric mean", "95th percentile", "above 10x", "failed", "fits", "cases",
    "paired ratio", "95 % interval",
)  # fmt: skip
MAX_METHODS, MAX_PROBLEMS, MAX_PROFILES = 20, 120, 10


def write_leaderboard(entries: list[Entry], folder: Path) -> pd.DataFrame:
    table, problems = leaderboard(entries), breakdown(entries, by_problem=True)
    save_all({"heatmap": _heat_map(table, problems), "profiles": _profiles(table, entries)}, folder)
    write_csv(table, folder / "leaderboard.csv")
    write_csv(breakdown(entries, by_problem=False), folder / "by_study.csv")
    write_csv(problems, folder / "by_problem.csv")
    text = latex_table("Error over the oracle's", HEADINGS, text_rows(table), "llrrrrrrrc")
    (folder / "leaderboard.tex").write_text(text, encoding="utf-8")
    return table


def text_rows(table: pd.DataFrame) -> list[list[str]]:
    return [
        [
            row["method"],
            row["needs"],
            number(row["geometric_mean"]),
            number(row["p95"]).replace("inf", "failed"),
            f"{100 * row['share_above_10']:.1f} %",
            *(str(row[count]) for count in ("failed", "fits", "cases")),
            number(row["paired_ratio"]),
            number(row["low"]) and f"[{number(row['low'])}, {number(row['high'])}]",
        ]
        for row in table.to_dict("records")
    ]


def _practical(table: pd.DataFrame, count: int) -> list[str]:
    """The most widely run of the methods that do not know the truth, in the table's order."""
    rows = table[table["needs"] != "truth"]
    return (table if rows.empty else rows).nlargest(count, "cases").sort_index()["method"].tolist()


def _heat_map(table: pd.DataFrame, problems: pd.DataFrame) -> Drawings:
    if table.empty:
        return
    grid = problems.pivot(index="problem", columns="method", values="geometric_mean")
    grid = grid[_practical(table, MAX_METHODS)].dropna(how="all")
    cut = f" The first {MAX_PROBLEMS} problems are drawn." * (len(grid) > MAX_PROBLEMS)
    grid = grid[:MAX_PROBLEMS]
    if grid.empty:
        return
    upright_labels = 0.06 * max(map(len, grid.columns))
    size = 4 + 0.42 * grid.shape[1], 0.6 + upright_labels + 0.19 * len(grid)
    figure = Figure(size, layout="constrained")
    panel = figure.subplots()
    texts = grid.map(lambda ratio: ">99" if ratio >= 99.5 else f"{ratio:.{int(ratio < 9.95)}f}")
    sns.heatmap(
        grid.rename(index=plain, columns=plain), annot=texts.values, fmt="", cmap="vlag",
        norm=LogNorm(0.1, 10), cbar=False, annot_kws={"size": 7}, ax=panel,
        xticklabels=True, yticklabels=True,
    )  # fmt: skip
    panel.set(xlabel="", ylabel="")
    panel.tick_params(labelsize=7.5)
    panel.tick_params("x", labelrotation=90)
    for text in panel.texts:
        text.set_in_layout(False)
    yield (
        figure,
        (
            "The geometric mean of each method's error over the oracle's, by problem, for the most "
            "widely run methods. Blue beats the oracle; a blank was not run." + cut
        ),
    )


def _profiles(table: pd.DataFrame, entries: list[Entry]) -> Drawings:
    if table.empty:
        return
    by_name = {entry.name: entry for entry in entries}
    chosen = [by_name[name] for name in _practical(table, MAX_PROFILES)]
    shared = set.intersection(*(set(entry.ratios) for entry in chosen))
    colours = method_colours(list({e.regularizer["label"]: e.regularizer for e in chosen}.values()))
    figure = Figure((7, 3.6), layout="constrained")
    panel, factors, lines = figure.subplots(), np.geomspace(0.3, 100, 300), []
    for index, entry in enumerate(chosen):
        ratios, shares = weighted_draws(entry.ratios[case] for case in shared or entry.ratios)
        label = entry.regularizer["label"]
        earlier = sum(other.regularizer["label"] == label for other in chosen[:index])
        reached = np.r_[0, shares][np.searchsorted(ratios, factors, side="right")]
        style = ("-", "--", ":", "-.")[earlier % 4]
        lines += panel.plot(factors, reached, color=colours[label], linestyle=style)
    panel.set(xscale="log", ylim=(0, 1), xlabel="error over the oracle's", ylabel="share of draws")
    figure.legend(lines, [plain(e.name) for e in chosen], loc="outside right center", frameon=False)
    where = f"the {len(shared)} cases that they all ran" if shared else "the cases that each ran"
    yield (
        figure,
        f"Performance profiles: the share of draws within a factor of the oracle, on {where}.",
    )
