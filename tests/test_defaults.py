"""What the defaults give when the caller says nothing more, on inputs that mislead plain rules."""

import tracemalloc
import weakref

import numpy as np
import pytest
import scipy.sparse
from scipy import stats
from scipy.signal import lfilter
from scipy.sparse.linalg import LinearOperator

import regbench
from regbench.families.mean_field.family import MeanField
from regbench.families.particles.family import Particles
from regbench.families.toeplitz import Toeplitz
from regbench.problem import problem as problem_module
from regbench.regularizers.adaptive import accounts, inquiry, priors
from regbench.regularizers.adaptive.noise import _improbabilities
from regbench.solving import estimates
from tests.helpers import SMALL, bell, relative


def hump(x, centre, width):
    return 1 / np.cosh((x - centre) / width) ** 2


def smear(n, width):
    x = np.linspace(0, 1, n)
    return hump(x[:, None], x, width), hump(x, 0.35, 0.1) + 0.7 * hump(x, 0.65, 0.07)


def relaxation(rows=260):
    x = np.linspace(-2.5, 0.8, 64)
    operator = np.exp(-np.linspace(2e-3, 8, rows)[:, None] / 10**x)
    return operator, hump(x, -1.2, 0.35) + hump(x, -0.1, 0.25)


def noised(clean, level, draws, seed=5):
    noise = np.random.default_rng(seed).standard_normal((len(clean), draws))
    return clean[:, None] + level * np.sqrt(np.mean(clean**2)) * noise


def errors(fit, truth):
    misses = fit.solution.reshape(len(truth), -1) - truth[:, None]
    return np.linalg.norm(misses, axis=0) / np.linalg.norm(truth)


@pytest.mark.parametrize("name", ["l2", "l2rho", "dartr", "h2", "tsvd", "projection", "landweber"])
@pytest.mark.parametrize("problem", [smear(24, 0.08), smear(45, 0.03), relaxation(40)])
def test_a_named_regularizer_stays_near_its_oracle(name, problem):
    operator, truth = problem
    data = noised(operator @ truth, 0.02, 200)
    best = regbench.solve(operator, data, name, "oracle", truth=truth, error_norm="plain")
    ratios = errors(regbench.solve(operator, data, name), truth) / errors(best, truth)
    assert np.mean(ratios > 10) <= 0.01
    assert np.median(ratios) < 2.5


@pytest.mark.parametrize(
    "family", [MeanField(**SMALL["mean_field"]), Toeplitz(inputs=1, identifiable=True, nsr=1e-4)]
)
def test_dartr_stays_near_its_oracle_in_the_families(family):
    for problem in family.generate(2):
        found, best = (regbench.solve_problem(problem, "dartr", rule) for rule in (None, "oracle"))
        assert (found.error < 10 * best.error).all()


@pytest.mark.parametrize("name", ["tsvd", "l2", None])
def test_exact_square_systems_are_solved(name):
    rng, wrong = np.random.default_rng(11), 0
    for _ in range(60):
        operator, truth = rng.standard_normal((16, 16)), rng.standard_normal(16)
        wrong += errors(regbench.solve(operator, operator @ truth, name), truth)[0] > 0.01
    assert wrong <= 3


def uneven_noise(model, clean):
    """Draws, and their covariance."""
    rows = np.arange(len(clean))
    draws = np.random.default_rng(2).standard_normal((len(rows) + 200, 8))
    if model == "correlated":
        draws = lfilter([np.sqrt(1 - 0.95**2)], [1, -0.95], draws, axis=0)
        return 0.01 * draws[200:], 1e-4 * 0.95 ** abs(rows[:, None] - rows)
    sigma = {
        "white": np.full(len(rows), 0.01),
        "relative": 0.02 * clean,
        "counting": 0.01 * np.sqrt(clean),
        "local": np.where(rows > 190, 0.1, 0.003),
        "rising": 0.003 * 8 ** (rows / len(rows)),
        "heavy-tailed": np.where(rows % 23 == 5, 0.08, 0.005),
    }[model]
    return sigma[:, None] * draws[200:], np.diag(sigma**2)


