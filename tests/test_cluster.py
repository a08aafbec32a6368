"""A real Slurm, and a real full disk. Both need root, for their private namespaces."""

import re
import sys
import tempfile

import numpy as np
import pytest

import regbench
from tests.helpers import ROOT, assert_same_bits, command, compute, results_of, write_study

pytestmark = pytest.mark.cluster

# Without an accounting database, sacct hangs.
QUICK_POLLING = (
    "--slurm-status-command", "squeue", "--slurm-init-seconds-before-status-checks", "2",
    "--seconds-between-status-checks", "2",
)  # fmt: skip
BROKEN = """
import os, subprocess, sys
from regbench.families.classic import Classic
class Broken(Classic):
    def problems(self, draws):
        if "SLURM_JOB_ID" in os.environ:  # and not while the study is validated
            query = "squeue --noheader --noconvert --format %m --jobs " + os.environ["SLURM_JOB_ID"]
            raise RuntimeError("no luck with " + subprocess.getoutput(query))
        return super().problems(draws)
"""


def on_slurm(folder, study, **options):
    run = (
        sys.executable,
        "-m",
        "regbench",
        "run",
        study,
        "--verbose",
        "--profile",
        "slurm",
        "--",
        *QUICK_POLLING,
    )
    with tempfile.TemporaryDirectory() as scratch:  # short, since it holds a socket
        isolated = "unshare", "--net", "--mount", ROOT / "tests/with_slurm.sh", scratch
        return command(*isolated, *run, cwd=folder, timeout=900, **options)


def test_a_sharded_study_gives_the_values_of_a_local_run(tmp_path):
    local = regbench.open_results(compute(write_study(tmp_path / "s.yaml"), tmp_path / "local"))
    folder = write_study(tmp_path / "on a cluster/s.yaml", shards=2).parent
    output = on_slurm(folder, "s.yaml")
    assert (
        len(re.findall("submitted with SLURM jobid", output)) == 2 + 1 + 1
    )  # the shards, the study, the page
    assert_same_bits(regbench.open_results(folder / "results"), local)


def test_a_failing_job_is_retried_with_more_memory_and_reported_with_its_log(tmp_path):
    (tmp_path / "broken.py").write_text(BROKEN)
    write_study(tmp_path / "s.yaml", problem={"family": "broken:Broken", "n": 16})
    output = on_slurm(tmp_path, "s.yaml", succeeds=False)
    assert "logs/generate-shard-" in output
    memory = sorted({int(found) for found in re.findall(r"no luck with (\d+)M", output)})
    assert memory == [memory[0], 2 * memory[0], 4 * memory[0]]


MEDDLING = """
import os, pathlib, sys
import numpy as np
with open(pathlib.Path(__file__).with_name("importers.txt"), "a") as importers:
    print(os.environ.get("SLURM_JOB_ID", "login"), os.path.basename(sys.argv[0]), file=importers)
def ridge(A, y):
    pathlib.Path(__file__).with_name("s.yaml").write_text("problem: [no longer a study")
    return np.linalg.solve(A.T @ A + 0.01 * np.eye(16), A.T @ y)
"""


def test_jobs_finish_the_run_as_planned_and_do_not_plan_again(tmp_path):
    methods = [{"name": "l2", "lam": 0.01}, "h1", "h2", "dartr", "tsvd"]
    local = results_of(tmp_path / "local", regularizers=methods)
    (tmp_path / "meddling.py").write_text(MEDDLING)
    write_study(tmp_path / "s.yaml", regularizers=["meddling:ridge", *methods[1:]])
    on_slurm(tmp_path, "s.yaml")  # six jobs side by side would not fit the node's four cores
    found = regbench.open_results(tmp_path / "results")
    np.testing.assert_allclose(found["error"], local["error"], rtol=1e-9)
    importers = [line.split() for line in (tmp_path / "importers.txt").read_text().splitlines()]
    assert {program for job, program in importers if job != "login"} == {"job.py"}


@pytest.mark.parametrize("room", ["100k", "400k", "900k"])
def test_a_run_resumes_after_the_disk_fills(room, tmp_path):
    study = write_study(tmp_path / "s.yaml", replicates=300, shards=2)
    clean = regbench.open_results(compute(study, tmp_path / "clean"))
    script = f"""
        mkdir disk && mount -t tmpfs -o size={room} tmpfs disk
        if "$0" -m regbench run s.yaml --results disk/results; then exit 1; fi
        mount -o remount,size=100m disk
        "$0" -m regbench run s.yaml --results disk/results
        cp disk/results/s/results.nc .
    """
    command("unshare", "--mount", "bash", "-euc", script, sys.executable, cwd=tmp_path)
    assert_same_bits(regbench.open_results(tmp_path / "results.nc"), clean)
