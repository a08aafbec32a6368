"""The first replicate of a few cases: data, estimates, spectrum and the selectors' curves."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib import colormaps
from matplotlib.axes import Axes

from regbench.problem.arrays import Array
from regbench.report.image_figures import image_figures
from regbench.report.style import MARKERS, TRUTH, heading, legend, log_scale, panels
from regbench.report.view import Drawings, View

GREY = "0.75"
MAX_CURVE_CASES = 2


def _chosen(view: View, case: xr.Dataset, name: str) -> dict[str, tuple[str, Array]]:
    """By regularizer: the selector shown, and its values."""
    selectors = {label: view.shown_selector(case, label) for label in view.colours}
    return {
        label: (selector, case[name].sel(regularizer=label, selector=selector).values)
        for label, selector in selectors.items()
    }


def draw_density(panel: Axes, x: Array, density: Array) -> None:
    """ρ as a shade along the bottom, on a scale of its own."""
    heights = 0.35 * density / np.nanmax(density)
    panel.fill_between(x, 0, heights, transform=panel.get_xaxis_transform(), color="0.88", lw=0)


def estimate_figures(view: View) -> Drawings:
    yield from image_figures(view)
    if not view.examples or "estimate" not in view.dataset:
        return
    examples = [(title, case) for title, case in view.examples if case["position"].notnull().any()]
    figure, grid = panels(len(examples) or 1)
    for panel, (title, case) in zip(grid, examples, strict=False):
        x, truth = case["position"].values, case["true_function"].values
        draw_density(panel, x, case["exploration"].values)
        for label, (_, estimate) in _chosen(view, case, "estimate").items():
            panel.plot(x, estimate, color=view.colours[label])
        panel.plot(x, truth, color=TRUTH, linewidth=0.8, linestyle="--")
        low, high = np.nanmin(truth), np.nanmax(truth)
        room = 0.35 * ((high - low) or abs(high) or 1)
        panel.set(title=title, ylim=(low - room, high + room))
    truth_line = {"color": TRUTH, "linestyle": "--", "linewidth": 0.8}
    figure.supxlabel("position")
    figure.supylabel("estimate")
    legend(figure, view.colours, {"truth": truth_line, "ρ": {"color": "0.88", "linewidth": 6}})
    yield (
        figure,
        f"Estimates from one draw, over the exploration measure ρ. {view.selectors_named}",
    )


def signal_figures(view: View) -> Drawings:
    if not view.examples or "recovered" not in view.dataset:
        return
    figure, grid = panels(len(view.examples))
    for panel, (title, case) in zip(grid, view.examples, strict=True):
        panel.plot(case["observed"].values, ".", color=GREY, markersize=2.5)
        for label, (_, recovered) in _chosen(view, case, "recovered").items():
            panel.plot(recovered, color=view.colours[label])
        if "signal" in case:
            panel.plot(case["signal"].values, color=TRUTH, linewidth=0.8, linestyle="--")
        panel.set(title=title, xticks=[])
    figure.supxlabel("rows, in order")
    figure.supylabel("data")
    dots = {"color": GREY, "marker": ".", "linestyle": ""}
    legend(figure, view.colours, {"data": dots, "signal": {"color": TRUTH, "linestyle": "--"}})
    yield (
        figure,
        f"One draw of the data, and each estimate's signal. {view.selectors_named}",
    )


def spectrum_figures(view: View) -> Drawings:
    if not view.examples or "spectrum" not in view.dataset:
        return
    figure, grid = panels(len(view.examples))
    dots = {"linestyle": "", "marker": "."}
    styles: dict[str, dict[str, Any]] = {
        "singular value": {"color": TRUTH},
        "data": dots | {"color": "0.55"},
        "data / singular value": dots | {"color": "#7a7a00", "marker": "+"},
        "truth": dots | {"color": "#e7298a"},
        "noise level": {"color": "0.55", "linestyle": ":"},
    }
    for panel, (title, case) in zip(grid, view.examples, strict=True):
        gains, data = np.sqrt(case["spectrum"].values), case["data_coefficient"].values
        series = (
            gains,
            data,
            data / gains,
            case["truth_coefficient"].values,
            0 * gains + case["noise_level"].item(),
        )
        for values, style in zip(series, styles.values(), strict=True):
            panel.plot(np.arange(1, len(gains) + 1), np.where(values > 0, values, np.nan), **style)
        log_scale(panel, "xy" if np.isfinite(gains).sum() > 300 else "y")
        panel.set(title=title)
    figure.supxlabel("mode")
    figure.supylabel("size")
    legend(figure, {}, styles)
    yield (
        figure,
        (
            "Spectrum and Picard plot in L²(ρ): √e, and the sizes of the data and the truth along "
            "each mode. A mode is recoverable while the data stand above the noise level."
        ),
    )


def _interpolate(lam: float, lams: Array, values: Array) -> float:
    kept = (lams > 0) & np.isfinite(lams) & np.isfinite(values)
    if not (kept.any() and lam > 0):
        return np.nan
    order = np.argsort(lams[kept])
    return float(np.interp(np.log(lam), np.log(lams[kept][order]), values[kept][order]))


def selector_figures(view: View) -> Drawings:
    if "curve" not in view.dataset:
        return
    for title, whole in view.examples[:MAX_CURVE_CASES]:
        selectors = [s for s in view.selectors if whole["curve"].sel(selector=s).notnull().any()]
        if not selectors:
            continue
        figure, grid = panels(len(selectors))
        for panel, selector in zip(grid, selectors, strict=True):
            _criterion_panel(view, panel, whole.sel(selector=selector))
            panel.set(title=heading(selector), xlabel="λ")
        figure.supylabel("criterion, scaled")
        legend(figure, view.colours, {"chosen": {"color": TRUTH, "marker": "o", "linestyle": ""}})
        caption = (
            f"Each selector's criterion for one draw{title and f' ({title})'}, round its choice "
            "and divided by its minimum. The L-curves show minus the curvature."
        )
        yield figure, caption


def _criterion_panel(view: View, panel: Axes, case: xr.Dataset) -> None:
    is_positive = not (case["curve"] <= 0).any()
    for label, colour in view.colours.items():
        method = case.sel(regularizer=label)
        lams, curve, lam = method["curve_lam"].values, method["curve"].values, method["lam"].item()
        if np.isnan(curve).all():
            continue
        curve = curve / abs(np.nanmin(curve) or 1)
        # Far from the choice a criterion is huge, and would flatten the part that matters.
        curve = np.where(curve < (1e4 if is_positive else 3), curve, np.nan)
        panel.plot(lams, curve, color=colour)
        panel.plot(lam, _interpolate(lam, lams, curve), "o", color=colour, markersize=5)
    log_scale(panel, "xy" if is_positive else "x")


def lcurve_figures(view: View) -> Drawings:
    if "lcurve_lam" not in view.dataset:
        return
    markers = dict(zip(view.selectors, MARKERS, strict=False))
    for title, whole in view.examples[:MAX_CURVE_CASES]:
        labels = [r for r in view.colours if whole["lcurve_lam"].sel(regularizer=r).notnull().any()]
        if not labels:
            continue
        figure, grid = panels(len(labels[:12]))
        for panel, label in zip(grid, labels, strict=False):
            method = whole.sel(regularizer=label)
            lams, *curve = (method[f"lcurve_{k}"].values for k in ("lam", "residual", "penalty"))
            panel.plot(*curve, color=view.colours[label])
            for selector, marker in markers.items():
                lam = method["lam"].sel(selector=selector).item()
                with np.errstate(divide="ignore"):
                    point = [np.exp(_interpolate(lam, lams, np.log(part))) for part in curve]
                panel.plot(*point, marker, color=TRUTH, fillstyle="none", markersize=6, mew=0.6)
            log_scale(panel)
            panel.set(title=heading(label), xlabel="residual")
        figure.supylabel("norm of the estimate")
        hollow = {"color": TRUTH, "linestyle": "", "fillstyle": "none", "markersize": 6, "mew": 0.6}
        legend(figure, {}, {s: hollow | {"marker": m} for s, m in markers.items()})
        yield figure, f"L-curves of one draw{title and f' ({title})'}, with each selector's choice."


def data_figures(view: View) -> Drawings:
    variables = [str(name) for name in view.dataset.data_vars]
    names = [v.removeprefix("picture_") for v in variables if f"{v}_at" in variables]
    for name in names if view.examples else []:
        figure, grid = panels(len(view.examples))
        abscissa, ordinate = (
            view.dataset[f"picture_{name}{part}"].attrs.get("long_name", default)
            for part, default in (("_at", ""), ("", name.replace("_", " ")))
        )
        for panel, (title, case) in zip(grid, view.examples, strict=True):
            curves = case[f"picture_{name}"].dropna(f"{name}_curve", how="all").values
            for curve, colour in zip(
                curves, colormaps["YlGnBu"](np.linspace(0.3, 1, len(curves))), strict=True
            ):
                panel.plot(case[f"picture_{name}_at"].values, curve, color=colour, linewidth=0.9)
            panel.set(title=title, xlabel=abscissa)
        figure.supylabel(heading(ordinate, 30))
        yield figure, f"The data of one draw: {ordinate}."
