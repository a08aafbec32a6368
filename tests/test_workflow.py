"""What reruns, and what does not, through real Snakemake."""

import json
import os
import pty
import re
import shutil
import subprocess
import sys
import termios
import tomllib
from contextlib import suppress
from pathlib import Path

import jsonschema
import numpy as np
import pytest
import xarray as xr

import regbench
from regbench.io.text import read_yaml
from regbench.study.schema import study_schema
from tests.helpers import (
    ROOT,
    TINY_STUDY,
    assert_same_bits,
    cli,
    command,
    compute,
    edit,
    noisy_problem,
    planned_jobs,
    results_of,
    snakemake,
    write_study,
)

PUBLISHING = dict.fromkeys(
    ["aggregate", "table", "figures", "publish", "overview", "page", "publish_page"], 1
)
OWN_MATRIX = {"family": "matrix", "operator": "A.npy", "truth": "x.npy"}


def pending(project):
    return planned_jobs(snakemake(project, "--dry-run"))


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A checkout with two finished studies."""
    project = tmp_path_factory.mktemp("checkout")
    for folder in ("src", "workflow", "profiles"):
        shutil.copytree(ROOT / folder, project / folder)
    shutil.copy(ROOT / "Snakefile", project)
    studies = project / "config" / "studies"
    write_study(studies / "first.yaml")
    write_study(studies / "second.yaml", problem=OWN_MATRIX, regularizers=["brownian:Brownian"])
    shutil.copy(ROOT / "examples" / "own_code" / "brownian.py", studies)
    operator, _, truth = noisy_problem()
    np.save(studies / "A.npy", operator)
    np.save(studies / "x.npy", truth)
    (project / "config" / "config.yaml").write_text("studies: [first, second]")
    snakemake(project)
    return project


@pytest.fixture
def project(finished, tmp_path):
    """A copy in another place, without Snakemake's memory."""
    return shutil.copytree(
        finished, tmp_path / "moved", ignore=shutil.ignore_patterns(".snakemake")
    )


def test_a_second_run_has_nothing_to_do(finished, project):
    assert pending(finished) == {}
    assert pending(project) == {}
    shutil.rmtree(project / "results" / ".work")
    study = project / "config/studies/first.yaml"
    study.write_text("# a comment\n" + study.read_text())
    assert pending(project) == {}


def test_a_new_study_is_a_file_and_a_name(project):
    write_study(project / "config/studies/third.yaml", seed=3)
    edit(project / "config/config.yaml", "second", "second, third")
    own = dict.fromkeys(["generate", "describe", "estimate", "select"], 1)
    assert pending(project) == own | PUBLISHING


def test_the_page_takes_a_study_whose_work_is_gone_from_its_published_files(project):
    page = project / "results/index.html"
    before = page.read_text()
    shutil.rmtree(project / "results/.work/first")
    shutil.rmtree(project / "results/.work/.report")
    page.unlink()
    assert planned_jobs(snakemake(project)) == dict.fromkeys(
        ["overview", "page", "publish_page"], 1
    )
    assert page.read_text() == before
    assert pending(project) == {}


def test_editing_a_study_reruns_it_alone_and_undoing_the_edit_restores_it(project):
    study, other = project / "config/studies/first.yaml", project / "results/second/results.nc"
    before, untouched = regbench.open_results(project / "results/first"), other.stat().st_mtime_ns
    with xr.open_dataset(project / "results/first/results.nc") as held_open:
        write_study(study, seed=1)
        assert planned_jobs(snakemake(project))["generate"] == 1
        xr.testing.assert_equal(held_open["error"], before["error"])
    assert not regbench.open_results(project / "results/first")["error"].equals(before["error"])
    assert other.stat().st_mtime_ns == untouched
    write_study(study)
    shutil.rmtree(project / ".snakemake")
    snakemake(project)
    assert_same_bits(regbench.open_results(project / "results/first"), before)


