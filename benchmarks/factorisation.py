"""A whole solve against the one SVD that it needs, and each selector against gcv."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.signal import lfilter

import regbench
from benchmarks.measure import problem, seconds, table
from regbench.registry import BUILT_IN

RULES = ("gcv", "likelihood", "quasi-optimality", "lcurve")


class Ridge(regbench.Filter):
    def factors(self, e: np.ndarray, lam: np.ndarray) -> np.ndarray:
        return e / (e + lam)


def squares() -> Iterator[list[Any]]:
    for size, kernel in (
        (1500, "integration"),
        (1500, "exponential"),
        (1500, "random"),
        (3000, "integration"),
    ):
        x, rng = np.linspace(0, 1, size), np.random.default_rng(0)
        operator = {
            "integration": np.tri(size),
            "exponential": np.exp(-30 * abs(x[:, None] - x)),
            "random": rng.standard_normal((size, size)),
        }[kernel]
        svd, row = seconds(partial(np.linalg.svd, operator), 0), [f"{size}², {kernel}"]
        smooth, walk, white = np.sin(7 * x) + x, *rng.standard_normal((2, size))
        correlated = lfilter([0.6], [1, -0.8], white)
        for truth, noise in (
            (smooth, 1e-2 * white), (np.cumsum(walk), 1e-5 * white),
            (smooth + (x > 0.4), 1e-3 * white), (smooth, 1e-2 * correlated),
        ):  # fmt: skip
            data = operator @ truth + np.std(operator @ truth) * noise
            row.append(seconds(partial(regbench.solve, operator, data), 0) / svd)
        yield [*row, svd]


def main() -> None:
    headings = ("operator", "smooth", "rough", "a jump", "correlated noise", "one SVD, s")
    table("The default on full-rank square operators, in SVDs", headings, squares())
    rows = []
    for low_rank in (False, True):
        operator, data, _, _ = problem(4000, 1000, 200, low_rank)
        svd = seconds(partial(np.linalg.svd, operator, full_matrices=False), 4)
        solve = seconds(partial(regbench.solve, operator, data, "dartr"), 4)
        rows.append(["Laplace" if low_rank else "full rank", svd, solve, solve / svd])
    headings = ("kernel", "thin SVD, s", "solve, s", "ratio")
    table("dartr on 4000 × 1000 with 200 right-hand sides", headings, rows)

    cases = [(200, 50, False), (500, 100, False), (500, 100, True), (2000, 500, False)]
    selectors = [name for name in BUILT_IN["selector"] if name != "apriori"]
    columns = []
    for size in cases:
        operator, data, truth, sigma = problem(*size[:2], 500, size[2])
        solve = partial(regbench.solve, operator, data, "l2", sigma=1.1 * sigma)
        times = {
            name: seconds(partial(solve, name, truth=truth if "oracle" in name else None))
            for name in selectors
        }
        columns.append([time / times["gcv"] for time in times.values()])
    headings = ("selector", *(f"{m} × {n}{', low rank' * low}" for m, n, low in cases))
    title = "l2 on 500 right-hand sides: each selector's time over gcv's"
    table(title, headings, zip(selectors, *columns, strict=True))

    ratios = []
    for size in cases:
        solve = partial(regbench.solve, *problem(*size[:2], 500, size[2])[:2])
        ratios.append(
            [seconds(partial(solve, Ridge, s)) / seconds(partial(solve, "l2", s)) for s in RULES]
        )
    table("A user's Filter: its time over l2's", headings, zip(RULES, *ratios, strict=True))


if __name__ == "__main__":
    main()
