"""A benchmark of regularizers and λ rules for ill-posed linear problems.

Names load on first use, so that a workflow job imports only what it runs.
"""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

_MODULES = {
    "solve": "solving.api",
    "solve_normal": "solving.api",
    "solve_problem": "solving.api",
    "Fit": "solving.fit",
    "learn_particles": "solving.learn_particles",
    "learn_operator": "solving.learn_operator",
    "open_results": "io.results",
    "exact_risk": "families.spectral.risk",
    "InputError": "errors",
    "NotApplicable": "errors",
    "ToeplitzOperator": "problem.toeplitz",
    "ConvolutionOperator": "problem.convolution",
    "Problem": "problem.problem",
    "SolvedPath": "candidates.solved",
    "TikhonovPath": "candidates.tikhonov",
    "factorise": "linalg.factorisation",
    "DataFile": "io.data_file",
    "Family": "families.base",
    "LinearFamily": "families.linear",
    "Model": "families.linear",
    "Size": "families.base",
    "Design": "problem.problem",
    "Space": "problem.space",
    "Truth": "problem.space",
    "load_draw": "study.draw",
    "Draw": "study.draw",
    "Filter": "regularizers.filters",
    "Capability": "candidates.base",
    "Regularizer": "regularizers.base",
    "Selector": "selectors.base",
}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'regbench' has no attribute '{name}'")
    globals()[name] = getattr(import_module(f"regbench.{_MODULES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
