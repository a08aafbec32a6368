"""A published file is current whenever Snakemake says so. Each test compares values."""

import os
import shutil
import sys

import numpy as np
import pytest
import xarray as xr

import regbench
from regbench.workflow import compute as computing
from regbench.workflow.run import Run
from tests.helpers import ROOT, cli, compute, edit, results_of, snakemake, write_study

pytestmark = pytest.mark.slow

DOWNSTREAM = f"""
module regbench:
    snakefile: {str(ROOT / "Snakefile")!r}
    config: {{"studies": ["s.yaml"]}}

use rule * from regbench as regbench_*

rule mine:
    input: "results/s/results.nc", "results/s/figures/error.pdf"
    output: "mine.nc", "mine.pdf"
    shell: "cp {{input[0]}} {{output[0]}} && cp {{input[1]}} {{output[1]}}"
"""
SCALED = """
import numpy as np
def scaled(A, y):
    from helper import factor  # lazily, where no look at the loaded module could find it
    return factor() * np.ones(16)
"""


def asked(folder, **options):
    snakemake(folder, "results/s/results.nc", "--config", "studies=s.yaml", **options)
    return regbench.open_results(folder / "results/s")


def estimate(dataset):
    return dataset["estimate"].values.flat[0]


def test_a_users_rule_follows_an_edit_and_its_undoing(tmp_path):
    (tmp_path / "Snakefile").write_text(DOWNSTREAM)
    figures = []
    for seed, forgets in ((0, False), (1, False), (0, True)):
        write_study(tmp_path / "s.yaml", seed=seed, figures=["error"], leaderboard=forgets)
        if forgets:
            shutil.rmtree(tmp_path / ".snakemake")
            # As a copy may leave them: the stale files are the newest of all.
            for path in [*tmp_path.glob("results/s/**/*.*"), *tmp_path.glob("mine.*")]:
                path.touch()
        snakemake(tmp_path, "mine.nc")
        expected = results_of(tmp_path / "direct", seed=seed)["error"]
        xr.testing.assert_equal(xr.load_dataset(tmp_path / "mine.nc")["error"], expected)
        figures.append((tmp_path / "mine.pdf").read_bytes())
    assert figures[0] == figures[2] != figures[1]
    assert "Nothing to be done" in snakemake(tmp_path, "mine.nc")
    snakemake(tmp_path, "results/leaderboard/heatmap.pdf")
    assert (tmp_path / "results/leaderboard/heatmap.pdf").read_bytes().startswith(b"%PDF")
    output = snakemake(tmp_path, "--show-failed-logs", "results/s/figures/data.pdf", succeeds=False)
    assert "no such figure; they give error.pdf" in output


def test_a_change_in_an_installed_package_reruns_the_fits(tmp_path):
    helper = tmp_path / "venv/site-packages/helper/__init__.py"
    helper.parent.mkdir(parents=True)
    (tmp_path / "mine.py").write_text(SCALED)
    write_study(tmp_path / "s.yaml", regularizers=["mine:scaled"])
    environment = {"PYTHONPATH": str(helper.parents[1])}
    for factor in (2, 3, 4):
        helper.write_text(f"def factor(): return {factor}")
        os.utime(helper, (1e9, 1e9))
        if factor == 4:  # the published folder alone must know
            shutil.rmtree(tmp_path / "results/.work")
        assert estimate(asked(tmp_path, env=environment)) == factor


READER = """
import pathlib, netCDF4, numpy as np, regbench
HERE = pathlib.Path(__file__).parent
LEVEL = np.load(HERE / "level.npy")
class Reader(regbench.LinearFamily):
    def model(self, rng):
        with netCDF4.Dataset(HERE / ("x" + ".nc")) as file:
            return regbench.Model.of_matrix(np.tri(4), np.array(file["x"][:]))
def level(A, y):
    return LEVEL * np.ones(4)
"""


def test_files_that_own_code_opens_count_by_their_content(tmp_path):
    (tmp_path / "reader.py").write_text(READER)
    problem = {"family": "reader:Reader"}
    write_study(tmp_path / "s.yaml", problem=problem, regularizers=["reader:level"])
    for truth, level in ((1.0, 5.0), (2.0, 5.0), (2.0, 6.0)):
        xr.DataArray(np.full(4, truth), name="x").to_netcdf(tmp_path / "x.nc")
        np.save(tmp_path / "level.npy", level)
        found = asked(tmp_path)
        np.testing.assert_allclose(found["error"], level - truth)
    output = snakemake(tmp_path, "results/s/results.nc", "--config", "studies=s.yaml")
    assert "Nothing to be done" in output


