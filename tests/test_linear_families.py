import numpy as np
import pytest
import scipy.linalg
from scipy.integrate import dblquad, quad

import regbench
from regbench.families.classic import PROBLEMS
from regbench.families.fredholm import Fredholm
from regbench.families.linear import unit_noise
from regbench.families.spectral.family import Spectral
from regbench.families.toeplitz import Hankel, Toeplitz
from regbench.linalg.factorisation import weighted_factor
from regbench.study.stages.describe import error_floor
from tests.helpers import relative


def test_the_laplace_kernel_has_its_published_spectrum():
    [problem] = Fredholm().generate()
    spectrum = weighted_factor(problem.design).singular_values ** 2
    np.testing.assert_allclose(spectrum[:4], [19.9676, 0.879488, 0.0358065, 0.00137860], rtol=1e-5)
    assert len(spectrum) == 15


# Medians of LearnDynamics/dartr_Fredholm, at nsr 0.0125 … 0.2.
AUTHORS = {
    ("inside", "l2"): [0.370, 0.501, 0.450, 0.792, 0.518],
    ("inside", "l2rho"): [0.133, 0.101, 0.127, 0.105, 0.124],
    ("inside", "dartr"): [0.0055, 0.0059, 0.0086, 0.0086, 0.032],
    ("outside", "l2"): [0.472, 0.630, 0.859, 0.607, 0.662],
    ("outside", "l2rho"): [0.121, 0.155, 0.125, 0.116, 0.183],
    ("outside", "dartr"): [0.058, 0.063, 0.076, 0.199, 0.211],
}


@pytest.mark.parametrize(("truth", "norm"), AUTHORS)
def test_fredholm_is_within_a_factor_two_of_the_authors(truth, norm):
    for nsr, expected in zip([0.0125, 0.025, 0.05, 0.1, 0.2], AUTHORS[truth, norm], strict=True):
        [problem] = Fredholm(truth=truth, nsr=nsr, inverse_crime=True).generate(100)
        errors = regbench.solve_problem(problem, norm, "lcurve-range").error / problem.truth.norm
        assert 0.5 < np.median(errors) / expected < 2


def test_fredholm_data_are_the_integral_and_not_the_matrix_product():
    family = Fredholm(
        kernel="cos(t*x)", truth="sin(pi*x)**2", x_range=[0.0, 1.0], nodes=12, nsr=0.0
    )
    [problem] = family.generate()
    exact = quad(lambda x: np.cos(5 * x) * np.sin(np.pi * x) ** 2, 0, 1)[0]
    product = (problem.design.operator @ problem.truth.coefficients)[-1]
    assert abs(problem.clean[-1] - exact) < abs(product - exact) / 3


def test_toeplitz_rows_apply_the_toeplitz_matrix():
    inputs = np.random.default_rng(0).standard_normal((3, 6))
    [problem] = Toeplitz(vectors=inputs.tolist(), truth="exp(s/3) + s", nsr=0.0).generate()
    phi = problem.truth.coefficients
    matrix = scipy.linalg.toeplitz(phi[5:], phi[5::-1])
    np.testing.assert_allclose(problem.data[:, 0], (inputs @ matrix.T).ravel() / 3**0.5)


@pytest.mark.parametrize(("inputs", "rank"), [(1, 32), (2, 63)])
def test_toeplitz_rank(inputs, rank):
    assert (
        len(weighted_factor(Toeplitz(inputs=inputs).generate()[0].design).singular_values) == rank
    )


def smallest_toeplitz(**parameters):
    return Toeplitz(vectors=[[1.0, 1.0]], nsr=0.0, **parameters).generate()[0]


def test_the_smallest_toeplitz_problem_by_hand():
    problem = smallest_toeplitz(truth="1")
    np.testing.assert_allclose(problem.space.gram, [0.25, 0.5, 0.25])
    np.testing.assert_allclose(weighted_factor(problem.design).singular_values ** 2, [8, 4])
    plain, weighted = (
        regbench.solve_problem(problem, r, lam=0, single=True) for r in ("l2", "dartr")
    )
    np.testing.assert_allclose(plain.solution, [2 / 3, 4 / 3, 2 / 3])
    np.testing.assert_allclose(weighted.solution, [1, 1, 1])
    outside = smallest_toeplitz(truth="abs(s)")
    assert error_floor(weighted_factor(outside.design), outside.truth) == pytest.approx(0.5)


