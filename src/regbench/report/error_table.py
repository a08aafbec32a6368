"""Relative errors as mean ± standard deviation, for a paper."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import xarray as xr

from regbench.analysis.layout import settings, sweep_axes
from regbench.analysis.ratios import pairs
from regbench.analysis.summary import deviation
from regbench.problem.arrays import Array
from regbench.report.latex import Markup, latex_note, latex_table
from regbench.report.names import printed, printed_setting
from regbench.report.view import View
from regbench.status import Status, most

COLUMNS, MOST_SETTINGS = 3, 200


def error_tables(view: View) -> Iterator[str]:
    dataset, axes = view.dataset, sweep_axes(view.dataset)
    methods = [
        (r["label"], selector, f"{printed(r['label'])} / {printed(rule['label'])}",
         most(r["needs"], rule["needs"]) != "truth")
        for _, j, r, rule in pairs(view.whole)
        for selector in (view.whole["selector"].values[j],)
        if r["label"] in view.colours
        and (r["tunes_itself"] or selector in dataset["selector"].values)
    ]  # fmt: skip
    shown = view.whole.sel({axis: dataset[axis] for axis in axes}).sel(
        regularizer=xr.DataArray([m[0] for m in methods], dims="method"),
        selector=xr.DataArray([m[1] for m in methods], dims="method"),
    )
    errors = shown["relative_error"]
    failed = (shown["status"] == Status.FAILED).any("replicate")
    numbers = np.stack([errors.mean("replicate"), deviation(errors), failed], axis=-1)
    numbers = numbers.reshape(-1, dataset.sizes[axes[-1]] if axes else 1, len(methods), 3)
    headings = [printed_setting(last) or "error" for last in settings(dataset, axes[-1:])]
    groups = zip(settings(dataset, axes[:-1]), numbers, strict=True)
    for setting, own in islice(groups, MOST_SETTINGS):
        competes = np.array([m[3] for m in methods]) & (own[..., 2] == 0) & np.isfinite(own[..., 0])
        least = np.where(competes, own[..., 0], np.inf).min(axis=1, keepdims=True)
        is_best = competes & (own[..., 0] <= least * (1 + 1e-9))
        for first in range(0, min(len(own), MOST_SETTINGS), COLUMNS):
            columns = range(first, min(first + COLUMNS, len(own)))
            rows = [
                [method[2], *(_cell(own[c, m], is_best[c, m]) for c in columns)]
                for m, method in enumerate(methods)
            ]
            yield latex_table(
                ", ".join(filter(None, ["Relative error", printed_setting(setting)])),
                ["method", *(headings[c] for c in columns)],
                [row for row in rows if any(row[1:])],
                [1.15, *[1.0] * len(columns)],
            )
    is_cut = max(numbers.shape[:2]) > MOST_SETTINGS
    yield latex_note(
        f"Mean ± standard deviation of {dataset.sizes['replicate']} draws. Bold: the best that "
        "does not know the truth. †: some fits failed, and are left out."
        + " The remaining cases are in summary.csv."
        * is_cut
    )


def _cell(numbers: Array, is_best: bool) -> Markup:
    mean, spread, failed = numbers
    if not np.isfinite(mean):
        return Markup("failed" * bool(failed))
    power = int(np.floor(np.log10(max(mean, np.nan_to_num(spread)) or 1)))
    scale = 0 if -3 <= power <= 2 else power
    digits = max(2 - power + scale, 0)
    text = r"\pm".join(f"{v / 10.0**scale:.{digits}f}" for v in (mean, spread) if np.isfinite(v))
    text = rf"({text})\,10^{{{scale}}}" if scale else text
    text = "$" + text + r"{}^\dagger" * bool(failed) + "$"
    return Markup(rf"\boldmath{text}" if is_best else text)
