"""Which selector suits each regularizer; the defaults in regbench/regularizers follow this."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

import regbench
from benchmarks.accuracy import baseline_of, problems_of
from benchmarks.measure import table
from regbench.analysis.leaderboard import statistics
from regbench.problem.arrays import dense
from regbench.problem.normal_form import from_normal_form
from regbench.problem.problem import Problem
from regbench.registry import BUILT_IN, build
from regbench.solving.estimates import select

# The holdout study takes no part, since this is tuning.
STUDIES = ("classic", "fredholm", "fredholm_sine", "toeplitz", "operator")
SELECTORS = (
    "likelihood",
    "gcv",
    "robust-gcv",
    "guarded-gcv",
    "cv",
    "lcurve",
    "lcurve-range",
    "quasi-optimality",
)
REPLICATES = 20


def well_conditioned() -> Iterator[Problem]:
    """Square and wide operators with a flat spectrum, which the studies lack."""
    rng = np.random.default_rng(0)
    for rows, condition, nsr in product((30, 60), (3, 30), (1e-1, 1e-2, 1e-3)):
        left, right = (np.linalg.qr(rng.standard_normal((n, rows))).Q for n in (rows, 60))
        operator = left * np.geomspace(1, 1 / condition, rows) @ right.T
        model = regbench.Model.of_matrix(operator, rng.standard_normal(60))
        noise = nsr * model.clean.std() * rng.standard_normal((rows, REPLICATES))
        yield Problem(model.design, model.clean[:, None] + noise, model.truth)


def normal_form(problem: Problem) -> Problem:
    rows = dense(problem.design.operator)
    normal = from_normal_form(rows.T @ rows, rows.T @ problem.data, problem.space)
    normal.truth = problem.truth
    return normal


def compare(title: str, names: list[str], problems: list[tuple[Problem, Any]], key: str) -> None:
    rows = []
    for name in names:
        regularizer = build("regularizer", name, "")
        ratios = defaultdict(list)
        for problem, baseline in problems:
            try:
                paths = regularizer.candidates(problem)
            except regbench.NotApplicable:
                continue
            for rule in SELECTORS:
                try:
                    found = select(problem, paths, regularizer, build("selector", rule, ""))
                except regbench.NotApplicable:
                    continue
                errors = np.nan_to_num(problem.truth.errors(found.solution), nan=np.inf)
                ratios[rule].append(errors / baseline)
        everywhere = max(map(len, ratios.values()))
        scores = {r: statistics(cases) for r, cases in ratios.items() if len(cases) == everywhere}
        cells = [
            f"{scores[r]['geometric_mean']:.3g} ({scores[r]['share_above_10']:.0%})"
            if r in scores
            else ""
            for r in SELECTORS
        ]
        best = min(scores, key=lambda rule: scores[rule]["geometric_mean"])
        rows.append([name, *cells, best, getattr(regularizer, key)])
    title += ": geometric mean of the error over the oracle's (and the share above 10×)"
    table(title, ("regularizer", *SELECTORS, "best", "default"), rows)


def main() -> None:
    warnings.simplefilter("ignore")
    problems = [found for study in STUDIES for found in problems_of(study, REPLICATES)]
    # One input vector is one unit, which cv cannot split; there it splits the rows.
    for problem, _ in problems:
        if not problem.design.units.any():
            problem.design.units = np.arange(problem.design.rows)
    problems += [(problem, baseline_of(problem)) for problem in well_conditioned()]
    names = list(BUILT_IN["regularizer"])
    compare("With rows", names, problems, "default_selector")
    normal = [(normal_form(problem), baseline) for problem, baseline in problems]
    direct = [name for name in names if name not in ("idarr", "lsqr")]
    compare("In normal form", direct, normal, "normal_form_selector")


if __name__ == "__main__":
    main()
