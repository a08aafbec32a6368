"""Jumps and spikes: `tv` and `l1` by their optimality conditions, and what `adaptive` finds."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import regbench
from regbench.families.deconvolution import Deconvolution
from regbench.families.particles.family import Particles
from tests.helpers import bell, blur_problem, relative


def steps(u):
    return 0.5 + (u > 0.213) - 1.4 * (u > 0.547) + 0.7 * (u > 0.781)


def assert_subgradient(pulls, values, tolerance):
    """The pulls lie in [−1, 1], and are the signs of the values that are not 0."""
    live = np.abs(values) > 1e-5 * np.abs(values).max()
    assert np.abs(pulls).max() < 1 + tolerance
    np.testing.assert_allclose(pulls[live], np.sign(values[live]), atol=tolerance)


def assert_optimal(name, operator, y, fit, tolerance=1e-6):
    pulls = 2 * operator.T @ (y - operator @ fit.solution) / fit.lam
    if name == "l1":
        assert_subgradient(pulls, fit.solution, tolerance)
    else:
        assert abs(pulls.sum()) < tolerance
        assert_subgradient(-np.cumsum(pulls)[:-1], np.diff(fit.solution), tolerance)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(
    st.integers(0, 2**16),
    st.sampled_from(["tv", "l1"]),
    st.floats(-3, 0.5),
    st.sampled_from([8, 30]),
)
def test_a_fixed_lambda_satisfies_the_optimality_conditions(seed, name, log_lam, rows):
    rng = np.random.default_rng(seed)
    operator, y = rng.standard_normal((rows, 15)), 3 * rng.standard_normal(rows)
    assert_optimal(name, operator, y, regbench.solve(operator, y, name, lam=10**log_lam))


@pytest.mark.parametrize("selector", ["pilot", "bic", "gcv", "cv"])
@pytest.mark.parametrize("name", ["tv", "l1"])
def test_a_chosen_lambda_satisfies_them_too(name, selector):
    operator, y, _, _ = blur_problem(steps)
    assert_optimal(name, operator, y, regbench.solve(operator, y, name, selector), 1e-4)


@pytest.mark.parametrize("name", ["tv", "l1"])
def test_past_the_exact_size_the_iteration_satisfies_them(name):
    rng = np.random.default_rng(0)
    operator = rng.standard_normal((300, 620))
    y = operator @ steps(np.linspace(0, 1, 620)) + rng.standard_normal(300)
    assert_optimal(name, operator, y, regbench.solve(operator, y, name, lam=300.0), 1e-3)


def test_the_lasso_on_the_identity_is_soft_thresholding_with_its_degrees_of_freedom():
    y = np.random.default_rng(0).standard_normal(50) * np.repeat([1, 8], [40, 10])
    fit = regbench.solve(np.eye(50), y, "l1", "upre", sigma=1.0)
    np.testing.assert_allclose(
        fit.solution, np.sign(y) * np.maximum(abs(y) - fit.lam / 2, 0), atol=1e-10
    )
    halves = fit.curve.lam[:-1, None] / 2
    stein = (np.minimum(abs(y), halves) ** 2 + 2 * (abs(y) > halves)).sum(axis=1)
    np.testing.assert_allclose(fit.curve.criterion[:-1], stein)
    positive = regbench.solve(np.eye(50), y, "l1", lam=2.0, bounds=(0, np.inf))
    np.testing.assert_allclose(positive.solution, np.maximum(y - 1, 0), atol=1e-10)


@pytest.mark.parametrize("bounds", [None, (0.1, 0.8)])
def test_total_variation_of_an_image_closes_the_duality_gap(bounds):
    """Projected gradient ascent on the dual gives a floor under the objective."""
    rng, lam = np.random.default_rng(0), 0.5
    y = np.pad(np.ones((4, 5)), ((3, 2), (2, 4))) + 0.2 * rng.standard_normal((9, 11))

    def gradient(c):
        return np.array([np.diff(c, axis=0, append=c[-1:]), np.diff(c, axis=1, append=c[:, -1:])])

    dual = np.zeros((2, *y.shape))
    for _ in range(20_000):
        divergence = np.diff(dual[0], axis=0, prepend=0) + np.diff(dual[1], axis=1, prepend=0)
        c = np.clip(y + lam / 2 * divergence, *(bounds or (-np.inf, np.inf)))
        dual += gradient(c) / (2.1 * lam)
        dual /= np.maximum(np.hypot(*dual), 1)
    floor = np.sum((c - y) ** 2) + lam * np.sum(dual * gradient(c))
    fit = regbench.solve(np.eye(99), y.ravel(), "tv", lam=lam, shape=y.shape, bounds=bounds)
    found = fit.solution.reshape(y.shape)
    objective = np.sum((found - y) ** 2) + lam * np.hypot(*gradient(found)).sum()
    assert objective == pytest.approx(floor, rel=1e-5)


@pytest.mark.parametrize("unknowns", [70, 400])
@pytest.mark.parametrize("bounds", [None, (0, np.inf)])
def test_the_default_finds_jumps_inside_cells_and_says_so(unknowns, bounds):
    operator, data, truth, _ = blur_problem(steps, unknowns, nsr=0.005, draws=6)
    fit, rival = (
        regbench.solve(operator, data, *m, bounds=b)
        for m, b in (((), bounds), (("tv", "bic"), None))
    )
    assert np.mean([prior.startswith(("jumps", "fronts")) for prior in fit.prior]) > 0.5
    assert relative(fit.solution, truth[:, None]) < 1.25 * relative(rival.solution, truth[:, None])
    np.testing.assert_allclose(fit.residual, np.linalg.norm(operator @ fit.solution - data, axis=0))


@pytest.mark.parametrize("bounds", [None, (0, np.inf)])
def test_the_default_finds_spikes_and_says_so(bounds):
    operator, _, _, _ = blur_problem(steps)
    truth, rng = np.zeros(70), np.random.default_rng(0)
    truth[[9, 30, 36, 58]] = 1, 0.6, 1.3, 0.8
    data = (clean := operator @ truth)[:, None] + 0.002 * clean.max() * rng.standard_normal(
        (100, 6)
    )
    fit, rival = (
        regbench.solve(operator, data, bounds=bounds),
        regbench.solve(operator, data, "l1", "bic"),
    )
    assert set(fit.prior) == {"spikes"}
    assert relative(fit.solution, truth[:, None]) < relative(rival.solution, truth[:, None])


def test_a_steep_wall_is_no_staircase():
    family = Particles(model="lennard_jones", basis="hats", intervals=60, trajectories=256)
    fits = [regbench.solve_problem(problem) for problem in family.generate(12)]
    assert not [prior for fit in fits for prior in fit.prior if prior.startswith("jumps")]


def test_jumps_on_a_slope_are_found_too():
    operator, y, truth, _ = blur_problem(lambda u: np.sin(3 * u) + (u > 0.613), nsr=0.002)
    fit = regbench.solve(operator, y)
    assert fit.prior == "jumps on a smooth background"
    assert relative(fit.solution, truth) < 0.3 * relative(
        regbench.solve(operator, y, "h1").solution, truth
    )


def test_jumps_are_found_on_an_operator_too_large_to_factor():
    [problem] = Deconvolution(n=6000, truth="steps").generate()
    fit = regbench.solve_problem(problem, single=True)
    assert fit.prior.startswith("jumps")
    assert fit.error < 0.02 * problem.truth.norm


@pytest.mark.parametrize("width", [0.03, 0.1, 0.3])
@pytest.mark.parametrize("nsr", [0.03, 0.001])
@pytest.mark.parametrize(
    "shape",
    [
        lambda u: np.sin(7 * u) + u,
        lambda u: bell(u, 0.45, 0.08),
        lambda u: 1 / (1 + 40 * (u - 0.3) ** 2),
    ],
)
def test_the_default_invents_no_spikes_and_hardly_a_jump_in_a_smooth_truth(shape, nsr, width):
    operator, data, _, _ = blur_problem(shape, width=width, nsr=nsr, draws=20)
    priors = regbench.solve(operator, data).prior
    assert not any(prior.startswith("spikes") for prior in priors)
    assert sum(prior.startswith("jumps") for prior in priors) <= 2


def test_narrow_peaks_in_one_part_are_not_taken_for_noise():
    """Abel's equation with counting noise. As `local` noise, they left an error of 0.9."""
    r, rng = np.arange(300) + 0.5, np.random.default_rng(0)
    operator = 2 * np.diff(np.sqrt(np.maximum(np.arange(301.0) ** 2 - r[:, None] ** 2, 0)), axis=1)
    truth = sum(bell(r, centre, 0.7) * (centre / 130) ** 3 for centre in np.linspace(60, 220, 17))
    y = rng.poisson(operator @ truth + 0.05)
    assert relative(regbench.solve(operator, y).solution, truth) < 0.6


