from functools import cache

import numpy as np
import pytest

import regbench
from regbench.errors import SimulationError
from regbench.families.mean_field.family import MODELS, MeanField
from tests.helpers import relative

# Relative errors of an independent prototype at the oracle λ, for 200 and 600 intervals.
PROTOTYPE = {
    "cubic": {"self_test": (0.040, 0.014), "strong": (0.037, 0.013)},
    "opinion": {"self_test": (0.238, 0.160), "strong": (0.264, 0.128)},
    "attraction_repulsion": {"self_test": (0.184, 0.143), "strong": (0.080, 0.080)},
}


@cache
def densities(model):
    return MeanField(model=model).simulation().run()


def problem_of(model, **parameters):
    family = MeanField(model=model, **parameters)
    return next(family.problems(family.draws(0, range(1), densities(model))))


@pytest.mark.parametrize("model", MODELS)
def test_mass_positivity_and_free_energy(model):
    u, family, h = densities(model), MeanField(model=model), 20 / 3000
    assert np.abs(h * u.sum(axis=1) - 1).max() < 1e-12
    assert u.min() >= 0
    fine = (np.arange(3000 * 20) + 0.5) * h / 20
    potential = np.r_[0, np.cumsum(family.true_kernel(fine))[19::20]] * h / 20
    interaction = potential[np.abs(np.arange(3001)[:, None] - np.arange(3001))]
    entropy = np.sum(u * np.log(np.maximum(u, 1e-300)), axis=1)
    energy = h * family.viscosity * entropy + h**2 / 2 * np.sum(u @ interaction * u, axis=1)
    assert (np.diff(energy) < 0).all()


def test_the_variance_law_of_a_linear_kernel():
    equation = MeanField(kernel="r", viscosity=0.3, fine_intervals=1000).simulation()
    variances = equation.run() @ equation.fine_nodes**2 * 0.02
    expected = 0.3 + (1.25 - 0.3) * np.exp(-2 * np.linspace(0, 1, 201))
    np.testing.assert_allclose(variances, expected, rtol=1e-3)


@pytest.mark.parametrize("model", MODELS)
def test_the_top_self_test_eigenvalue_is_a_half(model):
    fit = regbench.solve_problem(problem_of(model, intervals=600), "dartr")
    assert fit.spectrum[0] == pytest.approx(0.5, abs=1e-3)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("loss", ["self_test", "strong"])
def test_errors_at_the_oracle_match_the_prototype(model, loss):
    for intervals, expected in zip((200, 600), PROTOTYPE[model][loss], strict=True):
        problem = problem_of(model, loss=loss, intervals=intervals)
        error = regbench.solve_problem(problem, "dartr", "oracle").error[0] / problem.truth.norm
        assert error == pytest.approx(expected, rel=0.05)


def test_the_default_is_not_misled_by_the_simulators_rounding():
    problem = problem_of("cubic", loss="strong", intervals=600)
    assert regbench.solve_problem(problem).error < 0.02 * problem.truth.norm


def test_noise_on_the_density_is_not_taken_for_spikes():
    family = MeanField(model="opinion", nsr=0.03)
    for problem in family.problems(family.draws(0, range(4), densities("opinion"))):
        assert (regbench.solve_problem(problem).error < 0.6 * problem.truth.norm).all()


def test_pointwise_scoring_sees_the_spike_that_averages_hide():
    pointwise, averaged = (
        problem_of("attraction_repulsion", scoring=how).truth
        for how in ("pointwise", "cell_average")
    )
    np.testing.assert_allclose(pointwise.coefficients, averaged.coefficients)
    assert pointwise.distance > 0.3 * pointwise.norm
    assert np.hypot(averaged.norm, pointwise.distance) == pytest.approx(pointwise.norm)


def test_a_learned_kernel_predicts_a_new_initial_density():
    fit = regbench.solve_problem(
        problem_of("cubic", intervals=600, basis="splines", basis_intervals=10), single=True
    )
    equation = MeanField(
        initial=[[-0.5, 0.3], [1.5, 0.6]], fine_intervals=1000, duration=0.2
    ).simulation()
    assert relative(equation.run(fit.function)[-1], equation.run()[-1]) < 0.01


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"kernel": "300*r", "dt": 0.05, "snapshot_gap": 0.05}, "dt = 0.05 is too large"),
        ({"kernel": "50", "viscosity": 1e-3}, "collapsed to a point"),
    ],
)
def test_a_broken_simulation_names_its_cause(parameters, cause):
    with pytest.raises(SimulationError, match=cause):
        MeanField(fine_intervals=400, **parameters).simulation().run()


def test_in_the_plane_mass_is_kept_and_each_variance_follows_its_law():
    start = [[-1.0, 0.0, 0.5], [1.0, 0.0, 0.5]]
    equation = MeanField(
        dimension=2, kernel="r", viscosity=0.3, initial=start, fine_intervals=160
    ).simulation()
    u, x = equation.run(), equation.fine_nodes
    assert u.min() >= 0
    np.testing.assert_allclose(u.sum(axis=(1, 2)) * 0.05**2, 1, rtol=1e-12)
    for axis, first in ((2, 1.25), (1, 0.25)):
        expected = 0.3 + (first - 0.3) * np.exp(-2 * np.linspace(0, 0.2, 41))
        np.testing.assert_allclose(u.sum(axis=axis) @ x**2 * 0.05**2, expected, rtol=3e-3)


@pytest.mark.parametrize("loss", ["self_test", "strong"])
def test_in_the_plane_the_error_falls_with_the_mesh(loss):
    errors, plane = [], {"dimension": 2, "loss": loss, "fine_intervals": 120, "duration": 0.1}
    simulated = MeanField(**plane).simulation().run()
    for intervals in (20, 30, 60):
        family = MeanField(intervals=intervals, **plane)
        problem = next(family.problems(family.draws(0, range(1), simulated)))
        errors.append(regbench.solve_problem(problem).error[0] / problem.truth.norm)
    assert errors[0] > 1.5 * errors[1] > 3 * errors[2]


@pytest.mark.parametrize(("loss", "nsr"), [("strong", 1e-4), ("strong", 1e-2), ("self_test", 1e-2)])
def test_the_default_does_not_fit_the_noise_of_the_operator(loss, nsr):
    """A fit to that noise is off by 14 to 156 times the truth."""
    problem = problem_of("cubic", loss=loss, nsr=nsr)
    fit = regbench.solve_problem(problem, single=True)
    assert fit.error < 0.3 * problem.truth.norm
    misfit = problem.design.operator @ fit.solution - problem.data[:, 0]
    assert fit.residual == pytest.approx(np.linalg.norm(misfit))


def test_the_noise_of_the_operator_is_gauged_from_the_noisy_densities_alone():
    clean, noisy = (problem_of("cubic", loss="strong", nsr=nsr).design for nsr in (0, 1e-3))
    # The densities are smooth, so along zigzags the operator is all noise.
    zigzags = np.diff(np.eye(clean.space.size), 8)
    seen = np.sum((noisy.operator @ zigzags) ** 2)
    assert np.sum((clean.operator @ zigzags) ** 2) < 0.01 * seen
    assert np.trace(zigzags.T @ noisy.operator_noise @ zigzags) == pytest.approx(seen, rel=0.3)
