"""Rate fits and verdicts, on made-up curves and on the default studies that test theorems."""

import numpy as np
import pytest

import regbench
from benchmarks import verdicts as simulated
from regbench.analysis.rate_fit import EARLY_BEND, FEW_POINTS, FLOOR, LATE_BEND, fit_rate
from regbench.analysis.rates import rate_table
from regbench.analysis.summary import summary_table
from regbench.study.validation import load_study
from tests.helpers import ROOT, compute, write_study

X = np.geomspace(1e-1, 1e-5, 9)


def draws(curve, seed=0, replicates=100):
    return curve[:, None] * np.abs(
        np.random.default_rng(seed).standard_normal((len(curve), replicates))
    )


def table_of(study, folder):
    return rate_table(regbench.open_results(compute(study, folder)))


@pytest.mark.parametrize(("p", "replicates"), [(1, 20), (2, 20), (2, 200), (4, 100)])
def test_the_interval_covers_the_true_slope(p, replicates):
    fits = [fit_rate(X, draws(X**0.4, seed, replicates), p) for seed in range(500)]
    assert 0.90 <= np.mean([fit.low <= 0.4 <= fit.high for fit in fits]) <= 0.98


def test_the_verdict_can_fail():
    fit = fit_rate(X, draws(X**0.5))
    verdicts = [fit.verdict(slope, 0.05) for slope in (0.5, 0.8, fit.slope + 0.05, None)]
    assert verdicts == ["agrees", "differs", "inconclusive", "no theory"]
    assert fit.verdict(0.5, 0.05, has_caveats=True) == "inconclusive"


@pytest.mark.parametrize("is_known", [True, False])
def test_a_floor_is_named_and_left_out(is_known):
    floor = np.full(9, 3e-4)
    fit = fit_rate(X, np.hypot(draws(X), 3e-4), floor=floor if is_known else None)
    assert FLOOR in fit.flags
    assert fit.first > 9e-4
    assert fit.slope == pytest.approx(1, abs=0.05)
    assert fit.verdict(1, 0.5) == "inconclusive"


def test_an_early_bend_is_left_out_at_either_limit():
    curve = (X**0.5 + 300 * X**2)[:, None]
    for x, is_small, slope in ((X, True, 0.5), (1 / X, False, -0.5)):
        fit = fit_rate(x, curve, limit_is_small=is_small)
        assert fit.flags == [EARLY_BEND]
        assert fit.slope == pytest.approx(slope, abs=0.02)


def test_a_curve_that_never_straightens_has_no_verdict():
    fit = fit_rate(X, np.exp(-0.2 * np.log(X) ** 2)[:, None])
    assert (fit.flags, fit.verdict(fit.slope, 0.3 * fit.slope)) == ([LATE_BEND], "inconclusive")
    assert fit_rate(X[:2], draws(X[:2])).flags == [FEW_POINTS]


def test_the_mean_is_taken_in_lp():
    samples = np.array([[1.0, 1.0], [1.0, 7.0]])
    for p, mean in ((1, 4), (2, 5), (0, 7**0.5)):
        assert fit_rate(np.array([1, np.e]), samples, p).slope == pytest.approx(np.log(mean))


@pytest.mark.parametrize(
    ("problem", "extra", "verdict", "note"),
    [
        ({}, {}, "agrees", ""),
        ({}, {"rates": {"predicted": {"sigma": 0.8}}}, "differs", ""),
        (
            {"r": 0.75},
            {"rates": {"predicted": {"sigma": "1 - 1/min(2*r + 1, 2*q + 1)"}}},
            "agrees",
            "",
        ),
        ({"r": 0.75}, {"rates": {"predicted": {"sigma": "1 - 1/(2*q + theta)"}}}, "differs", ""),
        ({"theta": 4, "r": 3}, {}, "inconclusive", "past the sweep"),
        ({"outside": 0.01}, {}, "inconclusive", "error floor"),
        ({"r": 2}, {}, "inconclusive", "at the threshold"),
        ({"modes": 10}, {}, "inconclusive", "too short"),
    ],
)
def test_a_study_says_what_is_in_the_way(problem, extra, verdict, note, tmp_path):
    study = write_study(
        tmp_path / "s.yaml", problem={"family": "spectral", **problem}, replicates=100,
        sweep={"sigma": [1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7]},
        regularizers=["dartr"], selectors=["oracle-mean"], **extra,
    )  # fmt: skip
    row = table_of(study, tmp_path).iloc[0]
    assert (row["quantity"], row["squared"], row["verdict"]) == ("error", "no", verdict)
    assert note in row["notes"]


