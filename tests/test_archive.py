import io
import shutil

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import regbench
from regbench import InputError
from regbench.io import archive as container
from regbench.io.archive import read_archive, write_archive
from regbench.io.results import dataset_sources
from regbench.study import archiving
from regbench.study.redrawing import redraw
from regbench.study.settings import read_settings
from tests.helpers import ROOT, assert_same_bits, cli, compute, noisy_problem, write_study

REFERENCE = ROOT / "results" / "reference.zip"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    sweep = {"nsr": [0.1, 0.01, 0.001], "n": [8, 16]}
    study = write_study(folder / "s.yaml", sweep=sweep, figures=["estimates"])
    compute(study, folder / "results", last_stage="publish")
    archiving.archive(folder / "results", folder / "s.zip")
    return folder


def test_an_archive_holds_the_results_and_a_study_that_makes_them_again(folder, tmp_path):
    original = regbench.open_results(folder / "results")
    xr.testing.assert_identical(regbench.open_results(folder / "s.zip"), original)
    redraw(folder / "s.zip", tmp_path / "new")
    for name in ("rates.csv", "rates.tex", "summary.csv", "figures/estimates.png"):
        assert (tmp_path / "new/s" / name).read_bytes() == (
            folder / "results/s" / name
        ).read_bytes()
    (tmp_path / "new/s/s.yaml").rename(tmp_path / "s.yaml")
    assert_same_bits(regbench.open_results(compute(tmp_path / "s.yaml", tmp_path)), original)
    with pytest.raises(InputError, match="not empty"):
        redraw(folder / "s.zip", tmp_path / "new")


def test_every_changed_byte_fails_verification(tmp_path):
    path = tmp_path / "a.zip"
    write_archive(path, {"s/rates.csv": b"slope\n0.5\n"}, {"studies": {}})
    intact = path.read_bytes()
    assert read_archive(path)[1] == {"s/rates.csv": b"slope\n0.5\n"}
    flipped = [intact[:i] + bytes([intact[i] ^ 1]) + intact[i + 1 :] for i in range(len(intact))]
    for damaged in [*flipped, intact[:-1], intact + b"\n", b"\n" + intact]:
        path.write_bytes(damaged)
        with pytest.raises(InputError, match=r"a\.zip"):
            read_archive(path)
    assert "error: a.zip" in cli("verify", "a.zip", cwd=tmp_path, succeeds=False)


def test_a_newer_format_is_refused(folder, tmp_path, monkeypatch):
    regbench.open_results(folder / "s.zip").assign_attrs(format_version=3).to_netcdf(
        tmp_path / "r.nc"
    )
    monkeypatch.setattr(container, "FORMAT_VERSION", 3)
    write_archive(tmp_path / "a.zip", {}, {"studies": {}})
    for name in ("r.nc", "a.zip"):
        with pytest.raises(InputError, match=r"format version 3.*upgrade"):
            regbench.open_results(tmp_path / name)


@pytest.mark.parametrize(
    "study", ["../escape", "a/../../escape", "{absolute}/escape", "..\\escape"]
)
def test_unpacking_stays_in_its_folder(study, tmp_path):
    study = study.format(absolute=tmp_path)
    write_archive(tmp_path / "a.zip", {f"{study}/results.nc": b"x"}, {"studies": {study: {}}})
    with pytest.raises(InputError, match="outside its folder"):
        redraw(tmp_path / "a.zip", tmp_path / "new")
    assert [path.name for path in tmp_path.iterdir()] == ["a.zip"]


def test_compare_finds_a_difference_past_the_tolerance(folder, tmp_path):
    dataset = regbench.open_results(folder / "results")
    dataset["error"][1, 0, 0, 1, 4] *= 1.001
    (tmp_path / "s").mkdir()
    dataset.to_netcdf(tmp_path / "s/results.nc")
    assert not (archiving.compare(folder / "s.zip", tmp_path, 1e-2).differences)
    output = cli("compare", folder / "s.zip", tmp_path, cwd=tmp_path, succeeds=False)
    assert "s: error: 1 of 72 values differ; most at nsr=0.01, n=8," in output
    assert "selector=oracle, replicate=4" in output


def test_a_rounded_archive_keeps_its_digits(folder, tmp_path):
    archiving.archive(folder / "results", tmp_path / "small.zip", digits=3)
    exact, rounded = (
        regbench.open_results(p)["lam"] for p in (folder / "s.zip", tmp_path / "small.zip")
    )
    assert 0 < np.abs(rounded / exact - 1).max() < 1e-3
    assert not (archiving.compare(folder / "s.zip", tmp_path / "small.zip", 0).differences)


def test_the_reference_archive_opens_whole_and_is_current(tmp_path):
    assert REFERENCE.stat().st_size < 5_000_000
    studies = read_settings({"project": str(ROOT)}).studies
    assert sorted(dataset_sources(REFERENCE)) == sorted(studies)
    for name in ("fredholm_sine", "toeplitz"):
        fresh = regbench.open_results(compute(ROOT / f"config/studies/{name}.yaml", tmp_path))
        stored = regbench.open_results(REFERENCE, name)
        assert set(stored.data_vars) == set(fresh.data_vars)
        xr.testing.assert_allclose(stored["error"], fresh["error"], rtol=0.1)
        # As for `compare`: the CPU shapes the fits that are marked so, and only those.
        is_resolved = stored["rounding_limited"] != 1
        assert is_resolved.mean() > 0.9
        errors = (dataset["error"].where(is_resolved) for dataset in (stored, fresh))
        xr.testing.assert_allclose(*errors, rtol=1e-3)


