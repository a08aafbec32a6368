import numpy as np
import pytest
from scipy.integrate import quad

import regbench
from regbench.families.operator.family import Operator
from regbench.families.operator.wave import Wave
from regbench.linalg.factorisation import weighted_factor
from tests.helpers import relative

KINDS = ["integral", "nonlocal", "nonlinear", "aggregation", "convolution"]


def closed_form(kind, x, k):
    """f for u = sin kx and φ = exp(−r) on [0, 1]."""
    whole = 1 - np.exp(-1)
    cosine, sine = (quad(lambda r, f=f: np.exp(-r) * f(k * r), 0, 1)[0] for f in (np.cos, np.sin))
    return {
        "integral": 2 * cosine * np.sin(k * x),
        "nonlocal": 2 * (cosine - whole) * np.sin(k * x),
        "nonlinear": k * cosine * np.sin(2 * k * x),
        "aggregation": -2 * k * sine * np.cos(2 * k * x),
        "convolution": cosine * np.sin(k * x) - sine * np.cos(k * x),
    }[kind]


@pytest.mark.parametrize("kind", KINDS)
def test_rows_converge_to_the_closed_form_at_second_order(kind):
    misses = []
    for dx in (0.1, 0.05):
        family = Operator(
            kind=kind, inputs="sine", cut_off=False, kernel="exp(-r)", radius=1.0, dx=dx
        )
        [problem] = family.generate()
        x = dx * np.arange(-int(np.pi / dx), int(np.pi / dx) + 1)
        exact = np.concatenate([closed_form(kind, x, k) for k in (1, 2, 3)]) * np.sqrt(dx / 3)
        misses.append(relative(problem.design.operator @ problem.truth.coefficients, exact))
        # The data are eight times finer than the estimator, and so 64 times closer.
        assert relative(problem.clean, exact) == pytest.approx(misses[-1] / 64, rel=0.1)
    assert np.log2(misses[0] / misses[1]) == pytest.approx(2, abs=0.05)


@pytest.mark.parametrize(
    ("parameters", "rank"),
    [
        ({"kind": "convolution"}, 60),
        ({"kind": "nonlocal"}, 200),
        ({"kind": "nonlocal", "cut_off": False}, 30),
        ({"kind": "aggregation"}, 30),
    ],
)
def test_ranks_of_the_published_suites(parameters, rank):
    assert len(weighted_factor(Operator(**parameters).generate()[0].design).singular_values) == rank


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("basis", ["cells", "splines"])
def test_each_default_kernel_can_be_learned(kind, basis):
    intervals = 40 if basis == "splines" else None
    [problem] = Operator(kind=kind, nsr=1e-3, basis=basis, intervals=intervals).generate()
    assert (
        regbench.solve_problem(problem).error[0]
        < problem.truth.distance + 0.05 * problem.truth.norm
    )


@pytest.mark.parametrize("kind", KINDS)
def test_a_kernel_is_learned_from_sampled_pairs(kind):
    x, waves = np.linspace(-3, 3, 601), np.arange(1, 13)
    u, f = np.sin(np.outer(waves, x)), np.array([closed_form(kind, x, k) for k in waves])
    f += 1e-3 * np.random.default_rng(0).standard_normal(f.shape)
    fit = regbench.learn_operator(u, f, x, kind, 1.0, basis="hats", intervals=5)
    r = np.linspace(0.2, 0.95, 30)
    assert relative(fit.function(r), np.exp(-r)) < 0.02


def test_no_slope_is_taken_across_a_measured_jump():
    x = np.linspace(-2, 2, 81)
    u = 1.0 * (np.abs(x) < 0.52) + 0.1 * x
    fit = regbench.learn_operator(u, 0.1 * u, x, "nonlinear", 0.5)
    # With u′ = 0.1 everywhere, each row is 2·0.1·u(x)·dr, times its weight √dx.
    expected = np.outer(0.2 * u[10:-10], np.ones(10)) * 0.05**1.5
    np.testing.assert_allclose(fit.problem.design.operator, expected, atol=1e-12)


def test_a_wave_oscillates_at_its_frequency_with_or_without_a_force():
    family, radius = Wave(kernel="3", nodes=64, duration=2.0), np.pi / 2
    x, t = family.fine_nodes, np.linspace(0, 2, 201)[:, None]
    omega = np.sqrt(6 * (radius - np.sin(5 * radius) / 5))
    np.testing.assert_allclose(
        family.simulate(np.cos(5 * x)), np.cos(omega * t) * np.cos(5 * x), atol=1e-3
    )
    forced = family.model_copy(update={"forcing": "sin(5*x)"}).simulate(0 * x)
    np.testing.assert_allclose(
        forced, (1 - np.cos(omega * t)) * np.sin(5 * x) / omega**2, atol=1e-4
    )


def test_free_waves_keep_their_energy():
    family = Wave(kernel="exp(-r) * (1.5 - r)**2", nodes=32, dt=0.002, duration=3.0, snapshots=2)
    x = family.fine_nodes
    u = family.simulate(np.exp(np.sin(x)) + np.cos(7 * x))
    r = x[1:65]
    stretches = np.array(
        [np.mean((np.roll(u, shift, axis=1) - u) ** 2, axis=1) for shift in range(1, 65)]
    )
    potential = (np.exp(-r) * (1.5 - r) ** 2 * x[1]) @ stretches / 2
    kinetic = np.mean(((u[2:] - u[:-2]) / 0.004) ** 2, axis=1) / 2
    assert kinetic.max() > 0.5 * potential[0]
    np.testing.assert_allclose(kinetic + potential[1:-1], potential[0], rtol=1e-4)


@pytest.mark.parametrize("nodes", [48, 96])
def test_exact_waves_give_their_kernel_where_there_are_more_of_them_than_cells(nodes):
    [problem] = Wave(nodes=nodes, waves=30, forcing="sin(3*x)*cos(t)", nsr=0).generate()
    assert regbench.solve_problem(problem, "h1", "oracle").error[0] < 0.01 * problem.truth.norm
