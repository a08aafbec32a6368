"""The closing lines of a run."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from regbench.io.schema import DATASET
from regbench.status import Status
from regbench.study.ledger import PAGE

MAX_NOTES = 5


def closing_lines(results: Path, names: Iterable[str]) -> Iterator[str]:
    from netCDF4 import Dataset

    studies = fits = 0
    for name in names:
        if not (path := results / name / DATASET).exists():
            continue
        with Dataset(DATASET, memory=path.read_bytes()) as dataset:
            notes = json.loads(dataset.messages)
            made = int((dataset["status"][...] != Status.NOT_APPLICABLE).sum())
        studies, fits = studies + 1, fits + made
        if not made:
            yield f"{name}: no fit was made, since no method is applicable"
        shown = [note for note in notes if note["status"] == "failed" or not made]
        for note in shown[:MAX_NOTES]:
            outcome = "failed" if note["status"] == "failed" else "are not applicable"
            fits_of = f"{note['fits']} fits of {note['regularizer']} with {note['selector']}"
            yield f"{name}: {fits_of} {outcome}: {note['message']}"
        if shown[MAX_NOTES:]:
            yield f"{name}: and {len(shown[MAX_NOTES:])} more such causes, which the report lists"
    counted = f"{studies} stud{'y' if studies == 1 else 'ies'}, {fits:,} fits"
    yield f"{counted}. The results are in {results.absolute()}"
    if (results / PAGE).exists():
        yield f"The report is {(results / PAGE).absolute()}"
