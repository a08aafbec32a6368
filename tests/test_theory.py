import numpy as np
import pytest

import regbench
from regbench.families.fredholm import Fredholm
from regbench.families.random_convolution import RandomConvolution
from regbench.families.random_design.family import RandomDesign
from regbench.families.random_design.models import TABLE_POINTS, CosineModel, HaarModel
from regbench.families.spectral.decay import estimate_decay
from regbench.families.spectral.family import Spectral


@pytest.mark.parametrize("theta", [0.25, 0.5, 1.0, 1.5])
def test_the_sharp_constants(theta):
    spectrum, sigma = np.exp(-theta * np.arange(1, 80 / theta)), 1e-7
    dartr, plain = (regbench.exact_risk(spectrum, spectrum**0.5, sigma, s) for s in (1, 0))
    assert dartr.risk[0] == pytest.approx(np.pi * sigma / (2 * theta), rel=0.01)
    assert plain.risk[0] == pytest.approx(2 * sigma / theta, rel=0.01)
    assert dartr.lam[0] / sigma**2 == pytest.approx(1, rel=0.01)
    assert plain.lam[0] / sigma == pytest.approx(1, rel=0.01)
    # The lecture's π/(4θ) is one of two equal halves.
    assert dartr.variance[0] == pytest.approx(np.pi * sigma / (4 * theta), rel=0.05)


def test_the_exact_risk_is_its_formula():
    e, c, lam = np.array([2, 0.3, 0.01]), np.array([1, -2, 0.5]), 0.07
    expected = np.sum((0.1**2 * e**4 + lam**2 * c**2) / (e**2.5 + lam) ** 2)
    assert regbench.exact_risk(e, c, 0.1, 1.5, lam).risk[0] == pytest.approx(expected)


@pytest.mark.parametrize("regularizer", ["l2rho", "dartr", "tsvd"])
@pytest.mark.parametrize("decay", ["exponential", "power"])
def test_monte_carlo_means_agree_with_the_exact_risk(regularizer, decay):
    [problem] = Spectral(decay=decay, theta=2.0, r=1.0, sigma=1e-3, modes=100).generate(3000)
    fit = regbench.solve_problem(problem, regularizer, "oracle-mean")
    squared, risk = fit.error**2, fit.estimates.extras["risk"][0]
    assert abs(squared.mean() - risk) < 3 * squared.std() / np.sqrt(3000)


@pytest.mark.parametrize("exponential", [True, False])
def test_decay_and_smoothness_are_recovered(exponential):
    index = np.arange(1.0, 41)
    spectrum = 3 * (np.exp(-0.7 * index) if exponential else index**-4.0)
    decay = estimate_decay(spectrum, (-1) ** index * spectrum**1.25)
    assert decay.exponential == exponential
    assert (decay.theta, decay.r) == pytest.approx((0.7 if exponential else 4, 1.25))


@pytest.mark.parametrize("model", [CosineModel(1.5), HaarModel()])
def test_nested_bases_are_orthonormal_and_their_tables_agree(model):
    x = (np.arange(4096) + 0.5) / 4096
    functions, coefficients = model.functions(x, 16), np.random.default_rng(0).standard_normal(16)
    np.testing.assert_allclose(functions.T @ functions / 4096, np.eye(16), atol=1e-12)
    at = (x * TABLE_POINTS).astype(int)
    np.testing.assert_allclose(
        model.tabulate(coefficients)[at], functions @ coefficients, atol=1e-10
    )
    images = model.images(x, 16) @ coefficients
    np.testing.assert_allclose(model.tabulate_image(coefficients)[at], images, atol=1e-10)


def test_helin_constants_on_a_uniform_design():
    [problem] = RandomDesign(smoothness=1.5, ill_posedness=2.0, samples=4096, radius=2.0).generate()
    known = problem.known
    assert known["apriori_dimension"] == np.ceil((0.1 / (2 * 64)) ** (-1 / 3))
    assert known["lambda_m"] == pytest.approx(known["apriori_dimension"] ** -2.0)
    assert (known["measured_t"], known["measured_d2"]) == pytest.approx((2, 0), abs=1e-8)
    assert known["cutoff_radii"][2] == pytest.approx(2 * 2**0.5 * 0.1 * 9 + 12)
    assert (problem.truth.norm, problem.truth.distance) == pytest.approx((2, 2 * 65**-1.5))


def test_samples_follow_the_design():
    [problem] = RandomDesign(
        design="linear", ill_posedness=0.0, samples=200_000, modes=4
    ).generate()
    rows = problem.design.operator
    # ∫ (½ + x)·√2·cos πx dx
    assert (rows.T @ rows)[0, 1] == pytest.approx(-2 * 2**0.5 / np.pi**2, abs=0.01)


def test_a_hard_instance_lies_on_the_edge_of_the_source_set():
    for problem in RandomDesign(truth="hard", smoothness=1.0, ill_posedness=2.0).generate(3):
        k, squares = problem.known["apriori_dimension"], problem.truth.coefficients**2
        assert np.flatnonzero(squares).tolist() == list(range(k, 2 * k))
        assert (np.cumsum(squares[::-1])[::-1] <= np.arange(1.0, 65) ** -2).all()
        assert problem.truth.norm == pytest.approx(1 / (2 * k))