def test_a_module_edited_during_a_run_and_restored_gives_the_restored_numbers(tmp_path):
    """The family edits the helper, after the plan and before the method's job loads it."""
    (tmp_path / "mine.py").write_text(SCALED)
    (tmp_path / "helper.py").write_text("def factor(): return 2")
    (tmp_path / "meddler.py").write_text(
        "import pathlib, sys\n"
        "from regbench.families.classic import Classic\n"
        "class Meddler(Classic):\n"
        "    def problems(self, draws):\n"
        "        if 'generate' in sys.argv and pathlib.Path('meddle').exists():\n"
        "            pathlib.Path('helper.py').write_text('def factor(): return 3')\n"
        "        return super().problems(draws)\n"
    )
    problem = {"family": "meddler:Meddler", "n": 16}
    write_study(tmp_path / "s.yaml", problem=problem, regularizers=["mine:scaled"])
    (tmp_path / "meddle").touch()
    assert estimate(asked(tmp_path)) == 3
    (tmp_path / "meddle").unlink()
    edit(tmp_path / "helper.py", "3", "2")
    assert estimate(asked(tmp_path)) == 2


def test_an_edit_and_its_undoing_within_one_job_are_refused(tmp_path):
    (tmp_path / "restless.py").write_text(
        "import pathlib, time, numpy as np\n"
        "def zero(A, y):\n"
        "    time.sleep(0.01)\n"
        "    own = pathlib.Path(__file__)\n"
        "    pathlib.Path(own).chmod(own.stat().st_mode)\n"
        "    return np.zeros(16)\n"
    )
    with pytest.raises(regbench.InputError, match=r"restless\.py: changed while the workflow"):
        results_of(tmp_path, regularizers=["restless:zero"])


