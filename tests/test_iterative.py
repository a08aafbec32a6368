import tracemalloc

import numpy as np
import pylops
import pytest
import scipy.linalg
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.linalg import aslinearoperator, lsqr

import regbench
from regbench.candidates.krylov import KrylovRun
from regbench.families.classic import PROBLEMS, Classic
from regbench.families.deconvolution import Deconvolution
from regbench.families.holdout import Holdout
from regbench.linalg import golub_kahan
from regbench.regularizers.adaptive.large import WhitenedByWalk
from regbench.regularizers.iterative import Idarr, Lsqr
from regbench.selectors.oracle import Oracle
from regbench.solving.estimates import select
from tests.helpers import measure_of, noisy_problem, relative


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(1, 12), st.integers(1, 12), st.integers(1, 3), st.integers(1, 12))
def test_toeplitz_products_match_scipy(rows, unknowns, blocks, band):
    rng = np.random.default_rng(rows * unknowns)
    column, row = rng.standard_normal((blocks, rows)), rng.standard_normal((blocks, unknowns))
    column[:, band:] = row[:, band // 2 :] = 0
    operator = regbench.ToeplitzOperator(column, row)
    matrix = np.vstack([scipy.linalg.toeplitz(c, r) for c, r in zip(column, row, strict=True)])
    x, y = rng.standard_normal((unknowns, 2)), rng.standard_normal((len(matrix), 2))
    np.testing.assert_array_equal(operator.toarray(), matrix)
    np.testing.assert_allclose(operator @ x, matrix @ x, atol=1e-12)
    np.testing.assert_allclose(operator.T @ y, matrix.T @ y, atol=1e-12)
    np.testing.assert_allclose(operator.T @ y[:, 0], matrix.T @ y[:, 0], atol=1e-12)
    np.testing.assert_allclose(operator.absolute_column_sums(), abs(matrix).sum(0), atol=1e-12)


@pytest.mark.parametrize(
    "wrap", [np.asarray, scipy.sparse.csr_array, aslinearoperator, pylops.MatrixMult]
)
@pytest.mark.parametrize("stored", [True, False])
def test_the_hybrid_form_matches_dense_dartr(wrap, stored, monkeypatch):
    monkeypatch.setattr(golub_kahan, "MAX_STORED", 10**7 * stored)
    operator, data, _ = noisy_problem()
    fit = regbench.solve(wrap(operator), data, "idarr", lam=1e-4, weights=measure_of(operator))
    assert relative(fit.solution, regbench.solve(operator, data, "dartr", lam=1e-4).solution) < 1e-6
    assert (fit.status == "ok").all()


@pytest.mark.parametrize("stored", [True, False])
def test_iterates_match_scipy_lsqr(stored, monkeypatch):
    monkeypatch.setattr(golub_kahan, "MAX_STORED", 10**7 * stored)
    operator, data, _ = noisy_problem(columns=1)
    lift = operator.T / measure_of(operator)[:, None]
    for name, root in (("lsqr", np.eye(20)), ("idarr", lift)):
        expected = root @ lsqr(operator @ root, data[:, 0], atol=0, btol=0, iter_lim=3)[0]
        fit = regbench.solve(operator, data[:, 0], {"name": name, "iterations": 3})
        assert relative(fit.solution, expected) < 1e-8


def test_the_automatic_stop_is_near_the_best_iterate():
    ratios = []
    for name in PROBLEMS:
        [problem] = Classic(name=name, nsr=1e-2).generate(10)
        best = regbench.solve_problem(problem, "idarr", "oracle").error
        ratios.append(regbench.solve_problem(problem, "idarr").error / best)
    assert np.median(ratios) < 1.5


def test_an_operator_too_large_to_factor_needs_no_other_call():
    [problem] = Deconvolution(n=60_000, nsr=0.1).generate()
    operator, y = problem.design.operator, problem.data[:, 0]
    fit = regbench.solve(operator, y)
    assert (fit.regularizer, fit.status) == ("adaptive", "ok")
    assert relative(fit.solution, problem.truth.coefficients) < 0.02
    with pytest.raises(regbench.NotApplicable, match="use an iteration"):
        regbench.solve(operator, y, "dartr")
    with pytest.raises(regbench.InputError, match="weights"):
        regbench.solve(pylops.Smoothing1D(5, 60_000), y, "idarr")


@pytest.mark.parametrize("extra", [{}, {"hybrid": True}, {"lam": 1e-9}], ids=str)
def test_a_run_cut_short_is_flagged(extra):
    operator, data, _ = noisy_problem(sigma=1e-6)
    fit = regbench.solve(operator, data, {"name": "idarr", "max_iterations": 3, **extra})
    assert (fit.status == "boundary").all()


def test_the_probes_of_a_wide_operator_share_one_room_and_change_nothing(monkeypatch):
    rng = np.random.default_rng(0)
    operator = rng.standard_normal((150, 2000)) * np.geomspace(1, 1e-3, 150)[:, None]
    data = operator @ rng.standard_normal(2000) + 1e-3 * rng.standard_normal(150)
    roomy = regbench.solve(operator, data, "lsqr", "gcv")
    assert roomy.lam > 64  # so that the probes are extended
    monkeypatch.setattr("regbench.linalg.golub_kahan.MAX_STORED", 2 * operator.size)
    tracemalloc.start()
    tight = regbench.solve(operator, data, "lsqr", "gcv")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * operator.nbytes
    np.testing.assert_array_equal(tight.solution, roomy.solution)
    np.testing.assert_array_equal(tight.curve.criterion, roomy.curve.criterion)


@pytest.mark.parametrize("name", ["lsqr", "idarr"])
@pytest.mark.parametrize("low_rank", [False, True])
def test_a_tall_array_gives_on_its_core_what_its_products_give(name, low_rank):
    t, x = np.linspace(0, 1, 900)[:, None], np.linspace(0, 1, 100)
    operator = np.exp(-5 * t * x) if low_rank else np.exp(-9 * abs(t - x))
    clean = (operator @ np.sin(5 * x))[:, None]
    data = np.random.default_rng(0).normal(clean, 0.01 * clean.std(), (900, 3))
    core, products = (
        regbench.solve(wrap(operator), data, name, "gcv", weights=measure_of(operator))
        for wrap in (np.asarray, aslinearoperator)
    )
    np.testing.assert_array_equal(core.lam, products.lam)
    np.testing.assert_allclose(core.solution, products.solution, atol=1e-8)
    misfits = np.linalg.norm(operator @ core.solution - data, axis=0)
    np.testing.assert_allclose(core.residual, misfits, rtol=1e-8)


@pytest.mark.parametrize("order", [1, 2])
def test_a_walk_whose_basis_is_not_stored_soon_has_the_direct_solution(order, monkeypatch):
    monkeypatch.setattr(golub_kahan, "MAX_STORED", 0)
    [problem] = Deconvolution(n=400, nsr=0.01).generate()
    walk, y = WhitenedByWalk(problem.design, order), problem.data[:, 0]
    left, values, right = np.linalg.svd(walk.forward(np.eye(400)))
    lam = values[25] ** 2
    expected = walk.lift(right.T @ (values / (values**2 + lam) * (left.T @ y)))
    run = KrylovRun(walk, y, [], 1500)
    path = run.lifted(run.hybrid(45))
    assert relative(path.solutions(np.array([path.position(lam)]))[:, 0], expected) < 1e-6


@pytest.mark.parametrize("method", [Lsqr(), Idarr(hybrid=True)], ids=["lsqr", "hybrid idarr"])
def test_paths_that_are_held_together_share_one_room_and_change_nothing(method, monkeypatch):
    [problem] = Classic(name="heat").generate(6)
    roomy = select(problem, method.candidates(problem), method, Oracle())
    monkeypatch.setattr("regbench.regularizers.iterative.MAX_HELD", 5000)
    paths = list(method.candidates(problem))
    assert [isinstance(path.modes.vectors, np.ndarray) for path in paths[::5]] == [True, False]
    tight = select(problem, paths, method, Oracle())
    np.testing.assert_allclose(tight.solution, roomy.solution, atol=1e-8)


@pytest.mark.parametrize("n", range(76, 86))
def test_rounding_in_the_probes_gives_gcv_no_false_minimum(n):
    """On a square operator of full rank, GCV levels off as λ falls."""
    [problem] = Holdout(name="derivative", n=n, nsr=1e-3).generate()
    [path] = Lsqr(hybrid=True).candidates(problem)
    lowest, low = path.cross_validation(np.array([path.position(lam) for lam in (1e-22, 1e-12)]))
    assert lowest == pytest.approx(low, rel=1e-3)
