import numpy as np
import pytest
import scipy.io
import xarray as xr

import regbench
from regbench.families.particles.family import Particles
from regbench.registry import BUILT_IN
from tests.helpers import cli, noisy_problem, relative


@pytest.fixture
def folder(tmp_path):
    operator, data, _ = noisy_problem()
    scipy.io.savemat(tmp_path / "my data.mat", {"A": operator, "Y": data})
    np.savetxt(tmp_path / "y.csv", data[:, :1].T, delimiter=";")
    return tmp_path


def test_solve_writes_what_python_returns(folder):
    operator, data, _ = noisy_problem()
    output = cli("solve", "my data.mat:A", "y.csv", "-o", "fit.nc", "--plot", "fit.png", cwd=folder)
    fit, stored = regbench.solve(operator, data[:, 0]), xr.load_dataset(folder / "fit.nc")
    np.testing.assert_allclose(stored["solution"], fit.solution)
    np.testing.assert_allclose(stored["upper"], fit.band[1])
    assert stored["prior"] == fit.prior
    assert fit.prior in output
    assert (folder / "fit.png").read_bytes().startswith(b"\x89PNG")

    method = "--regularizer", "{name: fractional, s: 1.5}", "--selector", "lcurve"
    cli("solve", "my data.mat:A", "my data.mat:Y", "--output", "fit.nc", *method, cwd=folder)
    expected = regbench.solve(operator, data, {"name": "fractional", "s": 1.5}, "lcurve")
    np.testing.assert_allclose(xr.load_dataset(folder / "fit.nc")["lam"], expected.lam)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["A.csv", "y.csv", "-o", "f.nc"], "operator: no such file: A.csv"),
        (["my data.mat", "y.csv", "-o", "f.nc"], "name one"),
        (["my data.mat:A", "y.csv", "-o", "y.csv"], "must end in .nc"),
        (["my data.mat:A", "y.csv", "-o", "f.nc", "--plot", "f.bmp"], "must end in"),
        (
            [
                "my data.mat:A",
                "y.csv",
                "-o",
                "f.nc",
                "--selector",
                "discrepancy",
                "--sigma",
                "1e-9",
            ],
            "no solution",
        ),
    ],
)
def test_solve_fails_with_a_message(folder, arguments, message):
    output = cli("solve", *arguments, cwd=folder, succeeds=False)
    assert message in output
    assert "Traceback" not in output
    assert not (folder / "f.nc").exists()


def test_learn_reads_trajectories_by_the_names_of_their_dimensions(tmp_path):
    family = Particles(trajectories=1000, radius=3.0)
    paths = np.concatenate(list(family.simulate(1000, np.random.default_rng(0))))
    dims = "trajectory", "time", "particle", "coordinate"
    dataset = xr.Dataset({"position": (dims, paths)}, {"time": 0.01 * np.arange(6)})
    dataset.transpose(*dims[::-1]).to_netcdf(tmp_path / "paths.nc")
    cli("learn", "particles", "paths.nc", "-o", "fit.nc", "--plot", "fit.pdf", cwd=tmp_path)
    kernel = xr.load_dataset(tmp_path / "fit.nc")["kernel"].sel(distance=slice(0.3, 2))
    assert relative(kernel.values, family.true_kernel(kernel["distance"].values)) < 0.15
    dataset.rename(particle="agent").to_netcdf(tmp_path / "paths.nc")
    output = cli("learn", "particles", "paths.nc", "-o", "fit.nc", cwd=tmp_path, succeeds=False)
    assert "paths.nc: position: has the dimensions" in output


def test_list_names_every_component(tmp_path):
    output = cli("list", cwd=tmp_path)
    assert all(f"  {name}: " in output for names in BUILT_IN.values() for name in names)
    assert 'loss: "self_test"  (strong | self_test)' in cli("list", "mean_field", cwd=tmp_path)


def test_init_never_overwrites(tmp_path):
    (tmp_path / "study.yaml").write_text("mine")
    assert "already exists" in cli("init", cwd=tmp_path, succeeds=False)
    assert (tmp_path / "study.yaml").read_text() == "mine"


def test_solve_takes_bounds_free_columns_and_a_grid(tmp_path):
    operator, data, _ = noisy_problem()
    operator, grid, upper = (
        np.c_[operator, np.ones(40)],
        np.arange(20.0) ** 1.5,
        np.tile([0.9, np.inf], 10),
    )
    for name, values in {"A": operator, "y": data[:, 0], "grid": grid, "upper": upper}.items():
        np.savetxt(tmp_path / f"{name}.csv", values, delimiter=",")
    options = "--bounds", "0,upper.csv", "--free", "20", "--grid", "grid.csv", "--plot", "fit.png"
    cli("solve", "A.csv", "y.csv", "-o", "fit.nc", *options, cwd=tmp_path)
    fit = regbench.solve(operator, data[:, 0], bounds=(0, upper), free=[20], grid=grid)
    stored = xr.load_dataset(tmp_path / "fit.nc")
    np.testing.assert_allclose(stored["solution"], fit.solution, atol=1e-9)
    np.testing.assert_array_equal(stored["grid"], [*grid, np.nan])
    assert stored["upper"][:20:2].max() == 0.9


def test_solve_deblurs_a_picture_file(tmp_path):
    from PIL import Image

    image = np.random.default_rng(0).integers(0, 60_000, (9, 12)).astype(np.uint16)
    Image.fromarray(image).save(tmp_path / "seen.png")
    np.save(tmp_path / "psf.npy", psf := np.outer([1, 4, 1], [1, 4, 1]))
    options = "--boundary", "reflect", "--regularizer", "h1", "--lam", "2", "--plot", "fit.png"
    cli("solve", "psf.npy", "seen.png", "-o", "fit.nc", *options, cwd=tmp_path)
    fit = regbench.solve(regbench.ConvolutionOperator(psf, (9, 12), "reflect"), image, "h1", lam=2)
    np.testing.assert_allclose(
        xr.load_dataset(tmp_path / "fit.nc")["image"], fit.solution.reshape(9, 12)
    )
