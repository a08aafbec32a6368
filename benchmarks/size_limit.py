"""The default on either side of 5,000 unknowns, past which it iterates."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import diags_array

import regbench
from benchmarks.measure import table

SIZES = (4000, 6000)


def problems(n: int) -> Iterator[tuple[str, Any, Any]]:
    x, lags = np.linspace(0, 1, n), np.arange(-n // 12, n // 12)
    blur = diags_array(np.exp(-((lags / n / 0.015) ** 2)) / n, offsets=lags, shape=(n, n)).tocsr()
    yield "smooth", blur, np.sin(9 * x) + np.exp(-(((x - 0.4) / 0.05) ** 2))
    yield "rough", blur, np.sign(np.sin(25 * x)) + x
    banded = diags_array([-1, 3, -1.0], offsets=[-1, 0, 1], shape=(n, n)).tocsr()
    yield "well conditioned", banded, np.random.default_rng(1).standard_normal(n)


def measure(operator: Any, truth: Any) -> tuple[float, float]:
    clean, started = operator @ truth, time.perf_counter()
    noise = np.random.default_rng(0).standard_normal((len(clean), 3))
    fit = regbench.solve(operator, clean[:, None] + 0.01 * np.sqrt(np.mean(clean**2)) * noise)
    miss = np.sqrt(np.mean((fit.solution - truth[:, None]) ** 2) / np.mean(truth**2))
    return float(miss), time.perf_counter() - started


def rows() -> Iterator[list[Any]]:
    for (name, *small), (_, *large) in zip(*map(problems, SIZES), strict=True):
        (before, slow), (after, quick) = measure(*small), measure(*large)
        yield [name, before, after, after / before, quick / slow]


if __name__ == "__main__":
    headings = ("problem", *(f"error at {n:,}" for n in SIZES), "ratio", "ratio of times")
    table("Three draws with 1 % noise", headings, rows())
