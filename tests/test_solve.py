"""The default solver, and what `solve` does with awkward input."""

import numpy as np
import pytest
import scipy.sparse

import regbench
from regbench.families.classic import PROBLEMS, Classic
from regbench.families.mean_field.family import MeanField
from tests.helpers import FOR_ANY_MATRIX, graded_matrix, noisy_problem, relative


def test_the_default_is_near_the_oracle_on_the_classic_problems():
    ratios, covered = [], []
    for name in PROBLEMS:
        for nsr in (1e-1, 1e-2, 1e-3, 1e-4):
            [problem] = Classic(name=name, nsr=nsr).generate(200)
            oracles = [
                regbench.solve_problem(problem, r, "oracle") for r in ("l2", "l2rho", "dartr")
            ]
            fit = regbench.solve_problem(problem)
            ratios.append(fit.error / np.min([oracle.error for oracle in oracles], axis=0))
            truth = problem.truth.coefficients[:, None]
            covered.append((fit.band[0] <= truth) & (truth <= fit.band[1]))
    assert np.exp(np.mean(np.log(ratios))) <= 1.15
    assert np.mean(np.array(ratios) > 10) <= 0.01
    assert np.mean(covered) >= 0.95


def test_the_bands_and_the_noise_are_calibrated_when_the_prior_is_right():
    rng = np.random.default_rng(0)
    operator, truths = rng.standard_normal((120, 30)), rng.standard_normal((30, 300))
    fit = regbench.solve(operator, operator @ truths + 2 * rng.standard_normal((120, 300)))
    # The other priors of the mixture widen the bands a little.
    assert 0.94 < np.mean(np.abs(fit.solution - truths) <= 1.96 * fit.std) < 0.97
    assert fit.sigma.mean() == pytest.approx(2, rel=0.02)
    assert np.char.startswith(fit.prior, "matern").mean() < 0.1


def test_discretisation_error_is_not_fitted_as_signal():
    [problem] = MeanField(loss="strong", intervals=300).generate()
    fit = regbench.solve_problem(problem, single=True)
    assert fit.error / problem.truth.norm < 0.05
    assert fit.noise_model == "model error"
    misfit = problem.design.operator @ fit.solution - problem.data[:, 0]
    assert fit.residual == pytest.approx(np.linalg.norm(misfit))


def test_a_rapid_oscillation_is_not_mistaken_for_model_error():
    operator, _, _ = noisy_problem(rows=200, unknowns=40)
    truth = 0.3 + np.sin(np.arange(40) * 1.5)
    y = operator @ truth + 1e-6 * np.random.default_rng(0).standard_normal(200)
    assert relative(regbench.solve(operator, y).solution, truth) < 0.01


@pytest.mark.parametrize("shape", [(30, 10), (10, 10), (5, 1), (1, 1)])
def test_noiseless_data_are_solved_exactly(shape):
    rng = np.random.default_rng(0)
    operator, truth = rng.standard_normal(shape), rng.standard_normal(shape[1])
    assert relative(regbench.solve(operator, operator @ truth).solution, truth) < 1e-10


def test_a_single_row_gets_the_minimum_norm_solution():
    np.testing.assert_allclose(regbench.solve([[3.0, 4.0, 0.0]], [25.0]).solution, [3, 4, 0])


@pytest.mark.parametrize("regularizer", FOR_ANY_MATRIX)
def test_zero_data_give_zero(regularizer):
    operator, data, _ = noisy_problem()
    data[:, 1] = 0
    fit = regbench.solve(operator, data, regularizer)
    assert not fit.solution[:, 1].any()
    assert "failed" not in fit.status


@pytest.mark.parametrize("regularizer", FOR_ANY_MATRIX)
@pytest.mark.parametrize("shape", [(1, 4), (4, 1), (1, 1), (2, 3)])
def test_tiny_problems_get_an_answer_or_a_cause(regularizer, shape):
    operator = np.random.default_rng(0).uniform(1, 2, shape)
    if regularizer in ("h1", "h2", "tv") and shape[1] == 1:
        with pytest.raises(regbench.NotApplicable, match="unknowns"):
            regbench.solve(operator, np.ones(shape[0]), regularizer)
        return
    fit = regbench.solve(operator, operator.sum(axis=1), regularizer)
    # With fewer rows than unknowns, no sparse fit is near the flat truth.
    assert fit.relative_residual < (1 if regularizer == "l1" and shape[0] < shape[1] else 0.2)


@pytest.mark.parametrize("regularizer", ["adaptive", "l2", "l2rho", "tsvd", "lsqr"])
@pytest.mark.parametrize("shape", [(60, 60), (40, 120)])
def test_defaults_do_not_give_up_on_a_well_conditioned_operator(regularizer, shape):
    rng = np.random.default_rng(0)
    operator = graded_matrix(rng, *shape, condition=4)
    fit = regbench.solve(operator, operator @ rng.standard_normal((shape[1], 30)), regularizer)
    assert np.median(fit.relative_residual) < 0.35


