"""Copy a study's finished products to its folder, and drop what no job needs any more."""

import shutil
from pathlib import Path

from regbench.io.atomic import remove, replacing, write_text
from regbench.study.task import Task


def run(task: Task) -> None:
    dataset, tables, figures = map(Path, task.inputs)
    folder = task.output.parent
    withdraw_receipts(folder)
    sources = {"results.nc": dataset} | {path.name: path for path in tables.glob("[!.]*")}
    for name, source in sources.items():
        with replacing(folder / name) as partial:
            shutil.copyfile(source, partial)
    with replacing(folder / "figures") as partial:
        shutil.copytree(figures, partial, ignore=shutil.ignore_patterns(".*"))
    write_text(task.output, "")
    _prune(task)


def withdraw_receipts(folder: Path) -> None:
    """A receipt says which hash the folder's files belong to; it is gone while they change."""
    for path in [*folder.glob(".made-*"), *folder.glob(".partial-*")]:
        remove(path)


def _prune(task: Task) -> None:
    work = task.plan_path.parent
    needed = {Path(output).name for output in task.plan["jobs"]} | {task.plan_path.name}
    needed |= {f"{Path(o).parent.name}-{Path(o).stem}.log" for o in task.plan["jobs"]}
    for path in [*work.glob("plan-*"), *work.glob("*/*")]:
        if path.name not in needed and not path.name.startswith("publish-"):
            remove(path)
