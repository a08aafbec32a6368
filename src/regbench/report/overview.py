"""What the report says of all the studies together, and of each. It needs none of their figures."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import xarray as xr

from regbench.analysis.layout import study_of, sweep_axes
from regbench.analysis.ratios import gather
from regbench.io.results import load_dataset
from regbench.report import findings, leaderboard_files
from regbench.report.names import labelled
from regbench.report.options import Style
from regbench.report.page import BOARD, CONTENTS
from regbench.report.selection import Selection
from regbench.report.tables import RATE_HEADINGS, rate_sections, read_table
from regbench.status import Status


def write_overview(
    files: Mapping[str, tuple[Path, Path]], folder: Path, restyle: Style | None = None
) -> None:
    """The leaderboard and the page's contents, from each study's dataset and table of rates."""
    studies, styles = [], []

    def datasets() -> Iterator[xr.Dataset]:  # one in memory at a time
        for name, (dataset, rates) in files.items():
            view = Selection(load_dataset(dataset), restyle)
            styles.extend([view.style] * (view.study["leaderboard"] is not False))
            with labelled(view.style.labels):
                studies.append(_study(name, view.whole, read_table(rates)))
            yield view.whole

    entries = gather(datasets())
    style = styles[0] if styles else Style.model_validate({})
    with labelled(style.labels):
        table = leaderboard_files.write_leaderboard(entries, folder / BOARD, style)
        contents = {
            "studies": studies,
            "board": leaderboard_files.text_rows(table),
            "board_headings": leaderboard_files.HEADINGS,
            "reference": table["reference"][0] if len(table) else "",
            "winners": findings.winners(entries),
            "winner_headings": findings.WINNER_HEADINGS,
            "verdict_names": findings.VERDICTS,
            "rate_headings": (*RATE_HEADINGS, "notes"),
        }
    (folder / CONTENTS).write_text(json.dumps(contents), encoding="utf-8")


def _study(name: str, dataset: xr.Dataset, rates: pd.DataFrame) -> dict[str, Any]:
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
        "name": name,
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
        "code_hash": dataset.attrs["code_hash"],
        "versions": json.loads(dataset.attrs["versions"]),
        "inputs": json.loads(dataset.attrs["input_checksums"]),
    }