@pytest.mark.parametrize(
    "model", ["white", "relative", "counting", "correlated", "local", "rising", "heavy-tailed"]
)
def test_undeclared_noise_is_named_and_costs_little(model):
    operator, truth = relaxation()
    noise, covariance = uneven_noise(model, operator @ truth)
    data = (operator @ truth)[:, None] + noise
    fit, told = regbench.solve(operator, data), regbench.solve(operator, data, sigma=covariance)
    assert np.mean([name.startswith(model) for name in fit.noise_model]) >= 0.75
    assert errors(fit, truth).mean() < 1.3 * errors(told, truth).mean()
    assert np.mean(abs(fit.solution - truth[:, None]) <= 1.96 * fit.std) >= 0.9


def test_the_heavy_tailed_score_is_students_law():
    misfits = np.linspace(-30, 30, 41)
    weights = 5 / (4 + misfits**2)
    score = _improbabilities(weights) - stats.norm.logpdf(misfits, scale=weights**-0.5)
    np.testing.assert_allclose(score, -stats.t.logpdf(misfits, 4), rtol=1e-12)


@pytest.mark.parametrize("correlation", [0.55, 0.8])
def test_a_long_record_has_its_correlation_found_and_not_fitted(correlation):
    operator, truth = np.tri(800), smear(800, 1)[1]
    draws = np.random.default_rng(1).standard_normal((900, 10))
    noise = lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], draws, axis=0)[100:]
    fit = regbench.solve(operator, (operator @ truth)[:, None] + noise)
    found = [float(name.removeprefix("correlated")) for name in fit.noise_model]
    assert np.median(found) == pytest.approx(correlation, abs=0.03)
    assert errors(fit, truth).max() < 0.1


@pytest.mark.parametrize("falls", [True, False])
def test_an_error_that_falls_along_the_modes_is_not_taken_for_signal(falls, monkeypatch):
    x = np.linspace(0, 1, 60)
    operator, truth = np.exp(-abs(x[:, None] - x)) @ np.tri(60) / 3600, np.sin(5 * x)
    left, values, _ = np.linalg.svd(operator)
    sizes = 1e-3 * (values / values[0]) ** (0.35 * falls)
    noise = left * sizes @ np.random.default_rng(0).standard_normal((60, 40))
    normal = operator.T @ operator, operator.T @ ((operator @ truth)[:, None] + noise)
    fit = regbench.solve_normal(*normal)
    monkeypatch.setattr(inquiry.Inquiry, "_try_along_modes", lambda _: None)
    ratio = errors(fit, truth).mean() / errors(regbench.solve_normal(*normal), truth).mean()
    share = np.mean(fit.noise_model == "falling along the modes")
    assert share > 0.5 if falls else share < 0.05
    assert ratio < (0.7 if falls else 1.05)


@pytest.mark.parametrize("regularizer", [None, "lsqr", "tv"])
def test_a_solve_lets_go_of_each_path_once_it_has_chosen(regularizer, monkeypatch):
    operator, truth = relaxation(100)
    clean, most = (operator @ truth)[:, None], []
    data = clean * (1 + 0.01 * np.random.default_rng(0).standard_normal((100, 8)))

    alive = weakref.WeakSet()

    def gather(found, problem, path, choice, plain=estimates._gather):
        alive.add(path)
        most.append(len(alive))
        plain(found, problem, path, choice)

    monkeypatch.setattr(estimates, "_gather", gather)
    regbench.solve(operator, data, regularizer, None if regularizer is None else "gcv")
    assert len(most) == 8
    assert max(most) <= 2


def test_right_hand_sides_with_their_own_weights_share_the_memory(monkeypatch):
    operator, truth = relaxation()
    data = (operator @ truth)[:, None] + uneven_noise("relative", operator @ truth)[0]
    fits, peaks = [regbench.solve(operator, data)], []
    for held in (8, 1):
        monkeypatch.setattr(inquiry, "HELD_ENTRIES", held * operator.size)
        tracemalloc.start()
        fits.append(regbench.solve(operator, data))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert relative(fits[2].solution, fits[1].solution) < 1e-7
    assert relative(fits[2].std, fits[1].std) < 1e-7
    assert peaks[1] < peaks[0] / 2


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("linear", lambda x: 2 - 3 * x),
        ("decaying", lambda x: np.exp(-5 * x) * np.cos(9 * x)),
        ("within", lambda x: bell(x, 0.3, 0.05)),
    ],
)
def test_a_truth_that_suits_a_prior_gains_by_it(name, shape, monkeypatch):
    operator, truth = smear(80, 0.1)[0], shape(np.linspace(0, 1, 80))
    data = noised(operator @ truth, 0.01, 40)
    fit = regbench.solve(operator, data)
    assert np.mean([name in prior for prior in fit.prior]) > 0.7
    monkeypatch.setattr(accounts, "focused_priors", lambda *_: ())
    monkeypatch.setattr(
        accounts, "priors", lambda design: (p for p in priors.priors(design) if name not in p.name)
    )
    assert errors(fit, truth).mean() < 0.9 * errors(regbench.solve(operator, data), truth).mean()


