import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
from regbench.study.workflow import Workflow

from regbench.study import job

ROOT = Path(__file__).parents[1]
TINY_STUDY = {
    "problem": {"family": "classic", "name": "shaw", "n": 16},
    "sweep": {"nsr": [0.1, 0.01, 0.001]},
    "replicates": 6,
    "regularizers": ["l2"],
    "selectors": ["gcv", "oracle"],
    "figures": [],
}


def graded_matrix(rng, rows, unknowns, condition=1e4):
    """Random singular vectors, and singular values from 1 down to 1/condition."""
    rank = min(rows, unknowns)
    left, right = (np.linalg.qr(rng.standard_normal((n, rank))).Q for n in (rows, unknowns))
    return left * np.geomspace(1, 1 / condition, rank) @ right.T


def noisy_problem(seed=0, rows=40, unknowns=20, columns=3, sigma=1e-2):
    rng = np.random.default_rng(seed)
    t, x = np.linspace(0, 1, rows)[:, None], np.linspace(0, 1, unknowns)
    operator = np.exp(-np.abs(t - x) * 4) * (1 + x) / unknowns
    truth = np.sin(4 * x) + x
    data = (operator @ truth)[:, None] + sigma * rng.standard_normal((rows, columns))
    return operator, data, truth


def measure_of(operator):
    return np.abs(operator).sum(axis=0) / np.abs(operator).sum()


def relative(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


def write_study(path, **keys):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(TINY_STUDY | keys))
    return path


def compute(study, results, last_stage="aggregate"):
    """Run a study's jobs in this process; return the last output. For tests of the numbers."""
    workflow = Workflow({"studies": [str(study)], "results": str(results)})
    search = list(sys.path)
    try:
        for plan in (*workflow.studies.values(), workflow.report):
            for output, planned in plan.jobs.items():
                job.run(plan.path, output)
                if planned.stage == last_stage:
                    return Path(output)
    finally:
        sys.path[:] = search
    raise AssertionError(f"no stage {last_stage}")


def command(*arguments, cwd, succeeds=True, **options):
    done = subprocess.run(
        [str(argument) for argument in arguments],
        cwd=cwd, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options,
    )  # fmt: skip
    assert (done.returncode == 0) == succeeds, done.stdout[-6000:]
    return done.stdout


def cli(*arguments, cwd, **options):
    return command(sys.executable, "-m", "regbench", *arguments, cwd=cwd, **options)


def planned_jobs(output):
    """The counts by rule in Snakemake's first table of jobs."""
    if "Nothing to be done" in output:
        return {}
    table = output.split("Job stats:")[1].split("total")[0]
    counts = {name: int(count) for name, count in re.findall(r"(?m)^(\w+) +(\d+)", table)}
    return {name: count for name, count in counts.items() if name != "all"}
