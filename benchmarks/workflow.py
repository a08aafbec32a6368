"""The command line and the workflow: start-up, stages and scaling."""

import json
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
# The kernel (rank 15, or full rank), the replicates and the cores.
RUNS = (
    ("laplace", 100, 1), ("laplace", 1000, 1), ("laplace", 10_000, 1), ("laplace", 10_000, 2),
    ("sine", 10_000, 1), ("sine", 10_000, 2),
)  # fmt: skip
STAGES = ("generate", "describe", "estimate", "select", "aggregate", "table", "figures")


def run_study(folder: Path, name: str, cores: int, *extra: str, **keys: Any) -> Usage:
    (folder / f"{name}.yaml").write_text(json.dumps(STUDY | keys))
    arguments = f"{name}.yaml", "--results", name, "--cores", cores, "--", *extra
    return run(*REGBENCH, "run", *arguments, cwd=folder)


def stage_seconds(results: Path) -> dict[str, float]:
    totals: dict[str, float] = defaultdict(float)
    for path in sorted(results.glob(".work/*/benchmarks/*.tsv")):
        totals[path.name.split("-")[0]] += float(path.read_text().splitlines()[1].split()[0])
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
        for kernel, replicates, cores in RUNS:
            name, keys = f"{kernel}{replicates}-{cores}", STUDY["problem"] | {"kernel": kernel}
            usage = run_study(folder, name, cores, replicates=replicates, problem=keys)
            stages = stage_seconds(folder / name)
            each = [stages[stage] for stage in STAGES]
            rows.append(
                [kernel, f"{100 * replicates:,}", cores, usage.wall, usage.megabytes, *each]
            )
        headings = ("kernel", "fits", "cores", "wall, s", "largest process, MB", *STAGES)
        table("A Fredholm study of 5 cases and 20 methods; seconds by stage", headings, rows)

        default = {"regularizers": ["adaptive", "l2", "l2rho", "dartr", "h1"], "replicates": 10_000}
        default["selectors"] = ["pilot", "gcv", "likelihood", "oracle"]
        one, two = (run_study(folder, f"default{n}", n, **default).wall for n in (1, 2))
        headings = ("1 core, s", "2 cores, s", "gain")
        table("A million fits, with the default among them", headings, [[one, two, one / two]])

        dry = run_study(folder, "dry", 2, "--dry-run", replicates=10_000, shards=167)
        table("A dry run", ("jobs", "s"), [[167 * 12 + 7, dry.wall]])


if __name__ == "__main__":
    main()
