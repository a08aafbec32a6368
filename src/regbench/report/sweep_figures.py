"""Errors and λ against the sweep."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from regbench.analysis.layout import rate_axes, settings, sweep_axes
from regbench.analysis.rate_fit import log_means
from regbench.analysis.rates import OWN_ORACLE
from regbench.analysis.summary import deviation, quantiles
from regbench.report.names import printed_setting
from regbench.report.style import heading, legend, log_scale, panels, plain, power_of_ten
from regbench.report.view import Drawings, Setting, View
from regbench.status import Status

PANELS_PER_FIGURE, MAX_FIGURES = 12, 4
IN_VIEW = 30
THEORY: dict[str, Any] = {"linestyle": (0, (4, 2)), "linewidth": 0.9}
MEAN: dict[str, Any] = {"linestyle": ":", "linewidth": 0.9}
FAILED: dict[str, Any] = {"linestyle": "", "marker": "x", "markersize": 8}


def error_figures(view: View) -> Drawings:
    p = view.study["rates"]["p"][0]
    caption = (
        f"{view.error_name}, not squared: the median over replicates, with the band from the 10th "
        f"to the 90th percentile. Dotted, the L^{p:g} mean that the rates are fitted to, which a "
        "few wild fits can lift out of view. A cross marks a point with failed fits, which are "
        "in none of those."
    )
    return _against_sweep(view, "error", p, "error", caption)


def moment_figures(view: View) -> Drawings:
    caption = (
        f"{view.error_name}, not squared: the mean over replicates, with bars of one standard "
        "deviation. A cross marks a point with failed fits, which are in neither."
    )
    if view.dataset.sizes["replicate"] > 1:
        yield from _against_sweep(view, "error", None, "error", caption)


def lambda_figures(view: View) -> Drawings:
    caption = (
        "The chosen λ, rank or iteration: its median over replicates, with the band from "
        "their 10th to their 90th percentile."
    )
    return _against_sweep(view, "lam", 0, "chosen λ", caption)


def _against_sweep(
    view: View, quantity: str, p: float | None, label: str, caption: str
) -> Drawings:
    """p: that of the dotted mean, or 0 for none; None draws the mean and deviation alone."""
    dataset, axes = view.dataset, sweep_axes(view.dataset)
    if not (dataset[quantity] > 0).any():
        return
    abscissas: list[str | None] = [*(rate_axes(dataset) or axes[-1:])]
    for axis in abscissas or [None]:
        groups = list(settings(dataset, [other for other in axes if other != axis]))
        facets = [(setting, selector) for setting in groups for selector in view.selectors]
        columns = len(view.selectors) if len(groups) > 1 and 1 < len(view.selectors) <= 6 else 0
        each = PANELS_PER_FIGURE - PANELS_PER_FIGURE % (columns or 1)
        shown = facets[: each * MAX_FIGURES]
        cut = f" Only {len(shown)} of {len(facets)} panels are drawn." * (shown != facets)
        for first in range(0, len(shown), each):
            figure, grid = panels(len(shown[first : first + each]), columns, p is not None)
            looks: dict[str, dict[str, Any]] = {}
            for panel, (setting, selector) in zip(grid, shown[first:], strict=False):
                looks |= _panel(view, panel, axis, setting, selector, quantity, p)
                panel.set_title(f"{heading(printed_setting(setting))}\n{heading(selector)}".strip())
            for panel in grid:
                _scale(view, panel, axis)
            figure.supxlabel(plain(axis or ""))
            figure.supylabel(label)
            legend(figure, view.colours, {k: look | {"color": "grey"} for k, look in looks.items()})
            yield (
                figure,
                caption + " Dashed lines have the theory's slope." * ("theory" in looks) + cut,
            )


def _scale(view: View, panel: Axes, axis: str | None) -> None:
    labels = np.array([""]) if axis is None else view.dataset[axis].values
    if axis not in rate_axes(view.dataset):
        panel.set_xticks(
            range(len(labels)), [heading(label) for label in labels], rotation=40, ha="right"
        )
    elif labels.min() > 0:
        log_scale(panel, "x")
    elif labels.max() > 0:
        panel.set_xscale("symlog", linthresh=labels[labels > 0].min())
        panel.xaxis.set_major_formatter(power_of_ten)
        panel.locator_params("x", numticks=4)
    # A few wild fits would flatten every panel that shares the axis.
    siblings = panel.get_shared_y_axes().get_siblings(panel)
    centres = [
        y for one in siblings for line in one.lines if line.get_gid() for y in line.get_ydata()
    ]
    log_scale(panel, "y", IN_VIEW * np.nanmax([0, *centres]))


def _panel(
    view: View,
    panel: Axes,
    axis: str | None,
    setting: Setting,
    selector: str,
    quantity: str,
    p: float | None,
) -> dict[str, dict[str, Any]]:
    """Draw one setting and selector, and return the further kinds of line that it has."""
    curves: xr.Dataset = view.dataset[[quantity, "status"]].sel(setting | {"selector": selector})
    curves = curves.expand_dims("case") if axis is None else curves
    labels = np.array([""]) if axis is None else curves[axis].values
    is_rate = axis in rate_axes(view.dataset)
    order = np.argsort(labels) if is_rate else np.arange(len(labels))
    looks = {}
    for index, (regularizer, colour) in enumerate(view.colours.items()):
        samples, status = (curves[name].values[order, index] for name in (quantity, "status"))
        if not (samples > 0).any():
            continue
        low, centre, high = quantiles(samples, [0.1, 0.5, 0.9])
        x = labels[order] if is_rate else order + 0.6 * ((index + 0.5) / len(view.colours) - 0.5)
        if p is None:
            centre, spread = (
                np.exp(log_means(samples, 1)[0]),
                deviation(xr.DataArray(samples, dims=("x", "replicate"))).values,
            )
            # On a logarithmic scale, a bar that reaches 0 is cut at a tenth of the mean.
            low, high = np.maximum(centre - spread, centre / 10), centre + spread
        panel.plot(x, centre, "o-" if is_rate else "o", color=colour, gid="centre")
        if is_rate and p is not None:
            panel.fill_between(x, low, high, color=colour, alpha=0.15, linewidth=0)
            if p and samples.shape[1] > 1:
                mean = np.exp(log_means(samples, p)[0])
                panel.plot(x, mean, color=colour, **MEAN)
                looks["RMS" if p == 2 else f"mean of order {p:g}"] = MEAN
        else:
            panel.vlines(x, low, high, color=colour)
        if (failed := (status == Status.FAILED).any(axis=1)).any():
            panel.plot(x[failed], centre[failed], color=colour, **FAILED)
            looks["failed fits"] = FAILED
        found = {"regularizer": regularizer, "selector": selector, "quantity": quantity}
        for row in view.rate_rows(axis, setting, **found)[:1] if is_rate and axis else []:
            looks |= {"theory": THEORY} if _theory_line(panel, row, colour) else {}
    return looks


def _theory_line(panel: Axes, row: dict[str, str], colour: str) -> bool:
    """The predicted slope over the fitted range, a little below the middle of the fit."""
    if not (row["predicted"] and row["slope"]) or row["theory"] == OWN_ORACLE:
        return False
    ends = np.log([float(row["fit_from"]), float(row["fit_to"])])
    middle = float(row["intercept"]) + float(row["slope"]) * ends.mean()
    line = middle + float(row["predicted"]) * (ends - ends.mean())
    gap = 0.04 * abs(line[1] - line[0])
    panel.plot(np.exp(ends), np.exp(line - gap), color=colour, **THEORY)
    return True
