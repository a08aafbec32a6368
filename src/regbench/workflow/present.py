"""The jobs that present and publish. Each is named after its rule, and takes that rule's files."""

import json
import re
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from regbench.errors import InputError
from regbench.io.atomic import remove
from regbench.study.ledger import SOURCES, Ledger, copy_file, files_in, publish_report


def table(spec: Path, dataset: Path, tables: Path) -> None:
    from regbench.io.results import load_dataset
    from regbench.report.tables import write_tables
    from regbench.workflow.context import job_of

    with job_of(tables, spec) as job:
        write_tables(load_dataset(dataset), job.partial)


def figures(spec: Path, dataset: Path, figures: Path) -> None:
    from regbench.io.results import load_dataset
    from regbench.report.figures import draw_figures
    from regbench.report.view import View
    from regbench.workflow.context import job_of

    with job_of(figures, spec) as job, _users_look(spec):
        draw_figures(View(load_dataset(dataset)), job.partial)


def overview(spec: Path, overview: Path) -> None:
    from regbench.report.overview import write_overview
    from regbench.workflow.context import job_of

    with job_of(overview, spec) as job, _users_look(spec):
        results, tabled = job.work.parents[1], job.specs[0]["tabled"]
        files = {k: (results / v["dataset"], results / v["rates"]) for k, v in tabled.items()}
        write_overview(files, job.partial)


def page(spec: Path, overview: Path, page: Path) -> None:
    from regbench.report.page import write_page
    from regbench.workflow.context import job_of

    with job_of(page, spec) as job:
        write_page(overview, job.work.parents[1], job.partial)


def publish(
    stamp: Path,
    spec: Path,
    dataset: Path,
    sources: Path,
    footprint: Path,
    tables: Path,
    figures: Path,
) -> None:
    work, whole = stamp.parent, _read(spec)
    files = (
        {dataset.name: dataset, SOURCES: sources} | files_in(tables) | files_in(figures, "figures/")
    )
    Ledger.of_study(work.parents[1] / work.name).publish(
        files,
        identity=f"{whole['identity']} {figures.parent.name}",
        footprint=_read(footprint),
        source=whole["source"],
    )
    needed = {spec.stem, figures.parent.name, *whole["shards"]}
    needed |= {name for names in whole["methods"] for name in names}
    needed |= {_read(spec.with_stem(rules)).get("guide", "") for _, rules in whole["methods"]}
    for shard in whole["shards"]:
        needed |= set(_read(spec.with_stem(shard))["simulations"].values())
    _prune(work, needed)


def publish_page(spec: Path, overview: Path, page: Path) -> None:
    work, results = spec.parents[1], spec.parents[3]
    studies = [name for name, _ in _read(spec)["studies"]]
    publish_report(overview / "leaderboard", page, results, identity=spec.stem, studies=studies)
    _prune(work, {spec.stem})
    for path in results.glob(".partial-*"):
        remove(path)


def figure(drawn: Path, figure: Path) -> None:
    if figure.name not in (files := files_in(drawn)):
        known = ", ".join(name for name in files if name.endswith(figure.suffix)) or "none"
        raise InputError(f"{figure}: these results give no such figure; they give {known}")
    copy_file(files[figure.name], figure)


def _users_look(spec: Path) -> AbstractContextManager[None]:
    from matplotlib import rc_context

    return rc_context(fname=next(iter(_read(spec)["matplotlibrc"]), None))


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _prune(folder: Path, needed: set[str]) -> None:
    """Remove what is named after a spec that the study no longer has. Footprints stay."""
    digests = {name.rpartition("-")[2] for name in needed}
    for path in folder.iterdir():
        named = re.findall(r"-([0-9a-f]{16})\b", path.name)
        if path.name.startswith(".partial-") or not digests.issuperset(named):
            remove(path)
        elif path.is_dir() and path.name != "footprints":
            _prune(path, needed)
