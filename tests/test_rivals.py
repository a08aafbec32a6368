"""The standard rivals and rules, each against a direct computation from its definition."""

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import brentq
from scipy.sparse.linalg import lsqr

import regbench
from tests.helpers import graded_matrix, measure_of, noisy_problem, relative, results_of

SIGMA = 1e-2
OPERATOR, DATA, TRUTH = noisy_problem(sigma=SIGMA)
ROWS, UNKNOWNS = OPERATOR.shape
Y, SPECTRUM = DATA[:, 0], np.linalg.svd(OPERATOR, compute_uv=False) ** 2
LAMS = np.geomspace(SPECTRUM[-1], SPECTRUM[0], 1500)
SEEDED = settings(max_examples=25, derandomize=True, deadline=None)
SHAPES = st.integers(0, 999), st.integers(2, 25), st.integers(2, 15)


def iterated(lam, order, operator=OPERATOR, data=Y):
    solution = np.zeros(operator.shape[1])
    system = operator.T @ operator + lam * np.eye(len(solution))
    for _ in range(order):
        solution = solution + np.linalg.solve(system, operator.T @ (data - operator @ solution))
    return solution


def misfit(lam, order):
    return Y - OPERATOR @ iterated(lam, order)


def random_problem(seed, rows, unknowns):
    rng = np.random.default_rng(seed)
    return graded_matrix(rng, rows, unknowns, 100), rng.standard_normal(rows), rng


@SEEDED
@given(*SHAPES, st.integers(1, 5), st.floats(-4, 1))
def test_iterated_tikhonov_is_its_iteration(seed, rows, unknowns, order, exponent):
    operator, data, _ = random_problem(seed, rows, unknowns)
    method, lam = {"name": "iterated-tikhonov", "order": order}, 10**exponent
    fit = regbench.solve(operator, data, method, lam=lam)
    assert relative(fit.solution, iterated(lam, order, operator, data)) < 1e-8


@SEEDED
@given(*SHAPES, st.integers(1, 300), st.sampled_from([0.3, 1.0]))
def test_landweber_is_its_iteration(seed, rows, unknowns, iterations, step):
    operator, data, _ = random_problem(seed, rows, unknowns)
    expected = np.zeros(unknowns)
    for _ in range(iterations):
        expected += step * operator.T @ (data - operator @ expected)
    fit = regbench.solve(
        operator, data, {"name": "landweber", "iterations": iterations, "step": step}
    )
    assert relative(fit.solution, expected) < 1e-10
    assert (fit.lam, fit.products, fit.status) == (iterations, 2 * iterations, "ok")


@SEEDED
@given(*SHAPES, st.integers(1, 30), st.booleans())
def test_tikhonov_with_any_penalty(seed, rows, unknowns, height, is_deficient):
    operator, data, rng = random_problem(seed, rows + unknowns, unknowns)
    penalty = rng.standard_normal((height, unknowns))
    if is_deficient:
        penalty -= penalty.mean(axis=1, keepdims=True)
    expected = np.linalg.solve(operator.T @ operator + 0.1 * penalty.T @ penalty, operator.T @ data)
    for given_as in (penalty, scipy.sparse.csr_array(penalty), penalty.tolist()):
        fit = regbench.solve(operator, data, {"name": "tikhonov", "penalty": given_as}, lam=0.1)
        assert relative(fit.solution, expected) < 1e-8


def test_a_study_reads_the_penalty_from_a_file(tmp_path):
    np.savetxt(tmp_path / "L.csv", np.diff(np.eye(16), 2, axis=0) / 1.0, delimiter=",")
    found = results_of(tmp_path, regularizers=[{"name": "tikhonov", "penalty": "L.csv"}, "h2"])
    np.testing.assert_allclose(found["error"][:, 0], found["error"][:, 1], rtol=1e-4)
    assert "L.csv" in found.attrs["input_checksums"]
    with pytest.raises(regbench.InputError, match="3 columns for 20 unknowns"):
        regbench.solve(OPERATOR, Y, {"name": "tikhonov", "penalty": np.eye(3)})


