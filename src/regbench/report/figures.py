"""All of a study's figures, from its dataset alone."""

import json
import warnings
from collections.abc import Callable
from pathlib import Path

from regbench.report import example_figures, style, sweep_figures, theory_figures
from regbench.report.options import Style
from regbench.report.page import CAPTIONS
from regbench.report.parameter_figures import parameter_figures
from regbench.report.view import Drawings, View

FIGURES: dict[str, Callable[[View], Drawings]] = {
    "rate_map": theory_figures.rate_map_figures,
    "error": sweep_figures.error_figures,
    "moments": sweep_figures.moment_figures,
    "parameter": parameter_figures,
    "lambda": sweep_figures.lambda_figures,
    "quantiles": theory_figures.quantile_figures,
    "data": example_figures.data_figures,
    "estimates": example_figures.estimate_figures,
    "signal": example_figures.signal_figures,
    "spectrum": example_figures.spectrum_figures,
    "lcurve": example_figures.lcurve_figures,
    "selectors": example_figures.selector_figures,
}


def draw_figures(view: View, folder: Path) -> None:
    wanted = FIGURES if view.study["figures"] is None else view.study["figures"]
    save_all(
        {name: draw(view) for name, draw in FIGURES.items() if name in wanted}, folder, view.style
    )


def save_all(drawings: dict[str, Drawings], folder: Path, look: Style) -> None:
    """Each figure as PNG and PDF, and their captions in order."""
    folder.mkdir(parents=True, exist_ok=True)
    captions = {}
    with style.theme(look), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        for name, figures in drawings.items():
            for count, (figure, caption) in enumerate(figures, start=1):
                stem = name if count == 1 else f"{name}-{count}"
                style.save(figure, folder / stem)
                captions[stem] = caption
    (folder / CAPTIONS).write_text(json.dumps(captions, indent=1), encoding="utf-8")