@pytest.mark.parametrize("selector", ["lcurve", "lcurve-range", "gcv"])
def test_another_selector_keeps_a_line(selector):
    operator, truth = smear(80, 0.1)[0], np.linspace(2, -1, 80)
    fit = regbench.solve(operator, noised(operator @ truth, 0.01, 20), selector=selector)
    assert np.median(errors(fit, truth)[fit.prior == "linear"]) < 0.02


def test_the_band_of_a_focused_prior_holds_a_tail_outside_its_bell():
    family = Particles(model="lennard_jones", basis="hats", intervals=60, trajectories=256)
    for problem in family.generate(3):
        fit = regbench.solve_problem(problem, single=True)
        assert "within" in fit.prior
        assert np.mean(abs(fit.solution - problem.truth.coefficients) <= 1.96 * fit.std) > 0.8


@pytest.mark.parametrize("order", [1, 2])
def test_a_finely_resolved_walk_gets_its_own_prior(order):
    rng = np.random.default_rng(6)
    operator, truth = rng.standard_normal((420, 400)), rng.standard_normal(400)
    for _ in range(order):
        truth = np.cumsum(truth - truth.mean())
    fit = regbench.solve(operator, noised(operator @ truth, 100.0**-order, 4))
    assert set(fit.prior) == {f"h{order}"}


@pytest.mark.parametrize("is_even", [True, False])
def test_priors_that_share_their_modes_lose_little(is_even, monkeypatch):
    x = np.linspace(0, 1, 300)
    operator = np.sinc(90 * (x[:, None] - x)) ** 2 + 0.01 * np.eye(300)
    operator *= 1 if is_even else 0.05 + x
    # One truth suits the fractional priors in the plain norm, and one those in L²(ρ).
    plain = operator.T @ np.random.default_rng(6).standard_normal(300)
    truths = np.repeat(np.c_[plain, plain / abs(operator).sum(axis=0)], 4, axis=1)
    data = np.hstack([noised(operator @ truth, 1e-2, 4) for truth in truths.T[::4]])
    apart = regbench.solve(operator, data).solution
    monkeypatch.setattr(priors, "MANY_MODES", 200)
    shared = regbench.solve(operator, data).solution
    assert (relative(shared, apart) > 0) == is_even
    ratios = np.linalg.norm(shared - truths, axis=0) / np.linalg.norm(apart - truths, axis=0)
    assert np.exp(np.log(ratios).mean()) < 1.05


@pytest.mark.parametrize("model", ["relative", "correlated"])
def test_a_given_sigma_whitens_the_rows(model):
    operator, truth = relaxation(50)
    noise, covariance = uneven_noise(model, operator @ truth)
    data, root = operator @ truth + noise[:, 0], np.linalg.cholesky(covariance)
    sigma = np.diag(root) if model == "relative" else covariance
    rows, side = np.linalg.solve(root, operator), np.linalg.solve(root, data)
    expected = np.linalg.solve(rows.T @ rows + 3 * np.eye(len(truth)), rows.T @ side)
    fit = regbench.solve(operator, data, "l2", lam=3, sigma=sigma)
    assert relative(fit.solution, expected) < 1e-8


@pytest.mark.parametrize(
    "sigma", [np.ones(3), np.r_[0.0, np.ones(23)], -np.eye(24), np.triu(np.ones((24, 24))), -1.0]
)
def test_a_bad_sigma_is_refused(sigma):
    operator, truth = smear(24, 0.08)
    with pytest.raises(regbench.InputError, match="sigma: "):
        regbench.solve(operator, operator @ truth, sigma=sigma)


