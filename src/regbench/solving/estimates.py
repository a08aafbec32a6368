"""Candidates and a selector to estimates: the step that `solve` and the workflow share."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from regbench.candidates.base import Candidates
from regbench.candidates.search import Choice, fixed_choice
from regbench.problem.arrays import Array, column_squares
from regbench.problem.problem import Problem
from regbench.status import Status

if TYPE_CHECKING:
    from regbench.regularizers.base import Regularizer
    from regbench.selectors.base import Selector


@dataclass
class Estimates:
    """One estimate for each right-hand side, which is the last axis of every array.

    curve: λ and the selector's criterion for the first right-hand side.
    """

    solution: Array
    lam: Array
    residual: Array
    status: Array
    note: Array
    extras: dict[str, Array] = field(default_factory=dict)
    curve: tuple[Array, Array] | None = None
    message: str = ""

    @classmethod
    def missing(cls, problem: Problem, status: Status, message: str = "") -> "Estimates":
        width = problem.columns
        return cls(
            np.full((problem.space.size, width), np.nan),
            np.full(width, np.nan),
            np.full(width, np.nan),
            np.full(width, status, dtype=np.int8),
            np.full(width, "", dtype=object),
            message=message,
        )


def select(
    problem: Problem, paths: list[Candidates], regularizer: "Regularizer", selector: "Selector"
) -> Estimates:
    """Choose on each path, and gather the estimates. A fixed λ takes the selector's place."""
    estimates = Estimates.missing(problem, Status.FAILED)
    for path in paths:
        # Criteria take logarithms and ratios of what may be zero; the search expects that.
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            if (lam := regularizer.fixed_lam) is None:
                choice = selector.select(path, problem, regularizer)
            else:
                choice = fixed_choice(path.position(lam), path.width)
                if path.discrete:  # a rank beyond what the operator has is cut down, and flagged
                    choice.status[path.lam(choice.positions) < lam] = Status.BOUNDARY
            _gather(estimates, problem, path, choice)

    if problem.normal_error is not None:
        # The error in b̄ moves the estimate in a way that the modes' residual does not see.
        misfit = problem.design.operator @ estimates.solution - problem.data
        estimates.residual = np.sqrt(column_squares(misfit))
    failed = estimates.status == Status.FAILED
    if (overflowed := ~failed & ~np.isfinite(estimates.solution).all(axis=0)).any():
        estimates.message = "the estimate is not finite"
        failed |= overflowed
    if failed.any():
        estimates.status[failed] = Status.FAILED
        arrays = estimates.solution, estimates.lam, estimates.residual, *estimates.extras.values()
        for array in arrays:
            array[..., failed] = np.nan
    return estimates


def _gather(estimates: Estimates, problem: Problem, path: Candidates, choice: Choice) -> None:
    columns = path.columns
    estimates.solution[:, columns] = path.solutions(choice.positions)
    estimates.lam[columns] = path.lam(choice.positions)
    estimates.residual[columns] = np.sqrt(path.residuals_at(choice.positions))
    cut_short = path.cut_short(choice.positions) & (choice.status == Status.OK)
    estimates.status[columns] = np.where(cut_short, Status.BOUNDARY, choice.status)
    estimates.note[columns] = path.note
    estimates.message = estimates.message or choice.message
    if (failed := choice.status == Status.FAILED).any() and problem.normal_error is None:
        # Where all candidates coincide there is nothing to choose, and often no criterion either.
        ends = [path.solutions(np.full(path.width, end)) for end in path.grid(1.0)[[0, -1]]]
        indices = np.arange(problem.columns)[columns][failed & (ends[0] == ends[1]).all(axis=0)]
        estimates.status[indices] = Status.BOUNDARY
    extras = path.extras(choice.positions) | (choice.extras or {})
    # The last modes of a singular normal form are always at rounding level.
    is_singular = problem.design.normal_form and problem.normal_error is not None
    extras["rounding_limited"] = path.unresolved(choice.positions) | is_singular
    for name, values in extras.items():
        if name not in estimates.extras:
            estimates.extras[name] = np.full((*values.shape[:-1], problem.columns), np.nan)
        estimates.extras[name][..., columns] = values
    if path.holds_first and choice.grid is not None and choice.curve is not None:
        estimates.curve = path.lam(choice.grid), choice.curve[:, 0].copy()
