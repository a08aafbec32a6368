"""The figure of a single fit."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from regbench.errors import InputError
from regbench.regularizers.adaptive.posterior import BAND_QUANTILE
from regbench.report.example_figures import GREY, draw_density
from regbench.report.style import TRUTH, log_scale, panels, plain, theme

MAX_DOTS = 2000
FIT_COLOUR = "#c1272d"


def fit_figure(fit: Any, column: int) -> Figure:
    problem, found = fit.problem, fit.estimates
    if not 0 <= column < problem.columns:
        raise InputError(f"column: must be from 0 to {problem.columns - 1}")
    space, design, solution = problem.space, problem.design, found.solution[:, column]
    has_rows = design.has_observed_rows
    curve = found.curve(column)
    colour = FIT_COLOUR
    with theme():
        figure, grid = panels(1 + has_rows + (curve is not None))
        figure.set_size_inches(3.4 * len(grid), 3)
        x = space.drawn_points
        draw_density(grid[0], x, space.drawn_density)
        if (std := found.extras.get("solution_std")) is not None:
            low, high = solution + BAND_QUANTILE * np.outer([-1, 1], std[:, column])
            grid[0].fill_between(
                x, space.drawn(low), space.drawn(high), color=colour, alpha=0.2, linewidth=0
            )
        grid[0].plot(x, space.drawn(solution), color=colour)
        title = "solution" + " and 95 % band" * (std is not None) + ", over ρ"
        grid[0].set(title=title, xlabel="unknown" if space.basis is None else "distance")
        if has_rows:
            rows = np.arange(0, design.rows, -(-design.rows // MAX_DOTS))
            grid[1].plot(rows, problem.data[rows, column], ".", color=GREY)
            grid[1].plot(rows, (design.operator @ solution)[rows], color=colour)
            grid[1].set(title="data and fit", xlabel="row")
        if curve is not None:
            lams, values = curve[0], np.where(np.isfinite(curve[1]), curve[1], np.nan)
            grid[-1].plot(lams, values, color=colour)
            grid[-1].axvline(found.lam[column], color=TRUTH, linestyle=":")
            log_scale(grid[-1], "x" if (values <= 0).any() else "xy")
            grid[-1].set(title=plain(fit.selector), xlabel="λ")
        figure.suptitle(
            plain(
                ", ".join([fit.regularizer, *(labels[column] for labels in found.labels.values())])
            ),
            fontsize="medium",
        )
    return figure
