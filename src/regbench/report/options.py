"""How a study, or `redraw`, asks for its figures and tables to look."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from regbench.errors import InputError
from regbench.parameters.component import Component
from regbench.parameters.validation import suggest

INCHES = {"column": 3.4, "page": 7.0}
Label = Annotated[str, Field(max_length=200)]


class Style(Component):
    width: Literal["column", "page"] | Annotated[float, Field(ge=2.5, le=30)] = Field(
        "page", description="The widest figure, in inches; a column is 3.4 and a page 7."
    )
    font: Label | None = Field(None, description="An installed font, or serif.")
    font_size: Annotated[float, Field(ge=4, le=30)] | None = Field(
        None, description="In points; 8, or that of your matplotlibrc."
    )
    labels: dict[str, Label] = Field(
        {}, description="What to print for a method, an axis or a case."
    )
    regularizers: list[str] | None = Field(None, description="Those to show; by default, all.")
    selectors: list[str] | None = Field(None, description="Likewise.")
    cases: dict[str, list[str | float]] = Field(
        {}, description="By sweep axis, the values to show."
    )

    @property
    def inches(self) -> float:
        return INCHES[self.width] if isinstance(self.width, str) else self.width

    @property
    def shown(self) -> dict[str, list[str | float]]:
        """By dimension of the results."""
        methods = {"regularizer": self.regularizers, "selector": self.selectors}
        return {dim: [*labels] for dim, labels in (methods | self.cases).items() if labels}

    def check(self, labels: Mapping[str, list[Any]]) -> None:
        """Against the labels that there are, by dimension."""
        if self.font:
            from matplotlib.font_manager import FontProperties, findfont

            try:
                findfont(FontProperties(family=[self.font]), fallback_to_default=False)
            except ValueError as error:
                raise InputError(f"style.font: Matplotlib finds no font '{self.font}'") from error
        for dim, shown in self.shown.items():
            key = f"style.cases.{dim}" if dim in self.cases else f"style.{dim}s"
            if dim not in labels:
                raise InputError(f"{key}: is no axis; {suggest(dim, list(labels))}")
            for label in (label for label in shown if label not in labels[dim]):
                choices = suggest(str(label), list(dict.fromkeys(map(str, labels[dim]))))
                raise InputError(f"{key}: there is no '{label}'; {choices}")
