import tracemalloc

import numpy as np
import pytest

import regbench
from regbench.families.particles.family import Particles
from regbench.families.particles.loops import assemble
from regbench.families.particles.regression import regress
from regbench.linalg.factorisation import weighted_factor
from regbench.linalg.reduction import RowReducer
from regbench.registry import build
from tests.helpers import relative


def paths_of(family, seed=0, kernel=None):
    blocks = family.simulate(family.trajectories, np.random.default_rng(seed), kernel)
    return np.concatenate(list(blocks))


@pytest.mark.parametrize("dimension", [1, 3])
def test_a_step_and_its_rows_match_the_formula(dimension):
    family = Particles(dimension=dimension, sigma=0.0, trajectories=4, basis="splines", radius=1.5)
    paths, basis = paths_of(family), family.functions
    offsets = paths[:, :-1, :, None] - paths[:, :-1, None]
    r = np.linalg.norm(offsets, axis=-1)

    def drift(values):
        return -((values * (r < 1.5) / np.where(r > 0, r, 1))[..., None] * offsets).mean(axis=3)

    increments = np.diff(paths, axis=1) / family.dt
    assert relative(increments, drift(r * (1 + np.cos(2 * r)))) < 1e-7
    design, data = regress([paths], family.dt, basis, 1)
    trial = np.random.default_rng(0).standard_normal(basis.size)
    expected = np.linalg.norm(drift(basis.function(trial, r)) - increments) / np.sqrt(4 * 5 * 6)
    assert np.linalg.norm(design.operator @ trial - data[:, 0]) == pytest.approx(expected)


@pytest.mark.parametrize("model", ["opinion", "lennard_jones", "smooth"])
@pytest.mark.parametrize("basis", ["cells", "hats", "splines"])
def test_the_reduced_rows_give_the_estimate_of_all_the_rows(model, basis):
    family = Particles(model=model, basis=basis, intervals=90, trajectories=60)
    paths, functions = paths_of(family), family.functions
    gram = np.zeros((functions.size, functions.size))
    rows = assemble(paths, family.gap, functions.radius, functions.pieces, gram)
    design, data = regress(np.array_split(paths, 6), family.gap, functions, 3)
    rows /= np.sqrt(len(rows) / family.dimension)
    ridge = 1e-4 * np.linalg.norm(rows[:, :-1], 2) * np.eye(functions.size)
    found, expected = (
        np.linalg.lstsq(np.vstack([a, ridge]), np.pad(y, (0, functions.size)))[0]
        for a, y in ((design.operator, data[:, 0]), (rows[:, :-1], rows[:, -1]))
    )
    assert relative(found, expected) < 1e-8


def test_free_particles_diffuse_at_the_right_rate():
    paths = paths_of(Particles(kernel="0", sigma=0.3, observe_every=4, trajectories=2000))
    assert (paths[:, -1] - paths[:, 0]).var() == pytest.approx(0.3**2 * 0.2, rel=0.03)


@pytest.mark.parametrize("basis", ["cells", "hats", "splines"])
def test_two_particles_give_a_quarter_of_the_gram_matrix(basis):
    [problem] = Particles(particles=2, basis=basis, intervals=8).generate()
    rows, gram = problem.design.operator, problem.space.gram
    np.testing.assert_allclose(
        rows.T @ rows, (gram if gram.ndim == 2 else np.diag(gram)) / 4, atol=1e-14
    )


def test_independent_particles_obey_the_coercivity_bounds():
    [problem] = Particles(
        kernel="0", observations=1, trajectories=30_000, intervals=6, radius=2.0
    ).generate()
    spectrum = weighted_factor(problem.design).singular_values ** 2
    assert spectrum.min() >= 0.98 * 5 / 36
    assert spectrum.max() <= (5 / 6) ** 2


def test_a_gap_between_observations_biases_the_slope_as_predicted():
    family = Particles(
        kernel="r", radius=6.0, dt=0.005, observe_every=40, intervals=1, trajectories=2000
    )
    fit = regbench.solve_problem(family.generate()[0], lam=0, single=True)
    assert fit.function([1.0])[0] == pytest.approx((1 - 0.995**40) / 0.2, abs=0.003)


def test_lennard_jones_is_learned_and_predicts_new_starts():
    family = Particles(model="lennard_jones", trajectories=1024, intervals=60)
    [problem] = family.generate()
    fit = regbench.solve_problem(problem, single=True)
    assert fit.error / problem.truth.norm <= 0.03
    quiet = family.model_copy(update={"sigma": 0.0, "trajectories": 100})
    true, predicted = paths_of(quiet, 5), paths_of(quiet, 5, fit.function)
    assert relative(predicted[:, -1] - true[:, 0], true[:, -1] - true[:, 0]) < 0.03


def test_a_kernel_is_learned_from_bare_trajectories():
    family = Particles(trajectories=2000, radius=3.0)
    fit = regbench.learn_particles(paths_of(family), family.dt)
    r = np.linspace(0.3, 2, 30)
    assert relative(fit.function(r), family.true_kernel(r)) < 0.1


def test_cells_that_no_pair_reaches_are_flagged_and_finite():
    [problem] = Particles(radius=10.0, basis="cells", intervals=20, trajectories=20).generate()
    fit = regbench.solve_problem(problem, "dartr", "cv")
    assert set(range(7, 20)) <= set(fit.unexplored)
    assert np.isfinite(fit.error).all()


def test_a_step_that_is_too_large_is_refused():
    with pytest.raises(regbench.InputError, match=r"dt = 0\.01 is too large"):
        build("family", {"family": "particles", "model": "lennard_jones", "dt": 0.01}, "problem")


def test_memory_does_not_grow_with_the_trajectories():
    reference, peaks = Particles().simulation().run(), []
    for count in (10, 20_000, 200_000):
        family = Particles(trajectories=count)
        tracemalloc.start()
        list(family.problems(family.draws(0, range(1), reference)))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.2 * peaks[1]


def test_folds_that_are_singular_alone_are_taken_in_together():
    rng = np.random.default_rng(0)
    folds = [rng.standard_normal((count, 8)) * np.geomspace(1, 1e-6, 8) for count in (40, 3, 30, 2)]
    folds[2][:, 4], folds[3][:] = 0, 0
    reducer = RowReducer(4)
    assert not reducer.add_normals({1: (folds[1].T @ folds[1], 3)})
    assert reducer.add_normals({i: (rows.T @ rows, len(rows)) for i, rows in enumerate(folds)})
    design, data = reducer.finish(regbench.Space(np.ones(7)), 1.0)
    assert list(design.unit_rows) == [40, 3, 30, 2]
    for index, rows in enumerate(folds):
        own = np.c_[design.operator, data][design.units == index]
        np.testing.assert_allclose(own.T @ own, rows.T @ rows, rtol=1e-10)
