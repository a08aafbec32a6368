"""Interrupted runs resume to the values of a clean one."""

import contextlib
import os
import resource
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
from filelock import FileLock

import regbench
from regbench.io.atomic import replacing
from tests.helpers import ROOT, assert_same_bits, cli, command, compute, write_study

pytestmark = pytest.mark.slow


@pytest.fixture
def clean(tmp_path):
    study = write_study(tmp_path / "s.yaml", regularizers=["l2", "dartr"], shards=3)
    return regbench.open_results(compute(study, tmp_path / "clean"))


def test_ten_kills_at_random_moments(clean, tmp_path):
    published = tmp_path / "results/s/results.nc"
    for delay in np.random.default_rng(0).uniform(0, 1.5, 10):
        process = subprocess.Popen(
            [sys.executable, "-m", "regbench", "run", "s.yaml", "--cores", "2", "--verbose"],
            cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, start_new_session=True,
        )  # fmt: skip
        with process:
            # The clock starts with the first job, so that the kills fall among the jobs.
            next((line for line in process.stdout if b"Execute" in line), None)
            time.sleep(delay)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        if published.exists():
            assert_same_bits(regbench.open_results(published), clean)
    cli("run", "s.yaml", cwd=tmp_path)
    assert_same_bits(regbench.open_results(published), clean)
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
    assert_same_bits(regbench.open_results(tmp_path / "results"), clean)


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


SLEEPER = """
import os, pathlib, time
def sleep(A, y):
    pathlib.Path("pid.tmp").write_text(str(os.getpid()))
    os.rename("pid.tmp", "pid")
    time.sleep(100)
"""


@pytest.mark.parametrize("kill", [signal.SIGTERM, signal.SIGKILL])
def test_killing_the_command_stops_the_run(kill, tmp_path):
    (tmp_path / "sleeper.py").write_text(SLEEPER)
    write_study(tmp_path / "s.yaml", regularizers=["sleeper:sleep"])
    with psutil.Popen([sys.executable, "-m", "regbench", "run", "s.yaml"], cwd=tmp_path) as process:
        while not (tmp_path / "pid").exists():
            assert process.poll() is None
            time.sleep(0.05)
        started = process.children(recursive=True)
        assert int((tmp_path / "pid").read_text()) in [child.pid for child in started]
        process.send_signal(kill)
    with FileLock(tmp_path / "results/.work/run.lock", timeout=30):
        _, alive = psutil.wait_procs(started, timeout=5)
        assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []


NO_FLOCK = """
#include <errno.h>
int flock(int descriptor, int operation) { errno = 524; return -1; }
"""


@pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc")
def test_a_file_system_without_flock(clean, tmp_path):
    command("gcc", "-shared", "-fPIC", "-o", "noflock.so", "-xc", "-", cwd=tmp_path, input=NO_FLOCK)
    environment = os.environ | {"LD_PRELOAD": str(tmp_path / "noflock.so")}
    cli("run", "s.yaml", cwd=tmp_path, env=environment)
    assert "no flock" in (tmp_path / "results/.work/snakemake.log").read_text()
    assert_same_bits(regbench.open_results(tmp_path / "results"), clean)
    cli("archive", "--digits", "3", cwd=tmp_path, env=environment)


def test_nowhere_to_cache(tmp_path):
    """Root can write anywhere, so files stand where the caches' folders would go."""
    for name in ("src", "workflow", "profiles"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "Snakefile", tmp_path)
    (tmp_path / "src/regbench/families/particles/__pycache__").touch()
    (tmp_path / "home").touch()
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("XDG", "NUMBA"))}
    environment |= {"HOME": str(tmp_path / "home"), "PYTHONPATH": str(tmp_path / "src")}
    problem = {"family": "particles", "trajectories": 10}
    write_study(tmp_path / "s.yaml", problem=problem, sweep={"intervals": [5]}, replicates=1)
    cli("run", "s.yaml", cwd=tmp_path, env=environment)
    assert regbench.open_results(tmp_path / "results")["error"].notnull().all()
