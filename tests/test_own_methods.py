"""Users' methods: filters, functions, iterations and estimators."""

import itertools

import numpy as np
import pandas as pd
import pytest
import scipy.io
import xarray as xr
from sklearn.linear_model import Lasso, Ridge, RidgeCV
from sklearn.model_selection import GridSearchCV

import regbench
from regbench.analysis.leaderboard import leaderboard
from regbench.analysis.ratios import gather
from regbench.analysis.summary import summary_table
from regbench.families.particles.family import Particles
from regbench.problem.space import Space
from regbench.problem.stopwatch import Stopwatch
from regbench.registry import BUILT_IN
from regbench.regularizers.adaptive.regularizer import Adaptive
from regbench.status import Status
from regbench.workflow.summary import closing_lines
from tests.helpers import (
    ROOT,
    SMALL,
    cli,
    compute,
    noisy_problem,
    relative,
    results_of,
    write_study,
)

OPERATOR, DATA, TRUTH = noisy_problem()
COPIES = """
import numpy as np, regbench
class Ridge(regbench.Filter):
    def factors(self, e, lam):
        return e / (e + lam)
def along(A, y, lam):
    left, values, right = np.linalg.svd(A, full_matrices=False)
    return right.T @ (values / (values**2 + lam) * (left.T @ y))
def tuned(A, y):
    return along(A, y, 1e-3)
"""


@pytest.mark.parametrize("family", [*BUILT_IN["family"], "model error"])
def test_a_copy_of_l2_gives_its_errors_in_each_of_the_three_ways(family, tmp_path):
    np.save(tmp_path / "A.npy", OPERATOR)
    np.save(tmp_path / "x.npy", TRUTH)
    (tmp_path / "copies.py").write_text(COPIES)
    problem = {"family": family, **SMALL.get(family, {})}
    if family == "model error":
        problem = {"family": "toeplitz", "inputs": 1, "model_error": 1e-3}
    if family == "mean_field":
        problem["nsr"] = 0  # noise puts a part of b̄ outside the range, which is model error
    lams = [1e-4, 1e-3, 1e-2]
    methods = ["l2", "copies:Ridge", "copies:tuned", {"name": "copies:along", "lams": lams}]
    found = results_of(
        tmp_path, problem={}, sweep={"case": {"only": problem}}, replicates=3,
        regularizers=[*methods, {"name": "l2", "lam": lams}], selectors=list(BUILT_IN["selector"]),
    ).squeeze("case")  # fmt: skip
    error, status = (found[name].values for name in ("error", "status"))
    np.testing.assert_array_equal(status[1], status[0])
    np.testing.assert_allclose(error[1], error[0], rtol=1e-3)
    if family == "model error":
        assert (status[2:4] == Status.NOT_APPLICABLE).all()
        return
    np.testing.assert_allclose(error[2], error[5], rtol=1e-6)
    np.testing.assert_allclose(error[3, 1], error[4:, 1].min(axis=0), rtol=1e-6)


class Showalter(regbench.Filter):
    def factors(self, e, lam):
        return -np.expm1(-e / lam)


class InHansensUnits(regbench.Filter):
    def factors(self, e, lam):
        return e**2 / (e**2 + lam**4)


@pytest.mark.parametrize("selector", [name for name in BUILT_IN["selector"] if name != "apriori"])
def test_every_rule_applies_to_a_filter(selector):
    fit = regbench.solve(OPERATOR, DATA, Showalter, selector, truth=TRUTH, sigma=0.012)
    left, values, right = np.linalg.svd(OPERATOR, full_matrices=False)
    factors = 1 - np.exp(-(values[:, None] ** 2) / fit.lam)
    assert relative(fit.solution, right.T @ (factors / values[:, None] * (left.T @ DATA))) < 1e-9


@pytest.mark.parametrize("selector", ["gcv", "likelihood", "oracle"])
def test_the_range_of_lam_is_found_from_the_formula(selector):
    own, built_in = (
        regbench.solve(1e9 * OPERATOR, DATA, method, selector, truth=1e-9 * TRUTH)
        for method in (InHansensUnits(norm="rho"), "dartr")
    )
    np.testing.assert_allclose(own.error, built_in.error, rtol=0.02)


def test_a_formula_that_is_no_filter_is_refused():
    class Backward(regbench.Filter):
        def factors(self, e, lam):
            return lam / (e + lam)

    with pytest.raises(regbench.InputError, match="must fall from 1 to 0"):
        regbench.solve(OPERATOR, DATA, Backward, "gcv")


