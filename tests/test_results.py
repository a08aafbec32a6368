"""The dataset, the tables, the leaderboard and the page."""

import csv
import os
import shutil
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import regbench
from regbench.analysis.leaderboard import leaderboard
from regbench.analysis.ratios import gather
from regbench.families.classic import Classic
from regbench.report.tables import read_table
from regbench.workflow.summary import closing_lines
from tests.helpers import command, compute, latex_faults, write_study

LABELS = ["a_b 50% & #1 {x}", "<script>alert(1)</script>", "=SUM(A1)", '[$x^$\\input λé~|"中']
FLAKY = """
from regbench.regularizers.tikhonov import L2
class Flaky(L2):
    def candidates(self, problem):
        if problem.sigma > 0.1:
            raise ArithmeticError("too noisy for me")
        return super().candidates(problem)
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    (folder / "flaky.py").write_text(FLAKY)
    methods = zip(["l2", "tsvd", "adaptive", "flaky:Flaky"], LABELS, strict=True)
    study = write_study(
        folder / "odd labels.yaml", title="<b>bold</b>", figures=None, leaderboard=True,
        regularizers=[{"name": name, "label": label} for name, label in methods],
        selectors=["oracle", {"name": "lcurve", "label": "_$"}],
    )  # fmt: skip
    return compute(study, folder / "results", last_stage="report").parent


def test_the_dataset_is_plain_netcdf_with_the_values_of_solve(results):
    dataset = xr.load_dataset(results / "odd labels/results.nc")
    assert dataset["error"].dims == ("nsr", "regularizer", "selector", "replicate")
    assert dataset["regularizer"].values.tolist() == LABELS
    assert dataset["status"].attrs["flag_meanings"] == "ok boundary not_applicable failed"
    assert {"format_version", "study", "code_hash", "versions"} <= set(dataset.attrs)
    [problem] = Classic(n=16, nsr=0.01).generate(6)
    for label, name in ((LABELS[0], "l2"), (LABELS[2], "adaptive")):
        fit = regbench.solve_problem(problem, name, "lcurve")
        stored = dataset.sel(nsr=0.01, regularizer=label, selector="_$")
        for variable in ("error", "lam", "residual"):
            np.testing.assert_allclose(stored[variable], getattr(fit, variable), rtol=1e-9)
        np.testing.assert_allclose(stored["relative_error"] * problem.truth.norm, fit.error)
        np.testing.assert_allclose(stored["estimate"], fit.solution[:, 0], rtol=1e-8)
    assert dataset["prior_name"].values[stored["prior"]].tolist() == fit.prior.tolist()


def test_failures_and_pairs_that_do_not_apply_are_counted_and_shown(results):
    rates = read_table(results / "odd labels/rates.csv").set_index(
        ["regularizer", "selector", "quantity"]
    )
    assert rates.loc[(LABELS[1], "_$", "error"), "verdict"] == "not applicable"
    flaky = rates.loc[(LABELS[3], "oracle", "error")]
    assert flaky["failed"] == "6"
    assert "6 failed fits" in flaky["notes"]
    board = read_table(results / "leaderboard/leaderboard.csv").set_index("method")
    assert board.loc[f"{LABELS[3]} / oracle", "failed"] == "6"
    assert float(board.loc[f"{LABELS[3]} / oracle", "share_above_10"]) == pytest.approx(1 / 3)
    cause = "ArithmeticError: too noisy for me (flaky.py, line 6)"
    assert cause in (results / "index.html").read_text()
    assert f"with oracle failed: {cause}" in "\n".join(closing_lines(results, ["odd labels"]))


def test_no_csv_cell_is_a_formula_or_nan(results):
    for path in results.glob("[!.]*/*.csv"):
        cells = [cell for row in csv.reader(path.read_text().splitlines()) for cell in row]
        assert not [cell for cell in cells if cell.startswith("=") or cell.lower() == "nan"]
    assert set(read_table(results / "odd labels/summary.csv")["regularizer"]) == set(LABELS)


def test_the_page_is_offline_and_keeps_labels_as_text(results):
    tags, links, text = set(), [], []

    class Reader(HTMLParser):
        handle_data = staticmethod(text.append)

        def handle_starttag(self, tag, attributes):
            tags.add(tag)
            links.extend(value for key, value in attributes if key in ("src", "href"))

    Reader().feed((results / "index.html").read_text())
    assert "script" not in tags
    assert {*LABELS, "<b>bold</b>"} <= set(text)
    files = [results / link.replace("%20", " ") for link in links if not link.startswith("#")]
    assert all(file.is_file() for file in files)
    drawn = {file.name for file in files}
    for name in (
        "error",
        "lambda",
        "estimates",
        "signal",
        "spectrum",
        "lcurve",
        "selectors",
        "heatmap",
    ):
        assert {f"{name}.png", f"{name}.pdf"} <= drawn


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_the_page_renders_in_a_browser(results, tmp_path):
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update"]
    flags += [f"--user-data-dir={tmp_path}", "--dump-dom"] + ["--no-sandbox"] * (os.geteuid() == 0)
    page = command("chromium", *flags, (results / "index.html").as_uri(), cwd=tmp_path, timeout=120)
    assert "<td>&lt;script&gt;alert(1)&lt;/script&gt;</td>" in page


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_tables_compile(results, tmp_path):
    tables = [path.read_text() for path in sorted(results.glob("[!.]*/*.tex"))]
    assert len(tables) == 3
    assert all(r"\_" in table and r"\%" in table for table in tables)
    assert latex_faults(tables, tmp_path) == []


def test_the_leaderboard_is_its_definition(results):
    dataset = regbench.open_results(results)
    [problem] = Classic(n=16, nsr=0.1).generate(6)
    oracles = [regbench.solve_problem(problem, r, "oracle").error for r in ("l2", "l2rho", "dartr")]
    np.testing.assert_allclose(dataset["baseline_error"].sel(nsr=0.1), np.min(oracles, axis=0))
    board = leaderboard(gather([dataset])).set_index("method")
    built_in = dataset["error"].sel(selector="oracle", regularizer=LABELS[:3]).min("regularizer")
    logs = np.log(dataset["error"] / np.minimum(dataset["baseline_error"], built_in))
    own, row = (
        logs.sel(regularizer=LABELS[0], selector="oracle"),
        board.loc[f"{LABELS[0]} / oracle"],
    )
    assert row["geometric_mean"] == pytest.approx(np.exp(own.mean().item()))
    paired = own - logs.sel(regularizer=row["reference"].removesuffix(" / _$"), selector="_$")
    # There is one problem, so the interval is over its draws.
    error = np.sqrt((paired.var("replicate", ddof=1) / 6).sum().item()) / paired.sizes["nsr"]
    assert 2.1 * error < np.log(row["high"]) - paired.mean().item() < 2.6 * error


def test_a_simulation_is_shared_and_its_blow_up_is_flagged(tmp_path):
    study = write_study(
        tmp_path / "s.yaml", replicates=1, regularizers=["dartr"], selectors=["oracle"],
        figures=None,
        problem={"family": "mean_field", "fine_intervals": 400, "viscosity": 0.01, "duration": 0.2},
        sweep={"kernel": ["r", "50"], "intervals": [50, 100]},
    )  # fmt: skip
    results = compute(study, tmp_path / "results", last_stage="report").parent
    assert len(list(results.glob(".work/s/simulations/*"))) == 2
    summary = pd.read_csv(results / "s/summary.csv")
    assert summary["failed"].tolist() == [0, 0, 1, 1]
    assert "collapsed to a point" in (results / "index.html").read_text()
    assert (results / "s/figures/data.pdf").exists()


@pytest.mark.parametrize(
    "keys",
    [
        {"sweep": None, "replicates": 1},
        {"sweep": {"nsr": [0, 0.1]}, "selectors": ["discrepancy", "oracle-mean"]},
        {"sweep": {"name": ["shaw", "heat"]}, "selectors": ["apriori"]},
        {"sweep": {"n": [8, 12]}, "regularizers": ["idarr", {"name": "l2", "lam": 0}]},
    ],
    ids=["no sweep", "no noise", "nothing applies", "sizes differ"],
)
def test_odd_studies_reach_the_page(keys, tmp_path):
    study = write_study(tmp_path / "s.yaml", **keys, figures=None, leaderboard=True)
    study.write_text(study.read_text().replace('"sweep": null, ', ""))
    results = compute(study, tmp_path / "results", last_stage="report").parent
    summary = pd.read_csv(results / "s/summary.csv")
    assert (
        summary["median_relative_error"].notna() == (summary["ok"] + summary["boundary"] > 0)
    ).all()
    assert 'id="study-1"' in (results / "index.html").read_text()


def test_an_oracle_is_never_ranked_as_a_practical_method(tmp_path):
    hybrid = {"name": "lsqr", "hybrid": True, "iterations": 8, "label": "hybrid"}
    methods = [hybrid, {"name": "tsvd", "rank": 3}]
    study = write_study(tmp_path / "s.yaml", regularizers=methods, leaderboard=True)
    board = leaderboard(gather([regbench.open_results(compute(study, tmp_path))]))
    needs = {"hybrid / gcv": "data", "hybrid / oracle": "truth", "tsvd(rank=3) / fixed": "data"}
    assert dict(zip(board["method"], board["needs"], strict=True)) == needs
