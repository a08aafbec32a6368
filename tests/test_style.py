"""Figures and tables that can go into a paper as they are."""

import re
import shutil
import sys

import matplotlib as mpl
import pytest
from PIL import Image

import regbench
from regbench.report import style
from regbench.report.error_table import error_tables
from regbench.report.figures import draw_figures
from regbench.report.latex import latex_table
from regbench.report.options import Style
from regbench.report.tables import write_tables
from regbench.report.view import View
from regbench.study import archiving
from regbench.study.redrawing import redraw
from tests.helpers import ROOT, command, compute, latex_faults, layout_faults, write_study

REFERENCE = ROOT / "results/reference.zip"


def drawn(name, folder, monkeypatch, **keys):
    dataset, figures = regbench.open_results(REFERENCE, name), []

    def keep(figure, _):
        figure.set_dpi(150)
        figures.append((figure, layout_faults(figure)))

    monkeypatch.setattr(style, "save", keep)
    draw_figures(View(dataset, Style(**keys)), folder)
    return figures


@pytest.mark.parametrize("name", ["oversmoothing", "image", "relaxation"])
def test_default_figures_fit_a_page_and_can_be_read(name, tmp_path, monkeypatch):
    figures = drawn(name, tmp_path, monkeypatch)
    assert [faults for _, faults in figures if faults] == []
    assert max(figure.get_figwidth() for figure, _ in figures) <= 7.2


def test_a_style_chooses_the_width_font_labels_methods_and_panels(tmp_path, monkeypatch):
    with mpl.rc_context({"lines.linewidth": 2.5}):
        (figure, faults), _ = drawn(
            "toeplitz_model_error", tmp_path, monkeypatch, width="column", font="serif",
            labels={"l2": "ridge"}, regularizers=["l2", "dartr"], selectors=["oracle"],
            cases={"nsr": [0.1, 0.001, 1e-5]},
        )  # fmt: skip
    [panel], texts = figure.axes, figure.legends[0].texts
    assert (figure.get_figwidth(), faults) == (3.4, [])
    assert [text.get_text() for text in texts] == ["ridge", "DARTR", "RMS"]
    assert texts[0].get_fontfamily()[0] == "serif"
    assert panel.lines[0].get_xdata().tolist() == [1e-5, 0.001, 0.1]
    assert panel.lines[0].get_linewidth() == 2.5


def test_redraw_takes_a_style(tmp_path):
    study = write_study(tmp_path / "s.yaml", figures=["error"], regularizers=["l2", "h1"])
    archiving.archive(
        compute(study, tmp_path / "r", last_stage="publish").parent, tmp_path / "a.zip"
    )
    redraw(tmp_path / "a.zip", tmp_path / "new", Style(width=3.0, regularizers=["h1"]))
    for path in tmp_path.glob("new/**/*.png"):
        with Image.open(path) as picture:
            assert picture.width == 450
    assert (tmp_path / "new/s/errors.tex").read_text().count("textsuperscript{2}") == 0
    with pytest.raises(regbench.InputError, match="there is no 'h3'"):
        redraw(tmp_path / "a.zip", tmp_path / "other", Style(regularizers=["h3"]))


def test_a_restyle_fits_nothing_again(tmp_path):
    study, results = write_study(tmp_path / "s.yaml", figures=["error"]), tmp_path / "results"
    run = (sys.executable, "-m", "regbench", "run", study, "--results", results)
    command(*run, cwd=tmp_path)
    fits = {path: path.stat().st_mtime_ns for path in results.glob(".work/s/fits/**/*.pkl")}
    write_study(study, figures=["error"], style={"width": "column"})
    (tmp_path / "matplotlibrc").write_text("savefig.facecolor: red")
    command(*run, cwd=tmp_path)
    with Image.open(results / "s/figures/error.png") as picture:
        assert (picture.width, picture.getpixel((0, 0))[:3]) == (510, (255, 0, 0))
    assert fits
    assert {path: path.stat().st_mtime_ns for path in fits} == fits


def test_the_error_table_has_the_means_and_the_best_practical_one_in_bold():
    dataset = regbench.open_results(REFERENCE, "wave")
    table = next(error_tables(View(dataset)))
    errors = dataset["relative_error"].sel(selector="pilot")
    best = errors.isel(regularizer=errors.mean("replicate").argmin("regularizer"))
    bold = re.findall(r"\\boldmath\$([\d.]+)\\pm([\d.]+)\$", table)
    expected = zip(best.mean("replicate").values, best.std("replicate", ddof=1).values, strict=True)
    assert [tuple(map(float, pair)) for pair in bold] == [
        pytest.approx(e, rel=0.02) for e in expected
    ]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_tables_fit_a_plain_article_whatever_their_labels(tmp_path):
    letters = "".join(map(chr, [*range(32, 0x250), *range(0x391, 0x3CA), 0x1EA1, 0x4E2D]))
    rows = [[letters[i : i + 40], "W" * 14, "x"] for i in range(0, len(letters), 40)]
    tables = [latex_table("Erdős, Ørsted, Wałęsa", ["a", "b", "c"], rows, (2, 1, 4))]
    for name in ("fredholm", "projection_rivals"):
        write_tables(regbench.open_results(REFERENCE, name), tmp_path)
        tables += [(tmp_path / file).read_text() for file in ("rates.tex", "errors.tex")]
    assert latex_faults(tables, tmp_path) == []