def test_lsqr_in_the_norm_of_rho():
    root, method = measure_of(OPERATOR) ** -0.5, {"name": "lsqr", "norm": "rho"}
    fit = regbench.solve(OPERATOR, Y, method | {"iterations": 3})
    expected = root * lsqr(OPERATOR * root, Y, atol=0, btol=0, iter_lim=3)[0]
    assert relative(fit.solution, expected) < 1e-9
    assert fit.products == 6
    hybrid, direct = (regbench.solve(OPERATOR, Y, r, lam=1e-3).solution for r in (method, "l2rho"))
    assert relative(hybrid, direct) < 1e-7


def test_upre():
    def risk(lam):
        freedom = np.trace(
            OPERATOR @ np.linalg.solve(OPERATOR.T @ OPERATOR + lam * np.eye(UNKNOWNS), OPERATOR.T)
        )
        return np.sum(misfit(lam, 1) ** 2) + 2 * SIGMA**2 * freedom

    fit = regbench.solve(OPERATOR, Y, "l2", "upre", sigma=SIGMA)
    assert fit.lam == pytest.approx(min(LAMS, key=risk), rel=0.02)


@pytest.mark.parametrize("order", [1, 3])
def test_hanke_raus_and_monotone_error_from_the_next_iterate(order):
    method = "l2" if order == 1 else {"name": "iterated-tikhonov", "order": order}
    outside = np.sum(np.linalg.lstsq(OPERATOR, Y)[1])

    def hanke_raus(lam):
        return (misfit(lam, order) @ misfit(lam, order + 1) - outside) / lam

    def excess(log_lam):
        own, following = (misfit(np.exp(log_lam), k) for k in (order, order + 1))
        return own @ following / np.linalg.norm(following) - 1.1 * SIGMA * ROWS**0.5

    fit = regbench.solve(OPERATOR, Y, method, "hanke-raus")
    assert fit.lam == pytest.approx(min(LAMS, key=hanke_raus), rel=0.02)
    fit = regbench.solve(OPERATOR, Y, method, {"name": "monotone-error", "tau": 1.1}, sigma=SIGMA)
    assert fit.lam == pytest.approx(np.exp(brentq(excess, -15, 5)), rel=1e-3)


def test_the_l_curve_and_quasi_optimality_of_another_filter():
    near = [[iterated(lam * np.exp(h), 2) for h in (-0.01, 0, 0.01)] for lam in LAMS]
    u = np.log(np.linalg.norm(np.array(near) @ OPERATOR.T - Y, axis=2))
    v = np.log(np.linalg.norm(near, axis=2))
    du, dv = (u[:, 2] - u[:, 0]) / 2, (v[:, 2] - v[:, 0]) / 2
    curvature = (du * np.diff(v, 2)[:, 0] - dv * np.diff(u, 2)[:, 0]) / np.hypot(du, dv) ** 3
    steps = [np.linalg.norm(after - before) for before, _, after in near]
    for rule, best in (("lcurve", curvature.argmax()), ("quasi-optimality", np.argmin(steps))):
        fit = regbench.solve(OPERATOR, Y, "iterated-tikhonov", rule)
        assert fit.lam == pytest.approx(LAMS[best], rel=0.02)


@pytest.mark.parametrize("regularizer", ["l2", "tsvd", "projection"])
def test_balancing(regularizer):
    lams = np.geomspace(1e-9, 10, 300) if regularizer == "l2" else np.arange(UNKNOWNS, 0.0, -1)
    inverses = np.array(
        [regbench.solve(OPERATOR, np.eye(ROWS), regularizer, lam=lam).solution for lam in lams]
    )
    solutions, bounds = inverses @ Y, 0.7 * SIGMA * np.linalg.norm(inverses, axis=(1, 2))
    agreeing = [
        lam
        for i, lam in enumerate(lams)
        if (np.linalg.norm(solutions[:i] - solutions[i], axis=1) <= bounds[:i]).all()
    ]
    fit = regbench.solve(OPERATOR, Y, regularizer, {"name": "balancing", "kappa": 0.7}, sigma=SIGMA)
    assert fit.lam == pytest.approx(agreeing[-1], rel=0.23 * (regularizer == "l2"))


def test_ncp():
    def distance(lam):
        power = np.abs(np.fft.fft(misfit(lam, 1))[1 : ROWS // 2 + 1]) ** 2
        return np.linalg.norm(np.cumsum(power) / power.sum() - np.arange(1, 21) / 20)

    assert regbench.solve(OPERATOR, Y, "l2", "ncp").lam == pytest.approx(
        min(LAMS, key=distance), rel=0.02
    )
