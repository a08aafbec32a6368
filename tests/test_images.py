"""Convolutions and images: against SciPy, against the dense matrix, and against closed forms."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage
from scipy.sparse.linalg import LinearOperator

import regbench
from regbench.candidates import binned
from regbench.families.image.family import Image
from regbench.families.image.operators import detectors, point_spread
from regbench.families.relaxation import Relaxation
from regbench.registry import BUILT_IN
from regbench.report.example_figures import estimate_figures
from regbench.report.view import View
from tests.helpers import compute, relative, write_study

MODES = {"periodic": "wrap", "reflect": "reflect", "zero": "constant"}


def blurred(boundary="periodic", n=14, phantom="scene", **parameters):
    [problem] = Image(phantom=phantom, n=n, boundary=boundary, **parameters).generate()
    return problem.design.operator, problem.data[:, 0], problem.truth.coefficients, problem.sigma


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.integers(2, 7), st.integers(1, 7)), min_size=1, max_size=3),
    st.sampled_from(list(MODES)),
)
def test_a_convolution_is_that_of_ndimage_and_has_its_adjoint(sides, boundary):
    rng = np.random.default_rng(0)
    image, psf = (rng.standard_normal(shape) for shape in zip(*sides, strict=True))
    operator = regbench.ConvolutionOperator(psf, image.shape, boundary)
    assert isinstance(operator, LinearOperator)
    expected = ndimage.convolve(image, psf, mode=MODES[boundary])
    np.testing.assert_allclose(operator @ image.ravel(), expected.ravel(), atol=1e-11)
    units = np.eye(image.size)
    np.testing.assert_allclose(operator.T @ units, (operator @ units).T, atol=1e-11)


@pytest.mark.parametrize(
    "selector", [name for name in BUILT_IN["selector"] if name not in ("apriori", "pilot")]
)
@pytest.mark.parametrize("name", ["l2", "dartr", "h1", "h2", "landweber", "iterated-tikhonov"])
def test_every_filter_and_rule_is_the_same_along_waves_as_on_the_dense_matrix(name, selector):
    operator, y, truth, sigma = blurred("reflect", width=0.9)
    options = {"sigma": 1.3 * sigma, "truth": truth, "shape": (14, 14)}
    waves, formed = (
        regbench.solve(A, y, name, selector, **options) for A in (operator, operator @ np.eye(196))
    )
    assert waves.problem.design.has_waves
    assert relative(waves.solution, formed.solution) < 1e-5
    assert waves.residual == pytest.approx(formed.residual, rel=1e-4)


@pytest.mark.parametrize("order", [0, 1, 2])
def test_a_lopsided_periodic_blur_solves_the_normal_equations(order):
    rng = np.random.default_rng(0)
    operator, y = regbench.ConvolutionOperator(rng.random((3, 4)), (6, 7)), rng.standard_normal(42)
    laplacian = -np.array(
        [ndimage.laplace(u.reshape(6, 7), mode="wrap").ravel() for u in np.eye(42)]
    )
    matrix = operator @ np.eye(42)
    expected = np.linalg.solve(
        matrix.T @ matrix + 0.7 * np.linalg.matrix_power(laplacian, order), matrix.T @ y
    )
    fit = regbench.solve(operator, y.reshape(6, 7), ["l2", "h1", "h2"][order], lam=0.7)
    np.testing.assert_allclose(fit.solution, expected, atol=1e-11)


@pytest.mark.parametrize(
    "selector",
    [
        "gcv",
        "robust-gcv",
        "likelihood",
        "lcurve",
        "discrepancy",
        "upre",
        "oracle",
        "oracle-mean",
        "quasi-optimality",
        "balancing",
    ],
)
@pytest.mark.parametrize("name", ["dartr", "h1", "iterated-tikhonov"])
def test_binning_the_modes_hardly_moves_a_choice(name, selector, monkeypatch):
    operator, y, truth, sigma = blurred(n=70, nsr=0.03)
    summed = regbench.solve(operator, y, name, selector, sigma=sigma, truth=truth)
    monkeypatch.setattr(binned, "MOST_MODES", np.inf)
    exact = regbench.solve(operator, y, name, selector, sigma=sigma, truth=truth)
    assert (
        relative(summed.solution, exact.solution) < 1e-2
    )  # the grids' ends differ, and some rules step


def test_a_large_image_forms_nothing():
    operator, y, truth, _ = blurred(n=160)
    tracemalloc.start()
    fits = [
        regbench.solve(operator, y, *method)
        for method in ((), ("h1", "likelihood"), ("tsvd", "gcv"))
    ]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 120 * y.nbytes
    assert fits[0].prior == "jumps, by total variation"
    assert relative(fits[0].solution, truth) < 0.9 * relative(fits[1].solution, truth)
    assert relative(fits[2].solution, truth) < relative(y, truth)


def test_zero_edges_are_iterated_to_the_solution_of_the_normal_equations():
    operator, y, _, _ = blurred("zero", n=72)
    fit = regbench.solve(operator, y, "h1", "gcv")
    curvature = -ndimage.laplace(fit.solution.reshape(72, 72)).ravel()
    assert relative(fit.lam * curvature, operator.T @ (y - operator @ fit.solution)) < 1e-4


@pytest.mark.parametrize("boundary", list(MODES))
@pytest.mark.parametrize(
    ("phantom", "prior"), [("shapes", "jumps"), ("blobs", ("laplacian", "h2")), ("stars", "spikes")]
)
def test_the_default_tells_edges_from_smooth_pictures_and_stars(phantom, prior, boundary):
    operator, y, truth, _ = blurred(boundary, 48, phantom, nsr=0.05)
    fit = regbench.solve(operator, y, bounds=(0, np.inf) if boundary == "reflect" else None)
    assert fit.prior.startswith(prior)
    assert boundary != "reflect" or fit.band[0].min() >= 0
    assert relative(fit.solution, truth) < 1.1 * relative(
        regbench.solve(operator, y, "h1", "gcv").solution, truth
    )


def test_a_volume_and_a_long_signal_are_deblurred():
    for shape in ((14, 14, 14), (20_000,)):
        truth = np.prod(np.sin(2 * np.pi * np.indices(shape) / shape[0]), axis=0).ravel()
        operator = regbench.ConvolutionOperator(np.ones((3,) * len(shape)), shape)
        y = operator @ truth + 0.3 * np.random.default_rng(0).standard_normal(truth.size)
        assert relative(regbench.solve(operator, y).solution, truth) < 0.03


def test_a_grid_that_is_a_lattice_is_that_shape():
    operator, y, _, _ = blurred()
    matrix, points = operator @ np.eye(196), np.indices((14, 14)).reshape(2, -1).T[:, ::-1] * 0.3
    by_grid, by_shape = (
        regbench.solve(matrix, y, "h2", "gcv", **k) for k in ({"grid": points}, {"shape": (14, 14)})
    )
    np.testing.assert_allclose(by_grid.solution, by_shape.solution)


def test_a_fit_of_an_image_is_drawn_and_stored_as_one():
    operator, y, _, _ = blurred()
    fit = regbench.solve(operator, y, "h1", "gcv")
    image = fit.solution.reshape(14, 14)
    np.testing.assert_array_equal(fit.plot().axes[0].images[0].get_array(), image)
    np.testing.assert_array_equal(fit.to_dataset()["image"], image)


def test_a_disc_projects_to_its_chords():
    [problem] = Image(phantom="disc", n=60, operator="tomography", angles=7, nsr=0).generate()
    count, radius = detectors((60, 60)), 18
    edges = np.clip(np.arange(count + 1) - count / 2, -radius, radius)
    chords = np.diff(edges * np.sqrt(radius**2 - edges**2) + radius**2 * np.arcsin(edges / radius))
    for data, tolerance in (
        (problem.data, 0.005),
        (problem.design.operator @ problem.truth.coefficients, 0.01),
    ):
        assert relative(data.ravel(), np.tile(chords, 7)) < tolerance
    np.testing.assert_allclose(problem.design.operator.sum(axis=0), 7, rtol=1e-5)


@pytest.mark.parametrize(("kind", "variance"), [("gaussian", 18), ("disc", 4.5), ("motion", 3.12)])
def test_a_psf_has_the_spread_of_its_shape(kind, variance):
    psf = point_spread(kind, 3.0)
    lags = np.arange(len(psf)) - len(psf) // 2
    assert psf.sum() == pytest.approx(1)
    assert np.sum(psf * (lags**2 + lags[:, None] ** 2)) == pytest.approx(variance + 1 / 6, rel=0.02)


@pytest.mark.parametrize("kernel", ["decay", "impedance", "abel"])
def test_one_narrow_peak_relaxes_as_a_single_term(kernel):
    family = Relaxation(kernel=kernel, peaks=[[0.6, 0.001, 2.0]], nsr=0)
    t, lifetime = family.times, 10**2.4
    impedance = 2 / (1 + 1j * lifetime / t)
    expected = {
        "decay": 2 * np.exp(-t / lifetime),
        "impedance": np.r_[impedance.real, impedance.imag],
        "abel": 4 * np.log(10) * lifetime / np.sqrt(abs(lifetime**2 - t**2)) * (t < lifetime),
    }[kernel]
    away = np.resize(abs(np.log(t / lifetime)) > 0.3, len(expected))
    assert relative(family.generate()[0].data[away, 0], expected[away]) < 1e-3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.ones(3), (4, 4)), "psf: must have 2 axes"),
        ((np.zeros((3, 3)), (4, 4)), "psf: is all zero"),
        ((np.ones((3, 3)), (4, 4), "mirror"), "boundary: unknown value"),
        ((np.ones((3, 3)), (4, 0)), "shape: must be"),
        ((np.ones((3, 3)), (10**5, 10**5)), "shape: is past the limit"),
    ],
)
def test_a_wrong_convolution_gets_one_clear_message(arguments, message):
    with pytest.raises(regbench.InputError, match=message):
        regbench.ConvolutionOperator(*arguments)


def test_a_study_stores_its_images_whole_and_draws_them(tmp_path):
    study = write_study(
        tmp_path / "s.yaml", problem={"family": "image", "bounds": [0, None]}, sweep={"n": [8, 12]},
        replicates=2, regularizers=["h1", "tsvd"], selectors=["gcv"], figures=["estimates"],
    )  # fmt: skip
    dataset = regbench.open_results(compute(study, tmp_path))
    draw = regbench.load_draw(study, {"n": 8})
    stored = dataset["estimate_image"].sel(n=8, regularizer="h1", selector="gcv").values
    np.testing.assert_allclose(
        stored[:8, :8], draw.solve("h1", "gcv").solution.reshape(8, 8), atol=1e-9
    )
    assert np.isnan(stored[8:]).all()
    assert (dataset["status"].sel(regularizer="tsvd") == 2).all()
    [(figure, _)] = estimate_figures(View(dataset))
    assert sum(len(panel.images) for panel in figure.axes) == 3  # the truth, the data and h1


def test_spikes_in_a_long_blurred_signal_are_found():
    psf, truth = (
        np.exp(-(np.arange(-60, 61) ** 2) / 450),
        30.0 * np.isin(np.arange(1700), [300, 800]),
    )
    operator = regbench.ConvolutionOperator(psf / psf.sum(), 1700, "reflect")
    y = operator @ truth + 0.01 * np.random.default_rng(0).standard_normal(1700)
    assert relative(regbench.solve(operator, y).solution, truth) < 0.05


def test_a_large_offset_does_not_hide_an_image():
    truth = np.pad(np.ones((20, 20)), ((14, 14), (15, 15))).ravel()
    operator = regbench.ConvolutionOperator(np.ones((3, 3)) / 9, (48, 50), "zero")
    y = operator @ (truth + 1e6) + 0.01 * np.random.default_rng(0).standard_normal(2400)
    assert relative(regbench.solve(operator, y).solution - 1e6, truth) < 0.03