@pytest.mark.parametrize("lam", [0.01, 30, 1e5])
@pytest.mark.parametrize("name", ["tv", "l1"])
def test_bounds_hold_an_absolute_penalty_at_any_lambda(name, lam):
    operator, y, _, _ = blur_problem(steps, unknowns=40)
    free, wide, tight = (
        regbench.solve(operator, y, name, lam=lam, bounds=b) for b in (None, (-99, 99), (0.3, 1))
    )
    np.testing.assert_array_equal(wide.solution, free.solution)

    def objective(c):
        return np.sum((operator @ c - y) ** 2) + lam * np.abs(np.diff(c, int(name == "tv"))).sum()

    rng = np.random.default_rng(0)
    others = (
        free.solution,
        *(tight.solution + 0.01 * np.cumsum(rng.standard_normal((50, 40)), axis=1)),
    )
    assert objective(tight.solution) <= (1 + 1e-5) * min(objective(c.clip(0.3, 1)) for c in others)


def test_the_scale_of_a_free_column_does_not_matter_to_an_iteration():
    operator, y, _, _ = blur_problem(steps, unknowns=40)
    small, large = (
        regbench.solve(
            np.c_[np.full(100, scale), operator], y + 3, "tv", "gcv", bounds=(0, np.inf), free=[0]
        )
        for scale in (1, 1e8)
    )
    assert relative(large.solution[1:], small.solution[1:]) < 1e-3


@pytest.mark.parametrize("nsr", [0, 1e-10])
def test_exact_smooth_data_get_no_features(nsr):
    operator, _, truth, _ = blur_problem(lambda u: bell(u, 0.4, 0.07), unknowns=60, rows=80)
    fit = regbench.solve(
        operator, operator @ truth + nsr * np.random.default_rng(0).standard_normal(80)
    )
    assert relative(fit.solution, truth) < 1e-6
