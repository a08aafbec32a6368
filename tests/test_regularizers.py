"""Each regularizer against a dense solve of the problem that defines it."""

import numpy as np
import pytest
import scipy.linalg
from hypothesis import given, settings
from hypothesis import strategies as st

import regbench
from regbench.linalg import compression
from regbench.linalg.compression import Reflected, Sketched, compression_of
from tests.helpers import graded_matrix, measure_of, noisy_problem, relative

QUADRATIC = ["l2", "l2rho", "dartr", {"name": "fractional", "s": 1.5}, "h1", "h2"]


def direct(normal, rhs, gram, regularizer, lam):
    size = len(normal)
    if regularizer in ("l2", "l2rho", "h1", "h2"):
        differences = np.diff(np.eye(size), {"h1": 1, "h2": 2}.get(regularizer, 0), axis=0)
        penalty = gram if regularizer == "l2rho" else differences.T @ differences
        return np.linalg.solve(normal + lam * penalty, rhs)
    # With the prior covariance C = V·e^s·Vᵀ: c = (CĀ + λ)⁻¹·C·b̄.
    if regularizer == "dartr":
        covariance = np.linalg.solve(gram, np.linalg.solve(gram, normal).T)
    else:
        values, vectors = scipy.linalg.eigh(normal, gram)
        covariance = vectors * np.maximum(values, 0) ** regularizer["s"] @ vectors.T
    return np.linalg.solve(covariance @ normal + lam * np.eye(size), covariance @ rhs)


@pytest.mark.parametrize("regularizer", QUADRATIC, ids=str)
@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 999), st.integers(3, 30), st.integers(3, 20), st.floats(-4, 1))
def test_matches_its_defining_problem(regularizer, seed, rows, unknowns, exponent):
    rng, lam = np.random.default_rng(seed), 10.0**exponent
    operator, data = graded_matrix(rng, rows, unknowns, 100), rng.standard_normal((rows, 2))
    gram = np.diag(measure_of(operator))
    expected = direct(operator.T @ operator, operator.T @ data, gram, regularizer, lam)
    fit = regbench.solve(operator, data, regularizer, lam=lam)
    assert relative(fit.solution, expected) < 1e-7
    misfits = np.linalg.norm(operator @ fit.solution - data, axis=0)
    np.testing.assert_allclose(fit.residual, misfits, rtol=1e-6, atol=1e-12)


@pytest.mark.parametrize("regularizer", QUADRATIC, ids=str)
@pytest.mark.parametrize("rows", [5, 30])
def test_normal_form_with_a_full_gram_matrix_and_an_error_outside_the_range(regularizer, rows):
    rng = np.random.default_rng(1)
    operator, mixing = rng.standard_normal((rows, 9)), rng.standard_normal((20, 9))
    normal, gram, rhs = operator.T @ operator, mixing.T @ mixing, rng.standard_normal(9)
    fit = regbench.solve_normal(normal, rhs, gram, regularizer, lam=0.03)
    assert relative(fit.solution, direct(normal, rhs, gram, regularizer, 0.03)) < 1e-9


def test_tsvd_and_projection_are_least_squares_on_their_subspaces():
    operator, data, _ = noisy_problem()
    cosines = np.cos(np.pi * np.outer(np.arange(20) + 0.5, np.arange(4)) / 20)
    subspaces = [
        ({"name": "tsvd", "rank": 4}, np.linalg.svd(operator)[2][:4].T),
        ({"name": "projection", "dimension": 4}, cosines),
        ({"name": "projection", "dimension": 4, "basis": "columns"}, np.eye(20, 4)),
    ]
    for regularizer, basis in subspaces:
        expected = basis @ np.linalg.lstsq(operator @ basis, data)[0]
        assert relative(regbench.solve(operator, data, regularizer).solution, expected) < 1e-11


def test_projection_past_the_rank_has_minimum_norm():
    operator, data, _ = noisy_problem(rows=5)
    fit = regbench.solve(operator, data, {"name": "projection", "dimension": 9, "basis": "columns"})
    assert relative(fit.solution[:9], np.linalg.pinv(operator[:, :9]) @ data) < 1e-9


@pytest.mark.parametrize("shape", [(60, 30), (30, 30)])
def test_lam_zero_is_as_accurate_as_lapack(shape):
    ratios = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        operator, truth = graded_matrix(rng, *shape, 1e12), rng.standard_normal(shape[1])
        ours = regbench.solve(operator, operator @ truth, lam=0).solution
        lapack = scipy.linalg.lstsq(operator, operator @ truth)[0]
        ratios.append(relative(ours, truth) / relative(lapack, truth))
    assert np.median(ratios) < 1.5