@pytest.mark.parametrize("name", ["rates_exponential", "rates_power"])
def test_small_noise_exponents_away_from_the_threshold(name, tmp_path):
    table = table_of(ROOT / "config" / "studies" / f"{name}.yaml", tmp_path)
    beta = 1 if name == "rates_exponential" else 1.25
    s, r = table["regularizer"].str[2:].astype(float), table["r"].astype(float)
    order, far = np.minimum(2 * r + 1, 2 * s + 2 + beta), abs(s - r + (beta + 1) / 2) >= 0.3
    for quantity, theory, tolerance in (
        ("risk", 2 - 2 * beta / order, 0.03),
        ("lam", (2 * s + 2) / order, 0.05),
    ):
        rows = far & (table["quantity"] == quantity)
        assert rows.sum() == 25
        assert abs(table["slope"] - theory)[rows].max() < tolerance
        assert abs(table["predicted"] - theory)[rows].max() < 1e-12
    assert table["notes"][~far].str.contains("threshold").all()


@pytest.mark.parametrize(
    ("name", "slopes", "tolerance"),
    [
        (
            "particles_rates",
            {"truth-in-basis": -1 / 2, "growing-cells": -1 / 3, "growing-hats": -2 / 5},
            0.05,
        ),
        (
            "projection_samples",
            {"s1-t1": -1 / 4, "s2-t2": -2 / 7, "s1-t2-nonuniform": -1 / 5},
            0.03,
        ),
    ],
)
def test_sample_rates_match_their_theorems(name, slopes, tolerance, tmp_path):
    table = table_of(ROOT / "config" / "studies" / f"{name}.yaml", tmp_path)
    rows = table[(table["quantity"] == "error") & (table["norm_p"] == 2)].set_index("setting")
    for setting, slope in slopes.items():
        assert rows.loc[setting, "slope"] == pytest.approx(slope, abs=tolerance)
        assert rows.loc[setting, "predicted"] == pytest.approx(slope)
        assert rows.loc[setting, "verdict"] == "agrees"


def test_a_broken_assumption_of_projection_is_named(tmp_path):
    problem = {"family": "random_design", "smoothness": 0.5, "ill_posedness": 3, "modes": 16}
    study = write_study(
        tmp_path / "s.yaml", problem=problem, sweep={"samples": [100, 200, 400]},
        regularizers=["projection"], selectors=["apriori"],
    )  # fmt: skip
    row = table_of(study, tmp_path).iloc[0]
    assert row["verdict"] == "inconclusive"
    assert "broken assumption: 2s - t + 1 > 0" in row["notes"]


@pytest.mark.parametrize("kind", simulated.CURVES)
def test_verdicts_are_seldom_wrong_on_simulated_curves(kind):
    true, false = np.array(list(simulated.verdicts(kind, 300))).T
    assert np.mean(false == "agrees") <= 0.05
    if kind == "no power law":
        assert np.mean(true == "agrees") <= 0.05
    else:
        assert np.mean(true == "differs") <= 0.02
    if kind == "a power law":
        assert np.mean(true == "agrees") > 0.95
        assert np.mean(false == "differs") > 0.5


def test_a_slow_approach_does_not_differ_and_a_logarithm_does_not_agree():
    for curve, theory, wrong in (
        (X**0.5 + 3 * X**0.8, 0.5, "differs"),
        (-1 / np.log(X), 0.2, "agrees"),
    ):
        fits = [fit_rate(X, draws(curve, seed)) for seed in range(500)]
        assert np.mean([fit.verdict(theory, theory / 10) == wrong for fit in fits]) <= 0.02


def test_a_slope_that_is_a_fifth_off_a_small_one_does_not_agree(tmp_path):
    study = write_study(
        tmp_path / "s.yaml",
        problem={"family": "spectral", "decay": "power", "theta": 2, "r": 0.45},
        sweep={"sigma": [1e-2, 3e-3, 1e-3, 3e-4]}, rates={"predicted": {"sigma": 0.25}},
        selectors=["oracle-mean"],
    )  # fmt: skip
    row = table_of(study, tmp_path).iloc[0]
    assert row["slope"] == pytest.approx(1 - 1.5 / 1.9, abs=0.01)
    assert row["verdict"] != "agrees"