def test_the_l_curve_of_a_path_with_other_filter_factors():
    class Twice(regbench.TikhonovPath):
        def filters(self, positions):
            passed, damped = super().filters(positions)
            return passed * (1 + damped), damped**2

    class Iterated(regbench.Regularizer):
        def candidates(self, problem):
            return [Twice(regbench.factorise(problem.design, np.eye(20)).modes(problem))]

    own, built_in = (
        regbench.solve(OPERATOR, DATA, r, "lcurve") for r in (Iterated, "iterated-tikhonov")
    )
    np.testing.assert_allclose(own.lam, built_in.lam, rtol=0.01)


def yielding(A, y):
    x = np.zeros(A.shape[1])
    while True:
        x += A.T.dot(y - A @ x) / np.linalg.norm(A, 2) ** 2
        yield x


def counting(A, y, iterations):
    return next(itertools.islice(yielding(A, y), iterations - 1, None))


@pytest.mark.parametrize(
    "method",
    [
        {"name": yielding, "max_iterations": 30},
        {"name": counting, "iterations": range(1, 31)},
        {"name": lambda A, y, k: counting(A, y, k), "lams": np.arange(1, 31)},
    ],
)
def test_an_iteration_stops_where_the_built_in_does(method):
    own, built_in = (
        regbench.solve(OPERATOR, DATA, r, "discrepancy", sigma=0.03) for r in (method, "landweber")
    )
    assert 1 < built_in.lam.min() <= built_in.lam.max() < 30
    np.testing.assert_array_equal(own.lam, built_in.lam)
    assert relative(own.solution, built_in.solution) < 1e-12
    if "lams" not in method:
        np.testing.assert_array_equal(own.products, 2 * own.lam)


def test_rules_that_need_only_solutions_apply_to_a_function_of_lam():
    method = {"name": Ridge, "lams": np.geomspace(1e-6, 1, 120)}
    for rule in ("oracle", "discrepancy", "cv", "ncp"):
        own, built_in = (
            regbench.solve(OPERATOR, DATA, r, rule, truth=TRUTH, sigma=0.012)
            for r in (method, "l2")
        )
        np.testing.assert_allclose(own.lam, built_in.lam, rtol=0.15)
    with pytest.raises(regbench.NotApplicable, match="needs degrees of freedom"):
        regbench.solve(OPERATOR, DATA, method, "gcv")


def test_an_estimator_tunes_itself_without_an_intercept():
    alphas = np.geomspace(1e-5, 1, 11)
    fit = regbench.solve(OPERATOR, DATA[:, 0], RidgeCV(alphas=alphas))
    direct = RidgeCV(alphas=alphas, fit_intercept=False).fit(OPERATOR, DATA[:, 0])
    np.testing.assert_array_equal(fit.solution, direct.coef_)
    assert fit.lam == direct.alpha_


def test_a_method_that_tunes_itself_sees_as_many_rows_as_were_observed():
    [problem] = Particles(trajectories=40, intervals=5).generate()
    seen = []

    def least_squares(A, y):
        solution, squares = np.linalg.lstsq(A, y)[:2]
        seen.append(np.sqrt(squares[0] / len(y)))
        return solution

    fit = regbench.solve_problem(problem, least_squares)
    assert relative(fit.solution, regbench.solve_problem(problem, lam=0).solution) < 1e-9
    assert seen == [pytest.approx(problem.sigma, rel=0.05)]


@pytest.mark.filterwarnings("error:constrained_layout not applied")
def test_the_examples_run(tmp_path):
    examples = ROOT / "examples/own_methods"
    for name in ("showalter.py", "descent.py"):
        assert len([line for line in (examples / name).read_text().splitlines() if line]) <= 6
    results = compute(examples / "rivals.yaml", tmp_path, last_stage="report").parent
    found = regbench.open_results(results).sel(nsr=0.01)
    assert (found["relative_error"].sel(selector="oracle").median("replicate") < 0.08).all()
    assert (found["seconds"].sel(selector="oracle") > 0).all()
    board = pd.read_csv(results / "leaderboard/leaderboard.csv").set_index("method")["needs"]
    assert board.filter(like="RidgeCV").to_dict() == {"RidgeCV / own tuning": "data"}
    assert (results / "rivals/figures/parameter.pdf").exists()


