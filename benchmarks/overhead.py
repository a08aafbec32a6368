"""What Snakemake and its separate processes cost, on the default studies."""

import sys
import tempfile
from pathlib import Path

from benchmarks.measure import run, table
from benchmarks.workflow import REGBENCH

IN_ONE_PROCESS = """
import gc
from regbench.study import job
from regbench.study.workflow import Workflow
gc.set_threshold(200_000)  # as in a job
workflow = Workflow({})
for plan in (*workflow.studies.values(), workflow.report):
    for output in plan.jobs:
        job.run(plan.path, output)
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "direct").mkdir()
        direct = run(sys.executable, "-c", IN_ONE_PROCESS, cwd=folder / "direct")
        cores = 2
        default = run(*REGBENCH, "run", "--cores", cores, cwd=folder)
        headings = ("wall, s", "CPU, s", "CPU in one process, s", "ratio")
        row = [default.wall, default.cpu, direct.cpu, default.cpu / direct.cpu]
        table(f"The default studies on {cores} cores", headings, [row])


if __name__ == "__main__":
    main()