EYE, ONES = np.eye(3), np.ones(3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"A": EYE * np.nan}, r"A: holds nan at \(1, 1\)"),
        ({"A": EYE * 1j}, "A: is complex"),
        ({"A": scipy.sparse.csr_array(EYE * 1j)}, "A: is complex"),
        ({"A": 0 * EYE}, "A: is all zero"),
        ({"A": ONES}, "A: must have 2 axes"),
        ({"A": [[1, 2], [3]]}, "differ in length"),
        ({"A": EYE * 1e200}, "change its units"),
        ({"y": np.ones(4)}, "y: has 4 rows, but the operator has 3"),
        ({"y": np.ones((2, 3))}, "transpose"),
        ({"y": np.ma.array(ONES, mask=[0, 1, 0])}, "masked"),
        ({"y": ["a", "b", "c"]}, "must hold numbers"),
        ({"regularizer": "dart"}, "did you mean 'dartr'"),
        ({"regularizer": {"name": "fractional", "s": -1}}, "regularizer.s: should be greater"),
        ({"regularizer": "l2", "selector": "discrepancy"}, "needs sigma"),
        ({"regularizer": "l2", "selector": "oracle"}, "needs the truth"),
        ({"regularizer": "l2", "selector": "gcv", "lam": 1}, "nothing to select"),
        ({"regularizer": "l2", "lam": -1}, "lam: must be"),
        ({"regularizer": "tsvd", "lam": 1.5}, "valid integer"),
        ({"lam": 1}, "needs a regularizer"),
        ({"weights": [1, -1, 1]}, "weights: must be non-negative"),
        ({"sigma": -1}, "sigma: must be"),
    ],
)
def test_bad_arguments_name_their_cause(arguments, message):
    with pytest.raises(regbench.InputError, match=message):
        regbench.solve(**{"A": EYE, "y": ONES} | arguments)


def test_the_normal_form_refuses_what_it_cannot_do():
    with pytest.raises(regbench.NotApplicable, match="whole residual"):
        regbench.solve_normal(EYE, ONES, None, "l2", "gcv")
    with pytest.raises(regbench.InputError, match="symmetric"):
        regbench.solve_normal(np.tri(3), ONES)
    with pytest.raises(regbench.InputError, match="semi-definite"):
        regbench.solve_normal(np.diag([1, -1, 1]), ONES)


def test_the_default_solves_the_normal_form():
    operator, data, truth = noisy_problem(sigma=1e-3)
    fit = regbench.solve_normal(operator.T @ operator, operator.T @ data, np.eye(20) + 0.1)
    assert relative(fit.solution, np.tile(truth[:, None], 3)) < 0.05


def test_solve_leaves_its_arguments_alone():
    operator, data, _ = noisy_problem()
    operator.flags.writeable = data.flags.writeable = False
    fits = [regbench.solve(operator, data, name) for name in FOR_ANY_MATRIX]
    assert all(fit.to_dataset()["solution"].shape == (20, 3) for fit in fits)


@pytest.mark.parametrize("name", ["shaw", "baart", "heat"])
@pytest.mark.parametrize("regularizer", ["l2", "h1", "h2"])
def test_rounding_in_the_normal_form_does_not_blow_up(name, regularizer):
    operator, truth, _ = PROBLEMS[name](64)
    normal = operator.T @ operator
    fit = regbench.solve_normal(
        normal, operator.T @ (operator @ truth), None, regularizer, "likelihood"
    )
    assert relative(fit.solution, truth) < 0.1


def test_a_gram_matrix_that_is_no_norm_is_refused():
    with pytest.raises(regbench.InputError, match="B: is singular"):
        regbench.solve_normal(EYE, ONES, np.ones((3, 3)))


def test_a_fit_does_not_change_when_its_data_are_reused():
    operator, data, _ = noisy_problem()
    fit = regbench.solve(operator, data)
    before = fit.relative_residual
    data *= 100
    np.testing.assert_array_equal(fit.relative_residual, before)


@pytest.mark.parametrize("shape", [(50, 50), (100, 50)])
def test_bands_do_not_collapse_where_the_data_cannot_tell(shape):
    """A square system hides its noise, and a rank-deficient one part of its solution."""
    rng = np.random.default_rng(0)
    rank = 50 if shape[0] == 50 else 15
    operator = graded_matrix(rng, shape[0], rank, 3) @ graded_matrix(rng, rank, 50, 1)
    truths = rng.standard_normal((50, 100))
    fit = regbench.solve(operator, operator @ truths + 0.02 * rng.standard_normal((shape[0], 100)))
    assert np.mean(np.abs(fit.solution - truths) <= 1.96 * fit.std) > 0.85