def test_a_new_regularizer_does_not_regenerate_data(finished):
    study = finished / "config/studies/first.yaml"
    write_study(study, regularizers=["dartr", "l2"])
    try:
        assert pending(finished) == {"estimate": 1, "select": 1} | PUBLISHING
    finally:
        write_study(study)


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("src/regbench/linalg/compression.py", {"generate": 2, "select": 2, "figures": 2}),
        ("src/regbench/report/style.py", {"figures": 2}),
        ("config/studies/brownian.py", {"select": 1, "figures": 1}),
    ],
)
def test_editing_code_reruns_what_it_affects(project, file, expected):
    with (project / file).open("a") as source:
        source.write("EDITED = True\n")
    jobs = pending(project)
    assert {
        rule: jobs[rule] for rule in ("generate", "select", "figures") if rule in jobs
    } == expected


def test_an_input_file_counts_by_its_content(project):
    truth = project / "config/studies/x.npy"
    dated = truth.stat()
    truth.touch()
    assert pending(project) == {}
    np.save(truth, 2 * np.load(truth))
    os.utime(truth, ns=(dated.st_atime_ns, dated.st_mtime_ns))
    jobs = pending(project)
    assert (jobs["generate"], jobs["publish"]) == (1, 1)


def test_a_bad_study_stops_the_run_with_one_message(project):
    write_study(project / "config/studies/first.yaml", selectors=["gvc"])
    output = snakemake(project, succeeds=False)
    assert "first.yaml: selectors[0]: unknown selector 'gvc'; did you mean 'gcv'?" in output
    assert "Traceback" not in output
    assert (project / "results/first/results.nc").exists()


def test_snakemake_report(finished, tmp_path):
    snakemake(finished, "--report", tmp_path / "report.html")
    assert "rates.csv" in (tmp_path / "report.html").read_text()


def test_the_workflow_serves_as_a_module(tmp_path):
    write_study(tmp_path / "mine.yaml")
    (tmp_path / "Snakefile").write_text(
        "module regbench:\n"
        f"    snakefile: {cli('path', 'snakefile', cwd=tmp_path).strip()!r}\n"
        "    config: {'studies': ['mine.yaml'], 'results': 'out/bench'}\n\n"
        "use rule * from regbench as regbench_*\n"
    )
    snakemake(tmp_path, "regbench_all")
    assert (tmp_path / "out/bench/index.html").exists()
    assert regbench.open_results(tmp_path / "out/bench")["error"].notnull().all()


def test_results_are_the_same_bits_for_any_cores_and_sharding(tmp_path):
    keys = {
        "problem": {},
        "sweep": {
            "kind": {
                "fixed": {"family": "classic", "n": 16},
                "random": {"family": "random_design", "samples": 30, "modes": 6},
            }
        },
        "replicates": 260,
        "regularizers": ["adaptive"],
        "selectors": ["gcv"],
        "leaderboard": False,
    }
    whole = regbench.open_results(
        compute(write_study(tmp_path / "a/s.yaml", **keys), tmp_path / "a")
    )
    write_study(tmp_path / "b/s.yaml", shards=3, **keys)
    output = cli("run", "s.yaml", "--cores", "2", cwd=tmp_path / "b")
    assert len(output.splitlines()) == 3
    assert planned_jobs((tmp_path / "b/results/.work/snakemake.log").read_text())["generate"] == 3
    assert_same_bits(regbench.open_results(tmp_path / "b/results"), whole)


def test_draws_do_not_depend_on_the_rest_of_the_study(tmp_path):
    small = write_study(tmp_path / "small.yaml", sweep={"nsr": [0.01]}, replicates=2)
    large = write_study(tmp_path / "large.yaml", regularizers=["h1", "l2"])
    few, many = (
        regbench.open_results(compute(study, tmp_path))["error"] for study in (small, large)
    )
    xr.testing.assert_allclose(*xr.align(few, many), rtol=1e-7)


