"""The figure of a single fit."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from regbench.errors import InputError
from regbench.problem.arrays import Array
from regbench.problem.space import Space
from regbench.report.example_figures import GREY, draw_density
from regbench.report.image_figures import draw_image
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
        figure.set_figheight(2.6)
        if space.mesh is not None and space.mesh.dimension > 1:
            _draw_field(grid[0], space, solution)
        else:
            band = fit.band and [edge.reshape(space.size, -1)[:, column] for edge in fit.band]
            _draw_function(grid[0], space, solution, band)
        if problem.data_are_images:
            draw_image(grid[1], space.image(problem.data[:, column]))
            grid[1].set(title="data")
        elif has_rows:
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
        )
    return figure


def _draw_function(panel: Axes, space: Space, solution: Array, band: list[Array] | None) -> None:
    x = space.drawn_points
    draw_density(panel, x, space.drawn_density)
    if band:
        low, high = map(space.drawn, band)
        panel.fill_between(x, low, high, color=FIT_COLOUR, alpha=0.2, linewidth=0)
    panel.plot(x, space.drawn(solution), color=FIT_COLOUR)
    title = "solution" + " and 95 % band" * bool(band) + ", over ρ"
    panel.set(title=title, xlabel="unknown" if space.basis is None else "distance")
    if len(x) > 2 and x[0] > 0 and x[len(x) // 2] < x[-1] / 10:  # spread over decades
        log_scale(panel, "x")


def _draw_field(panel: Axes, space: Space, solution: Array) -> None:
    assert space.mesh is not None
    if space.is_image:
        draw_image(panel, space.image(solution))
    else:
        x, y = space.mesh.points.T[:2]
        panel.scatter(x, y, c=solution[space.placed], s=12)
    panel.set(title="solution" + ", middle slice" * (space.is_image and space.mesh.dimension > 2))
    for drawn in (*panel.images, *panel.collections):
        panel.figure.colorbar(drawn, ax=panel)
