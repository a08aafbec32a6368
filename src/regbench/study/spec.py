"""The keys of a study file."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from regbench.parameters.component import Component, Count, Positive, Whole
from regbench.problem.space import ErrorNorm
from regbench.report.options import Style
from regbench.study.ledger import FigureName

MAX_METHODS = 100

# One value may stand for a list of one.
Listed = BeforeValidator(lambda value: value if isinstance(value, list | None) else [value])
Methods = Annotated[list[Any], Field(min_length=1, max_length=MAX_METHODS), Listed]


class RateSettings(Component):
    axes: Annotated[list[str] | None, Listed] = Field(
        None, description="The sweep axes to fit along; by default, every numeric one."
    )
    p: Annotated[list[Annotated[Positive, Field(le=16)]], Field(min_length=1), Listed] = Field(
        [2.0], description="The errors are averaged over replicates in L^p."
    )
    relative_tolerance: Positive = Field(
        0.1, description="How far from theory a slope may be and agree, as a share of it."
    )
    tolerance: Positive | None = Field(None, description="Or that as a difference of slopes.")
    predicted: dict[str, float | str] = Field(
        {},
        description="Your own slope of the error along each axis: a number, or a formula.",
    )


class BoardSettings(Component):
    reference: str | None = Field(
        None, description="Of the paired ratios, as `regularizer / selector`; by default, the best."
    )
    classes: dict[str, list[str]] = Field(
        {}, description="Labels of the sweep, by class. The rest are one class, the study."
    )


class StudySpec(Component):
    title: Annotated[str, Field(max_length=200)] = Field("", description="For the report.")
    description: Annotated[str, Field(max_length=5000)] = Field("", description="For the report.")
    problem: dict[str, Any] = Field(description="The family and its parameters.")
    sweep: dict[str, Any] = Field({}, description="The problem's parameters to vary, as a grid.")
    replicates: Annotated[Count, Field(le=1_000_000)] = Field(20, description="Draws a case.")
    seed: Annotated[Whole, Field(lt=2**64)] = Field(0, description="Of every draw.")
    regularizers: Methods = Field(
        ["adaptive"], description="Names, or mappings of name, label and parameters."
    )
    selectors: Methods = Field(
        ["oracle", "likelihood", "pilot"],
        description="Rules for λ; each is applied to each regularizer.",
    )
    error_norm: ErrorNorm = Field("rho", description="Errors in L²(ρ), or unweighted.")
    rates: RateSettings = Field(default_factory=lambda: RateSettings.model_validate({}))
    figures: Annotated[list[FigureName] | None, Listed] = Field(
        None, description="By default, all that apply."
    )
    style: Style = Field(default_factory=lambda: Style.model_validate({}))
    leaderboard: bool | BoardSettings = Field(True, description="Whether the study takes part.")
    shards: Count | None = Field(None, description="How many jobs share the draws.")
