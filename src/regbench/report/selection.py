"""The part of a study's results that its style shows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import xarray as xr

from regbench.analysis.layout import methods_of, study_of
from regbench.report.options import Style


@dataclass
class Selection:
    whole: xr.Dataset
    restyle: Style | None = None

    @cached_property
    def style(self) -> Style:
        """The study's own, under the keys that `restyle` sets."""
        changes = self.restyle.model_dump(exclude_unset=True) if self.restyle else {}
        return Style.model_validate(study_of(self.whole).get("style", {}) | changes)

    @cached_property
    def dataset(self) -> xr.Dataset:
        """What the style shows. A choice that names nothing of this study leaves it whole."""
        shown = {dim: labels for dim, labels in self.style.shown.items() if dim in self.whole.dims}
        kept = {
            dim: [i for i, label in enumerate(self.whole[dim].values.tolist()) if label in labels]
            for dim, labels in shown.items()
        }
        return self.whole.isel({dim: indices for dim, indices in kept.items() if indices})

    def _methods(self, dim: str) -> list[dict[str, Any]]:
        labels = self.dataset[dim].values.tolist()
        return [m for m in methods_of(self.whole, f"{dim}s") if m["label"] in labels]

    @property
    def study(self) -> dict[str, Any]:
        return study_of(self.dataset)

    @cached_property
    def regularizers(self) -> list[dict[str, Any]]:
        return self._methods("regularizer")

    @cached_property
    def rules(self) -> list[dict[str, Any]]:
        return self._methods("selector")
