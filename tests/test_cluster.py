"""A real Slurm, and a real full disk. Both need root, for their private namespaces."""

import re
import sys
import tempfile

import pytest
import xarray as xr

import regbench
from tests.helpers import ROOT, command, compute, write_study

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
        if sys.argv[0].endswith("job.py"):  # and not while the study is validated
            query = "squeue --noheader --noconvert --format %m --jobs " + os.environ["SLURM_JOB_ID"]
            raise RuntimeError("no luck with " + subprocess.getoutput(query))
        return super().problems(draws)
"""


def on_slurm(folder, study, **options):
    run = sys.executable, "-m", "regbench", "run", study, "--profile", "slurm", "--", *QUICK_POLLING
    with tempfile.TemporaryDirectory() as scratch:  # short, since it holds a socket
        isolated = "unshare", "--net", "--mount", ROOT / "tests/with_slurm.sh", scratch
        return command(*isolated, *run, cwd=folder, timeout=900, **options)


def test_a_sharded_study_gives_the_values_of_a_local_run(tmp_path):
    local = regbench.open_results(compute(write_study(tmp_path / "s.yaml"), tmp_path / "local"))
    folder = write_study(tmp_path / "on a cluster/s.yaml", shards=2).parent
    output = on_slurm(folder, "s.yaml")
    assert len(re.findall("submitted with SLURM jobid", output)) == 2 * 4 + 4
    xr.testing.assert_identical(regbench.open_results(folder / "results"), local)


def test_a_failing_job_is_retried_with_more_memory_and_reported_with_its_log(tmp_path):
    (tmp_path / "broken.py").write_text(BROKEN)
    write_study(tmp_path / "s.yaml", problem={"family": "broken:Broken", "n": 16})
    output = on_slurm(tmp_path, "s.yaml", succeeds=False)
    assert "logs/generate-shard0" in output
    memory = sorted({int(found) for found in re.findall(r"no luck with (\d+)M", output)})
    assert memory == [memory[0], 2 * memory[0], 4 * memory[0]]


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
    xr.testing.assert_identical(regbench.open_results(tmp_path / "results.nc"), clean)
