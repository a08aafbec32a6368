"""What holds for every registered family, regularizer and selector."""

import pickle

import numpy as np
import pytest

import regbench
from regbench.problem.arrays import dense
from regbench.registry import BUILT_IN, build
from tests.helpers import FOR_ANY_MATRIX, SMALL, noisy_problem, relative

SMOOTH_RULES = {"lcurve", "lcurve-range", "likelihood", "hanke-raus", "monotone-error"}


@pytest.mark.parametrize("name", BUILT_IN["family"])
def test_a_family_draws_each_replicate_from_its_own_index(name, tmp_path):
    operator, _, truth = noisy_problem()
    np.save(tmp_path / "A.npy", operator)
    np.save(tmp_path / "x.npy", truth)
    family = build("family", {"family": name, **SMALL.get(name, {})}, "problem", tmp_path)
    simulated = family.simulation() and family.simulation().run()

    def last(seed, replicates):
        problems = list(family.problems(family.draws(seed, replicates, simulated)))
        assert sum(problem.columns for problem in problems) == len(replicates)
        return pickle.loads(pickle.dumps(problems[-1]))

    problem = last(0, range(3))
    np.testing.assert_array_equal(problem.data[:, -1], last(0, range(2, 3)).data[:, -1])
    assert not np.array_equal(problem.data[:, -1], last(1, range(3)).data[:, -1])
    assert problem.design.operator.shape[1] <= family.size().unknowns
    assert (regbench.solve_problem(problem).error < 0.9 * problem.truth.norm).all()


@pytest.mark.parametrize("regularizer", FOR_ANY_MATRIX)
@pytest.mark.parametrize("selector", [name for name in BUILT_IN["selector"] if name != "apriori"])
def test_a_pair_is_refused_or_keeps_the_contract(regularizer, selector):
    operator, data, truth = noisy_problem()

    def solve(a, b, y):
        return regbench.solve(
            a * operator, b * y, regularizer, selector, truth=truth * b / a, sigma=b * 0.013
        )

    refusals = {
        "adaptive": {"cv", "oracle-mean"},
        "idarr": {"cv", "oracle-mean"},
        "lsqr": {"cv", "oracle-mean"},
        "tsvd": SMOOTH_RULES,
        "projection": SMOOTH_RULES,
        **dict.fromkeys(("tv", "l1"), SMOOTH_RULES | {"robust-gcv", "balancing", "oracle-mean"}),
    }
    if selector in refusals.get(regularizer, ()):
        with pytest.raises(regbench.NotApplicable, match=f"{regularizer} with {selector}"):
            solve(1, 1, data)
        return
    fit = solve(1, 1, data)
    misfits = np.linalg.norm(dense(operator) @ fit.solution - data, axis=0)
    np.testing.assert_allclose(fit.residual, misfits, rtol=1e-6)
    assert relative(solve(1, 1, data[:, 1]).solution, fit.solution[:, 1]) < 1e-5
    for a, b in ((1e30, 1e-30), (1e-30, 1e30)):
        assert relative(solve(a, b, data).solution * a / b, fit.solution) < 1e-5
    best = regbench.solve(operator, data, regularizer, "oracle", truth=truth)
    assert (best.error <= 1.002 * fit.error).all()