def test_a_given_level_stops_noise_passing_for_a_rough_truth():
    operator, x = np.tril(np.ones((80, 80))), np.arange(80.0)
    truth = sum(hump(x, centre, 0.8) for centre in (15, 40, 47, 66))
    data = (operator @ truth)[:, None] + 0.4 * np.random.default_rng(3).standard_normal((80, 20))
    fit = regbench.solve(operator, data, sigma=0.4)
    best = regbench.solve(operator, data, "l2", "oracle", truth=truth, error_norm="plain")
    assert set(fit.noise_model) == {"given"}
    assert (errors(fit, truth) < 1.4 * errors(best, truth)).all()


@pytest.mark.parametrize("change", ["zero", "repeated"])
def test_empty_or_repeated_rows_are_no_sign_of_exact_data(change):
    operator, truth = smear(70, 0.015)
    data = noised(operator @ truth, 0.02, 4)
    rows, sides = (
        np.vstack([part, part[:9] * (change == "repeated")]) for part in (operator, data)
    )
    found = errors(regbench.solve(rows, sides), truth)
    assert (found < 1.2 * errors(regbench.solve(operator, data), truth)).all()


def test_unknowns_that_the_data_barely_see_do_not_carry_the_total():
    times, x = 0.25 * np.arange(1, 2001), np.linspace(-1.8, 3.5, 60)
    operator, truth = np.exp(-times[:, None] / 10**x), hump(x, 1.5, 0.5)
    ringing = 1 + 0.03 * (-1) ** np.arange(2000) * np.exp(-times / 3)
    totals = regbench.solve(operator, noised(operator @ truth * ringing, 0.01, 6)).solution.sum(0)
    assert abs(np.median(totals) / truth.sum() - 1) < 0.25


def test_an_operator_that_takes_only_vectors():
    kernel, truth = hump(np.arange(-6, 7), 0, 2), smear(50, 1)[1]

    def convolve(vector):
        return np.convolve(vector, kernel, "same")

    data = noised(convolve(truth), 0.01, 2)
    fit = regbench.solve(LinearOperator((50, 50), convolve, convolve, dtype=float), data)
    matrix = np.array([convolve(column) for column in np.eye(50)]).T
    assert relative(fit.solution, regbench.solve(matrix, data).solution) < 1e-8


@pytest.mark.parametrize("kind", ["smooth", "rough", "well conditioned", "exact"])
def test_nothing_jumps_at_the_size_limit(kind, monkeypatch):
    operator, truth = smear(420, 0.02)
    if kind == "rough":
        truth = np.sign(truth - 0.4)
    elif kind != "smooth":
        operator = scipy.sparse.diags_array([1, 3, -1.2], offsets=[-2, 0, 1], shape=(420, 420))
        truth = np.random.default_rng(4).standard_normal(420)
    data = noised(operator @ truth, 0.01 * (kind != "exact"), 1)
    factored = errors(regbench.solve(operator, data), truth)
    monkeypatch.setattr(problem_module, "MAX_FACTOR_UNKNOWNS", 400)
    fit = regbench.solve(operator, data)
    assert not fit.problem.design.is_direct
    assert errors(fit, truth) < max(1.5 * factored, 1e-6)


@pytest.mark.parametrize("rows", [40, 60, 200])
@pytest.mark.parametrize("sigma", [None, 1e-3])
def test_scores_that_are_still_falling_are_skipped_and_change_nothing(rows, sigma, monkeypatch):
    t, x = np.linspace(0, 1, rows)[:, None], np.linspace(0, 1, 60)
    operator, rng = np.exp(-60 * (t - x) ** 2) / 60, np.random.default_rng(rows)
    truths = np.sin(np.outer(x, rng.uniform(1, 15, 24))) + (x[:, None] > 0.4) * (np.arange(24) % 2)
    data = rng.normal(operator @ truths, np.geomspace(1e-5, 1e-2, 24))
    skipping = regbench.solve(operator, data, sigma=sigma)
    monkeypatch.setattr("regbench.regularizers.adaptive.evidence.MANY_COLUMNS", 100)
    scanning = regbench.solve(operator, data, sigma=sigma)
    assert list(skipping.prior) == list(scanning.prior)
    assert list(skipping.status) == list(scanning.status)
    np.testing.assert_allclose(skipping.solution, scanning.solution, atol=1e-7)
    np.testing.assert_allclose(skipping.std, scanning.std, atol=1e-7)