def test_paths_are_taken_for_what_they_lead_to(folder, tmp_path):
    assert archiving.archive(folder / "results/s/figures/..", tmp_path / "a.zip").studies == ["s"]
    (tmp_path / "before.nc").write_bytes((folder / "results/s/results.nc").read_bytes())
    assert not (archiving.compare(tmp_path / "before.nc", tmp_path / "a.zip", 0).differences)


def test_format_1_opens_whole_and_is_drawn_again(tmp_path):
    """The archive was written by release 0.1.0, and is never to be replaced."""
    path = ROOT / "tests/data/format1.zip"
    manifest, members = read_archive(path)
    assert manifest["format_version"] == 1
    redraw(path, tmp_path / "new")
    for name in ("decay", "pairs"):
        (tmp_path / "raw.nc").write_bytes(members[f"{name}/results.nc"])
        raw, opened = xr.load_dataset(tmp_path / "raw.nc"), regbench.open_results(path, name)
        xr.testing.assert_equal(opened, raw)
        assert raw.attrs.items() <= opened.attrs.items()
        assert (tmp_path / "new" / name / "figures/captions.json").read_text() != "{}"
    then = pd.read_csv(io.BytesIO(members["decay/rates.csv"]))
    now = pd.read_csv(tmp_path / "new/decay/rates.csv")
    keys = ["regularizer", "selector", "quantity"]
    both = then.merge(now, on=keys, suffixes=("_then", ""), validate="one_to_one")
    assert len(both) == len(then)
    alike = both.query("fit_points == fit_points_then and theory != 'its oracle'")
    assert len(alike) > len(then) / 2
    np.testing.assert_allclose(alike["slope"], alike["slope_then"], rtol=1e-5)
    theorems = both.dropna(subset="predicted_then")
    np.testing.assert_allclose(theorems["predicted"], theorems["predicted_then"], rtol=1e-5)
    board = pd.read_csv(tmp_path / "new/leaderboard/leaderboard.csv").set_index("method")["needs"]
    assert board[["tsvd(rank=5) / fixed", "l2 / oracle", "dartr / discrepancy"]].tolist() == [
        "data", "truth", "noise level",
    ]  # fmt: skip
    again = compute(tmp_path / "new/pairs/pairs.yaml", tmp_path / "again")
    differences, notes = archiving.compare(tmp_path / "new/pairs", again, 1e-6)
    assert (differences, next(iter(notes))) == ([], "the code differs")


def test_an_archive_runs_elsewhere_with_its_own_modules_and_inputs(tmp_path):
    home, (operator, _, truth) = tmp_path / "home", noisy_problem()
    (home / "studies/parts").mkdir(parents=True)
    np.savez(home / "far.npz", A=operator)
    np.save(home / "studies/x.npy", truth)
    xr.DataArray(0.01, name="lam").to_netcdf(home / "studies/lam.nc")
    (home / "studies/parts/steps.py").write_text("from numpy.linalg import solve")
    (home / "studies/private.py").write_text("never imported")
    (home / "studies/mine.py").write_text(
        "import pathlib, netCDF4, numpy as np\n"
        "def ridge(A, y):\n"
        "    from parts.steps import solve\n"
        "    with netCDF4.Dataset(pathlib.Path(__file__).with_name('lam.nc')) as file:\n"
        "        return solve(A.T @ A + float(file['lam'][...]) * np.eye(20), A.T @ y)\n"
    )
    problem = {"family": "matrix", "operator": "../far.npz:A", "truth": "x.npy"}
    study = write_study(home / "studies/s.yaml", problem=problem, regularizers=["mine:ridge"])
    compute(study, home / "results", last_stage="publish")
    (home / "studies/mine.py").write_text("edited since the run")
    assert archiving.archive(home / "results", tmp_path / "a.zip").notes == []
    shutil.rmtree(home)
    assert "s/private.py" not in read_archive(tmp_path / "a.zip")[1]
    redraw(tmp_path / "a.zip", tmp_path / "elsewhere")
    again = compute(tmp_path / "elsewhere/s/s.yaml", tmp_path / "again")
    assert regbench.open_results(again)["error"].notnull().all()
    assert archiving.compare(tmp_path / "a.zip", again, 1e-12) == ([], {})


def test_a_renamed_study_is_archived_once(tmp_path):
    for name in ("kept", "before"):
        compute(write_study(tmp_path / f"{name}.yaml"), tmp_path / "results", last_stage="report")
    renamed = (tmp_path / "before.yaml").rename(tmp_path / "after.yaml")
    compute(renamed, tmp_path / "results", last_stage="report")
    studies, [note] = archiving.archive(tmp_path / "results", tmp_path / "a.zip")
    assert studies == ["after", "kept"]
    assert note.startswith("Left out before")


def test_compare_ignores_time_and_rounding_and_names_other_code(folder, tmp_path):
    exact = regbench.open_results(folder / "results")
    exact["residual"][0, 0, 0, 0, 0] = 1e-14
    other = exact.copy(deep=True).assign_attrs(code_hash="other")
    other["residual"][0, 0, 0, 0, 0] = 3e-14
    other["seconds"] *= 5
    exact.to_netcdf(tmp_path / "a.nc")
    other.to_netcdf(tmp_path / "b.nc")
    assert "Note: the code differs" in cli("compare", "a.nc", "b.nc", cwd=tmp_path)
    other["residual"][0, 0, 0, 0, 0] = 1e-4
    other["lam"][0, 0, 0, 0, 1] *= 1.1
    other.to_netcdf(tmp_path / "b.nc")
    assert len(archiving.compare(tmp_path / "a.nc", tmp_path / "b.nc", 1e-4).differences) == 2
