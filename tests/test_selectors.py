"""Each selector against a search over dense solves, written from its definition."""

import json
import os
import platform
import sys

import numpy as np
import pytest
from scipy.optimize import brentq, minimize_scalar

import regbench
from regbench.candidates.search import minimise
from regbench.candidates.tikhonov import TikhonovPath
from regbench.linalg.modes import Modes
from tests.helpers import command, measure_of, noisy_problem

SIGMA = 1e-2
OPERATOR, DATA, TRUTH = noisy_problem(sigma=SIGMA)
ROWS, UNKNOWNS = OPERATOR.shape
RHO = measure_of(OPERATOR)
COVARIANCES = {
    "l2": np.eye(UNKNOWNS),
    "l2rho": np.diag(1 / RHO),
    "dartr": OPERATOR.T @ OPERATOR / np.outer(RHO, RHO),
}


def solver(covariance, lam, operator=OPERATOR):
    system = operator @ covariance @ operator.T + lam * np.eye(len(operator))
    return covariance @ np.linalg.solve(system, operator).T


def criterion(name, covariance, lam, y):
    inverse = solver(covariance, lam)
    hat, estimate = OPERATOR @ inverse, inverse @ y
    gcv = np.sum((y - hat @ y) ** 2) / (ROWS - np.trace(hat)) ** 2
    if name == "gcv":
        return gcv
    if name == "robust-gcv":
        return gcv * (0.1 + 0.9 * np.trace(hat @ hat) / ROWS)
    if name == "oracle":
        return RHO @ (estimate - TRUTH) ** 2
    if name == "oracle-mean":
        return RHO @ (
            (inverse @ OPERATOR @ TRUTH - TRUTH) ** 2 + SIGMA**2 * (inverse**2).sum(axis=1)
        )
    if name == "likelihood":
        marginal = np.eye(ROWS) + OPERATOR @ covariance @ OPERATOR.T / lam
        return ROWS * np.log(y @ np.linalg.solve(marginal, y)) + np.linalg.slogdet(marginal)[1]
    if name == "cv":
        total = 0
        for fold in range(5):
            held = np.arange(ROWS) % 5 == fold
            trained = solver(covariance, lam * 0.8, OPERATOR[~held]) @ y[~held]
            total += np.sum((OPERATOR[held] @ trained - y[held]) ** 2)
        return total
    near = [solver(covariance, lam * np.exp(step)) @ y for step in (-0.01, 0, 0.01)]
    if name == "quasi-optimality":
        return (near[2] - near[0]) @ np.linalg.solve(covariance, near[2] - near[0])
    seen = OPERATOR @ np.linalg.pinv(OPERATOR) @ y if name == "lcurve-range" else y
    u = np.log([np.linalg.norm(OPERATOR @ c - seen) for c in near])
    v = np.log([c @ np.linalg.solve(covariance, c) for c in near]) / 2
    du, dv = (u[2] - u[0]) / 2, (v[2] - v[0]) / 2
    return -(du * np.diff(v, 2)[0] - dv * np.diff(u, 2)[0]) / np.hypot(du, dv) ** 3


def search(function, low, high):
    grid = np.linspace(np.log(low), np.log(high), 150)
    best = int(np.argmin([function(np.exp(t)) for t in grid]))
    bounds = grid[max(best - 1, 0)], grid[min(best + 1, 149)]
    return np.exp(minimize_scalar(lambda t: function(np.exp(t)), bounds=bounds).x)


EVERY_NORM = ["gcv", "robust-gcv", "oracle", "oracle-mean", "likelihood", "lcurve", "lcurve-range"]
PAIRS = [(norm, rule) for norm in COVARIANCES for rule in EVERY_NORM]
PAIRS += [(norm, rule) for norm in ("l2", "l2rho") for rule in ("cv", "quasi-optimality")]


@pytest.mark.parametrize(("regularizer", "selector"), PAIRS)
def test_chooses_the_minimum_of_its_criterion(regularizer, selector):
    covariance = COVARIANCES[regularizer]
    spectrum = np.linalg.eigvalsh(OPERATOR @ covariance @ OPERATOR.T)[-UNKNOWNS:]
    low = spectrum[0] if selector.startswith(("lcurve", "quasi")) else spectrum[0] / 100
    fit = regbench.solve(OPERATOR, DATA, regularizer, selector, truth=TRUTH, sigma=SIGMA)
    for y, lam in zip(DATA.T, fit.lam, strict=True):
        expected = search(lambda at, y=y: criterion(selector, covariance, at, y), low, spectrum[-1])
        assert lam == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("regularizer", ["l2", "dartr", "h2"])
def test_discrepancy_reaches_its_residual(regularizer):
    rule = {"name": "discrepancy", "tau": 1.2}
    fit = regbench.solve(OPERATOR, DATA, regularizer, rule, sigma=SIGMA)
    misfits = np.linalg.norm(OPERATOR @ fit.solution - DATA, axis=0)
    np.testing.assert_allclose(misfits, 1.2 * SIGMA * ROWS**0.5, rtol=1e-4)


def test_discrepancy_takes_the_first_rank_that_is_enough():
    y, target = DATA[:, 0], 1.2 * SIGMA * ROWS**0.5
    rank = regbench.solve(OPERATOR, y, "tsvd", "discrepancy", sigma=1.2 * SIGMA).lam
    before, at = (regbench.solve(OPERATOR, y, "tsvd", lam=k).residual for k in (rank - 1, rank))
    assert at <= target < before


