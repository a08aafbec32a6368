"""Apply every selector to one regularizer's candidates, and score the estimates."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from regbench.candidates.base import Candidates, Capability, Reach
from regbench.problem.arrays import Array
from regbench.problem.problem import Problem
from regbench.problem.stopwatch import Stopwatch
from regbench.regularizers.adaptive.posterior import BAND_QUANTILE
from regbench.regularizers.base import Regularizer
from regbench.selectors.base import Selector
from regbench.solving.estimates import Estimates, select
from regbench.status import Needs, Status, most
from regbench.study.records import (
    IMAGE,
    MAX_POINTS,
    Batch,
    Failure,
    Part,
    Record,
    Watched,
    attempt,
    signal_rows,
    thinned,
)
from regbench.study.stages.estimate import Estimated

# Curves are kept within this distance of the choice, in log λ.
CURVE_POINTS, CURVE_REACH = 80, 16.0
ALWAYS = ("error", "relative_error", "lam", "residual")
# The same for every replicate, so stored once.
PER_CASE = ("risk", "squared_bias", "variance", "risk_exponent", "lam_exponent")

Values = dict[str, tuple[Any, Array]]  # by name: the last dimension or dimensions, and the values


def select_all(
    batch: Batch,
    estimated: Estimated,
    regularizer: Regularizer,
    selectors: list[Selector],
    part: Part,
) -> None:
    """Add one batch's scores to `part`."""
    case, start, width, shared, problem = batch
    part.saw(None, estimated.needs)
    per_selector: list[Values] = []
    shared_seconds = np.zeros((len(selectors), 1))
    for index, selector in enumerate(selectors):
        if index == 0 or not regularizer.tunes_itself:
            found, watch, needs = _timed(problem, estimated.paths, regularizer, selector)
        part.saw(index, needs)
        if isinstance(found, Failure):
            part.messages[case, index, int(found.status), found.message] += width
            per_selector.append(_missing(width, found.status))
            continue
        assert isinstance(problem, Problem)
        if failed := int((found.status == Status.FAILED).sum()):
            part.messages[case, index, int(Status.FAILED), found.message] += failed
        shared_seconds[index] = estimated.shared_seconds + watch.shared_seconds
        seconds = np.full(width, (estimated.seconds + watch.seconds) / width)
        per_selector.append(dict(_scores(problem, found)) | {"seconds": ("replicate", seconds)})
        if start == 0:
            per_selector[-1] |= _example(problem, found)
    for record in _stacked(per_selector, case, start):
        if record.name == "seconds" and shared:
            record = record._replace(per_case=shared_seconds)
        elif record.name == "seconds":
            record = record._replace(values=record.values + shared_seconds / width)
        part.records.append(record)
    if start == 0 and not isinstance(estimated.paths, Failure):
        lams = np.array([values["lam"][1][0] for values in per_selector])
        for name, curve in _lcurve(estimated.paths, lams):
            part.records.append(Record(name, ("candidate",), case, 0, curve))


def _timed(
    problem: Problem | Failure, paths: list[Candidates] | Failure, *methods: Any
) -> tuple[Estimates | Failure, Stopwatch, Needs]:
    if isinstance(paths, Failure):
        return paths, Stopwatch(), "data"
    assert isinstance(problem, Problem)
    watched = Watched.of(problem)
    with Stopwatch() as watch:
        found = attempt(select, watched, paths, *methods)
    return found, watch, most(*watched.consulted)


def _missing(width: int, status: Status) -> Values:
    values: Values = {name: ("replicate", np.full(width, np.nan)) for name in (*ALWAYS, "seconds")}
    return values | {"status": ("replicate", np.full(width, status, dtype=np.int8))}


def _scores(problem: Problem, found: Estimates) -> Iterator[tuple[str, Any]]:
    truth = problem.truth
    assert truth is not None
    errors = truth.errors(found.solution)
    relative = errors / (truth.norm or np.nan)
    for name, values in zip(ALWAYS, (errors, relative, found.lam, found.residual), strict=True):
        yield name, ("replicate", values)
    yield "status", ("replicate", found.status)
    for name, labels in found.labels.items():
        yield name, ("replicate", labels)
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
    space, values = problem.space, Values()
    if space.is_image:
        values["estimate_image"] = IMAGE, space.image(found.solution[:, 0])
    else:
        drawn = space.drawn(found.solution[:, 0])
        values["estimate"] = "point", drawn[thinned(len(drawn), MAX_POINTS)]
    if (rows := signal_rows(problem)) is not None:
        values["recovered"] = "row", (problem.design.operator @ found.solution[:, 0])[rows]
    if (whole := found.curve(0)) is not None:
        with np.errstate(divide="ignore", invalid="ignore"):
            near = np.flatnonzero(~(np.abs(np.log(whole.lam / found.lam[0])) > CURVE_REACH))
        kept = near[thinned(len(near), CURVE_POINTS)]
        for name, curve in zip(("curve_lam", "curve"), whole, strict=True):
            values[name] = "candidate", np.where(np.isfinite(curve), curve, np.nan)[kept]
    return values


def _lcurve(paths: list[Candidates], lams: Array) -> Iterator[tuple[str, Array]]:
    path: Any = next(p for p in paths if p.holds_first)
    chosen = np.log(lams[(lams > 0) & np.isfinite(lams)])
    if Capability.SMOOTH_FILTER not in path.gives or not len(path.energy) or not len(chosen):
        return
    grid = path.grid(0.25, Reach.SPECTRUM)
    with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
        logs = np.log(path.lam(grid))
        near = np.flatnonzero(
            (logs > chosen.min() - CURVE_REACH) & (logs < chosen.max() + CURVE_REACH)
        )
        if len(near):
            grid = grid[near[thinned(len(near), CURVE_POINTS)]]
            yield "lcurve_lam", path.lam(grid)
            yield "lcurve_residual", np.sqrt(path.residuals(grid)[:, 0])
            yield "lcurve_penalty", np.sqrt(path.penalties(grid)[:, 0])


def _stacked(per_selector: list[Values], case: str, start: int) -> Iterator[Record]:
    """One record a variable, along the selectors; padded where a selector has less or nothing."""
    for name in dict.fromkeys(name for values in per_selector for name in values):
        present = {index: v[name] for index, v in enumerate(per_selector) if name in v}
        dim, sample = next(iter(present.values()))
        lengths = np.max([np.shape(values) or (1,) for _, values in present.values()], axis=0)
        padding = {"f": np.nan, "O": ""}.get(sample.dtype.kind, 0)
        stack = np.full((len(per_selector), *lengths), padding, dtype=sample.dtype)
        for index, (_, values) in present.items():
            stack[index][tuple(map(slice, np.shape(values)))] = values
        if dim is not None:
            yield Record(name, ("selector", *np.atleast_1d(dim).tolist()), case, start, stack)
        elif start == 0:
            yield Record(name, ("selector",), case, 0, stack[:, 0])
