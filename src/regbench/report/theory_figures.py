"""Figures that test one theorem each."""

from typing import Any

import numpy as np
import pandas as pd

from regbench.analysis.layout import rate_axes, sweep_axes
from regbench.families.random_design.constants import tail_bound_shape
from regbench.report.style import TRUTH, legend, log_scale, panels
from regbench.report.view import Drawings, View


def rate_map_figures(view: View) -> Drawings:
    """Needs a sweep over the noise and r alone, and several fractional norms with oracle-mean."""
    dataset = view.dataset
    smoothness = {
        m["label"]: m["smoothness"] for m in view.regularizers if m["smoothness"] is not None
    }
    if (
        "r" not in sweep_axes(dataset)
        or len(sweep_axes(dataset)) != 2
        or len(set(smoothness.values())) < 2
    ):
        return
    rates = view.rates
    exact = rates[
        (rates["quantity"] == "risk") & (rates["axis"] != "r") & (rates["predicted"] != "")
    ]
    rows = rates[
        rates["selector"].isin(exact["selector"][:1]) & rates["axis"].isin(exact["axis"][:1])
    ]
    rows = rows[rows["regularizer"].isin(smoothness)]
    if rows.empty:
        return
    import seaborn as sns  # it takes a second to load, and few studies draw this figure

    numbers = rows[["r", "slope", "predicted"]].apply(pd.to_numeric)
    numbers = numbers.assign(
        s=rows["regularizer"].map(smoothness), gap=numbers["slope"] - numbers["predicted"]
    )
    figure, grid = panels(4, 2)
    figure.set_figheight(1.15 * figure.get_figheight())
    beta = dataset["known_decay_beta"].max().item()
    for pair, (quantity, name) in zip(
        (grid[:2], grid[2:]), (("risk", "the risk"), ("lam", "λ*")), strict=True
    ):
        own = numbers[rows["quantity"] == quantity]
        looks: tuple[tuple[str, str, dict[str, Any]], ...] = (
            ("slope", f"exponent of {name}", {"cmap": "crest"}),
            ("gap", "less the theorem's", {"cmap": "vlag", "vmin": -0.15, "vmax": 0.15}),
        )
        for panel, (column, title, look) in zip(pair, looks, strict=True):
            table = own.pivot_table(column, "s", "r")
            sns.heatmap(table.round(2) + 0.0, annot=True, fmt=".2f", cbar=False, ax=panel, **look)
            r = np.linspace(table.columns.min(), table.columns.max(), 200)
            across = np.interp(r, table.columns, np.arange(table.shape[1]) + 0.5)
            up = np.interp(
                r - (beta + 1) / 2, table.index, np.arange(len(table)) + 0.5, np.nan, np.nan
            )
            panel.plot(across, up, color=TRUTH, linestyle="--", linewidth=1)
            # The line passes behind the numbers.
            colours = panel.collections[0].to_rgba(table.round(2).stack().dropna().to_numpy())
            for text, colour in zip(panel.texts, colours, strict=True):
                text.set_bbox({"facecolor": colour, "edgecolor": "none", "pad": 1})
            panel.invert_yaxis()
            panel.set_title(title)
    yield (
        figure,
        (
            "Exponents in σ of the exact risk (squared error) and of λ*, over the norm's s and the "
            "truth's r. The dashed line is the threshold s = r − (β + 1)/2; above it the rate no "
            "longer depends on s."
        ),
    )


def quantile_figures(view: View) -> Drawings:
    dataset, replicates = view.dataset, view.dataset.sizes["replicate"]
    methods = [m["label"] for m in view.regularizers if m["subspaces"] == "fixed"]
    rules = [m["label"] for m in view.rules if m["optimal_for"] == "rate"]
    if "known_design_t" not in dataset or not (methods and rules) or replicates < 50:
        return
    main = rate_axes(dataset)[:1]
    first = dataset.isel({axis: 0 for axis in sweep_axes(dataset) if axis not in main})
    cases = (
        [first.isel({main[0]: i}) for i in range(dataset.sizes[main[0]])][:8] if main else [first]
    )
    eta = np.geomspace(5 / replicates, 0.5, 20)
    figure, grid = panels(len(cases))
    for panel, case in zip(grid, cases, strict=True):
        fits = case.sel(regularizer=methods[0], selector=rules[0])
        names = ("sample_count", "point_noise", "source_s", "design_t", "source_radius")
        known = [case[f"known_{name}"].item() for name in names]
        panel.plot(eta, np.quantile(fits["error"].values, 1 - eta), color=view.colours[methods[0]])
        panel.plot(eta, tail_bound_shape(eta, fits["lam"].max().item(), *known), "--", color=TRUTH)
        log_scale(panel, "x")
        panel.set(title=f"N = {known[0]:g}, δ = {known[1]:g}", xlabel="η", ylim=(0, None))
    figure.supylabel("1 − η quantile of the error")
    bound = {"color": TRUTH, "linestyle": "--"}
    legend(figure, {methods[0]: view.colours[methods[0]]}, {"bound (1.9), C = 1": bound})
    yield figure, "Quantiles of the error against the shape of the bound in Helin's theorem 1.2."