def test_results_are_not_assembled_from_two_versions_of_a_module(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(SCALED)
    (tmp_path / "helper.py").write_text("def factor(): return 2")
    aggregate = computing.aggregate
    monkeypatch.setattr(
        computing, "aggregate", lambda *p: edit(tmp_path / "helper.py", "2", "3") or aggregate(*p)
    )
    with pytest.raises(regbench.InputError, match=r"helper\.py: changed while the workflow"):
        results_of(tmp_path, regularizers=["mine:scaled"])


@pytest.mark.parametrize(
    "name", ["s/summary.csv", "s/figures/data.png", "leaderboard/by_study.csv", "index.html"]
)
def test_a_file_of_the_users_in_regbenchs_way_is_refused_before_any_job(name, tmp_path):
    write_study(tmp_path / "s.yaml")
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("mine")
    output = cli("run", "s.yaml", "--results", ".", cwd=tmp_path, succeeds=False)
    assert f"{name}: is not regbench's" in output
    assert (tmp_path / name).read_text() == "mine"
    assert not (tmp_path / ".work").exists()


def test_a_forced_run_keeps_notes_and_refuses_to_replace_an_edited_table(tmp_path):
    results = tmp_path / "results"
    compute(write_study(tmp_path / "s.yaml", figures=["error"]), results, last_stage="report")
    notes = [results / name for name in ("s/figures/note.txt", "leaderboard/note.txt", "s/a.csv")]
    for note in notes:
        note.write_text("mine")
    write_study(tmp_path / "s.yaml", figures=["lambda"])
    snakemake(tmp_path, "--forceall", "--config", "studies=s.yaml")
    assert [note.read_text() for note in notes] == ["mine"] * 3
    assert [path.name for path in results.glob("s/figures/*.pdf")] == ["lambda.pdf"]
    (results / "s/rates.tex").write_text("mine now")
    output = snakemake(tmp_path, "--forceall", "--config", "studies=s.yaml", succeeds=False)
    assert "rates.tex: has changed since regbench wrote it" in output
    assert (results / "s/rates.tex").read_text() == "mine now"


def test_a_results_folder_of_the_first_release_is_taken_over(tmp_path):
    old = [
        ".made-0",
        "s/.made-0",
        "s/summary.csv",
        "s/figures/data.png",
        "leaderboard/by_study.csv",
    ]
    for name in [*old, ".work/s/estimate/shard0-l2-0123456789abcdef.pkl"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("old")
    later = tmp_path / "s/figures/error.png"
    later.write_text("mine")
    os.utime(later, (later.stat().st_mtime + 9,) * 2)
    with pytest.raises(regbench.InputError, match=r"error\.png: is not regbench's"):
        compute(write_study(tmp_path / "s.yaml"), tmp_path)
    later.unlink()
    compute(tmp_path / "s.yaml", tmp_path, last_stage="report")
    with (tmp_path / "index.html").open("a") as page:
        page.write("my note")
    with pytest.raises(regbench.InputError, match=r"index\.html: has changed"):
        compute(tmp_path / "s.yaml", tmp_path)
    assert [p for p in tmp_path.rglob("*") if p.is_file() and p.read_bytes() == b"old"] == []


def plan_is_current(folder):
    run = Run({"studies": [str(folder / "s.yaml")], "results": str(folder / "results")}).plan()
    return run.studies["s"].is_published


@pytest.mark.parametrize(
    ("module", "value", "file", "before", "after"),
    [
        ("mine", "float(open(HERE / 'v.txt').read())", "v.txt", None, "2"),
        ("mine", "__import__('late').V", "late.py", None, "V = 2"),
        ("mine", "runpy.run_path(HERE / 'v.py')['V']", "v.py", "V = 1", "V = 2"),
        ("mine", "float(open(HERE / 'v.txt', 'r+').read())", "v.txt", "1", "2"),
        ("mine", "__import__('colorsys').V", "colorsys.py", "V = 1", "V = 2"),
    ],
    ids=["missing file", "missing module", "script", "read and write", "standard name"],
)
def test_whatever_own_code_used_or_missed_reruns_it(
    module, value, file, before, after, tmp_path, monkeypatch
):
    monkeypatch.delitem(sys.modules, "colorsys", raising=False)
    (tmp_path / f"{module}.py").write_text(
        "import pathlib, runpy, numpy as np\nHERE = pathlib.Path(__file__).parent\n"
        f"def f(A, y): return {value} * np.ones(16)"
    )
    study = write_study(tmp_path / "s.yaml", regularizers=f"{module}:f")
    if before:
        (tmp_path / file).write_text(before)
    compute(study, tmp_path / "results", last_stage="publish")
    assert plan_is_current(tmp_path)
    (tmp_path / file).write_text(after)
    assert not plan_is_current(tmp_path)
    assert estimate(regbench.open_results(compute(study, tmp_path / "results"))) == 2


def test_a_methods_own_scratch_files_are_no_inputs(tmp_path):
    (tmp_path / "wrapper.py").write_text(
        "import pathlib, subprocess, numpy as np\n"
        "def copy(A, y):\n"
        "    given, back = (pathlib.Path(__file__).with_name(n) for n in ('in.txt', 'out.txt'))\n"
        "    np.savetxt(given, y)\n"
        "    subprocess.run(['cp', given, back])\n"
        "    return np.loadtxt(back)\n"
    )
    compute(
        write_study(tmp_path / "s.yaml", regularizers="wrapper:copy"),
        tmp_path / "results",
        "publish",
    )
    assert plan_is_current(tmp_path)


def test_a_family_that_uses_the_global_generator_repeats(tmp_path):
    (tmp_path / "careless.py").write_text(
        "import numpy as np, regbench\n"
        "class Careless(regbench.LinearFamily):\n"
        "    def model(self, rng):\n"
        "        return regbench.Model.of_matrix(np.tri(9), np.random.rand(9))\n"
    )
    study = write_study(tmp_path / "s.yaml", problem={"family": "careless:Careless"})
    compute(study, tmp_path / "results", last_stage="publish")
    assert plan_is_current(tmp_path)
    stored = regbench.open_results(tmp_path / "results")["error"].sel(nsr=0.01, selector="gcv")
    fit = regbench.load_draw(study, {"nsr": 0.01}, 3).solve("l2", "gcv")
    assert fit.error == pytest.approx(stored[0, 3].item())
