"""The keys of a study file."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from regbench.parameters.component import Component, Count, Positive, Whole

FigureName = Literal[
    "error", "lambda", "estimates", "signal", "spectrum", "selectors", "lcurve", "data",
    "rate_map", "quantiles",
]  # fmt: skip
MAX_METHODS = 100

# One value may stand for a list of one.
Listed = BeforeValidator(lambda value: value if isinstance(value, list | None) else [value])
Methods = Annotated[list[Any], Field(min_length=1, max_length=MAX_METHODS), Listed]


class RateSettings(Component):
    """axes: the sweep axes to fit along; by default, every numeric one.
    p: the errors are averaged over replicates in L^p.
    tolerance: how far from theory a slope may be and agree.
    predicted: the user's own theory: the slope of the error along each axis.
    """

    axes: Annotated[list[str] | None, Listed] = None
    p: Annotated[list[Annotated[Positive, Field(le=16)]], Field(min_length=1), Listed] = Field(
        default=[2.0]
    )
    tolerance: Positive = 0.05
    predicted: dict[str, float] = Field(default={})


class StudySpec(Component):
    title: Annotated[str, Field(max_length=200)] = ""
    description: Annotated[str, Field(max_length=5000)] = ""
    problem: dict[str, Any]
    sweep: dict[str, Any] = Field(default={})
    replicates: Annotated[Count, Field(le=1_000_000)] = 20
    seed: Annotated[Whole, Field(lt=2**64)] = 0
    regularizers: Methods = Field(default=["adaptive"])
    selectors: Methods = Field(default=["oracle", "likelihood"])
    rates: RateSettings = Field(default_factory=RateSettings)
    figures: Annotated[list[FigureName] | None, Listed] = None
    leaderboard: bool = True
    shards: Count | None = None
