"""A folder of results, made again from an archive."""

import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from regbench.errors import InputError
from regbench.io.archive import read_archive
from regbench.io.atomic import replacing
from regbench.io.results import load_dataset
from regbench.io.schema import DATASET
from regbench.report.figures import draw_figures
from regbench.report.options import Style
from regbench.report.overview import write_overview
from regbench.report.page import BOARD, write_page
from regbench.report.tables import write_tables
from regbench.report.view import View
from regbench.study.ledger import (
    PAGE,
    SOURCES,
    STUDY_FILES,
    Ledger,
    files_in,
    publish_report,
)
from regbench.study.sources import write_sources


def redraw(path: Path, results: Path, style: Style | None = None) -> None:
    """Unpack the datasets into a new folder, and make everything else from them alone."""

    manifest, members = read_archive(path)
    if results.exists() and (not results.is_dir() or any(results.iterdir())):
        raise InputError(f"{results}: is not empty; give a new folder, so that nothing is lost")
    names = list(manifest["studies"])
    if unlisted := [name for name in names if f"{name}/{DATASET}" not in members]:
        raise InputError(f"{path}: has no dataset for the study '{unlisted[0]}'")
    if style:
        labels: dict[str, list[Any]] = defaultdict(list)
        for name in names:
            for dim, values in load_dataset(members[f"{name}/{DATASET}"], name).coords.items():
                labels[str(dim)] += values.values.ravel().tolist()
        style.check(labels)
    for name in names:
        inside = {
            k.removeprefix(f"{name}/"): v for k, v in members.items() if k.startswith(f"{name}/")
        }
        own = {file: content for file, content in inside.items() if file not in STUDY_FILES}
        for file, content in own.items():
            with replacing(results / name / file) as partial:
                partial.write_bytes(content)
        with tempfile.TemporaryDirectory() as scratch:
            made, figures = Path(scratch, "study"), Path(scratch, "figures")
            dataset = load_dataset(inside[DATASET], f"{path}: {name}")
            write_tables(dataset, made, style)
            draw_figures(View(dataset, style), figures)
            (made / DATASET).write_bytes(inside[DATASET])
            write_sources(made / SOURCES, own)
            Ledger.of_study(results / name).publish(files_in(made) | files_in(figures, "figures/"))
    with tempfile.TemporaryDirectory() as scratch:
        files = {name: (results / name / DATASET, results / name / "rates.csv") for name in names}
        write_overview(files, made := Path(scratch), style)
        write_page(made, results, made / PAGE)
        publish_report(made / BOARD, made / PAGE, results)
