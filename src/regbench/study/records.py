"""The values that stages pass to one another."""

import traceback
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from regbench.errors import FAILURES, NotApplicable, described, is_exhaustion
from regbench.problem.arrays import Array
from regbench.problem.problem import Problem
from regbench.status import Needs, Status, most

# Functions and signals are kept at this many points at most.
MAX_POINTS, MAX_ROWS = 2000, 250
IMAGE = "image_row", "image_column"


class Failure(NamedTuple):
    status: Status
    message: str


class Batch(NamedTuple):
    """The replicates start … start + width of a case; `shared` if the case has one operator."""

    case: str
    start: int
    width: int
    shared: bool
    problem: Problem | Failure


class Record(NamedTuple):
    """Values of one variable for one case; `start` is where they begin along `replicate`.

    per_case: a cost that all the case's replicates share, however many they come to be.
    """

    name: str
    dims: tuple[str, ...]
    case: str
    start: int
    values: Array
    per_case: Array | None = None
    long_name: str = ""


@dataclass
class Part:
    """One job's share of the results.

    messages: how many fits, by case, selector, status and cause.
    needs: what the regularizer (under None) and each selector were seen to read.
    """

    records: list[Record] = field(default_factory=list)
    messages: Counter[tuple[str, int, int, str]] = field(default_factory=Counter)
    needs: dict[int | None, Needs] = field(default_factory=dict)

    @property
    def lengths(self) -> dict[str, int]:
        return longest(dict(zip(r.dims, r.values.shape, strict=True)) for r in self.records)

    def saw(self, reader: int | None, needs: Needs) -> None:
        self.needs[reader] = most(needs, self.needs.get(reader, "data"))


def longest(lengths: Iterable[dict[str, int]]) -> dict[str, int]:
    found: dict[str, int] = {}
    for each in lengths:
        found |= {name: max(length, found.get(name, 1)) for name, length in each.items()}
    return found


class Watched(Problem):
    """A problem that notes what is read of it, so that no method is ranked for less."""

    consulted: set[Needs]

    @classmethod
    def of(cls, problem: Problem) -> Watched:
        problem.freeze()
        watched = cls.__new__(cls)
        vars(watched).update(vars(problem), consulted={"data"})
        return watched

    def __getattribute__(self, name: str) -> Any:
        if name in ("truth", "sigma"):
            self.consulted.add("truth" if name == "truth" else "noise level")
        return super().__getattribute__(name)


def attempt[T](work: Callable[..., T], *arguments: Any) -> T | Failure:
    """One fit must not stop a study. A lack of memory or disk does, so that it can be retried."""
    try:
        return work(*arguments)
    except NotApplicable as error:
        return Failure(Status.NOT_APPLICABLE, str(error))
    except FAILURES as error:
        if is_exhaustion(error):
            raise
        traceback.print_exc()
        return Failure(Status.FAILED, described(error))


def thinned(length: int, limit: int) -> Array:
    return np.linspace(0, length - 1, min(length, limit)).round().astype(int)


def signal_rows(problem: Problem) -> Array | None:
    """Rows to draw: those of the first function, or all; none if they are a triangular factor."""
    design = problem.design
    if not design.has_observed_rows or problem.data_are_images:
        return None
    first = 0 if design.units is None else int((design.units == 0).sum())
    return thinned(first if first > 1 else design.rows, MAX_ROWS)
