"""Timing, memory and tables, and the operators that several parts share."""

import os
import subprocess
import time
import tracemalloc
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np


def seconds(work: Callable[[], Any], budget: float = 0.5) -> float:
    """The best of as many runs as fit the budget, and of two at least."""
    times: list[float] = []
    while len(times) < 2 or sum(times) < budget:
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def seconds_in_turn(*works: Callable[[], Any], rounds: int = 4) -> list[float]:
    """The best of each. They take turns, so that a machine's drift falls on all alike."""
    return list(np.min([[seconds(work, 0.1) for work in works] for _ in range(rounds)], axis=0))


def peak_megabytes(work: Callable[[], Any]) -> float:
    """Of what Python and NumPy allocate during the call."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


@dataclass
class Usage:
    wall: float
    cpu: float
    megabytes: float  # of the largest single process


def run(*command: Any, **options: Any) -> Usage:
    started = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([str(part) for part in command], **quiet, **options)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    cpu = usage.ru_utime + usage.ru_stime
    return Usage(time.perf_counter() - started, cpu, usage.ru_maxrss / 1000)


def table(title: str, headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    def line(cells: Sequence[Any]) -> None:
        print("|", " | ".join(map(text, cells)), "|", flush=True)

    print(f"\n### {title}\n")
    line(headings)
    line(["---"] * len(headings))
    for row in rows:
        line(row)


def text(value: Any) -> str:
    if not isinstance(value, float):
        return str(value)
    return f"{value:,.0f}" if 100 <= abs(value) < 1e6 else f"{value:.3g}"


def problem(rows: int, unknowns: int, columns: int, low_rank: bool) -> tuple[Any, Any, Any, float]:
    """A, y, the truth and σ: the Laplace kernel, or the sine kernel, which has full rank."""
    t, x = np.linspace(0, 5, rows)[:, None], np.linspace(1, 5, unknowns)
    operator = np.exp(-x * t) / x**2 if low_rank else np.abs(np.sin(x * t + 1)) / x
    truth = np.sin(2 * x) + x
    clean = operator @ truth
    sigma = 0.01 * float(np.sqrt(np.mean(clean**2)))
    noise = np.random.default_rng(0).standard_normal((rows, columns))
    return operator, clean[:, None] + sigma * noise, truth, sigma
