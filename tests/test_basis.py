import numpy as np
import pytest

from regbench.linalg.reduction import RowReducer
from regbench.problem.basis import Basis, gauss_measure
from regbench.problem.space import Space

LEBESGUE = gauss_measure(np.linspace(0, 2, 41), 5)


def projected(basis, function):
    space = basis.space(basis.gram(LEBESGUE))
    return basis.truth(space, LEBESGUE, function(LEBESGUE.points), None)


def test_the_gram_matrix_of_hats_is_the_mass_matrix():
    expected = (4 * np.eye(5) + np.eye(5, k=1) + np.eye(5, k=-1)) * 0.5 / 6
    expected[[0, -1], [0, -1]] /= 2
    np.testing.assert_allclose(Basis(2.0, 4, 1).gram(LEBESGUE), expected, atol=1e-14)


@pytest.mark.parametrize(("degree", "tolerance"), [(0, 0.1), (1, 0.06), (3, 1e-3)])
@pytest.mark.parametrize("order", [1, 2])
def test_roughness_is_the_integral_of_the_squared_derivative(degree, tolerance, order):
    basis = Basis(2.0, 40, degree)
    coefficients = projected(basis, lambda r: np.sin(np.pi * r)).coefficients
    found = np.sum((basis.roughness(order) @ coefficients) ** 2)
    assert found == pytest.approx(np.pi ** (2 * order), rel=tolerance)


@pytest.mark.parametrize("degree", [0, 1, 3])
def test_the_error_counts_what_the_basis_cannot_hold(degree):
    basis, coefficients = Basis(2.0, 5, degree), np.linspace(1, 2, 5 + degree)
    misfit = basis.function(coefficients, LEBESGUE.points) - np.exp(LEBESGUE.points)
    error = projected(basis, np.exp).errors(coefficients[:, None])[0]
    assert error == pytest.approx(np.sqrt(LEBESGUE.weights @ misfit**2))


def test_blockwise_reduction_keeps_every_residual():
    rng = np.random.default_rng(0)
    rows, reducer, trial = rng.standard_normal((5000, 7)), RowReducer(2), rng.random(6)
    for group, block in enumerate([rows[:3], rows[3:2600], rows[2600:]]):
        reducer.add(block, group % 2)
    design, data = reducer.finish(Space(np.ones(6)), 2.0)
    misfit, whole = design.operator @ trial - data[:, 0], 2 * (rows[:, :6] @ trial - rows[:, 6])
    assert design.rows == 5000
    assert np.linalg.norm(misfit) == pytest.approx(np.linalg.norm(whole))
    assert np.linalg.norm(misfit[design.units == 1]) == pytest.approx(np.linalg.norm(whole[3:2600]))