def test_jobs_are_lean_and_keep_to_their_threads(tmp_path):
    (tmp_path / "spy.py").write_text(
        "import os, sys\n"
        "from regbench.regularizers.tikhonov import L2\n"
        "class Spy(L2):\n"
        "    def candidates(self, problem):\n"
        "        heavy = {'matplotlib', 'seaborn', 'xarray', 'pandas', 'scipy', 'numba'}\n"
        "        print('spy:', os.environ['OPENBLAS_NUM_THREADS'], heavy & set(sys.modules))\n"
        "        return super().candidates(problem)\n"
    )
    write_study(tmp_path / "s.yaml", regularizers=["spy:Spy"])
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "7"}
    cli("run", "s.yaml", "--", "--until", "estimate", cwd=tmp_path, env=environment)
    [log] = tmp_path.glob("results/.work/s/logs/estimate-*")
    assert "spy: 1 set()" in log.read_text()


def test_a_study_that_grows_reuses_what_is_finished(tmp_path):
    (tmp_path / "counting.py").write_text(
        "import numpy as np\n"
        "def ridge(A, y):\n"
        "    with open('calls.txt', 'a') as calls:\n"
        "        calls.write('.')\n"
        "    return np.linalg.solve(A.T @ A + 0.01 * np.eye(16), A.T @ y)\n"
    )
    grown = {"sweep": {"nsr": [0.3, 0.1, 0.01, 0.001]}, "replicates": 10}
    for keys, calls in (({}, 3 * 6), (grown, 4 * 10)):
        write_study(tmp_path / "s.yaml", regularizers=["counting:ridge"], leaderboard=True, **keys)
        snakemake(tmp_path, "results/s/results.nc", "--config", "studies=s.yaml")
        assert len((tmp_path / "calls.txt").read_text()) == calls
    assert "Nothing to be done" in snakemake(
        tmp_path, "results/s/results.nc", "-C", "studies=s.yaml"
    )
    fresh = results_of(
        tmp_path / "fresh", regularizers=[{"name": "l2", "lam": 0.01}], leaderboard=True, **grown
    )
    found = regbench.open_results(tmp_path / "results")
    np.testing.assert_allclose(found["error"], fresh["error"], rtol=1e-9)
    np.testing.assert_allclose(found["baseline_error"], fresh["baseline_error"], rtol=1e-9)


def test_another_name_for_the_interpreter_reruns_nothing(tmp_path):
    write_study(tmp_path / "s.yaml")
    scripts = Path(sys.executable).parent
    command(scripts / "regbench", "run", "s.yaml", cwd=tmp_path)
    output = command(scripts / "python3", "-m", "regbench", "run", "s.yaml", cwd=tmp_path)
    assert output.startswith("Nothing to be done")


def test_the_users_profile_wins(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/config.yaml").write_text(
        "cores: 1\nscheduler: ilp\nmax-jobs-per-timespan: 10/1m"
    )
    shipped = [
        read_yaml(ROOT / "profiles" / name / "config.yaml") for name in ("default", "regbench")
    ]
    assert list(shipped[0]) == ["rerun-incomplete"]
    assert shipped[1]["scheduler"] == "greedy"
    (tmp_path / "spy.py").write_text(
        "import gc, regbench, numpy as np\n"
        "for found in gc.get_objects():\n"
        "    if type(found).__name__ == 'Namespace' and hasattr(found, 'scheduler'):\n"
        "        print('spy:', found.scheduler, vars(found.max_jobs_per_timespan))\n"
        "def zero(A, y): return np.zeros(16)\n"
    )
    write_study(tmp_path / "s.yaml", regularizers=["spy:zero"])
    assert "spy: ilp {'max_jobs': 10," in cli(
        "run", "s.yaml", "--profile", "site", "--", "-n", cwd=tmp_path
    )