def test_every_filter_follows_the_one_formula_and_tikhonov_saturates(tmp_path):
    table = table_of(ROOT / "config" / "studies" / "rates_filters.yaml", tmp_path)
    rows = table[table["quantity"] == "risk"]
    q = rows["regularizer"].map({"l2": 1, "iterated-tikhonov(order=2)": 2}).fillna(np.inf)
    beta, r = np.where(rows["law"] == "power", 1.25, 1), rows["r"].astype(float)
    theory = 2 - 2 * beta / np.minimum(2 * r + 1, 2 * q + beta)
    assert len(rows) == 24
    assert abs(rows["slope"] - theory).max() < 0.03
    assert abs(rows["predicted"] - theory).max() < 1e-12
    assert (rows["notes"].str.contains("saturated") == (2 * q + beta < 2 * r + 1)).all()
    has_theory = table["predicted"].notna().tolist()
    assert has_theory == sorted(has_theory, reverse=True) != [True] * len(table)


def test_a_users_filter_has_the_rate_of_the_qualification_that_it_declares(tmp_path):
    (tmp_path / "saturating.py").write_text(
        "import regbench\n"
        "class Squared(regbench.Filter):\n"
        "    qualification = 2\n"
        "    def factors(self, e, lam): return e**2 / (e**2 + lam**2)\n"
    )
    study = write_study(
        tmp_path / "s.yaml", problem={"family": "spectral", "theta": 0.5, "r": 3},
        sweep={"sigma": [1e-5, 1e-7, 1e-9, 1e-11]}, regularizers=["saturating:Squared"],
        selectors=["oracle-mean"],
    )  # fmt: skip
    row = table_of(study, tmp_path).query("quantity == 'risk'").iloc[0]
    assert (row["predicted"], row["verdict"]) == (pytest.approx(1.6), "agrees")


def test_with_no_theorem_a_rule_is_held_to_its_oracle(tmp_path):
    study = write_study(
        tmp_path / "s.yaml", problem={"family": "classic", "name": "gravity"}, replicates=40,
        sweep={"nsr": [1e-1, 1e-2, 1e-3, 1e-4, 1e-5]}, selectors=["pilot", "likelihood", "oracle"],
    )  # fmt: skip
    rows = table_of(study, tmp_path).query("quantity == 'error'").set_index("selector")
    assert rows["theory"].tolist() == ["its oracle", "its oracle", None]
    assert rows.loc["pilot", "verdict"] != "differs" == rows.loc["likelihood", "verdict"]


def test_operator_rates_in_the_samples_are_the_minimax_ones(tmp_path):
    table = table_of(ROOT / "config" / "studies" / "operator_samples.yaml", tmp_path)
    rows = table.query("quantity == 'error' and regularizer != 'least-squares'")
    # Σc²/e^b is finite up to b = 2 with exponential decay, and to 3/2 with θ = 2.
    risk = np.where(rows["law"] == "power", -3 / (3 + 2 + 1), -2 / (2 + 1))
    assert len(rows) == 6
    assert abs(2 * rows["slope"] - risk).max() < 0.03
    np.testing.assert_allclose(2 * rows["predicted"].astype(float), risk)


@pytest.mark.parametrize(
    ("formula", "message"),
    [("1/(2*rr)", "'rr' is no parameter"), ("sigma", "'sigma' is no parameter"), ("r^2", "power")],
)
def test_a_wrong_formula_is_refused_before_any_job(formula, message, tmp_path):
    study = write_study(
        tmp_path / "s.yaml", problem={"family": "spectral"}, sweep={"sigma": [0.1, 0.01]},
        rates={"predicted": {"sigma": formula}},
    )  # fmt: skip
    with pytest.raises(regbench.InputError, match=f"rates.predicted.sigma: .*{message}"):
        load_study(study)


def test_failed_fits_count_in_the_quantiles_and_bar_a_verdict(tmp_path):
    study = write_study(
        tmp_path / "s.yaml", problem={"family": "fredholm", "nodes": 10}, replicates=20,
        selectors=[{"name": "discrepancy", "tau": 0.98}, "oracle"],
    )  # fmt: skip
    dataset = regbench.open_results(compute(study, tmp_path))
    summary = summary_table(dataset).query("selector != 'oracle'")
    assert (summary["failed"] > 2).all()
    assert np.isinf(summary["q90_relative_error"]).all()
    row = rate_table(dataset).query("selector != 'oracle'").iloc[0]
    assert "failed fits are not in the mean" in row["notes"]
    assert row["verdict"] not in ("agrees", "differs")
