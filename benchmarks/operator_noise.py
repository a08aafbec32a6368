"""The default where the operator has noise of its own. Errors are relative."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

import regbench
from benchmarks.measure import table
from benchmarks.untuned import geometric_mean
from regbench.families.classic import PROBLEMS, Classic
from regbench.families.mean_field.family import MODELS, MeanField

# None of these meshes or levels was used to choose the method.
MESHES = {
    1: [
        {"intervals": 150},
        {"intervals": 500},
        {"intervals": 250, "basis": "splines", "basis_intervals": 24},
    ],
    2: [{"intervals": 40}, {"intervals": 60}],
}
LEVELS = 3e-5, 3e-4, 3e-3, 5e-2


def mean_field() -> Iterator[list[float]]:
    """The noise is in the data too. The default; the same when it is not told; DARTR's oracle."""
    for dimension, model in product(MESHES, MODELS):
        simulated = MeanField(model=model, dimension=dimension).simulation().run()
        for mesh, loss, nsr in product(MESHES[dimension], ("strong", "self_test"), LEVELS):
            family = MeanField(model=model, dimension=dimension, loss=loss, nsr=nsr, **mesh)
            [problem] = family.problems(family.draws(7, range(3, 4), simulated))
            untold = problem.changed(design=replace(problem.design, operator_noise=None))
            calls: list[Any] = [(problem,), (untold,), (problem, "dartr", "oracle")]
            yield [regbench.solve_problem(*call).error[0] / problem.truth.norm for call in calls]


def independent() -> Iterator[list[float]]:
    """The data come from the clean operator. The default, which is not told; the oracle of l2."""
    for name, level in product(PROBLEMS, (1e-3, 1e-2, 1e-1)):
        [problem], rng = Classic(name=name, nsr=1e-4).generate(), np.random.default_rng(0)
        clean, y, truth = problem.design.operator, problem.data[:, 0], problem.truth.coefficients
        operator = rng.normal(clean, level * clean.std())
        fits = (regbench.solve(operator, y, *m, truth=truth) for m in ((), ("l2", "oracle")))
        yield [fit.error / problem.truth.norm for fit in fits]


def rows(names: list[str], found: Iterator[list[float]]) -> Iterator[list[Any]]:
    errors = np.array(list(found)).T
    for name, own in zip(names, errors, strict=True):
        yield [
            name,
            geometric_mean(own / errors[-1]),
            own.max(),
            f"{(own > 1).sum()} of {len(own)}",
        ]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    headings = "method", "error over the oracle's", "greatest error", "above 1"
    names = ["default", "without `operator_noise`", "`dartr`, oracle"]
    table("A noisy density", headings, rows(names, mean_field()))
    table("Independent noise", headings, rows(["default", "`l2`, oracle"], independent()))
