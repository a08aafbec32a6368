"""The quick factorisations against LAPACK's plain ones."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.signal import lfilter

import regbench
from regbench.linalg import factorisation
from regbench.linalg.banded import BandedInverse
from regbench.linalg.gram import gram_svd
from regbench.linalg.reflectors import Reflectors
from regbench.problem.arrays import EPS, Product, dense
from regbench.regularizers.adaptive import priors
from tests.helpers import relative

SPECTRA = {
    "flat": lambda i: 1 + 0 * i,
    "power": lambda i: i**-1.0,
    "steep power": lambda i: i**-4.0,
    "exponential": lambda i: 1e-11 ** (i / len(i)),
    "low rank": lambda i: 1.0 * (i < len(i) / 3) / i,
    "two clusters": lambda i: np.where(i < 6, 1, 1e-9),
    "one outlier": lambda i: np.where(i < len(i), 1, 1e-10),
}


@pytest.mark.parametrize("spectrum", SPECTRA)
@settings(max_examples=5, derandomize=True, deadline=None)
@given(st.integers(0, 999), st.integers(50, 200), st.integers(0, 40), st.integers(-60, 60))
def test_the_gram_route_keeps_six_digits_of_every_mode(spectrum, seed, rows, wider, exponent):
    rng, values = np.random.default_rng(seed), SPECTRA[spectrum](np.arange(1.0, rows + 1))
    bases = (np.linalg.qr(rng.standard_normal((n, rows)))[0] for n in (rows, rows + wider))
    matrix, values = next(bases) * values @ next(bases).T, values[values > 0]
    left, found, right = gram_svd(10.0**exponent * matrix, rows, rows * EPS)
    found = found / 10.0**exponent
    np.testing.assert_allclose(found, values, rtol=1e-6, atol=10 * EPS)
    data = rng.standard_normal((rows, 2))
    assert relative(left.T @ data, dense(left).T @ data) < 1e-13
    left, right, identity = dense(left), dense(right), np.eye(len(values))
    assert abs(left.T @ left - identity).max() < 1e-13
    assert abs(right.T @ right - identity).max() < 1e-6
    assert abs(left * found @ right.T - matrix).max() < 1e-10


@pytest.mark.parametrize("shape", [(300, 290), (40, 7), (7, 40), (1, 1)])
def test_reflectors_are_the_q_of_a_qr(shape):
    matrix = np.random.default_rng(0).standard_normal(shape)
    basis, triangle = Reflectors.factored(matrix)
    expected = np.linalg.qr(matrix, mode="complete")
    assert relative(dense(basis), expected.Q) < 1e-12
    assert relative((basis.T @ matrix)[: len(triangle)], triangle) < 1e-12


def test_a_banded_inverse_solves_from_either_side():
    rng = np.random.default_rng(0)
    triangle = 3 * np.eye(30) + np.triu(np.tril(rng.standard_normal((30, 30)), 2))
    inverse, data = Product(BandedInverse.of(sparse.coo_array(triangle))), rng.random((30, 30))
    assert relative(triangle @ (inverse @ data), data) < 1e-10
    assert relative(data @ inverse @ triangle, data) < 1e-10


X = np.linspace(0, 1, 300)
OPERATORS = {
    "integration": np.tri(300),
    "blur": np.exp(-(((X[:, None] - X) / 0.009) ** 2)),
    "wide": np.exp(-30 * abs(X[::2, None] - X)),
    "tall, with unseen columns": np.tri(300)[np.r_[:300, :20]] * (abs(X - 0.5) > 0.01),
}


@pytest.mark.parametrize("name", OPERATORS)
def test_the_default_is_the_same_by_the_gram_route(name, monkeypatch):
    free = [0, 299] if name == "wide" else None
    operator, rng = OPERATORS[name], np.random.default_rng(1)
    walk, white = np.cumsum(rng.standard_normal(300)), rng.standard_normal(len(operator))
    clean = operator @ np.c_[walk, np.cumsum(walk), np.sin(7 * X) + (X > 0.4), np.sin(7 * X), walk]
    noise = np.c_[
        1e-5 * white, 1e-7 * white, 1e-3 * white, lfilter([0.01], [1, -0.8], white), 0 * white
    ]
    data = clean + clean.std(axis=0) * noise
    monkeypatch.setattr(priors, "MANY_MODES", 100)
    exact = regbench.solve(operator, data, free=free)
    monkeypatch.setattr(factorisation, "MANY_MODES", 100)
    quick = regbench.solve(operator, data, free=free)
    assert list(quick.prior) == list(exact.prior)
    assert list(quick.noise_model) == list(exact.noise_model)
    apart = np.linalg.norm(quick.solution - exact.solution, axis=0)
    assert 0 < (apart / np.linalg.norm(exact.solution, axis=0)).max() < 1e-6
    np.testing.assert_allclose(quick.std[:, :4], exact.std[:, :4], rtol=1e-3, atol=1e-9)