DECLARING = """
import regbench
from regbench.regularizers.tikhonov import L2
from regbench.selectors.oracle import Oracle
class Stepping(L2):
    iterations: int = 3
class MyOracle(Oracle):
    pass
class Peeking(regbench.Selector):
    def criterion(self, path, grid, problem):
        return path.errors(grid, problem.truth)
def informed(A, y, sigma):
    return A.T @ y * sigma
"""


def test_what_a_method_needs_is_stored_whatever_it_is_called(tmp_path):
    (tmp_path / "mine.py").write_text(DECLARING)
    found = results_of(
        tmp_path,
        regularizers=["mine:Stepping", "mine:informed"],
        selectors=["oracle", "mine:MyOracle", "mine:Peeking", "gcv"],
        leaderboard=True,
    )
    board = leaderboard(gather([found]))
    assert dict(zip(board["method"], board["needs"], strict=True)) == {
        **{f"Stepping / {rule}": "truth" for rule in ("oracle", "MyOracle", "Peeking")},
        "Stepping / gcv": "data",
        "informed / own tuning": "noise level",
    }


@pytest.mark.parametrize(
    "problem",
    [{"family": "toeplitz"}, {"family": "spectral"}, {"family": "deconvolution", "n": 40}],
)
def test_the_manuals_regularizer_gets_an_array(problem, tmp_path):
    manual = (ROOT / "docs/adding-a-method.md").read_text()
    (tmp_path / "positive.py").write_text(manual.split("# positive.py")[1].split("```")[0])
    found = results_of(tmp_path, problem=problem, regularizers="positive:Positive", replicates=1)
    assert found["error"].sel(selector="oracle").notnull().all()


UNRULY = """
import random, sys, numpy as np
from regbench.regularizers.tikhonov import L2
class Halving(L2):
    def candidates(self, problem):
        A = problem.design.operator
        A /= 2
def halving(A, y):
    y /= 2
class Leaving(L2):
    def candidates(self, problem):
        sys.exit(3)
def leaving(A, y):
    return sys.exit("bye") if y[0] > 0.5 else np.zeros(16)
def opening(A, y):
    open("no such file")
def short(A, y):
    return y[:3]
def drawing(A, y):
    return np.random.rand(16) + random.random()
"""


def test_unruly_methods_fail_alone(tmp_path):
    (tmp_path / "unruly.py").write_text(UNRULY)
    names = ["Halving", "halving", "Leaving", "opening", "short", "leaving"]
    methods = [{"name": f"unruly:{name}", "label": f"m{i}"} for i, name in enumerate(names)]
    found = results_of(tmp_path, regularizers=[*methods, "l2"])
    assert (found["status"][:, :5] == Status.FAILED).all()
    assert set(found["status"].sel(regularizer="m5", nsr=0.1).values.flat) == {0, Status.FAILED}
    for cause in ("read-only", "SystemExit: bye (unruly.py", "FileNotFound", "must return 16"):
        assert cause in found.attrs["messages"]
    xr.testing.assert_equal(found["error"][:, 6:], results_of(tmp_path / "alone")["error"])


def test_the_global_generators_give_each_draw_its_own_repeatable_numbers(tmp_path):
    (tmp_path / "unruly.py").write_text(UNRULY)
    few, many = (
        results_of(tmp_path, regularizers="unruly:drawing", replicates=count, shards=count)["error"]
        for count in (2, 3)
    )
    xr.testing.assert_equal(few, many[..., :2])
    assert len(np.unique(many)) == 9


def test_the_closing_lines_say_when_nothing_applied(tmp_path):
    compute(write_study(tmp_path / "s.yaml", selectors="apriori"), tmp_path, last_stage="publish")
    first, second, *_ = closing_lines(tmp_path, ["s"])
    assert first == "s: no fit was made, since no method is applicable"
    assert "18 fits of l2 with apriori are not applicable: no theorem" in second


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ({"name": "copies:along"}, r"regularizers\[0\].lam: is required; give `lams`"),
        ({"name": "copies:along", "lams": [1, -1]}, r"regularizers\[0\].lams.1"),
        ({"name": "copies:along", "lams": None}, "is required"),
        ({"name": "copies:along", "lams": []}, "at least 1"),
        ({"name": "copies:tuned", "lams": [1]}, r"\].lam: is no argument"),
        ({"name": "sklearn.linear_model:RidgeCV", "alhpas": 1}, "did you mean 'alphas'"),
        ({"name": "math:pi"}, r"must be a function of \(A, y\)"),
        ({"name": "fractional", "s": [0, -1]}, r"regularizers\[0\].s: should be greater"),
        ({"name": "l2", "lam": list(range(101))}, "limit of 100"),
    ],
)
def test_a_wrong_method_is_refused_before_any_job(method, message, tmp_path):
    (tmp_path / "copies.py").write_text(COPIES)
    with pytest.raises(regbench.InputError, match=message):
        results_of(tmp_path, regularizers=[method])


