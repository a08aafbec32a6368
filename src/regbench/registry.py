"""Names to components. Built-in ones load lazily, the same way as a user's `module:object`."""

import importlib
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from regbench.errors import FAILURES, InputError, described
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
        "hankel": "toeplitz:Hankel",
        "deconvolution": "deconvolution:Deconvolution",
        "operator": "operator.family:Operator",
        "wave": "operator.wave:Wave",
        "random_convolution": "random_convolution:RandomConvolution",
        "particles": "particles.family:Particles",
        "mean_field": "mean_field.family:MeanField",
        "random_design": "random_design.family:RandomDesign",
        "relaxation": "relaxation:Relaxation",
        "image": "image.family:Image",
        "matrix": "matrix:UserMatrix",
    },
    "regularizer": {
        "adaptive": "adaptive.regularizer:Adaptive",
        "l2": "tikhonov:L2",
        "l2rho": "tikhonov:L2Rho",
        "dartr": "tikhonov:Dartr",
        "fractional": "tikhonov:Fractional",
        "h1": "penalties:H1",
        "h2": "penalties:H2",
        "tikhonov": "penalties:Tikhonov",
        "iterated-tikhonov": "filters:IteratedTikhonov",
        "landweber": "filters:Landweber",
        "tv": "absolute:Tv",
        "l1": "absolute:L1",
        "tsvd": "tsvd:Tsvd",
        "projection": "projection:Projection",
        "tamed": "projection:Tamed",
        "idarr": "iterative:Idarr",
        "lsqr": "iterative:Lsqr",
    },
    "selector": {
        "pilot": "pilot:Pilot",
        "oracle": "oracle:Oracle",
        "oracle-mean": "oracle:OracleMean",
        "lcurve": "lcurve:LCurve",
        "lcurve-range": "lcurve:LCurveRange",
        "gcv": "gcv:Gcv",
        "robust-gcv": "gcv:RobustGcv",
        "cv": "cv:CrossValidation",
        "discrepancy": "discrepancy:Discrepancy",
        "monotone-error": "discrepancy:MonotoneError",
        "upre": "gcv:Upre",
        "bic": "gcv:Bic",
        "balancing": "balancing:Balancing",
        "quasi-optimality": "heuristic:QuasiOptimality",
        "hanke-raus": "heuristic:HankeRaus",
        "ncp": "ncp:Ncp",
        "likelihood": "likelihood:Likelihood",
        "apriori": "apriori:Apriori",
    },
}
# Methods and axes whose name in a paper is not their key.
PRINTED = {
    "l2": "l²", "l2rho": "L²(ρ)", "dartr": "DARTR", "h1": "H¹", "h2": "H²", "tv": "TV",
    "l1": "lasso", "tikhonov": "Tikhonov", "iterated-tikhonov": "iterated Tikhonov",
    "landweber": "Landweber", "ncp": "NCP",
    "tsvd": "TSVD", "idarr": "iDARR", "lsqr": "LSQR", "least-squares": "least squares",
    "oracle-mean": "mean oracle", "lcurve": "L-curve", "lcurve-range": "L-curve in range",
    "gcv": "GCV", "robust-gcv": "robust GCV", "cv": "CV", "upre": "UPRE", "bic": "BIC",
    "hanke-raus": "Hanke–Raus", "monotone-error": "monotone error", "apriori": "a priori",
    "sigma": "σ", "theta": "θ", "nsr": "noise/signal", "lam": "λ", "self_test": "self-test",
    "lennard_jones": "Lennard-Jones", "attraction_repulsion": "attraction–repulsion",
    "observe_every": "steps per frame", "input_decay": "decay of the inputs",
    "basis_intervals": "basis intervals",
}  # fmt: skip
# The modules whose `predict` may cover a curve, from the most particular to the most general.
THEORIES = ("random_design.theory", "particles.theory", "mean_field.theory", "spectral.theory")


def theories() -> list[Callable[..., Any]]:
    return [importlib.import_module(f"regbench.families.{name}").predict for name in THEORIES]


def is_users(name: object) -> bool:
    """Whether a name in a study stands for code from outside regbench."""
    return isinstance(name, str) and ":" in name


def resolve(kind: Kind, name: Any) -> Any:
    """The class or function behind a name; anything but a name stands for itself."""
    if not isinstance(name, str):
        return name
    if name in BUILT_IN[kind]:
        name = f"regbench.{PACKAGES[kind]}.{BUILT_IN[kind][name]}"
    elif ":" not in name:
        raise InputError(f"unknown {kind} '{name}'; {suggest(name, BUILT_IN[kind])}")
    module, _, attribute = name.partition(":")
    try:
        return getattr(importlib.import_module(module), attribute)
    except FAILURES as error:  # a user's module may raise anything as it loads
        raise InputError(f"cannot load '{name}': {described(error)}") from error


@cache
def _base(kind: Kind) -> type[Any]:
    return getattr(importlib.import_module(f"regbench.{PACKAGES[kind]}.base"), kind.title())


def _split(kind: Kind, spec: Any, key: str) -> tuple[Any, dict[str, Any]]:
    """What a spec names, which is a component's class or an outside solver; and its parameters."""
    name_key = "family" if kind == "family" else "name"
    parameters = dict(spec) if isinstance(spec, Mapping) else {name_key: spec}
    name = parameters.pop(name_key, None)
    if not (isinstance(name, str | BaseModel) or callable(name) or hasattr(name, "fit")):
        raise InputError(f"{key}: needs a {name_key}, one of {', '.join(BUILT_IN[kind])}")
    try:
        found = resolve(kind, name)
        if isinstance(found, BaseModel):
            parameters = dict(found) | parameters
            found = type(found)
        is_wrong = not issubclass(found, _base(kind)) if _is_model(found) else kind != "regularizer"
        if is_wrong:
            raise InputError(f"'{name}' is not a subclass of regbench.{kind.title()}")
    except InputError as error:
        raise InputError(f"{key}{'.family' * (kind == 'family')}: {error}") from error
    return found, parameters


def _is_model(found: Any) -> bool:
    return isinstance(found, type) and issubclass(found, BaseModel)


def build(kind: Kind, spec: Any, key: str, folder: Path | None = None) -> Any:
    """A component from its name, or from a mapping of its name and parameters."""
    if isinstance(spec, str) and spec in BUILT_IN[kind] and kind != "family":
        return _plain(kind, spec)
    if isinstance(spec, _base(kind)):
        return spec
    found, parameters = _split(kind, spec, key)
    if _is_model(found):
        return validated(found, parameters, key, folder)
    from regbench.regularizers.outside.adapting import outside_solver

    return outside_solver(found, parameters, key)


@cache
def _plain(kind: Kind, name: str) -> Any:
    """Components are immutable, and making one is a twentieth of a small solve."""
    return resolve(kind, name)()


def listed_parameters(kind: Kind, spec: Any, key: str, folder: Path) -> list[str]:
    """The parameters that are given as a list, and take one value."""
    found, parameters = _split(kind, spec, key)
    lists = [name for name, value in parameters.items() if isinstance(value, list) and value]
    if not lists:
        return []
    if not _is_model(found):
        from regbench.regularizers.outside.adapting import takes_list

        return [name for name in lists if not takes_list(found, name, parameters[name], key)]
    try:
        found.model_validate(parameters, context={"folder": folder})
    except ValidationError as failure:
        refused = [(error["loc"][:1], error["input"]) for error in failure.errors()]
        return [name for name in lists if ((name,), parameters[name]) in refused]
    return []
