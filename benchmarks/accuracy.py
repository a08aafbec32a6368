"""The default against its peers, on the draws of the studies `classic` and `holdout`."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from pytikhonov import lcorner
from sklearn.linear_model import BayesianRidge

import regbench
from benchmarks.measure import table
from benchmarks.peers import pytikhonov_gcv, pytikhonov_solve, ridge_cv
from regbench.analysis.leaderboard import statistics
from regbench.bundle import bundle_root
from regbench.problem.problem import Problem
from regbench.study.validation import load_study


def problems_of(study: str, replicates: int | None = None) -> Iterator[tuple[Problem, Any]]:
    """Each problem of a default study, and its baseline errors."""
    valid = load_study(bundle_root() / "config" / "studies" / f"{study}.yaml")
    spec = valid.study.spec
    for family in valid.families:
        for problem in family.generate(
            min(replicates or spec.replicates, spec.replicates), spec.seed
        ):
            yield problem, baseline_of(problem)


def baseline_of(problem: Problem) -> Any:
    fits = [regbench.solve_problem(problem, name, "oracle") for name in ("l2", "l2rho", "dartr")]
    return np.min([fit.error for fit in fits], axis=0)


def bayesian_ridge(operator: Any, data: Any) -> Any:
    return np.array([BayesianRidge(fit_intercept=False).fit(operator, y).coef_ for y in data.T]).T


METHODS = {
    "regbench default": lambda operator, data: regbench.solve(operator, data).solution,
    "RidgeCV": ridge_cv,
    "BayesianRidge": bayesian_ridge,
    "pytikhonov GCV": pytikhonov_gcv,
    "pytikhonov L-curve": partial(pytikhonov_solve, lcorner),
}


def main() -> None:
    warnings.simplefilter("ignore")  # the peers warn of ill-conditioning
    for study in ("classic", "holdout"):
        ratios = defaultdict(list)
        for problem, baseline in problems_of(study):
            for name, method in METHODS.items():
                errors = problem.truth.errors(method(problem.design.operator, problem.data))
                ratios[name].append(np.nan_to_num(errors, nan=np.inf, posinf=np.inf) / baseline)
        scores = {name: statistics(cases) for name, cases in ratios.items()}
        rows = [
            [name, s["geometric_mean"], s["p95"], f"{s['share_above_10']:.1%}", s["failed"]]
            for name, s in scores.items()
        ]
        headings = ("method", "geometric mean", "95th percentile", "above 10×", "failed")
        table(f"Error over the oracle's on {study}", headings, rows)


if __name__ == "__main__":
    main()
