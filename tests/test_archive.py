import numpy as np
import pytest
import xarray as xr

import regbench
from regbench import InputError
from regbench.io import archive as container
from regbench.io.archive import read_archive, write_archive
from regbench.io.results import dataset_sources
from regbench.study import archiving
from regbench.study.settings import read_settings
from tests.helpers import ROOT, cli, compute, write_study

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
    archiving.redraw(folder / "s.zip", tmp_path / "new")
    for name in ("rates.csv", "rates.tex", "summary.csv", "figures/estimates.png"):
        assert (tmp_path / "new/s" / name).read_bytes() == (
            folder / "results/s" / name
        ).read_bytes()
    (tmp_path / "new/s/s.yaml").rename(tmp_path / "s.yaml")
    xr.testing.assert_identical(
        regbench.open_results(compute(tmp_path / "s.yaml", tmp_path)), original
    )
    with pytest.raises(InputError, match="not empty"):
        archiving.redraw(folder / "s.zip", tmp_path / "new")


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
    regbench.open_results(folder / "s.zip").assign_attrs(format_version=2).to_netcdf(
        tmp_path / "r.nc"
    )
    monkeypatch.setattr(container, "FORMAT_VERSION", 2)
    write_archive(tmp_path / "a.zip", {}, {"studies": {}})
    for name in ("r.nc", "a.zip"):
        with pytest.raises(InputError, match=r"format version 2.*upgrade"):
            regbench.open_results(tmp_path / name)


@pytest.mark.parametrize(
    "study", ["../escape", "a/../../escape", "{absolute}/escape", "..\\escape"]
)
def test_unpacking_stays_in_its_folder(study, tmp_path):
    study = study.format(absolute=tmp_path)
    write_archive(tmp_path / "a.zip", {f"{study}/results.nc": b"x"}, {"studies": {study: {}}})
    with pytest.raises(InputError, match="outside its folder"):
        archiving.redraw(tmp_path / "a.zip", tmp_path / "new")
    assert [path.name for path in tmp_path.iterdir()] == ["a.zip"]


def test_compare_finds_a_difference_past_the_tolerance(folder, tmp_path):
    dataset = regbench.open_results(folder / "results")
    dataset["error"][1, 0, 0, 1, 4] *= 1.001
    (tmp_path / "s").mkdir()
    dataset.to_netcdf(tmp_path / "s/results.nc")
    assert not list(archiving.compare(folder / "s.zip", tmp_path, 1e-2))
    output = cli("compare", folder / "s.zip", tmp_path, cwd=tmp_path, succeeds=False)
    assert "s: error: 1 of 72 values differ; most at nsr=0.01, n=8," in output
    assert "selector=oracle, replicate=4" in output


def test_a_rounded_archive_keeps_its_digits(folder, tmp_path):
    archiving.archive(folder / "results", tmp_path / "small.zip", digits=3)
    exact, rounded = (
        regbench.open_results(p)["lam"] for p in (folder / "s.zip", tmp_path / "small.zip")
    )
    assert 0 < np.abs(rounded / exact - 1).max() < 1e-3
    assert not list(archiving.compare(folder / "s.zip", tmp_path / "small.zip", 0))


def test_the_reference_archive_opens_whole_and_is_current(tmp_path):
    assert REFERENCE.stat().st_size < 5_000_000
    studies = read_settings({"project": str(ROOT)}).studies
    assert sorted(dataset_sources(REFERENCE)) == sorted(studies)
    for name in ("fredholm_sine", "toeplitz"):
        fresh = regbench.open_results(compute(ROOT / f"config/studies/{name}.yaml", tmp_path))
        stored = regbench.open_results(REFERENCE, name)
        assert set(stored.data_vars) == set(fresh.data_vars)
        xr.testing.assert_allclose(stored["error"], fresh["error"], rtol=5e-3)


def test_paths_are_taken_for_what_they_lead_to(folder, tmp_path):
    assert archiving.archive(folder / "results/s/figures/..", tmp_path / "a.zip") == ["s"]
    (tmp_path / "before.nc").write_bytes((folder / "results/s/results.nc").read_bytes())
    assert not list(archiving.compare(tmp_path / "before.nc", tmp_path / "a.zip", 0))
