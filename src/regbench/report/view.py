"""A study's results, as its figures see them."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import pandas as pd
import xarray as xr
from matplotlib.figure import Figure

from regbench.analysis.layout import (
    error_norm,
    methods_of,
    rate_axes,
    settings,
    sweep_axes,
)
from regbench.analysis.rates import rate_table
from regbench.report.names import printed, printed_setting
from regbench.report.selection import Selection
from regbench.report.style import heading, method_colours
from regbench.report.tables import as_text
from regbench.status import Status

MAX_EXAMPLES = 12

Setting = dict[str, Any]
# A figure and its caption; a kind of figure may give none, or several.
Drawings = Iterator[tuple[Figure, str]]


def example_settings(dataset: xr.Dataset) -> list[Setting]:
    """The cases whose first replicate is drawn: the middle of the main axis, in each setting."""
    main = rate_axes(dataset)[:1]
    middle = {axis: dataset[axis].values.tolist()[dataset.sizes[axis] // 2] for axis in main}
    others = [axis for axis in sweep_axes(dataset) if axis not in main]
    return [setting | middle for setting in settings(dataset, others)][:MAX_EXAMPLES]


class View(Selection):
    @cached_property
    def rates(self) -> pd.DataFrame:
        """Fitted again, which is quicker than waiting for the tables' job."""
        return as_text(rate_table(self.whole))

    @property
    def error_name(self) -> str:
        return "Error in L²(ρ)" if error_norm(self.dataset) == "rho" else "Unweighted error"

    @cached_property
    def colours(self) -> dict[str, str]:
        colours = method_colours(methods_of(self.whole, "regularizers"))
        return {method["label"]: colours[method["label"]] for method in self.regularizers}

    @cached_property
    def selectors(self) -> list[str]:
        """Those that apply to some regularizer."""
        status = self.dataset["status"]
        applies = (status != Status.NOT_APPLICABLE).any([d for d in status.dims if d != "selector"])
        return self.dataset["selector"].values[applies.values].tolist()

    @cached_property
    def examples(self) -> list[tuple[str, xr.Dataset]]:
        """A title and the data of each example case that did not fail."""
        if "truth_norm" not in self.dataset:
            return []
        cases = [(s, self.dataset.sel(s).isel(replicate=0)) for s in example_settings(self.dataset)]
        return [(heading(printed_setting(s)), c) for s, c in cases if c["truth_norm"].notnull()]

    def shown_selector(self, case: xr.Dataset, regularizer: str) -> str:
        """The first selector that gave an estimate from the data alone, or else any that did."""
        usable = case["status"].sel(regularizer=regularizer).values <= Status.BOUNDARY
        ranked = [
            (not works, selector["needs"] == "truth", index, selector["label"])
            for index, (selector, works) in enumerate(zip(self.rules, usable, strict=True))
        ]
        return min(ranked)[-1]

    @property
    def selectors_named(self) -> str:
        case = self.examples[0][1]
        shown = (f"{printed(r)} with {printed(self.shown_selector(case, r))}" for r in self.colours)
        return f"Selectors: {', '.join(shown)}."

    def rate_rows(self, axis: str, setting: Setting, **columns: str) -> list[dict[Any, Any]]:
        """The table's rows for these labels."""
        labels = {
            k: f"{v:.10g}" if isinstance(v, float) else str(v)
            for k, v in (setting | columns).items()
        }
        rows = self._rows.get((axis, labels.get("regularizer")), [])
        return [row for row in rows if labels.items() <= row.items()]

    @cached_property
    def _rows(self) -> dict[Any, list[dict[Any, Any]]]:
        groups = self.rates.groupby(["axis", "regularizer"], sort=False)
        return {key: rows.to_dict("records") for key, rows in groups}
