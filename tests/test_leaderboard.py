"""Ranks, weights and intervals, on boards whose truth is known."""

import numpy as np
import pytest
from scipy import stats

import regbench
from regbench.analysis.leaderboard import by_class, geometric_mean, leaderboard, statistics
from regbench.analysis.ratios import Case, Entry, gather
from regbench.report.findings import winners
from regbench.study.validation import load_study
from tests.helpers import compute, write_study


def cases(**kinds):
    return {
        Case(kind, "s", str(problem), 0): np.atleast_1d(np.asarray(draws, float))
        for kind, problems in kinds.items()
        for problem, draws in enumerate(problems)
    }


def entry(name, **kinds):
    ratios = cases(**kinds)
    return Entry(name, {"label": name}, "", "data", ratios, dict.fromkeys(ratios, 1.0))


def test_classes_weigh_the_same_whatever_their_problems_and_draws():
    found = statistics(cases(few=[[100.0]], many=[np.ones(99)] * 7))
    assert (found["geometric_mean"], found["share_above_10"]) == pytest.approx((10, 0.5))


def test_in_one_class_the_interval_is_students_over_problems():
    means = np.random.default_rng(0).standard_normal(9)
    _, *ends = geometric_mean(cases(one=np.exp(means[:, None] + [-0.1, 0.1])))
    np.testing.assert_allclose(np.log(ends), stats.ttest_1samp(means, 0).confidence_interval())


@pytest.mark.parametrize("law", [stats.norm(), stats.t(4), stats.gamma(2, loc=-2)])
@pytest.mark.parametrize("sizes", [(6,), (6, 6, 6, 6, 6, 6, 4), (3, 20)])
def test_the_interval_covers(law, sizes):
    rng, hits = np.random.default_rng(0), []
    for _ in range(600):
        kinds = {
            str(k): np.exp(
                (k + 1) ** -0.5 * law.rvs((n, 1), rng) + 0.3 * rng.standard_normal((n, 3))
            )
            for k, n in enumerate(sizes)
        }
        _, low, high = geometric_mean(cases(**kinds))
        hits.append(low < 1 < high)
    assert 0.9 <= np.mean(hits) <= 0.985


def test_no_rank_rests_on_problems_that_others_did_not_run():
    entries = [
        entry("narrow", easy=[1.1, 1.1]),
        entry("failing", easy=[1, 1], hard=[1, np.inf]),
        entry("good", easy=[1.2, 1.3], hard=[3, 4]),
        entry("poor", easy=[2, 2], hard=[9, 9]),
    ]
    ranks = leaderboard(entries).set_index("method")["rank"]
    assert ranks.dropna().to_dict() == {"good": 1, "poor": 2}
    easy = by_class(entries).query("`class` == 'easy'")
    assert easy["method"].tolist() == ["failing", "narrow", "good", "poor"]
    assert [row[2] for row in winners(entries)] == ["failing", "good", "good"]


def test_a_study_names_its_classes_and_reference_and_the_yardstick_is_the_best_oracle(tmp_path):
    board = {"reference": "l2 / gcv", "classes": {"smooth": ["shaw", "gravity"]}}
    study = write_study(
        tmp_path / "s.yaml", sweep={"name": ["shaw", "gravity", "wing"]}, leaderboard=board,
        regularizers=["l2", "tv", "h2"],
    )  # fmt: skip
    dataset = regbench.open_results(compute(study, tmp_path))
    entries = gather([dataset])
    table = by_class(entries).set_index(["class", "method"])
    assert set(table["reference"]) == {"l2 / gcv"}
    assert table["cases"].groupby("class").max().to_dict() == {"smooth": 2, "s": 1}
    wing = dataset.sel(name="wing")
    best = np.minimum(
        wing["error"].sel(selector="oracle").min("regularizer"), wing["baseline_error"]
    )
    assert (best < wing["baseline_error"]).any()
    logs = np.log(wing["error"].sel(regularizer="h2", selector="gcv") / best)
    assert table.loc[("s", "h2 / gcv"), "geometric_mean"] == pytest.approx(
        np.exp(logs.mean().item())
    )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"leaderboard": {"reference": "l2 / gvc"}}, "leaderboard.reference: .*l2 / gcv"),
        (
            {"leaderboard": {"classes": {"a": ["shaw"]}}},
            "leaderboard.classes.a: 'shaw' is no label",
        ),
        ({"style": {"regularizers": ["l3"]}}, "style.regularizers: there is no 'l3'"),
        ({"style": {"cases": {"nsr": [0.5]}}}, "style.cases.nsr: there is no '0.5'"),
        ({"style": {"font": "No Such Font"}}, "style.font: Matplotlib finds no font"),
    ],
)
def test_a_name_that_the_study_lacks_is_refused(keys, message, tmp_path):
    with pytest.raises(regbench.InputError, match=message):
        load_study(write_study(tmp_path / "s.yaml", regularizers=["l2"], **keys))