def test_lam_zero_has_minimum_norm():
    rng = np.random.default_rng(0)
    operator, data = rng.standard_normal((12, 4)) @ rng.standard_normal((4, 9)), rng.random(12)
    solution = regbench.solve(operator, data, lam=0).solution
    assert relative(solution, np.linalg.pinv(operator) @ data) < 1e-12


@pytest.mark.parametrize(
    "regularizer", [*QUADRATIC, "tsvd", "projection", "adaptive", "idarr"], ids=str
)
def test_unexplored_unknowns_are_zero_and_reported(regularizer):
    operator, data, _ = noisy_problem()
    operator[:, [0, 7]] = 0
    fit = regbench.solve(operator, data, regularizer)
    assert fit.unexplored.tolist() == [0, 7]
    assert not fit.solution[[0, 7]].any()
    assert (fit.relative_residual < 0.1).all()


def test_a_zero_weight_removes_its_unknown():
    operator, data, _ = noisy_problem()
    fit = regbench.solve(operator, data, "l2", lam=1e-3, weights=np.arange(20) > 0)
    assert (
        relative(fit.solution[1:], regbench.solve(operator[:, 1:], data, "l2", lam=1e-3).solution)
        < 1e-10
    )


@pytest.mark.parametrize(("hidden", "kind"), [(0.0, Sketched), (1e-11, Reflected)])
def test_the_low_rank_shortcut_is_taken_only_when_it_loses_nothing(hidden, kind):
    t, x = np.linspace(0, 5, 600)[:, None], np.linspace(1, 5, 150)
    rng = np.random.default_rng(0)
    operator = np.exp(-x * t) / x**2 + hidden * rng.standard_normal((600, 150))
    data = operator @ x + 1e-7 * rng.standard_normal(600)
    fit = regbench.solve(operator, data, "l2", lam=1e-10)
    assert type(compression_of(fit.problem.design)) is kind
    left, singular_values, right = np.linalg.svd(operator, full_matrices=False)
    expected = right.T @ (singular_values / (singular_values**2 + 1e-10) * (left.T @ data))
    assert relative(fit.solution, expected) < 1e-8
    assert fit.residual == pytest.approx(np.linalg.norm(operator @ expected - data), rel=1e-6)


@pytest.mark.parametrize("columns", [1, 60])
@pytest.mark.parametrize("noise", [1e-1, 1e-10])
def test_the_residual_outside_the_range_keeps_its_digits(columns, noise):
    rng = np.random.default_rng(0)
    operator = rng.standard_normal((300, 110))
    outside = noise * scipy.linalg.null_space(operator.T) @ rng.standard_normal((190, columns))
    fit = regbench.solve(operator, operator @ np.ones((110, 1)) + outside, lam=0)
    np.testing.assert_allclose(fit.residual, np.linalg.norm(outside, axis=0), rtol=1e-4)


def test_projection_passes_over_functions_that_the_operator_does_not_see():
    operator, _, _ = noisy_problem()
    mirrored = operator + operator[:, ::-1]
    truth = 1 + np.cos(2 * np.pi * (np.arange(20) + 0.5) / 20)
    y = mirrored @ truth + 1e-4 * np.random.default_rng(0).standard_normal(40)
    fit = regbench.solve(mirrored, y, "projection", "robust-gcv")
    assert fit.lam == 3
    assert relative(fit.solution, truth) < 1e-3


def test_a_fixed_dimension_is_used_or_flagged():
    operator = np.random.default_rng(0).standard_normal((5, 1200))
    fit = regbench.solve(operator, np.ones(5), {"name": "projection", "dimension": 1100})
    assert (fit.lam, fit.status) == (1100, "ok")
    fit = regbench.solve(operator, np.ones(5), {"name": "tsvd", "rank": 9})
    assert (fit.lam, fit.status) == (5, "boundary")


@pytest.mark.parametrize("shape", [(7001, 6), (6, 7001)])
@pytest.mark.parametrize("name", ["l2", "l2rho"])
def test_a_long_operator_is_factored_piece_by_piece(shape, name, monkeypatch):
    monkeypatch.setattr(compression, "PIECE_ENTRIES", 1)
    rng = np.random.default_rng(0)
    operator, data = graded_matrix(rng, *shape), rng.standard_normal((shape[0], 2))
    fit = regbench.solve(operator, data, name, lam=1e-7)
    scales = measure_of(operator) ** (-0.5 * (name == "l2rho"))
    left, values, right = np.linalg.svd(operator * scales, full_matrices=False)
    expected = (scales * right).T @ (left * values / (values**2 + 1e-7)).T @ data
    assert relative(fit.solution, expected) < 1e-9
    assert relative(fit.residual, np.linalg.norm(operator @ expected - data, axis=0)) < 1e-7
