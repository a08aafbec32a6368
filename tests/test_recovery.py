"""Interrupted runs resume to the values of a clean one."""

import contextlib
import os
import resource
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import xarray as xr
from filelock import FileLock

import regbench
from regbench.io.atomic import replacing
from tests.helpers import cli, compute, write_study


@pytest.fixture
def clean(tmp_path):
    study = write_study(tmp_path / "s.yaml", regularizers=["l2", "dartr"], shards=3)
    return regbench.open_results(compute(study, tmp_path / "clean"))


def test_ten_kills_at_random_moments(clean, tmp_path):
    published = tmp_path / "results/s/results.nc"
    for delay in np.random.default_rng(0).uniform(0, 1.5, 10):
        process = subprocess.Popen(
            [sys.executable, "-m", "regbench", "run", "s.yaml", "--cores", "2"],
            cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, start_new_session=True,
        )  # fmt: skip
        with process:
            # The clock starts with the first job, so that the kills fall among the jobs.
            next((line for line in process.stdout if b"Execute" in line), None)
            time.sleep(delay)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        if published.exists():
            xr.testing.assert_identical(regbench.open_results(published), clean)
    cli("run", "s.yaml", cwd=tmp_path)
    xr.testing.assert_identical(regbench.open_results(published), clean)
    assert not list(tmp_path.glob("results/**/.partial-*"))


def test_a_failed_write_spares_the_finished_results(clean, tmp_path):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    compute(write_study(tmp_path / "old/s.yaml"), tmp_path / "results", last_stage="publish")
    earlier = (tmp_path / "results/s/results.nc").read_bytes()
    output = cli("run", "s.yaml", cwd=tmp_path, succeeds=False, preexec_fn=small_files)
    assert "cannot write" in output
    assert "Traceback" not in output
    assert (tmp_path / "results/s/results.nc").read_bytes() == earlier
    cli("run", "s.yaml", cwd=tmp_path)
    xr.testing.assert_identical(regbench.open_results(tmp_path / "results"), clean)


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    def interrupted():
        with replacing(tmp_path / "file") as partial:
            partial.write_text("half")
            raise KeyboardInterrupt

    (tmp_path / "file").write_text("whole")
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["whole"]


def test_two_runs_do_not_share_a_folder(tmp_path):
    write_study(tmp_path / "s.yaml")
    with FileLock(tmp_path / "results/.work/run.lock"):
        assert "another run" in cli("run", "s.yaml", cwd=tmp_path, succeeds=False)