def test_a_discrepancy_that_no_lambda_reaches_is_a_failure_with_its_cause():
    with pytest.warns(UserWarning, match="no λ brings the residual down"):
        fit = regbench.solve(OPERATOR, DATA[:, 0], "l2", "discrepancy", sigma=1e-6)
    assert fit.status == "failed"
    assert np.isnan(fit.solution).all()


def test_gcv_counts_the_unpenalised_directions():
    y, differences = DATA[:, 0], np.diff(np.eye(UNKNOWNS), 2, axis=0)

    def gcv(lam):
        normal = OPERATOR.T @ OPERATOR + lam * differences.T @ differences
        hat = OPERATOR @ np.linalg.solve(normal, OPERATOR.T)
        return np.sum((y - hat @ y) ** 2) / (ROWS - np.trace(hat)) ** 2

    expected = search(gcv, 1e-6, 1e4)
    assert regbench.solve(OPERATOR, y, "h2", "gcv").lam == pytest.approx(expected, rel=0.01)


def test_cv_keeps_units_whole():
    # Each row twice: a split by rows would see its own test data, and choose no regularization.
    twice = np.repeat(OPERATOR, 2, axis=0), np.repeat(DATA, 2, axis=0)
    grouped = regbench.solve(*twice, "l2", "cv", units=np.arange(2 * ROWS) // 2)
    np.testing.assert_allclose(
        grouped.lam, 2 * regbench.solve(OPERATOR, DATA, "l2", "cv").lam, 1e-3
    )


def test_the_search_reaches_below_the_spectrum_of_a_well_conditioned_problem():
    rng = np.random.default_rng(0)
    operator, truth = rng.standard_normal((200, 20)), rng.standard_normal(20)
    y = operator @ truth + 1e-4 * rng.standard_normal(200)
    fit = regbench.solve(operator, y, "l2", "likelihood")
    assert fit.status == "ok"
    assert fit.lam == pytest.approx(1e-8 / np.mean(truth**2), rel=0.3)


def test_a_choice_at_the_end_of_the_range_is_flagged():
    assert regbench.solve(OPERATOR, OPERATOR @ TRUTH, "l2", "gcv").status == "boundary"
    assert regbench.solve(OPERATOR, DATA[:, 0], "l2", "discrepancy", sigma=10).status == "boundary"


def test_the_oracle_survives_tiny_noise():
    y = OPERATOR @ TRUTH + 1e-11 * np.random.default_rng(0).standard_normal(ROWS)
    best = regbench.solve(OPERATOR, y, "dartr", "oracle", truth=TRUTH)
    others = [
        regbench.solve(OPERATOR, y, "dartr", lam=lam, truth=TRUTH).error
        for lam in np.geomspace(1e-22, 1e-8, 60)
    ]
    assert best.error <= min(others) * 1.001


def test_discrepancy_lambda_matches_a_root_finder():
    y = DATA[:, 0]

    def excess(log_lam):
        fitted = OPERATOR @ solver(COVARIANCES["l2"], np.exp(log_lam)) @ y
        return np.linalg.norm(fitted - y) - 1.1 * SIGMA * ROWS**0.5

    fit = regbench.solve(OPERATOR, y, "l2", "discrepancy", sigma=1.1 * SIGMA)
    assert fit.lam == pytest.approx(np.exp(brentq(excess, -20, 5)), rel=1e-3)


CHOICES = """
import json, regbench
from regbench.families.toeplitz import Toeplitz
[problem] = Toeplitz(inputs=1, nsr=0.1).generate(50)
print(json.dumps(regbench.solve_problem(problem, "adaptive", "gcv").error.tolist()))
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names x86 kernels of OpenBLAS")
def test_rounding_does_not_choose_when_no_rows_are_spare(tmp_path):
    own, other = (
        json.loads(command(sys.executable, "-c", CHOICES, cwd=tmp_path, env=os.environ | kernel))
        for kernel in ({}, {"OPENBLAS_CORETYPE": "Prescott"})
    )
    np.testing.assert_allclose(own, other, rtol=1e-4)


def test_of_two_equal_minima_the_more_regularised_wins():
    curve = np.array([[3, 1, 2, 1 + 1e-14, 3]]).T
    assert minimise(np.arange(5.0), curve, discrete=True).positions == [3]


@pytest.mark.parametrize("seed", range(12))
def test_the_closed_form_of_the_misfits_is_that_of_each_solution(seed):
    """With equal and nearly equal singular values, and misfits so small that it cancels."""
    rng = np.random.default_rng(seed)
    values = np.sort(10 ** -rng.uniform(0, 1 + seed, 20))[::-1]
    values[[4, 9, 14]] = values[[3, 8, 13]] * (1 - np.array([0, 1e-7, 1e-4]))
    vectors, truth = np.linalg.qr(rng.standard_normal((20, 20)))[0], rng.standard_normal((20, 1))
    beta = values[:, None] * (vectors.T @ truth) + 10 ** -rng.uniform(1, 11, 9) * rng.normal(
        size=(20, 9)
    )
    path = TikhonovPath(Modes(vectors, values, beta, np.zeros(9), 20), 1 + seed % 2)
    grid, matrix = path.grid(0.4), rng.standard_normal((7, 20))
    solutions = np.array([path.solutions(np.full(9, position)) for position in grid])
    expected = np.sum((matrix @ (solutions - truth)) ** 2, axis=1)
    found = path.distances(grid, matrix, matrix @ truth)
    is_near = expected < 10 * expected.min(axis=0)
    np.testing.assert_allclose(found[is_near], expected[is_near], rtol=1e-3)
    assert (found > 5 * expected.min(axis=0))[~is_near].all()
