"""Draw a study's figures."""

from pathlib import Path

from regbench.io.atomic import replacing
from regbench.io.results import load_dataset
from regbench.report.figures import draw_figures
from regbench.report.tables import read_table
from regbench.study.task import Task


def run(task: Task) -> None:
    dataset, tables = map(Path, task.inputs)
    with replacing(task.output) as folder:
        draw_figures(load_dataset(dataset), read_table(tables / "rates.csv"), folder)
