"""Names to components. Built-in ones load lazily, the same way as a user's `module:object`."""

import importlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from regbench.errors import InputError, described
from regbench.parameters.validation import suggest, validated

Kind = Literal["family", "regularizer", "selector"]

PACKAGES = {"family": "families", "regularizer": "regularizers", "selector": "selectors"}
BUILT_IN: dict[Kind, dict[str, str]] = {
    "family": {
        "spectral": "spectral.family:Spectral",
        "fredholm": "fredholm:Fredholm",
        "classic": "classic:Classic",
        "holdout": "holdout:Holdout",
        "toeplitz": "toeplitz:Toeplitz",
        "deconvolution": "deconvolution:Deconvolution",
        "operator": "operator.family:Operator",
        "particles": "particles.family:Particles",
        "mean_field": "mean_field.family:MeanField",
        "random_design": "random_design.family:RandomDesign",
        "matrix": "matrix:UserMatrix",
    },
    "regularizer": {
        "adaptive": "adaptive.regularizer:Adaptive",
        "l2": "tikhonov:L2",
        "l2rho": "tikhonov:L2Rho",
        "dartr": "tikhonov:Dartr",
        "fractional": "tikhonov:Fractional",
        "h1": "sobolev:H1",
        "h2": "sobolev:H2",
        "tsvd": "tsvd:Tsvd",
        "projection": "projection:Projection",
        "idarr": "iterative:Idarr",
        "lsqr": "iterative:Lsqr",
    },
    "selector": {
        "oracle": "oracle:Oracle",
        "oracle-mean": "oracle:OracleMean",
        "lcurve": "lcurve:LCurve",
        "lcurve-range": "lcurve:LCurveRange",
        "gcv": "gcv:Gcv",
        "robust-gcv": "gcv:RobustGcv",
        "guarded-gcv": "guarded_gcv:GuardedGcv",
        "cv": "cv:CrossValidation",
        "discrepancy": "discrepancy:Discrepancy",
        "quasi-optimality": "quasi_optimality:QuasiOptimality",
        "likelihood": "likelihood:Likelihood",
        "apriori": "apriori:Apriori",
    },
}


def location(kind: Kind, name: str) -> tuple[str, str]:
    """The module and the attribute behind a name."""
    if name in BUILT_IN[kind]:
        name = f"regbench.{PACKAGES[kind]}.{BUILT_IN[kind][name]}"
    elif ":" not in name:
        raise InputError(f"unknown {kind} '{name}'; {suggest(name, BUILT_IN[kind])}")
    module, _, attribute = name.partition(":")
    return module, attribute


def component_class(kind: Kind, name: str) -> type[Any]:
    module, attribute = location(kind, name)
    try:
        found = getattr(importlib.import_module(module), attribute)
    except Exception as error:  # a user's module may raise anything as it loads
        raise InputError(f"cannot load '{name}': {described(error)}") from error
    base = getattr(importlib.import_module(f"regbench.{PACKAGES[kind]}.base"), kind.title())
    if not (isinstance(found, type) and issubclass(found, base)):
        raise InputError(f"'{name}' is not a subclass of regbench.{kind.title()}")
    return found


def build(kind: Kind, spec: Any, key: str, folder: Path | None = None) -> Any:
    """A component from its name, or from a mapping of its name and parameters."""
    if isinstance(spec, BaseModel):
        return spec
    name_key = "family" if kind == "family" else "name"
    parameters = dict(spec) if isinstance(spec, Mapping) else {name_key: spec}
    name = parameters.pop(name_key, None)
    if not isinstance(name, str):
        raise InputError(f"{key}: needs a {name_key}, one of {', '.join(BUILT_IN[kind])}")
    try:
        found = component_class(kind, name)
    except InputError as error:
        raise InputError(f"{key}{'.family' * (kind == 'family')}: {error}") from error
    return validated(found, parameters, key, folder)
