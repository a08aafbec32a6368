"""Candidates and a selector to estimates: the step that `solve` and the workflow share."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from regbench.candidates.base import Candidates, Capability
from regbench.candidates.binned import binned_if_long
from regbench.candidates.search import Choice
from regbench.errors import InputError, NotApplicable
from regbench.problem.arrays import Array, column_squares
from regbench.problem.problem import Problem
from regbench.regularizers.base import Regularizer
from regbench.selectors.base import Selector
from regbench.status import Status

NO_PATHS = "candidates() must return a list of paths"


class Curve(NamedTuple):
    """A selector's criterion at each candidate's λ; for several right-hand sides, a column each."""

    lam: Array
    criterion: Array


@dataclass
class Estimates:
    """One estimate for each right-hand side, which is the last axis of every array.

    curves: for each path, its right-hand sides and their curves.
    """

    solution: Array
    lam: Array
    residual: Array
    status: Array
    labels: dict[str, Array] = field(default_factory=dict)
    extras: dict[str, Array] = field(default_factory=dict)
    curves: list[tuple[Array, Curve]] = field(default_factory=list)
    message: str = ""

    @classmethod
    def missing(cls, problem: Problem, status: Status, message: str = "") -> Estimates:
        width = problem.columns
        return cls(
            np.full((problem.space.size, width), np.nan),
            np.full(width, np.nan),
            np.full(width, np.nan),
            np.full(width, status.value, dtype=np.int8),
            message=message,
        )

    def curve(self, column: int) -> Curve | None:
        for columns, (lam, criterion) in self.curves:
            if len(place := np.flatnonzero(columns == column)):
                return Curve(lam, criterion[:, place[0]])
        return None

    def all_curves(self) -> Curve | None:
        """(candidates × k), padded with NaN where one path is shorter than another."""
        if not self.curves:
            return None
        length = max(len(curve.lam) for _, curve in self.curves)
        lams, criteria = np.full((2, length, len(self.lam)), np.nan)
        for columns, (lam, criterion) in self.curves:
            lams[: len(lam), columns], criteria[: len(lam), columns] = lam[:, None], criterion
        return Curve(lams, criteria)


def candidates_of(problem: Problem, regularizer: Regularizer) -> Iterator[Candidates]:
    """The regularizer's paths, as it makes them. It sees the whole problem, and changes none."""
    problem.freeze()
    problem.reseed()
    for name in sorted({"bounds", "free"} - regularizer.honours):
        if getattr(problem.space, name) is not None:
            raise NotApplicable(f"it would ignore `{name}`")
    design = problem.design.with_array() if regularizer.takes_array else problem.design
    paths = regularizer.candidates(problem.changed(design=design))
    if not (paths and isinstance(paths, list | Iterator)):
        raise InputError(NO_PATHS)
    return (_checked(path, problem) for path in paths)


def _checked(path: Candidates, problem: Problem) -> Candidates:
    if not isinstance(path, Candidates):
        raise InputError(NO_PATHS)
    if problem.has_model_error and Capability.NORMAL_ERROR not in path.gives:
        raise NotApplicable("it works on the rows, and cannot see an error in the normal equations")
    return binned_if_long(path)


# Criteria take logarithms and ratios of what may be zero; the search expects that.
@np.errstate(divide="ignore", invalid="ignore", over="ignore")
def select(
    problem: Problem, paths: Iterable[Candidates], regularizer: Regularizer, selector: Selector
) -> Estimates:
    """Choose on each path, and gather the estimates. A regularizer may tune itself instead."""
    problem.reseed()
    estimates = Estimates.missing(problem, Status.FAILED)
    is_plain_misfit = problem.normal_error is None
    for path in paths:
        if regularizer.tunes_itself:
            choice = regularizer.own_choice(path)
        else:
            choice = selector.select(path, problem, regularizer)
        _gather(estimates, problem, path, choice)
        is_plain_misfit &= not path.weighs_rows
    if not is_plain_misfit:
        misfit = problem.design.operator @ estimates.solution - problem.data
        estimates.residual = np.sqrt(column_squares(misfit))
    if (failed := estimates.status == Status.FAILED.value).any():
        arrays = estimates.solution, estimates.lam, estimates.residual, *estimates.extras.values()
        for array in arrays:
            array[..., failed] = np.nan
    return estimates


def _gather(estimates: Estimates, problem: Problem, path: Candidates, choice: Choice) -> None:
    columns, status = path.columns, choice.status
    estimates.solution[:, columns] = solutions = path.solutions(choice.positions)
    estimates.lam[columns] = path.lam(choice.positions)
    estimates.residual[columns] = np.sqrt(path.residuals_at(choice.positions))
    if np.count_nonzero(cut_short := path.cut_short(choice.positions)):
        status = np.where(cut_short & (status == Status.OK), Status.BOUNDARY, status)
    estimates.status[columns], indices = status, np.arange(problem.columns)[columns]
    for name, label in path.labels.items():
        labels = estimates.labels.setdefault(name, np.full(problem.columns, "", dtype=object))
        labels[columns] = label
    if np.count_nonzero(failed := status == Status.FAILED.value):
        estimates.message = estimates.message or path.failure or choice.message
        if problem.normal_error is None:
            # Where all candidates coincide there is nothing to choose, and often no criterion.
            ends = [path.solutions(np.full(path.width, end)) for end in path.grid(1.0)[[0, -1]]]
            estimates.status[indices[failed & (ends[0] == ends[1]).all(axis=0)]] = Status.BOUNDARY
    if not (is_finite := np.isfinite(solutions)).all():
        estimates.status[indices[~is_finite.all(axis=0)]] = Status.FAILED
        cause = path.failure or choice.message or "the estimate is not finite"
        estimates.message = estimates.message or cause
    extras = path.extras(choice.positions) | (choice.extras or {})
    # The last modes of a singular normal form are always at rounding level.
    is_singular = problem.design.normal_form and problem.normal_error is not None
    extras["rounding_limited"] = path.unresolved(choice.positions) | is_singular
    for name, values in extras.items():
        if name not in estimates.extras:
            estimates.extras[name] = np.full((*values.shape[:-1], problem.columns), np.nan)
        estimates.extras[name][..., columns] = values
    if choice.grid is not None and choice.curve is not None:
        criterion, shape = choice.curve, (len(choice.grid), path.width)
        criterion = criterion if criterion.shape == shape else np.broadcast_to(criterion, shape)
        curve = Curve(path.lam(choice.grid), criterion)
        estimates.curves.append((indices, curve))
