"""What reruns, and what does not, through real Snakemake."""

import os
import shutil
import sys

import numpy as np
import pytest
import xarray as xr
from regbench.study.workflow import plan_study

import regbench
from tests.helpers import ROOT, cli, command, compute, noisy_problem, planned_jobs, write_study

AFTER_SELECTION = {"aggregate": 1, "table": 1, "figures": 1, "page": 1}
OWN_MATRIX = {"family": "matrix", "operator": "A.npy", "truth": "x.npy"}


def snakemake(project, *arguments, **options):
    # The copy's own source comes first, so that a test can edit it.
    environment = os.environ | {"PYTHONPATH": str(project / "src")}
    arguments = sys.executable, "-m", "snakemake", "--cores", "2", *arguments
    return command(*arguments, cwd=project, env=environment, **options)


def pending(project):
    return planned_jobs(snakemake(project, "--dry-run"))


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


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
    shutil.rmtree(project / "results" / ".work")
    study = project / "config/studies/first.yaml"
    study.write_text("# a comment\n" + study.read_text())
    assert pending(project) == {}


def test_a_new_study_is_a_file_and_a_name(project):
    write_study(project / "config/studies/third.yaml", seed=3)
    edit(project / "config/config.yaml", "second", "second, third")
    own = dict.fromkeys(["generate", "describe", "estimate", "select", "publish_third"], 1)
    assert pending(project) == own | AFTER_SELECTION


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
    xr.testing.assert_identical(regbench.open_results(project / "results/first"), before)


def test_a_new_regularizer_does_not_regenerate_data(finished):
    study = finished / "config/studies/first.yaml"
    write_study(study, regularizers=["dartr", "l2"])
    try:
        assert (
            pending(finished) == {"estimate": 1, "select": 1, "publish_first": 1} | AFTER_SELECTION
        )
    finally:
        write_study(study)


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("src/regbench/problems/classic.py", {"generate": 1, "estimate": 1, "select": 1}),
        ("src/regbench/selectors/gcv.py", {"select": 2}),
        ("src/regbench/core/compression.py", {"estimate": 2, "select": 2}),
        ("config/studies/brownian.py", {"estimate": 1, "select": 1}),
        ("src/regbench/problems/particles.py", {}),
    ],
)
def test_editing_code_reruns_what_it_affects(project, file, expected):
    with (project / file).open("a") as source:
        source.write("EDITED = True\n")
    jobs = pending(project)
    assert {
        rule: jobs[rule] for rule in ("generate", "estimate", "select") if rule in jobs
    } == expected


def test_an_input_file_counts_by_its_content(project):
    truth = project / "config/studies/x.npy"
    dated = truth.stat()
    truth.touch()
    assert pending(project) == {}
    np.save(truth, 2 * np.load(truth))
    os.utime(truth, ns=(dated.st_atime_ns, dated.st_mtime_ns))
    jobs = pending(project)
    assert (jobs["generate"], "publish_second" in jobs, "publish_first" in jobs) == (1, True, False)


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
    assert planned_jobs(output)["generate"] == 3
    xr.testing.assert_identical(regbench.open_results(tmp_path / "b/results"), whole)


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


@pytest.mark.parametrize("name", ["s/figures/mine.svg", "leaderboard/notes.txt", "index.html"])
def test_a_file_of_the_users_is_never_replaced(name, tmp_path):
    write_study(tmp_path / "s.yaml")
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("mine")
    output = cli("run", "s.yaml", "--results", ".", cwd=tmp_path, succeeds=False)
    assert f"{name}: is not regbench's" in output
    assert (tmp_path / name).read_text() == "mine"


def test_a_data_file_that_own_code_opens_counts_by_its_content(tmp_path):
    (tmp_path / "reader.py").write_text(
        "import pathlib, numpy, regbench\n"
        "class Reader(regbench.LinearFamily):\n"
        "    def model(self, rng):\n"
        "        truth = numpy.load(pathlib.Path(__file__).with_name('x.npy'))\n"
        "        return regbench.Model.of_matrix(numpy.tri(4), truth)\n"
    )
    study = write_study(tmp_path / "s.yaml", problem={"family": "reader:Reader"})
    receipts = set()
    for scale in (1, 2, 1):
        np.save(tmp_path / "x.npy", scale * np.ones(4))
        receipts.add(plan_study(study, tmp_path, tmp_path).receipt)
    assert len(receipts) == 2
