"""The command line and the workflow: start-up, stages, scaling, and what Snakemake costs."""

import json
import os
import re
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measure import Usage, problem, run, table

REGBENCH = (sys.executable, "-m", "regbench")
STUDY = {
    "problem": {"family": "fredholm"},
    "sweep": {"nsr": [0.2, 0.1, 0.05, 0.02, 0.01]},
    "regularizers": ["l2", "l2rho", "dartr", "h1", "h2"],
    "selectors": ["gcv", "lcurve", "likelihood", "oracle"],
}
STAGES = ("generate", "describe", "estimate", "select", "aggregate", "table", "figures")
IN_ONE_PROCESS = """
from regbench.study import job
from regbench.study.workflow import Workflow
workflow = Workflow({})
for plan in (*workflow.studies.values(), workflow.report):
    for output in plan.jobs:
        job.run(plan.path, output)
"""


def run_study(folder: Path, name: str, cores: int, *extra: str, **keys: Any) -> Usage:
    (folder / f"{name}.yaml").write_text(json.dumps(STUDY | keys))
    arguments = f"{name}.yaml", "--results", name, "--cores", cores, "--", *extra
    return run(*REGBENCH, "run", *arguments, cwd=folder)


def stage_seconds(results: Path) -> dict[str, float]:
    totals: dict[str, float] = defaultdict(float)
    for log in results.glob(".work/*/logs/*.log"):
        totals[log.name.split("-")[0]] += float(re.findall(r"in ([\d.]+) s", log.read_text())[-1])
    return totals


def command_line(folder: Path) -> None:
    rows = []
    for shape in ((200, 50), (2000, 500)):
        operator, data, _, _ = problem(*shape, 1, low_rank=False)
        for suffix, save in (("npy", np.save), ("csv", np.savetxt)):
            save(folder / f"A.{suffix}", operator)
            save(folder / f"y.{suffix}", data)
            command = *REGBENCH, "solve", f"A.{suffix}", f"y.{suffix}", "-o", "fit.nc"
            usages = [run(*command, *more, cwd=folder) for more in ((), ("--plot", "fit.png"))]
            walls = [usage.wall for usage in usages]
            rows.append(["{} × {}".format(*shape), suffix, *walls, usages[0].megabytes])
    table("regbench solve", ("operator", "format", "s", "with --plot, s", "peak MB"), rows)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command_line(folder)
        rows = []
        for replicates, cores in ((100, 1), (1000, 1), (10_000, 1), (10_000, 2)):
            name = f"s{replicates}-{cores}"
            usage = run_study(folder, name, cores, replicates=replicates)
            stages = stage_seconds(folder / name)
            each = [stages[stage] for stage in STAGES]
            rows.append([f"{100 * replicates:,}", cores, usage.wall, usage.megabytes, *each])
        headings = ("fits", "cores", "wall, s", "largest process, MB", *STAGES)
        table("One study of 5 cases and 20 methods; seconds by stage", headings, rows)

        dry = run_study(folder, "dry", 2, "--dry-run", replicates=10_000, shards=167)
        table("A dry run", ("jobs", "s"), [[167 * 12 + 6, dry.wall]])

        (folder / "direct").mkdir()
        direct = run(sys.executable, "-c", IN_ONE_PROCESS, cwd=folder / "direct")
        cores = min(2, os.cpu_count() or 1)
        default = run(*REGBENCH, "run", "--cores", cores, cwd=folder)
        headings = ("wall, s", "CPU, s", "CPU in one process, s", "ratio")
        row = [default.wall, default.cpu, direct.cpu, default.cpu / direct.cpu]
        table(f"The default studies on {cores} cores", headings, [row])


if __name__ == "__main__":
    main()
