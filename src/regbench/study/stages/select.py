"""Apply every selector to one regularizer's candidates, and score the estimates."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from regbench.candidates.base import Candidates
from regbench.candidates.filters import TikhonovPath
from regbench.problem.arrays import Array
from regbench.problem.problem import Problem
from regbench.regularizers.adaptive.posterior import BAND_QUANTILE
from regbench.solving.estimates import Estimates, select
from regbench.status import Status
from regbench.study.task import (
    MAX_POINTS,
    Failure,
    Record,
    Task,
    attempt,
    consume,
    load,
    signal_rows,
    thinned,
)

# Curves are kept within this distance of the choice, in log λ.
CURVE_POINTS, CURVE_REACH = 80, 16.0
ALWAYS = ("error", "relative_error", "lam", "residual")
# The same for every replicate, so stored once.
PER_CASE = ("risk", "squared_bias", "variance")

Values = dict[str, tuple[str | None, Array]]  # by name: the last dimension, and the values


def run(task: Task) -> None:
    regularizer = task.study.regularizer(task.arguments["regularizer"]).component
    selectors = [method.component for method in task.study.selectors]
    records: list[Record] = []
    messages: Counter[tuple[int, int, str]] = Counter()
    batches, candidates = (consume(load(path)) for path in task.inputs)
    for (case, start, width, problem), paths in zip(batches, candidates, strict=True):
        per_selector = []
        for index, selector in enumerate(selectors):
            found = paths
            if not isinstance(paths, Failure):
                found = attempt(select, problem, paths, regularizer, selector)
            if isinstance(found, Failure):
                messages[index, int(found.status), found.message] += width
                per_selector.append(_missing(width, found.status))
                continue
            if failed := int((found.status == Status.FAILED).sum()):
                messages[index, int(Status.FAILED), found.message] += failed
            per_selector.append(dict(_scores(problem, found)))
            if start == 0:
                per_selector[-1] |= _example(problem, found)
        records += _stacked(per_selector, case, start)
        if start == 0 and not isinstance(paths, Failure):
            curves = _lcurve(paths, np.array([values["lam"][1][0] for values in per_selector]))
            records += [Record(name, ("candidate",), case, 0, curve) for name, curve in curves]
    task.check_input_files()
    task.save_records(records, messages.items())


def _missing(width: int, status: Status) -> Values:
    values: Values = {name: ("replicate", np.full(width, np.nan)) for name in ALWAYS}
    return values | {"status": ("replicate", np.full(width, status, dtype=np.int8))}


def _scores(problem: Problem, found: Estimates) -> Iterator[tuple[str, Any]]:
    truth = problem.truth
    assert truth is not None
    errors = truth.errors(found.solution)
    relative = errors / (truth.norm or np.nan)
    for name, values in zip(ALWAYS, (errors, relative, found.lam, found.residual), strict=True):
        yield name, ("replicate", values)
    yield "status", ("replicate", found.status)
    if found.note.any():
        yield "prior", ("replicate", found.note)
    for name, values in found.extras.items():
        if name == "solution_std":
            held = np.abs(found.solution - truth.coefficients[:, None]) <= BAND_QUANTILE * values
            yield "coverage", ("replicate", held[problem.space.explored].mean(axis=0) + 0 * errors)
        elif name in PER_CASE:
            yield name, (None, values[0])
        elif values.ndim == 1:
            yield name, ("replicate", values)


def _example(problem: Problem, found: Estimates) -> Values:
    """What the figures draw of the first replicate."""
    drawn = problem.space.drawn(found.solution[:, 0])
    values: Values = {"estimate": ("point", drawn[thinned(len(drawn), MAX_POINTS)])}
    if (rows := signal_rows(problem)) is not None:
        values["recovered"] = "row", (problem.design.operator @ found.solution[:, 0])[rows]
    if found.curve is not None:
        with np.errstate(divide="ignore", invalid="ignore"):
            near = np.flatnonzero(~(np.abs(np.log(found.curve[0] / found.lam[0])) > CURVE_REACH))
        kept = near[thinned(len(near), CURVE_POINTS)]
        for name, curve in zip(("curve_lam", "curve"), found.curve, strict=True):
            values[name] = "candidate", np.where(np.isfinite(curve), curve, np.nan)[kept]
    return values


def _lcurve(paths: list[Candidates], lams: Array) -> Iterator[tuple[str, Array]]:
    path = next(p for p in paths if p.holds_first)
    chosen = np.log(lams[(lams > 0) & np.isfinite(lams)])
    if isinstance(path, TikhonovPath) and len(path.log_cutoffs) and len(chosen):
        ends = chosen.min() - CURVE_REACH, chosen.max() + CURVE_REACH
        low, high = np.clip(ends, path.log_cutoffs.min() - 2, path.log_cutoffs.max() + 2)
        grid = np.linspace(low, high, CURVE_POINTS)
        passed, damped = path.filters(grid)
        with np.errstate(over="ignore", invalid="ignore"):
            penalty = np.sqrt((passed * damped) @ path.energy[:, 0]) * np.exp(-grid / 2)
        yield "lcurve_lam", path.lam(grid)
        yield "lcurve_residual", np.sqrt(path.residuals(grid)[:, 0])
        yield "lcurve_penalty", penalty


def _stacked(per_selector: list[Values], case: int, start: int) -> Iterator[Record]:
    """One record a variable, along the selectors; padded where a selector has less or nothing."""
    for name in dict.fromkeys(name for values in per_selector for name in values):
        present = {index: v[name] for index, v in enumerate(per_selector) if name in v}
        dim, sample = next(iter(present.values()))
        length = max(np.size(values) for _, values in present.values())
        padding = {"f": np.nan, "O": ""}.get(sample.dtype.kind, 0)
        stack = np.full((len(per_selector), length), padding, dtype=sample.dtype)
        for index, (_, values) in present.items():
            stack[index, : np.size(values)] = values
        if dim is not None:
            yield Record(name, ("selector", dim), case, start, stack)
        elif start == 0:
            yield Record(name, ("selector",), case, 0, stack[:, 0])