def test_the_cut_off_tames_the_mean_when_samples_are_few():
    problems, errors = RandomDesign(samples=12, modes=12, folds=1).generate(100), {}
    for cutoff in (False, True):
        method = {"name": "projection", "dimension": 12, "cutoff": cutoff}
        errors[cutoff] = [regbench.solve_problem(problem, method).error[0] for problem in problems]
    assert max(errors[True]) <= problems[0].known["cutoff_radii"][11] + 1
    assert np.mean(errors[False]) > 100 * np.mean(errors[True])


def test_modes_far_below_the_noise_add_nothing_to_the_risk():
    spectrum = np.exp(-0.5 * np.arange(1, 1000))
    risk = regbench.exact_risk(spectrum, spectrum**0.5, 1e-4, 1).risk[0]
    assert risk == pytest.approx(np.pi * 1e-4, rel=1e-3)
    [problem] = Spectral(theta=1.5, modes=200, sigma=1e-4).generate(100)
    errors = regbench.solve_problem(problem, "dartr", "oracle-mean").error
    assert np.mean(errors**2) == pytest.approx(np.pi * 1e-4 / 3, rel=0.3)


def test_tsvd_keeps_the_largest_modes_of_a_spread_spectrum():
    [problem] = Spectral(theta=0.5, modes=40, spread=10.0).generate()
    kept = np.flatnonzero(regbench.solve_problem(problem, "tsvd", lam=5, single=True).solution)
    assert set(kept) == set(np.argsort(-problem.design.operator.entries)[:5])


def test_an_estimated_decay_is_used_only_where_it_fits():
    [problem] = Fredholm(kernel="sine", r=1.0).generate()
    spectrum = regbench.solve_problem(problem, "l2", "gcv").spectrum
    decay = estimate_decay(spectrum, spectrum)
    assert not decay.exponential
    assert 4 < decay.theta < 5.5
    assert estimate_decay(np.exp(-0.02 * np.arange(40.0) ** 2), np.ones(40)) is None
    assert estimate_decay(spectrum, np.minimum(spectrum, 0.05)) is None


def test_the_authors_range_leaves_few_wild_draws():
    """Below that range, 67 of these 500 were over ten times the median."""
    wild = 0
    for nsr in (0.0125, 0.025, 0.05, 0.1, 0.2):
        [problem] = Fredholm(truth="outside", nsr=nsr, inverse_crime=True).generate(100)
        errors = regbench.solve_problem(problem, "dartr", "lcurve-range").error
        wild += np.sum(errors > 10 * np.median(errors))
    assert wild <= 6


def test_no_estimator_beats_the_lower_bound_and_projection_is_near_it():
    """On Gaussian truths the posterior mean is the best of all; here on the sampled design."""
    problems = RandomDesign(samples=512, ill_posedness=2.0, modes=64, folds=1).generate(200)
    first = problems[0]
    prior, risks = first.truth.coefficients**2, []
    for problem in problems:
        precision = problem.design.operator.T @ problem.design.operator / problem.sigma**2
        risks.append(np.trace(np.linalg.inv(precision + np.diag(1 / prior))))
    bayes, bound = np.sqrt(np.mean(risks) + first.truth.distance**2), first.known["lower_bound"]
    assert bound <= bayes < 1.01 * bound
    errors = [regbench.solve_problem(p, "projection", "apriori").error for p in problems]
    assert bound < np.sqrt(np.mean(np.square(errors))) < 1.4 * bound


def test_random_convolution_has_the_law_of_sampled_functions():
    """Against functions on the circle, convolved by a sum and fitted by least squares."""
    family, rng = (
        RandomConvolution(samples=3, modes=4, theta=0.7, sigma=0.2),
        np.random.default_rng(0),
    )
    x, e = np.arange(32) / 32, np.exp(-0.7 * np.arange(1, 5))
    phases = 2 * np.pi * np.outer(x, np.arange(1, 5))
    shifts = np.sqrt(2) * np.cos(phases[:, None] - phases) / 32
    direct = []
    for _ in range(1500):
        a, b = np.sqrt(2 * e) * rng.standard_normal((2, 3, 4))
        rows = np.einsum(
            "xyk,ny->nxk", shifts, a @ np.cos(phases).T + b @ np.sin(phases).T
        ).reshape(-1, 4)
        noise = 0.2 * np.sqrt(32) * rng.standard_normal(96)
        direct.append([np.mean(rows**2, axis=0), np.linalg.lstsq(rows, noise)[0] ** 2])
    drawn = []
    for problem in family.generate(1500):
        rows, miss = problem.design.operator, problem.data[:, 0] - problem.design.operator @ e**0.5
        drawn.append([np.sum(rows**2, axis=0), np.linalg.lstsq(rows, miss)[0] ** 2])
    np.testing.assert_allclose(np.mean(drawn, axis=0)[0], e, rtol=0.05)
    np.testing.assert_allclose(np.mean(drawn, axis=0), np.mean(direct, axis=0), rtol=0.2)


def test_tamed_is_least_squares_or_zero_by_the_least_eigenvalue():
    kinds = set()
    for problem in RandomConvolution(samples=1, modes=6, theta=2.0).generate(40):
        rows, y = problem.design.operator[:, :3], problem.data[:, 0]
        is_spanned = np.linalg.eigvalsh(rows.T @ rows)[0] > np.exp(-6) / 4
        found = regbench.solve_problem(problem, "tamed", lam=3, single=True).solution
        np.testing.assert_allclose(found[:3], np.linalg.lstsq(rows, y)[0] * is_spanned)
        kinds.add(is_spanned)
    assert len(kinds) == 2
