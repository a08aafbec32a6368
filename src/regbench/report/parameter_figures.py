"""The error against a method's own parameter."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from regbench.analysis.layout import settings, sweep_axes
from regbench.analysis.summary import quantiles
from regbench.report.names import printed_setting
from regbench.report.style import PALETTE, heading, legend, log_scale, panels, plain
from regbench.report.view import Drawings, View

MAX_FIGURES, MAX_CASES, MAX_LINES = 6, 12, 10


def _series(methods: list[dict[str, Any]]) -> Iterator[tuple[str, str, dict[float, str]]]:
    """A name, a parameter and the labels by its value, for methods that differ in that alone."""
    groups: dict[tuple[str, str, str], dict[float, str]] = defaultdict(dict)
    for method in methods:
        parameters = method["parameters"]
        for key, value in parameters.items():
            if type(value) in (int, float):
                others = json.dumps(parameters | {key: None}, sort_keys=True)
                groups[parameters["name"], key, others][value] = method["label"]
    for (name, key, _), labels in groups.items():
        if len(labels) > 1:
            yield name.rpartition(":")[2], key, dict(sorted(labels.items()))


def parameter_figures(view: View) -> Drawings:
    errors = view.dataset["error"]
    cases = list(settings(view.dataset, sweep_axes(view.dataset)))
    shown = [
        cases[i] for i in np.linspace(0, len(cases) - 1, min(len(cases), MAX_CASES)).astype(int)
    ]
    cut = f" Only {len(shown)} of {len(cases)} cases are drawn." * (len(shown) < len(cases))
    series = [("regularizer", "selector", *found) for found in _series(view.regularizers)]
    series += [("selector", "regularizer", *found) for found in _series(view.rules)]
    for own, other, name, key, labels in series[:MAX_FIGURES]:
        chosen = errors.sel({own: list(labels.values())}).dropna(other, how="all")
        lines = chosen[other].values.tolist()[:MAX_LINES]
        if not lines:
            continue
        palette = dict(zip(lines, PALETTE, strict=False))
        colours = palette if other == "selector" else {r: view.colours[r] for r in lines}
        figure, grid = panels(len(shown), shared=True)
        x = np.array(list(labels))
        for panel, case in zip(grid, shown, strict=True):
            for line, colour in colours.items():
                low, centre, high = quantiles(
                    chosen.sel(case | {other: line}).values, [0.1, 0.5, 0.9]
                )
                panel.plot(x, centre, "o-", color=colour)
                panel.fill_between(x, low, high, color=colour, alpha=0.15, linewidth=0)
            panel.set_title(heading(printed_setting(case)))
        for panel in grid:
            log_scale(panel, "xy" if x[0] > 0 and x[-1] > 20 * x[0] else "y")
        figure.supxlabel(plain(f"{key} of {name}"))
        figure.supylabel("error")
        legend(figure, colours)
        caption = (
            f"{view.error_name} against the parameter {key} of {name}: the median over replicates, "
            "with the band from the 10th to the 90th percentile."
        )
        yield figure, caption + cut
