"""The report: one page, with no script and nothing fetched from the network."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import xarray as xr
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from regbench.analysis.layout import study_of, sweep_axes
from regbench.analysis.ratios import gather
from regbench.io.atomic import write_text
from regbench.io.results import load_dataset
from regbench.io.schema import DATASET
from regbench.report import findings, leaderboard_files
from regbench.report.figures import CAPTIONS
from regbench.report.names import labelled
from regbench.report.options import Style
from regbench.report.tables import RATE_HEADINGS, rate_sections, read_table
from regbench.report.view import View
from regbench.status import Status

MAX_SECTIONS = 60
TOP_METHODS = 15


def write_report(
    results: Path, names: list[str], folder: Path, restyle: Style | None = None
) -> None:
    """The leaderboard and index.html into `folder`, from the studies' files under `results`."""
    studies, styles = [], []

    def datasets() -> Iterator[xr.Dataset]:  # one in memory at a time
        for name in names:
            dataset = load_dataset(results / name / DATASET)
            view = View(dataset, read_table(results / name / "rates.csv"), restyle)
            styles.extend([view.style] * (view.study["leaderboard"] is not False))
            with labelled(view.style.labels):
                studies.append(_study(dataset, view.rates, results / name))
            yield dataset

    entries = gather(datasets())
    style = styles[0] if styles else Style.model_validate({})
    with labelled(style.labels):
        table = leaderboard_files.write_leaderboard(entries, folder / "leaderboard", style)
        board, winners = leaderboard_files.text_rows(table), findings.winners(entries)
    loader = FileSystemLoader(Path(__file__).parent)
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    page = environment.get_template("index.html.j2").render(
        studies=studies,
        board=board,
        winners=winners,
        winner_headings=findings.WINNER_HEADINGS,
        verdict_names=findings.VERDICTS,
        board_headings=leaderboard_files.HEADINGS,
        board_figures=_captions(folder / "leaderboard"),
        reference=table["reference"][0] if len(table) else "",
        rate_headings=(*RATE_HEADINGS, "notes"),
        top=TOP_METHODS,
        max_sections=MAX_SECTIONS,
    )
    write_text(folder / "index.html", page)


def _captions(folder: Path) -> dict[str, str]:
    return json.loads((folder / CAPTIONS).read_text(encoding="utf-8"))


def _study(dataset: xr.Dataset, rates: pd.DataFrame, folder: Path) -> dict[str, Any]:
    spec, status = study_of(dataset), dataset["status"]
    verdicts = findings.verdicts(dataset, rates)
    others = [dim for dim in status.dims if dim not in ("regularizer", "selector")]
    counts = {state: (status == state).sum(others).to_series() for state in Status}
    messages = json.loads(dataset.attrs["messages"])
    flagged = [
        [
            *pair,
            *(str(counts[state][pair]) for state in Status),
            "; ".join(m["message"] for m in messages if (m["regularizer"], m["selector"]) == pair),
        ]
        for pair in counts[Status.OK].index
        if any(counts[state][pair] for state in Status if state != Status.OK)
    ]
    sections = list(rate_sections(rates, sweep_axes(dataset)))
    return {
        "name": folder.name,
        "spec": spec,
        "spec_text": json.dumps(spec, indent=1, ensure_ascii=False),
        "fits": int((status != Status.NOT_APPLICABLE).sum()),
        "failed": int(counts[Status.FAILED].sum()),
        "boundary": int(counts[Status.BOUNDARY].sum()),
        "unexplored": int(dataset["unexplored"].max()) if "unexplored" in dataset else 0,
        "verdicts": verdicts,
        "finding": findings.finding(dataset, verdicts),
        "sections": sections,
        "flagged": flagged,
        "figures": _captions(folder / "figures"),
        "code_hash": dataset.attrs["code_hash"],
        "versions": json.loads(dataset.attrs["versions"]),
        "inputs": json.loads(dataset.attrs["input_checksums"]),
    }