def test_a_list_gives_an_entry_for_each_value(tmp_path):
    estimator = {
        "name": "sklearn.linear_model:RidgeCV",
        "alphas": [1, 2],
        "cv": [2, 3],
        "label": "r",
    }
    found = results_of(
        tmp_path,
        regularizers=[{"name": "fractional", "s": [0, 1]}, "l2rho", "dartr", estimator],
        selectors={"name": "robust-gcv", "gamma": [0.1, 0.5]},
    )
    labels = ["fractional(s=0)", "fractional(s=1)", "l2rho", "dartr", "r(cv=2)", "r(cv=3)"]
    assert found["regularizer"].values.tolist() == labels
    assert found.sizes["selector"] == 2
    np.testing.assert_allclose(found["error"][:, :2], found["error"][:, 2:4])


@pytest.fixture
def svd_clock(monkeypatch):
    """A clock that only an SVD advances, by a minute."""
    clock, svd = [0.0], np.linalg.svd

    def slow_svd(*arguments, **options):
        clock[0] += 60
        return svd(*arguments, **options)

    monkeypatch.setattr(np.linalg, "svd", slow_svd)
    monkeypatch.setattr("regbench.problem.stopwatch.perf_counter", lambda: clock[0])


@pytest.mark.usefixtures("svd_clock")
def test_each_case_pays_for_the_factorisation_that_it_shares(tmp_path):
    (tmp_path / "copies.py").write_text(COPIES)
    found = results_of(tmp_path, regularizers=["l2", "copies:tuned"], replicates=300)["seconds"]
    np.testing.assert_allclose(found.sel(regularizer="l2"), 60 / 300)
    np.testing.assert_allclose(found.sel(regularizer="tuned"), 60)
    assert regbench.solve(OPERATOR, DATA, "l2", "gcv").seconds == 60 / 3


@pytest.mark.usefixtures("svd_clock")
def test_factors_made_for_one_right_hand_side_are_not_counted_as_shared():
    x = np.linspace(0, 1, 30)
    operator = np.exp(-20 * abs(np.linspace(0, 1, 200)[:, None] - x))
    clean = operator @ np.exp(-8 * x)
    data, watches = np.random.default_rng(0).normal(clean, 0.01 * clean)[:, None], []
    for copies in (1, 3):
        problem = regbench.Problem(
            regbench.Design(operator, Space(np.ones(30), x)), data.repeat(copies, 1)
        )
        with Stopwatch() as watch:
            assert all(
                "relative" in path.labels["noise_model"] for path in Adaptive().candidates(problem)
            )
        watches.append(watch)
    assert watches[1].shared_seconds == watches[0].shared_seconds
    assert watches[1].seconds > 2 * watches[0].seconds > 0


@pytest.mark.parametrize("norm", ["rho", "plain"])
@pytest.mark.parametrize(
    "family", ["classic", "toeplitz", "particles", "mean_field", "random_design"]
)
def test_the_worst_draw_comes_back_with_its_stored_error(family, norm, tmp_path):
    found = results_of(
        tmp_path, problem={"family": family, **SMALL.get(family, {})}, error_norm=norm,
        sweep={"label": {"a": None}}, regularizers="dartr", selectors="likelihood",
    )  # fmt: skip
    [worst] = summary_table(found)["worst_replicate"]
    draw = regbench.load_draw(tmp_path / "s.yaml", replicate=int(worst))
    fit = draw.solve("dartr", "likelihood")
    assert draw.error(fit.solution) == pytest.approx(found["error"].max().item(), rel=1e-6)
    if norm == "plain" and family == "classic":
        assert fit.error == pytest.approx(np.linalg.norm(fit.solution - draw.truth))
    if norm == "plain" and family == "particles":
        r = np.linspace(0, 2.5, 5001)
        squares = (fit.function(r) - r * (1 + np.cos(2 * r))) ** 2
        assert fit.error == pytest.approx(np.sqrt(np.trapezoid(squares, r)), rel=0.01)


