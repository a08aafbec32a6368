"""Rate fits and verdicts, on made-up curves and on the default studies that test theorems."""

import numpy as np
import pytest

import regbench
from regbench.analysis.rate_fit import EARLY_BEND, FEW_POINTS, FLOOR, LATE_BEND, fit_rate
from regbench.analysis.rates import rate_table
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
    verdicts = [fit.verdict(slope, 0.05) for slope in (0.5, 0.6, fit.slope + 0.05, None)]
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
    assert (fit.flags, fit.verdict(fit.slope, 10)) == ([LATE_BEND], "inconclusive")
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
        ("particles_rates", {"truth-in-basis": -1 / 2, "growing-cells": -1 / 3}, 0.05),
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
