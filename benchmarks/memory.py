"""Peak memory over inputs and outputs, and the time at ten times the size, in fresh processes."""

import json
import resource
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.signal import lfilter

import regbench
from benchmarks.measure import table

# The work, and the bytes of its inputs.
Work = tuple[Callable[[], regbench.Fit], int]
METHODS = {"default": (), "l2, gcv": ("l2", "gcv"), "dartr": ("dartr",), "h1, cv": ("h1", "cv")}


def system(rows: int, unknowns: int, columns: int, *method: str) -> Work:
    """Made in place, so that the peak is the solver's."""
    x = np.linspace(0, 1, unknowns)
    operator = np.linspace(0, 1, rows)[:, None] - x
    np.exp(np.multiply(np.abs(operator, out=operator), -20, out=operator), out=operator)
    clean = operator @ (np.sin(7 * x) + x)
    data = np.random.default_rng(0).normal(clean[:, None], 0.01 * clean.std(), (rows, columns))
    return partial(regbench.solve, operator, data, *method), operator.nbytes + data.nbytes


def counts(columns: int) -> Work:
    """Under relative noise, each right-hand side has its own weights, and so its own factors."""
    x = np.linspace(0, 1, 100)
    operator = np.exp(-20 * abs(np.linspace(0, 1, 400)[:, None] - x))
    clean = (operator @ np.exp(-8 * x))[:, None]
    data = np.random.default_rng(0).normal(clean, 0.01 * clean, (len(clean), columns))
    return partial(regbench.solve, operator, data), operator.nbytes + data.nbytes


def pairs(functions: int) -> Work:
    x, rng = np.linspace(0, 30, 10_000), np.random.default_rng(0)
    inputs = np.sin(rng.uniform(1, 40, (functions, 1)) * x + rng.uniform(0, 6, (functions, 1)))
    kernel = np.convolve(np.exp(-3 * x[1] * (np.arange(333) + 0.5)), [0.5, 0.5]) * x[1]
    outputs = rng.normal(lfilter(kernel, 1, inputs), 1e-3)
    work = partial(regbench.learn_operator, inputs, outputs, x, "convolution", 1.0)
    return work, 2 * inputs.nbytes


def tracks(frames: int) -> Work:
    rng = np.random.default_rng(0)
    positions = np.cumsum(rng.normal(0, 0.01, (1, frames, 100, 2)), axis=1)
    positions += rng.uniform(0, 3, (100, 2))
    return partial(regbench.learn_particles, positions, 0.01, 2.0), positions.nbytes


def cases() -> dict[str, tuple[Callable[[int], Work], int]]:
    """By name: the work at a size, and the greatest size."""
    found: dict[str, tuple[Callable[[int], Work], int]] = {}
    for name, method in METHODS.items():
        if "h1" not in method:  # which stops at 5,000 unknowns
            found[f"60 × 150,000, {name}"] = lambda n, m=method: system(60, n, 1, *m), 150_000
        found[f"150,000 × 60, {name}"] = lambda n, m=method: system(n, 60, 1, *m), 150_000
        found[f"500², 10,000 columns, {name}"] = lambda k, m=method: system(500, 500, k, *m), 10_000
    found["400 × 100, 2,000 columns of relative noise, default"] = counts, 2000
    found["`learn`, 200 pairs of 10,000 points"] = pairs, 200
    found["`learn`, 100 particles in 20,000 frames"] = tracks, 20_000
    return found


def measure(name: str) -> list[float]:
    def peak() -> int:
        return 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

    def timed(size: int) -> tuple[float, int]:
        (work, inputs), started = make(size), time.perf_counter()
        fit = work()
        outputs = sum(part.nbytes for part in (fit.solution, fit.std) if part is not None)
        return time.perf_counter() - started, inputs + outputs

    warnings.simplefilter("ignore")  # the tracks have no interaction to find
    make, size = cases()[name]
    timed(size // 200)
    start_up, (small, _), (seconds, data) = peak(), timed(size // 10), timed(size)
    return [seconds, seconds / small, data / 1e6, peak() / 1e6, (peak() - start_up) / data]


def row(name: str) -> list[Any]:
    return [name, *json.loads(subprocess.check_output([sys.executable, "-m", __spec__.name, name]))]


if __name__ == "__main__" and sys.argv[1:]:
    print(json.dumps(measure(sys.argv[1])))
elif __name__ == "__main__":
    headings = "s", "over a tenth's", "in and out, MB", "peak MB", "less start-up, over in and out"
    table("Time and memory", ["problem", *headings], map(row, cases()))
