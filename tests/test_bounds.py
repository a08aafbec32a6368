"""Bounds, free columns and grids, against direct solves and optimality conditions."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import lsq_linear

import regbench
from regbench.families.relaxation import Relaxation
from tests.helpers import bell, blur_problem, measure_of, relative

POSITIVE = 0, np.inf


def penalties(operator):
    n = operator.shape[1]
    rho = measure_of(operator)
    e, w = np.linalg.eigh(operator.T @ operator / np.sqrt(np.outer(rho, rho)))
    return {
        "l2": np.eye(n),
        "l2rho": np.diag(np.sqrt(rho)),
        "dartr": (w / np.sqrt(e)).T * np.sqrt(rho),
        "h1": np.diff(np.eye(n), axis=0),
        "h2": np.diff(np.eye(n), 2, axis=0),
    }


def kkt_gap(operator, y, penalty, lam, c, lower, upper):
    """The gradient, where no bound holds it, over its size at 0."""
    gradient = operator.T @ (operator @ c - y) + lam * penalty.T @ (penalty @ c)
    gradient[(c <= lower) & (gradient > 0) | (c >= upper) & (gradient < 0)] = 0
    return np.abs(gradient).max() / np.abs(operator.T @ y).max()


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.integers(0, 2**16), st.sampled_from(["l2", "l2rho", "dartr", "h1", "h2"]), st.floats(-5, 1)
)
def test_a_bounded_fit_is_the_bounded_least_squares_solution(seed, name, log_lam):
    rng = np.random.default_rng(seed)
    operator, y, lam = rng.standard_normal((20, 12)), rng.standard_normal(20), 10**log_lam
    lower = np.where(rng.random(12) < 0.7, rng.uniform(-0.2, 0.1, 12), -np.inf)
    upper = np.where(rng.random(12) < 0.5, rng.uniform(0.11, 0.3, 12), np.inf)
    penalty = penalties(operator)[name]
    stack = np.vstack([operator, np.sqrt(lam) * penalty]), np.r_[y, np.zeros(len(penalty))]
    fit = regbench.solve(operator, y, name, lam=lam, bounds=(lower, upper))
    np.testing.assert_allclose(
        fit.solution, lsq_linear(*stack, (lower, upper), "bvls").x, atol=1e-8
    )
    assert fit.residual == pytest.approx(np.linalg.norm(operator @ fit.solution - y))


@pytest.mark.parametrize("selector", ["pilot", "gcv", "lcurve", "discrepancy", "cv", "likelihood"])
@pytest.mark.parametrize("name", ["l2", "h2"])
def test_a_chosen_bounded_fit_is_optimal_at_its_lambda_and_gains(name, selector):
    operator, y, truth, sigma = blur_problem(lambda u: bell(u, 0.4, 0.03) + bell(u, 0.6, 0.02))
    fit = regbench.solve(operator, y, name, selector, bounds=POSITIVE, sigma=1.05 * sigma)
    penalty = np.diff(np.eye(len(truth)), 2 * (name == "h2"), axis=0)
    assert fit.solution.min() == 0
    assert kkt_gap(operator, y, penalty, fit.lam, fit.solution, *POSITIVE) < 1e-9 + 1e-17 / fit.lam
    unbounded = regbench.solve(operator, y, name, lam=fit.lam)
    assert relative(fit.solution, truth) < relative(unbounded.solution, truth)


def test_a_large_bounded_fit_is_iterated_to_the_same_optimum():
    operator, y, truth, _ = blur_problem(lambda u: bell(u, 0.4, 0.03), unknowns=640, rows=200)
    fit = regbench.solve(operator, y, "h1", lam=1.0, bounds=(0, 0.9))
    stack = np.vstack([operator, np.diff(np.eye(640), axis=0)]), np.r_[y, np.zeros(639)]
    best = lsq_linear(*stack, (0, 0.9), tol=1e-14).x
    assert fit.status == "ok"
    assert relative(fit.solution, best) < 1e-4
    assert relative(regbench.solve(operator, y, bounds=POSITIVE).solution, truth) < 0.2


@pytest.mark.parametrize(("name", "lam"), [(None, 0), ("h1", 1e-20)])
def test_no_penalty_within_bounds_is_plain_bounded_least_squares(name, lam):
    operator, y, _, _ = blur_problem(lambda u: bell(u, 0.5, 0.1), unknowns=30)
    fit = regbench.solve(operator, y, name, lam=lam, bounds=(0, 0.8))
    assert kkt_gap(operator, y, np.zeros((1, 30)), 0, fit.solution, 0, 0.8) < 1e-10


@pytest.mark.parametrize("seed", range(3))
def test_the_default_gains_from_bounds_and_its_band_keeps_within_them(seed):
    [problem] = Relaxation().generate(1, seed)
    operator, y, truth = problem.design.operator, problem.data[:, 0], problem.truth.coefficients
    fit, free = regbench.solve(operator, y, bounds=POSITIVE), regbench.solve(operator, y)
    low, high = fit.band
    assert free.solution.min() < 0 == fit.solution.min() == low.min()
    assert fit.prior.endswith("local")
    assert np.mean((low <= truth + 1e-3) & (truth <= high)) > 0.85
    assert relative(fit.solution, truth) < relative(free.solution, truth)


def test_bounds_that_do_not_bind_change_nothing():
    operator, y, _, _ = blur_problem(lambda u: 2 + np.sin(5 * u))
    for name in (None, "h1"):
        held, free = (regbench.solve(operator, y, name, bounds=b) for b in ((-50, 50), None))
        assert relative(held.solution, free.solution) < 1e-3


@pytest.mark.parametrize("name", ["l2", "h1", "h2"])
@pytest.mark.parametrize("bounds", [None, POSITIVE])
def test_free_columns_are_neither_penalised_nor_bounded(name, bounds):
    operator, y, _, _ = blur_problem(lambda u: bell(u, 0.5, 0.05), unknowns=30)
    ramp = np.linspace(0, 1, len(y))
    whole, y = (
        np.insert(operator, [4, 30], np.c_[1e6 * ramp**2, np.cos(40 * ramp)], axis=1),
        y - ramp**2,
    )
    penalty = np.insert(
        np.diff(np.eye(30), {"l2": 0, "h1": 1, "h2": 2}[name], axis=0), [4, 30], 0, axis=1
    )
    lower = np.insert(np.full(30, 0.0 if bounds else -np.inf), [4, 30], -np.inf)
    stack = np.vstack([whole, 0.3 * penalty]), np.r_[y, np.zeros(len(penalty))]
    fit = regbench.solve(whole, y, name, lam=0.09, free=[4, 31], bounds=bounds)
    np.testing.assert_allclose(
        fit.solution, lsq_linear(*stack, (lower, np.inf), "bvls").x, atol=1e-8
    )
    assert fit.solution[4] < 0
    assert not len(fit.unexplored)


@pytest.mark.parametrize("unknowns", [60, 300])
@pytest.mark.parametrize(
    "shape", [lambda u: bell(u, 0.5, 0.1), lambda u: 1.0 * (abs(u - 0.5) < 0.2)]
)
def test_the_default_is_blind_to_the_size_of_a_free_offset(shape, unknowns):
    operator, y, truth, _ = blur_problem(shape, unknowns=unknowns, nsr=0.003)
    whole = np.c_[operator, wave := np.cos(np.arange(len(y)))]
    for offset in (3, 3e4):
        solution = regbench.solve(whole, y + offset * wave, free=[-1]).solution
        assert relative(solution[:-1], truth) < 0.08
        assert solution[-1] == pytest.approx(offset, abs=0.02 * np.abs(y).max())


@pytest.mark.parametrize("dimension", [1, 2])
def test_derivatives_use_the_grid_in_any_order(dimension):
    rng = np.random.default_rng(0)
    points = rng.random((40, dimension)) ** 2
    plane, noise = 1 + points @ [3.0, -2.0][:dimension], rng.standard_normal(40)
    flat = regbench.solve(np.eye(40), plane + noise, "h2", lam=1e14, grid=points).solution
    basis = np.c_[np.ones(40), points]
    np.testing.assert_allclose(flat, basis @ np.linalg.lstsq(basis, plane + noise)[0], atol=1e-5)
    level = regbench.solve(np.eye(40), plane, "h1", lam=1e14, grid=points).solution
    np.testing.assert_allclose(level, plane.mean(), atol=1e-6)


def test_the_first_derivative_on_an_uneven_grid_is_the_integral_of_its_square():
    points = np.linspace(0, 1, 200) ** 2
    rough = regbench.Space(np.ones(200), points).roughness(1) @ np.sin(3 * points)
    assert 199 * rough @ rough == pytest.approx(4.5 + 0.75 * np.sin(6), rel=1e-3)


@pytest.mark.parametrize(("count", "dimension"), [(80, 1), (400, 1), (150, 2), (400, 2)])
def test_the_default_uses_scattered_points(count, dimension):
    rng = np.random.default_rng(1)
    points = rng.random((count, dimension))
    truth = np.sin(4 * points.sum(axis=1))
    operator = rng.standard_normal((count // 2, count))
    y = operator @ truth + 0.3 * rng.standard_normal(count // 2)
    assert relative(regbench.solve(operator, y, grid=points).solution, truth) < 0.05
    assert relative(regbench.solve(operator, y).solution, truth) > 0.5


def test_a_method_gets_the_bounds_or_does_not_apply():
    operator, y, _, _ = blur_problem(lambda u: bell(u, 0.5, 0.05), unknowns=20)

    def boxed(A, y, bounds):
        return lsq_linear(A, y, bounds)

    assert regbench.solve(operator, y, boxed, bounds=POSITIVE).solution.min() >= 0
    for method in ("tsvd", "lsqr", lambda A, y: np.linalg.lstsq(A, y)):
        with pytest.raises(regbench.NotApplicable, match="would ignore `bounds`"):
            regbench.solve(operator, y, method, bounds=POSITIVE)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bounds": (1, 0)}, "bounds: no number lies from 1 up to 0"),
        ({"bounds": ([0, 0, 2, 0, 0, 0], 1)}, "at unknown 2"),
        ({"bounds": (np.zeros(5), 1)}, "bounds: the lower has 5 values for 6"),
        ({"bounds": (np.nan, 1)}, "bounds: the lower must be numbers"),
        ({"bounds": 0}, "bounds: must be a pair"),
        ({"shape": (2, 2)}, r"shape: \(2, 2\) holds 4 unknowns, but there are 6"),
        ({"shape": (2.5, 2)}, "shape: must be"),
        ({"free": [6]}, "free: must list columns"),
        ({"free": range(6)}, "free: leaves no unknown"),
        ({"grid": np.arange(5)}, "grid: places 5 unknowns"),
        ({"grid": [0, 1, 1, 2, 3, 4]}, "grid: two unknowns sit at the same point"),
        ({"sigma": np.ones((6, 6))}, "sigma: a covariance must be positive definite"),
    ],
)
def test_a_wrong_description_gets_one_clear_message(options, message):
    with pytest.raises(regbench.InputError, match=message):
        regbench.solve(np.eye(6), np.ones(6), **options)
