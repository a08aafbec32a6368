"""The default with bounds against DeerLab's regularised fit, on peaked distributions.

The data come from a finer mesh. The local priors were added after these problems had been seen.
"""

import warnings
from functools import partial
from itertools import product
from typing import Any

import deerlab
import numpy as np
from scipy import stats

import regbench
from benchmarks.measure import seconds, table
from benchmarks.untuned import geometric_mean

FINE, DRAWS = 6, 4
SHAPES = {
    "skewed": lambda u: stats.gamma.pdf(u - 0.2, 5, scale=0.035),
    "pair": lambda u: stats.logistic.pdf(u, 0.35, 0.02) + 0.6 * stats.norm.pdf(u, 0.6, 0.06),
    "compact": lambda u: stats.beta.pdf(u, 4, 7, 0.3, 0.5),
    "three": lambda u: (
        stats.norm.pdf(u[:, None], [0.25, 0.5, 0.7], [0.03, 0.05, 0.035]) @ [1, 2, 1]
    ),
}
# The kernel at fine points of [0, 1], and the number of unknowns.
KERNELS = {
    "dipolar, 300 × 100": (
        lambda u: deerlab.dipolarkernel(np.linspace(0, 4, 300), 1.5 + 5 * u, integralop=False),
        100,
    ),
    "recovery, 64 × 80": (
        lambda u: 1 - 2 * np.exp(-np.geomspace(1, 1e3, 64)[:, None] / 1e3**u),
        80,
    ),
    "echoes, 1000 × 200": (lambda u: np.exp(-np.arange(1, 1001.0)[:, None] / 500**u), 200),
}


def deerlabs(operator: Any, y: Any, with_bands: bool = True) -> Any:
    return deerlab.snlls(y, operator, lbl=np.zeros(operator.shape[1]), reg=True, uq=with_bands).lin


def own(operator: Any, y: Any) -> Any:
    return regbench.solve(operator, y, bounds=(0, np.inf)).solution


def main() -> None:
    warnings.simplefilter("ignore")
    rng, rows = np.random.default_rng(0), []
    for name, (kernel, size) in KERNELS.items():
        u = (np.arange(size * FINE) + 0.5) / (size * FINE)
        fine, errors, times = kernel(u) / FINE, [], []
        operator = fine.reshape(len(fine), size, FINE).sum(axis=2)
        for shape, level in product(SHAPES.values(), (2e-2, 2e-3)):
            clean, truth = fine @ shape(u), shape(u).reshape(size, FINE).mean(axis=1)
            for y in clean + level * np.sqrt(np.mean(clean**2)) * rng.standard_normal(
                (DRAWS, len(clean))
            ):
                errors.append([np.linalg.norm(fit(operator, y) - truth) for fit in (own, deerlabs)])
            fits = own, deerlabs, partial(deerlabs, with_bands=False)
            times.append([seconds(partial(fit, operator, y), 0) for fit in fits])
        (ours, theirs), (time, *others) = np.transpose(errors), np.sum(times, axis=0)
        rows.append(
            [name, geometric_mean(ours / theirs), ours.mean() / theirs.mean(), *(others / time)]
        )
    headings = (
        "kernel",
        "error: geometric mean",
        "ratio of means",
        "speed",
        "speed, DeerLab without bands",
    )
    table("With bounds (0, ∞), over DeerLab", headings, rows)


if __name__ == "__main__":
    main()