def test_export_writes_a_draw_that_other_programs_can_score(tmp_path):
    stored = results_of(tmp_path)["error"].sel(nsr=0.01, selector="gcv", replicate=4).item()
    readers = {"mat": scipy.io.loadmat, "npz": np.load, "nc": xr.load_dataset}
    for suffix, read in readers.items():
        arguments = "export", "s.yaml", "--case", "nsr=1e-2", "--replicate", 4, "-o", f"d.{suffix}"
        cli(*arguments, cwd=tmp_path)
        file = read(tmp_path / f"d.{suffix}")
        A, y, truth, root = (
            np.squeeze(np.array(file[k])) for k in ("A", "y", "truth", "error_root")
        )
        solution = regbench.solve(A, y, "l2", "gcv").solution
        assert np.linalg.norm(root * (solution - truth)) == pytest.approx(stored, rel=1e-8)
    assert "already exists" in cli(*arguments, cwd=tmp_path, succeeds=False)


@pytest.mark.parametrize(
    ("case", "replicate", "message"),
    [
        ({}, 0, "the axis nsr needs a label; choose from 0.1, 0.01"),
        ({"nsr": 0.5}, 0, "has no label 0.5"),
        ({"nrs": 0.1}, 0, "did you mean 'nsr'"),
        ({"nsr": 0.1}, 6, "replicate: must be from 0 to 5"),
    ],
)
def test_a_draw_that_the_study_lacks_is_refused(case, replicate, message, tmp_path):
    with pytest.raises(regbench.InputError, match=rf"s\.yaml: .*{message}"):
        regbench.load_draw(write_study(tmp_path / "s.yaml"), case, replicate)


@pytest.mark.parametrize("regularizer", ["l2", "adaptive", "tsvd", "lsqr"])
def test_a_fit_keeps_its_selectors_curve(regularizer):
    fit = regbench.solve(OPERATOR, DATA, regularizer, "gcv")
    lams, criterion = fit.curve
    least = lams[np.nanargmin(criterion, axis=0), np.arange(3)]
    np.testing.assert_allclose(least, fit.lam, rtol=0.35)
    np.testing.assert_array_equal(fit.to_dataset()["curve"], criterion)
    assert regbench.solve(OPERATOR, DATA[:, 1], regularizer, "gcv").curve.lam.ndim == 1


def test_quasi_optimality_ignores_the_plateaus_at_the_ends_of_a_path():
    method = {"name": Lasso, "lams": np.geomspace(1e-6, 100, 25), "max_iter": 100_000}
    fit = regbench.solve(OPERATOR, DATA, method, "quasi-optimality")
    assert np.abs(fit.solution).sum(axis=0).min() > 0


def test_a_missing_solution_does_not_reverse_a_path():
    def cut(A, y, k=1, **ignored):
        return regbench.solve(A, y, "tsvd", lam=k).solution * (np.nan if k == 20 else 1)

    own, built_in = (
        regbench.solve(OPERATOR, DATA, r, "discrepancy", sigma=0.012).lam
        for r in ({"name": cut, "lams": range(1, 21)}, "tsvd")
    )
    np.testing.assert_array_equal(own, built_in)


def test_a_filter_with_a_jump_is_treated_as_one():
    class Cut(regbench.Filter):
        def factors(self, e, lam):
            return e >= lam

    for rule in ("discrepancy", "gcv", "pilot"):
        own, built_in = (
            regbench.solve(OPERATOR, DATA, r, rule, sigma=0.012) for r in (Cut, "tsvd")
        )
        assert relative(own.solution, built_in.solution) < 1e-9
    with pytest.raises(regbench.NotApplicable, match="vary smoothly"):
        regbench.solve(OPERATOR, DATA, Cut, "hanke-raus")


def test_wrapped_solvers():
    class Descent:
        def __call__(self, A, y):
            x = np.zeros(A.shape[1])
            while True:
                yield (x := x + 0.5 * A.T @ (y - A @ x))

    assert regbench.solve(OPERATOR, DATA[:, 0], {"name": Descent(), "iterations": 7}).products == 14
    search = GridSearchCV(Ridge(fit_intercept=False), {"alpha": [1e-3]})
    expected = regbench.solve(OPERATOR, DATA, "l2", lam=1e-3).solution
    assert relative(regbench.solve(OPERATOR, DATA, search).solution, expected) < 1e-9
    with pytest.raises(regbench.NotApplicable, match="intercept"):
        regbench.solve(OPERATOR, DATA, GridSearchCV(Ridge(), {"alpha": [1e-3]}))
