"""Write a study's tables."""

from pathlib import Path

from regbench.io.atomic import replacing
from regbench.io.results import load_dataset
from regbench.report.tables import write_tables
from regbench.study.task import Task


def run(task: Task) -> None:
    with replacing(task.output) as folder:
        write_tables(load_dataset(Path(task.inputs[0])), folder)