def test_an_error_outside_the_fsoi_blows_up_all_but_the_confined_norms():
    problem = smallest_toeplitz(truth="1", model_error=1e-3)

    def error(regularizer):
        return regbench.solve_problem(problem, regularizer, lam=1e-8, single=True).error

    assert error("l2rho") == pytest.approx(1e-3 / 1e-8)
    assert error("l2") > 1e4
    assert error("dartr") < 1e-8
    assert error({"name": "l2rho", "fsoi": True}) < 1e-8


@pytest.mark.parametrize(
    ("name", "kernel", "s_range", "t_range"),
    [
        ("baart", lambda s, t: np.exp(s * np.cos(t)), (0, np.pi / 2), (0, np.pi)),
        ("wing", lambda s, t: t * np.exp(-s * t * t), (0, 1), (0, 1)),
        ("deriv2", lambda s, t: min(s, t) * (max(s, t) - 1), (0, 1), (0, 1)),
        (
            "phillips",
            lambda s, t: (1 + np.cos(np.pi * (s - t) / 3)) * (abs(s - t) < 3),
            (-6, 6),
            (-6, 6),
        ),
    ],
)
def test_galerkin_problems_match_adaptive_quadrature(name, kernel, s_range, t_range):
    s, t = np.linspace(*s_range, 17), np.linspace(*t_range, 17)
    for i, j in ((3, 3), (9, 7)):
        integral = dblquad(kernel, t[j], t[j + 1], s[i], s[i + 1], epsabs=1e-10)[0]
        expected = integral / np.sqrt((s[1] - s[0]) * (t[1] - t[0]))
        assert PROBLEMS[name](16)[0][i, j] == pytest.approx(expected, rel=1e-5)


def test_midpoint_problems_match_known_values():
    # The first entries of Regularization Tools' shaw(32) and heat(32).
    for name, entry, value in (
        ("shaw", 1.37510105e-09, 0.12396223),
        ("heat", 5.07929387e-07, 0.07324219),
    ):
        operator, truth, _ = PROBLEMS[name](32)
        assert (operator[0, 0], truth[0]) == pytest.approx((entry, value), rel=1e-7)
    operator, truth, s = PROBLEMS["foxgood"](200)
    assert relative(operator @ truth, ((1 + s**2) ** 1.5 - s**3) / 3) < 1e-4
    operator, _, s = PROBLEMS["gravity"](200)
    assert (
        relative(
            operator.sum(axis=1), 4 * (s / np.hypot(s, 0.25) + (1 - s) / np.hypot(1 - s, 0.25))
        )
        < 1e-4
    )


@pytest.mark.parametrize("kind", ["white", "correlated", "uneven", "heavy"])
def test_noise_has_unit_variance(kind):
    noise = unit_noise(kind, np.random.default_rng(0), 400_000)
    assert noise.var() == pytest.approx(1, abs=0.06 if kind == "heavy" else 0.01)
    assert np.mean(noise[1:] * noise[:-1]) == pytest.approx(0.3 * (kind == "correlated"), abs=0.01)


def test_the_spectral_truth_keeps_its_tail():
    [problem] = Spectral(decay="power", theta=2.0, r=0.5, modes=100, outside=1.0).generate()
    assert problem.truth.norm**2 == pytest.approx(np.pi**2 / 6 + 1, rel=1e-6)


def test_hankel_is_that_of_scipy_and_toeplitz_reversed():
    vectors = np.random.default_rng(0).standard_normal((2, 5))
    [problem] = Hankel(vectors=vectors.tolist(), truth="s**2 + 1", nsr=0).generate()
    phi = np.arange(9.0) ** 2 + 1
    expected = vectors @ scipy.linalg.hankel(phi[:5], phi[4:]).T / np.sqrt(2)
    np.testing.assert_allclose(problem.data[:, 0], expected.ravel())
    [other] = Toeplitz(vectors=vectors[:, ::-1].tolist(), truth="(s + 4)**2 + 1", nsr=0).generate()
    np.testing.assert_allclose(other.data, problem.data)
