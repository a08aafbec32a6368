"""Tables as CSV and as booktabs LaTeX, with users' labels kept as text."""

from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from regbench.analysis.layout import sweep_axes
from regbench.analysis.rates import OWN_ORACLE, rate_table
from regbench.analysis.summary import summary_table
from regbench.report.error_table import error_tables
from regbench.report.latex import PREAMBLE, latex_note, latex_table
from regbench.report.names import labelled, printed
from regbench.report.options import Style
from regbench.report.selection import Selection

# A spreadsheet runs a cell that starts with one of these; a leading ' makes it text.
RISKY_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")
RATE_HEADINGS = ("regularizer", "selector", "slope", "95 % interval", "range", "theory", "verdict")
MARKS = {"estimated": " (est.)", OWN_ORACLE: " (oracle)"}


def write_tables(dataset: xr.Dataset, folder: Path, restyle: Style | None = None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    rates = rate_table(dataset)
    write_csv(rates, folder / "rates.csv")
    write_csv(summary_table(dataset), folder / "summary.csv")
    view = Selection(dataset, restyle)
    with labelled(view.style.labels):
        texts = {
            "rates.tex": "".join(_rate_tables(view, rates))
            or "This study sweeps no numeric axis, so it has no rates.\n",
            "errors.tex": "".join(error_tables(view)),
        }
    for name, text in texts.items():
        (folder / name).write_text(PREAMBLE + text, encoding="utf-8")


def _rate_tables(view: Selection, rates: pd.DataFrame) -> Iterator[str]:
    axes = sweep_axes(view.dataset)
    for dim in ("regularizer", "selector", *axes):
        rates = rates[rates[dim].isna() | rates[dim].isin(view.dataset[dim].values.tolist())]
    for title, rows in rate_sections(rates, axes):
        notes = list(dict.fromkeys(row[-1] for row in rows if row[-1]))
        marks = {note: f" ({count})" for count, note in enumerate(notes, start=1)}
        cells = [[*row[:6], row[6] + marks.get(row[7], "")] for row in rows]
        for row, column in product(cells, (2, 3, 5)):
            row[column] = row[column].replace("-", "−")
        yield latex_table(title, RATE_HEADINGS, cells, (1.5, 1.4, 0.95, 2.05, 1.3, 1.0, 1.55))
        yield latex_note("".join(f"{mark} {note}." for note, mark in marks.items())) * bool(notes)


def _text(value: Any) -> str:
    if pd.isna(value):
        return ""
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """As `read_table` gives it after `write_csv`."""
    return table.astype(object).map(_text)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    def cell(value: Any) -> str:
        return "'" * (isinstance(value, str) and value.startswith(RISKY_STARTS)) + _text(value)

    table.astype(object).map(cell).to_csv(path, index=False, lineterminator="\n")


def read_table(path: Path) -> pd.DataFrame:
    """Every cell as the text that was meant, so that a label such as 1e3 or NA survives."""
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    return table.map(lambda text: text.removeprefix("'"))


def number(value: Any, digits: str = ".3g") -> str:
    """For a cell of a table in memory or from `read_table`; a missing value is blank."""
    return (
        "" if value is None or value == "" or np.isnan(float(value)) else f"{float(value):{digits}}"
    )


def interval(low: Any, high: Any, digits: str = ".3g") -> str:
    return number(low) and f"[{number(low, digits)}, {number(high, digits)}]"


def quantity_title(quantity: str, p: Any) -> str:
    if quantity == "error":
        mean = "RMS" if number(p) in ("", "2") else f"mean of order {number(p)}"
        return f"error (not squared, {mean})"
    return {"risk": "exact risk (squared error)", "lam": "chosen λ (geometric mean)"}[quantity]


def rate_sections(rates: pd.DataFrame, axes: list[str]) -> Iterable[tuple[str, list[list[str]]]]:
    """A title and rows of text for each setting, axis and quantity; those with a theory first."""
    sections: dict[str, list[list[str]]] = {}
    for row in rates.astype(object).where(rates.notna(), "").to_dict("records"):
        setting = {axis: row[axis] for axis in axes if axis != row["axis"]}
        where = ", ".join(f"{printed(axis)} = {printed(label)}" for axis, label in setting.items())
        quantity = quantity_title(row["quantity"], row["norm_p"])
        title = f"Slope of the {quantity} in {printed(row['axis'])}"
        theory = number(row["predicted"], ".3f") + MARKS.get(row["theory"] or "", "")
        at_ends = f"{row['boundary']} of {row['fits']} at the boundary" * bool(int(row["boundary"]))
        cells = [
            printed(row["regularizer"]),
            printed(row["selector"]),
            number(row["slope"], ".3f"),
            interval(row["low"], row["high"], ".3f"),
            number(row["fit_from"])
            and f"{number(row['fit_from'], '.5g')} to {number(row['fit_to'], '.5g')}",
            theory,
            row["verdict"],
            "; ".join(filter(None, [row["notes"], at_ends])),
        ]
        sections.setdefault(f"{title}; {where}" if where else title, []).append(cells)
    return sorted(sections.items(), key=lambda section: not any(row[5] for row in section[1]))
