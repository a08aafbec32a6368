"""A benchmark of regularizers and λ rules for ill-posed linear problems.

Names load on first use, so that a workflow job imports only what it runs.
"""

from importlib import import_module
from typing import Any

_MODULES = {
    "solve": "api",
    "solve_normal": "api",
    "solve_problem": "api",
    "Fit": "fit",
    "learn_particles": "learn",
    "learn_operator": "learn",
    "open_results": "files.results",
    "exact_risk": "theory.small_noise",
    "InputError": "errors",
    "NotApplicable": "errors",
    "ToeplitzOperator": "core.toeplitz",
    "Problem": "core.problem",
    "SolvedPath": "core.path",
    "TikhonovPath": "core.filters",
    "factorise": "core.modes",
    "DataFile": "files.reference",
    "Family": "problems.base",
    "LinearFamily": "problems.linear",
    "Model": "problems.linear",
    "Regularizer": "regularizers.base",
    "Selector": "selectors.base",
}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'regbench' has no attribute '{name}'")
    return getattr(import_module(f"regbench.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
