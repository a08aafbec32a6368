"""Reading from a solver's signature and parameters which kind of solver it is."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field

from regbench.candidates.base import counts
from regbench.errors import InputError, NotApplicable
from regbench.parameters.component import Component, Count, NonNegative, Whole
from regbench.parameters.validation import suggest, validated
from regbench.problem.arrays import Array
from regbench.regularizers.outside.solvers import (
    FROM_PROBLEM,
    AlongParameter,
    Iteration,
    OutsideSolver,
    SelfTuning,
    yields,
)

MAX_VALUES = 10_000
_EMPTY = inspect.Parameter.empty


def _as_list(value: Any) -> Any:
    return np.asarray(value).tolist() if isinstance(value, np.ndarray | range | tuple) else value


_Values = Field(min_length=1, max_length=MAX_VALUES), BeforeValidator(_as_list)


class _Path(Component):
    """The keys that say where a solver is run."""

    lam: NonNegative | None = None
    lams: Annotated[list[Whole | NonNegative], *_Values] | None = None
    iterations: Annotated[list[Count], *_Values] | None = None
    max_iterations: Annotated[Count, Field(le=10**9)] = 400


@dataclass(frozen=True)
class Estimator:
    """A scikit-learn estimator as a function; `lam` is its `alpha`."""

    kind: type
    settings: dict[str, Any]

    def __call__(self, operator: Array, y: Array, **options: Any) -> SimpleNamespace:
        if "lam" in options:
            options["alpha"] = options.pop("lam")
        fitted = self.kind(**self.settings | options).fit(operator, y)
        chosen = getattr(fitted, "alpha_", np.nan) if hasattr(fitted, "alphas") else np.nan
        if hasattr(fitted, "coef_"):
            return SimpleNamespace(x=fitted.coef_, lam=chosen)
        # A pipeline or a search shows its coefficients only in its predictions.
        size = operator.shape[1]
        *solution, at_zero, at_ones = fitted.predict(
            np.vstack([np.eye(size), np.zeros(size), np.ones(size)])
        )
        if at_zero or not np.isclose(
            at_ones, sum(solution), rtol=0, atol=1e-8 * np.abs(solution).sum()
        ):
            raise NotApplicable("its predictions are not linear, or have an intercept")
        return SimpleNamespace(x=np.array(solution), lam=chosen)

    @property
    def __signature__(self) -> inspect.Signature:
        keyword, own = inspect.Parameter.KEYWORD_ONLY, inspect.signature(self.kind).parameters
        defaults = {name: p.default for name, p in own.items() if name != "fit_intercept"}
        defaults |= self.settings | ({"lam": None} if "alpha" in own else {})
        # The problem has no intercept, and an estimator that fitted one would solve another.
        defaults.pop("fit_intercept", None)
        return inspect.Signature(
            [inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in ("_A", "_y")]
            + [inspect.Parameter(name, keyword, default=value) for name, value in defaults.items()]
        )


def _as_function(target: Any) -> Any:
    if not (hasattr(target, "fit") and hasattr(target, "get_params")):
        return target
    kind = target if isinstance(target, type) else type(target)
    settings = {} if isinstance(target, type) else target.get_params(deep=False)
    if "fit_intercept" in inspect.signature(kind).parameters:
        settings["fit_intercept"] = False
    return Estimator(kind, settings)


def _arguments(solver: Any, key: str) -> tuple[dict[str, inspect.Parameter], bool]:
    """Those after A and y; and whether the solver takes any other too."""
    try:
        signature = inspect.signature(solver)
        taken = signature.bind_partial("A", "y").arguments
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{key}: must be a function of (A, y), a scikit-learn estimator, or a subclass of "
            "regbench.Filter or regbench.Regularizer"
        ) from error
    rest = [p for p in signature.parameters.values() if p.name not in taken]
    named = {p.name: p for p in rest if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
    return named, any(p.kind is p.VAR_KEYWORD for p in rest)


def takes_list(target: Any, name: str, values: list[Any], key: str) -> bool:
    """Whether a list is one value of this argument, and not several to compare."""
    argument = _arguments(_as_function(target), key)[0].get(name)
    if name in ("lams", "iterations"):
        return True
    if argument is None or all(isinstance(value, list) for value in values):
        return False
    words = ("list", "tuple", "sequence", "array")
    is_hinted = any(word in str(argument.annotation).lower() for word in words)
    return is_hinted or isinstance(argument.default, list | tuple | np.ndarray)


def outside_solver(target: Any, given: Mapping[str, Any], key: str) -> OutsideSolver:
    solver, options = _as_function(target), dict(given)
    arguments, takes_any = _arguments(solver, key)
    if isinstance(solver, Estimator) and options.get("fit_intercept") is False:
        del options["fit_intercept"]
    required = [name for name, p in arguments.items() if p.default is _EMPTY]
    is_generator, count = yields(solver), options.get("iterations")
    is_counted = "iterations" in arguments and (count is not None or "iterations" in required)
    is_iteration = "lams" not in options and (is_generator or is_counted)
    keys = ["iterations", "max_iterations"] if is_iteration else ["lam", "lams"]
    values = {name: options.pop(name) for name in keys if name in options}
    values = {name: value for name, value in values.items() if value is not None}
    if is_fixed := is_iteration and count is not None and np.ndim(count) == 0:
        values["iterations"] = [count]
    path = validated(_Path, values, key)

    parameter = "iterations" if is_iteration and "iterations" in arguments else ""
    if not is_iteration and values:
        spare = [name for name in (*required, *arguments) if name not in (*options, *FROM_PROBLEM)]
        is_named = "lam" in arguments or isinstance(solver, Estimator)
        parameter = "lam" if is_named or not spare else spare[0]
    for name in [*options, *filter(None, [parameter])]:
        if name not in arguments and not takes_any:
            raise InputError(f"{key}.{name}: is no argument of it; {suggest(name, arguments)}")
    unset = {name: p for name, p in arguments.items() if name not in (*options, parameter)}
    supplied = tuple(name for name in FROM_PROBLEM if name in unset and name in required)
    if missing := [name for name in required if name in unset and name not in supplied]:
        hint = "; give `lams`, the values to choose among" * (missing[0] == "lam")
        raise InputError(f"{key}.{missing[0]}: is required{hint}")

    common = {"solver": solver, "options": options, "supplied": supplied, "given": dict(given)}
    if is_iteration:
        # Each count is a run of its own, unless the iterates are yielded.
        every = counts(path.max_iterations, *((30, 1.05) if is_generator else (10, 1.2)))
        steps = tuple({int(step) for step in path.iterations or every})
        lam = float(steps[0]) if is_fixed else None
        return Iteration(**common, parameter=parameter, values=steps, lam=lam)
    if values:
        lams = (values["lam"],) if path.lam is not None else tuple(set(path.lams or ()))
        return AlongParameter(**common, parameter=parameter, values=lams, lam=path.lam)
    return SelfTuning(**common)
