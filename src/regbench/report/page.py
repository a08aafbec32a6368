"""The report: one page, with no script and nothing fetched from the network."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import xarray as xr
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from regbench.analysis.layout import study_of, sweep_axes
from regbench.analysis.leaderboard import gather
from regbench.io.atomic import write_text
from regbench.io.results import load_dataset
from regbench.io.schema import DATASET
from regbench.report import leaderboard_files
from regbench.report.figures import CAPTIONS
from regbench.report.tables import RATE_HEADINGS, rate_sections, read_table
from regbench.status import Status

MAX_SECTIONS = 60
TOP_METHODS = 15


def write_report(results: Path, names: list[str], folder: Path) -> None:
    """The leaderboard and index.html into `folder`, from the studies' files under `results`."""
    studies = []

    def datasets() -> Iterator[xr.Dataset]:  # one in memory at a time
        for name in names:
            dataset = load_dataset(results / name / DATASET)
            studies.append(_study(dataset, results / name))
            yield dataset

    entries = gather(datasets())
    table = leaderboard_files.write_leaderboard(entries, folder / "leaderboard")
    loader = FileSystemLoader(Path(__file__).parent)
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    page = environment.get_template("index.html.j2").render(
        studies=studies,
        board=leaderboard_files.text_rows(table),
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


def _study(dataset: xr.Dataset, folder: Path) -> dict[str, Any]:
    spec, rates, status = study_of(dataset), read_table(folder / "rates.csv"), dataset["status"]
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
        "verdicts": Counter(rates["verdict"]),
        "sections": sections,
        "flagged": flagged,
        "figures": _captions(folder / "figures"),
        "code_hash": dataset.attrs["code_hash"],
        "versions": json.loads(dataset.attrs["versions"]),
        "inputs": json.loads(dataset.attrs["input_checksums"]),
    }