def test_a_terminal_gets_a_progress_bar(tmp_path):
    write_study(tmp_path / "s.yaml")
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    arguments = [sys.executable, "-m", "regbench", "run", "s.yaml"]
    with subprocess.Popen(arguments, cwd=tmp_path, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while text := os.read(ours, 4096):
                shown += text
    assert process.returncode == 0
    assert re.search(rb"\| +[1-9]/12 ", shown)
    assert shown.count(b"\n") == 3


def test_a_label_that_looks_like_a_date_is_text(tmp_path):
    (tmp_path / "s.yaml").write_text(
        "title: 2024-01-05\nproblem: {family: classic, n: 8}\nregularizers: l2\n"
        "sweep: {day: {2024-01-05: {nsr: 0.1}, 2024-01-06 10:00:00: {nsr: 0.1}}}"
    )
    found = regbench.open_results(compute(tmp_path / "s.yaml", tmp_path))
    assert found["day"].values.tolist() == ["2024-01-05", "2024-01-06 10:00:00"]
    np.testing.assert_array_equal(*found["error"].values)


def test_the_schema_is_current_and_knows_good_studies_from_bad():
    stored = (ROOT / "workflow/schemas/study.schema.json").read_text()
    assert json.loads(stored) == json.loads(study_schema())
    validator = jsonschema.Draft202012Validator(json.loads(stored))
    studies = [*ROOT.glob("config/studies/**/*.yaml"), *ROOT.glob("examples/*/*.yaml")]
    for path in [*studies, ROOT / "config/starter.yaml"]:
        validator.validate(read_yaml(path))
    for wrong in (
        {"replicate": 3}, {"replicates": 0}, {"regularizers": ["dart"]}, {"figures": ["eror"]},
        {"problem": {"family": "classic", "nodes": 3}}, {"selectors": [{"name": "cv", "folds": 1}]},
    ):  # fmt: skip
        assert not validator.is_valid(TINY_STUDY | wrong)


def test_the_environment_file_pins_what_the_tests_ran_with():
    pins = read_yaml(ROOT / "workflow/envs/regbench.yaml")["dependencies"][-1]["pip"]
    assert set(pins) <= set((ROOT / "constraints.txt").read_text().split())
    # The workflow's own start-up is not a job's concern.
    launching = {"filelock", "platformdirs", "psutil", "pygments", "typer"}
    required = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    names = {name for name, _ in (line.split(">=") for line in required) if "snakemake" not in name}
    assert {pin.split("==")[0].lower() for pin in pins} == set(map(str.lower, names)) - launching


def test_regularizers_share_the_pilot_and_a_later_one_reruns_no_other(tmp_path):
    def run(*regularizers):
        write_study(tmp_path / "s.yaml", regularizers=regularizers, selectors=["pilot"])
        return planned_jobs(snakemake(tmp_path, "results/s/results.nc", "-C", "studies=s.yaml"))

    first, second = run("l2", "dartr"), run("l2", "dartr", "adaptive")
    assert [(jobs["estimate"], jobs["select"]) for jobs in (first, second)] == [(3, 2), (1, 1)]
    found = regbench.open_results(tmp_path / "results")["error"].squeeze("selector")
    draw = regbench.load_draw(tmp_path / "s.yaml", {"nsr": 0.01}, replicate=4)
    for name in ("l2", "dartr", "adaptive"):
        stored = found.sel(regularizer=name, nsr=0.01, replicate=4).item()
        assert draw.error(draw.solve(name, "pilot").solution) == pytest.approx(stored, rel=1e-6)


def test_the_forecast_of_memory_is_above_what_the_jobs_take_and_near_it(tmp_path):
    problem = {"family": "spectral", "decay": "power", "theta": 4, "modes": 20_000}
    keys = {
        "regularizers": ["adaptive"],
        "selectors": ["pilot"],
        "sweep": {"r": [1]},
        "figures": [],
    }
    write_study(tmp_path / "s.yaml", problem=problem, replicates=30, **keys)
    forecast = int(re.search(r"(\d+) MB", cli("check", "s.yaml", cwd=tmp_path))[1])
    cli("run", "s.yaml", cwd=tmp_path)
    logs = "".join(path.read_text() for path in tmp_path.glob("results/.work/*/logs/*.log"))
    assert forecast / 2 < max(map(int, re.findall(r"(\d+) MB", logs))) < forecast
