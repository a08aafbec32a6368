"""Relative errors as mean ± standard deviation, for a paper."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import xarray as xr

from regbench.analysis.layout import settings, sweep_axes
from regbench.analysis.ratios import knows_truth, pairs
from regbench.analysis.summary import deviation
from regbench.report.latex import Markup, latex_note, latex_table
from regbench.report.names import printed, printed_setting
from regbench.report.selection import Selection
from regbench.status import Status

COLUMNS, MOST_SETTINGS = 3, 200


class _Method(NamedTuple):
    regularizer: str
    selector: str
    name: str
    competes: bool


def _methods(view: Selection) -> Iterator[_Method]:
    regularizers, selectors = (view.dataset[dim].values for dim in ("regularizer", "selector"))
    for _, index, regularizer, rule in pairs(view.whole):
        label, selector = regularizer["label"], view.whole["selector"].values[index]
        if label in regularizers and (regularizer["tunes_itself"] or selector in selectors):
            name = f"{printed(label)} / {printed(rule['label'])}"
            yield _Method(label, selector, name, not knows_truth(regularizer, rule))


def error_tables(view: Selection) -> Iterator[str]:
    dataset, axes, methods = view.dataset, sweep_axes(view.dataset), list(_methods(view))
    shown = view.whole[["relative_error", "status"]].sel({axis: dataset[axis] for axis in axes})
    shown = shown.sel(
        regularizer=xr.DataArray([method.regularizer for method in methods], dims="method"),
        selector=xr.DataArray([method.selector for method in methods], dims="method"),
    )
    errors, failures = shown["relative_error"], shown["status"] == Status.FAILED
    # A table for each setting of the other axes, with the last one along its columns.
    shape = -1, dataset.sizes[axes[-1]] if axes else 1, len(methods)
    means, spreads, failed = (
        values.values.reshape(shape)
        for values in (errors.mean("replicate"), deviation(errors), failures.any("replicate"))
    )
    competing = np.where([method.competes for method in methods] & ~failed, means, np.nan)
    is_best = competing <= np.fmin.reduce(competing, axis=-1, keepdims=True) * (1 + 1e-9)
    numbers = means, spreads, failed, is_best
    headings = [printed_setting(last) or "error" for last in settings(dataset, axes[-1:])]
    for table, setting in enumerate(islice(settings(dataset, axes[:-1]), MOST_SETTINGS)):
        for first in range(0, min(len(headings), MOST_SETTINGS), COLUMNS):
            columns = range(first, min(first + COLUMNS, len(headings)))
            rows = [
                [method.name, *(_cell(*(part[table, c, m] for part in numbers)) for c in columns)]
                for m, method in enumerate(methods)
            ]
            yield latex_table(
                ", ".join(filter(None, ["Relative error", printed_setting(setting)])),
                ["method", *(headings[c] for c in columns)],
                [row for row in rows if any(row[1:])],
                [1.15, *[1.0] * len(columns)],
            )
    is_cut = max(means.shape[:2]) > MOST_SETTINGS
    yield latex_note(
        f"Mean ± standard deviation of {dataset.sizes['replicate']} draws. Bold: the best that "
        "does not know the truth. †: some fits failed, and are left out."
        + " The remaining cases are in summary.csv."
        * is_cut
    )


def _cell(mean: float, spread: float, failed: bool, is_best: bool) -> Markup:
    if not np.isfinite(mean):
        return Markup("failed" * bool(failed))
    power = int(np.floor(np.log10(max(mean, np.nan_to_num(spread)) or 1)))
    scale = 0 if -3 <= power <= 2 else power
    digits = max(2 - power + scale, 0)
    text = r"\pm".join(f"{v / 10.0**scale:.{digits}f}" for v in (mean, spread) if np.isfinite(v))
    text = rf"({text})\,10^{{{scale}}}" if scale else text
    text = "$" + text + r"{}^\dagger" * bool(failed) + "$"
    return Markup(rf"\boldmath{text}" if is_best else text)
