"""Tables as CSV and as booktabs LaTeX, with users' labels kept as text."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from pylatexenc.latexencode import unicode_to_latex

from regbench.analysis.layout import sweep_axes
from regbench.analysis.rates import OWN_ORACLE, rate_table
from regbench.analysis.summary import summary_table

# A spreadsheet runs a cell that starts with one of these; a leading ' makes it text.
RISKY_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")
RATE_HEADINGS = ("regularizer", "selector", "slope", "95 % interval", "range", "theory", "verdict")
MARKS = {"estimated": " (est.)", OWN_ORACLE: " (oracle)"}
LATEX_ROWS = 20  # a tabular cannot break across pages


def write_tables(dataset: xr.Dataset, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    rates = rate_table(dataset)
    write_csv(rates, folder / "rates.csv")
    write_csv(summary_table(dataset), folder / "summary.csv")
    parts = [
        latex_table(title, (*RATE_HEADINGS, "notes"), rows, "llrccllp{4.2cm}")
        for title, rows in rate_sections(rates, sweep_axes(dataset))
    ]
    text = "".join(parts) or "This study sweeps no numeric axis, so it has no rates.\n"
    (folder / "rates.tex").write_text("% Needs \\usepackage{booktabs}.\n" + text, encoding="utf-8")


def write_csv(table: pd.DataFrame, path: Path) -> None:
    def cell(value: Any) -> Any:
        if isinstance(value, str):
            return f"'{value}" if value.startswith(RISKY_STARTS) else value
        return f"{value:.10g}" if isinstance(value, float) and not np.isnan(value) else value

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


def quantity_title(quantity: str, p: Any) -> str:
    if quantity == "error":
        return f"error (not squared, L^{number(p) or 2} mean)"
    return {"risk": "exact risk (squared error)", "lam": "chosen lambda (geometric mean)"}[quantity]


def rate_sections(rates: pd.DataFrame, axes: list[str]) -> Iterable[tuple[str, list[list[str]]]]:
    """A title and rows of text for each setting, axis and quantity; those with a theory first."""
    sections: dict[str, list[list[str]]] = {}
    for row in rates.replace({np.nan: ""}).to_dict("records"):
        setting = {axis: row[axis] for axis in axes if axis != row["axis"]}
        where = ", ".join(f"{axis} = {label}" for axis, label in setting.items())
        title = f"Slope of the {quantity_title(row['quantity'], row['norm_p'])} in {row['axis']}"
        low, high = (number(row[end], ".3f") for end in ("low", "high"))
        theory = number(row["predicted"], ".3f") + MARKS.get(row["theory"] or "", "")
        at_ends = f"{row['boundary']} of {row['fits']} at the boundary" * bool(int(row["boundary"]))
        cells = [
            row["regularizer"],
            row["selector"],
            number(row["slope"], ".3f"),
            low and f"[{low}, {high}]",
            number(row["fit_from"])
            and f"{number(row['fit_from'], '.5g')} to {number(row['fit_to'], '.5g')}",
            theory,
            row["verdict"],
            "; ".join(filter(None, [row["notes"], at_ends])),
        ]
        sections.setdefault(f"{title}; {where}" if where else title, []).append(cells)
    return sorted(sections.items(), key=lambda section: not any(row[5] for row in section[1]))


def latex_text(text: str) -> str:
    # Cyrillic and the like need packages that the user's document may lack.
    plain = "".join(c if c < "\u0180" or "Α" <= c <= "ω" or c in "–—−" else "?" for c in text)
    escaped = unicode_to_latex(plain, unknown_char_policy="replace", unknown_char_warning=False)
    return "{" + escaped.replace("|", "\\textbar{}") + "}"  # braced, or \\ would take a leading [


def latex_table(
    title: str, headings: Sequence[str], rows: Sequence[Sequence[str]], alignment: str
) -> str:
    def line(cells: Sequence[str]) -> str:
        return " & ".join(map(latex_text, cells)) + " \\\\\n"

    return "".join(
        f"\\par\\medskip\\noindent{latex_text(title)}\\par\\nopagebreak\\smallskip\\noindent\n"
        f"{{\\scriptsize\\begin{{tabular}}{{{alignment}}}\n\\toprule\n{line(headings)}\\midrule\n"
        f"{''.join(map(line, rows[first : first + LATEX_ROWS]))}\\bottomrule\n\\end{{tabular}}}}\n"
        for first in range(0, len(rows), LATEX_ROWS)
    )
