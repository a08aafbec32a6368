"""What a stage is handed, and the files that stages pass to one another.

Those files are pickles in the workflow's private folder, named by the code that wrote them. They
are a cache, not a format: results and archives never hold one.
"""

import ast
import pickle
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from regbench.errors import InputError, NotApplicable, described
from regbench.io.atomic import checksum, replacing
from regbench.problem.arrays import Array
from regbench.problem.problem import Problem
from regbench.status import Status
from regbench.study.model import Study
from regbench.study.spec import StudySpec

T = TypeVar("T")

# Functions and signals are kept at this many points at most.
MAX_POINTS, MAX_ROWS = 2000, 250


@dataclass
class Task:
    plan: dict[str, Any]
    plan_path: Path
    inputs: list[str]
    output: Path
    arguments: dict[str, Any]

    @cached_property
    def study(self) -> Study:
        spec = StudySpec.model_validate(ast.literal_eval(self.plan["spec"]))
        return Study(self.plan["name"], Path(self.plan["folder"]), spec)

    def check_input_files(self) -> None:
        """An output is named after its inputs' content, so it must not be made from another."""
        for path, expected in self.plan["input_files"].items():
            if checksum(Path(path)) != expected:
                raise InputError(f"{path}: changed while the workflow was running; run it again")

    def save(self, *objects: Any) -> None:
        with replacing(self.output) as partial, partial.open("wb") as stream:
            for item in objects:
                pickle.dump(item, stream, protocol=5)

    def save_records(self, records: list["Record"], messages: Any = ()) -> None:
        """The lengths of the dimensions go first, so that they can be read without the rest."""
        lengths: dict[str, int] = {}
        for record in records:
            for name, length in zip(record.dims, record.values.shape, strict=True):
                lengths[name] = max(length, lengths.get(name, 0))
        self.save(lengths, (records, list(messages)))


def load(path: str, skip: int = 0) -> Any:
    with open(path, "rb") as stream:
        for _ in range(skip):
            pickle.load(stream)
        return pickle.load(stream)


def consume(items: list[T]) -> Iterator[T]:
    """Hand over the items one by one, so that each is freed with its factorisations."""
    items.reverse()
    while items:
        yield items.pop()


class Failure(NamedTuple):
    status: Status
    message: str


class Batch(NamedTuple):
    """The replicates start … start + count of a case."""

    case: int
    start: int
    width: int
    problem: Problem | Failure


class Record(NamedTuple):
    """Values of one variable for one case; `start` is where they begin along `replicate`."""

    name: str
    dims: tuple[str, ...]
    case: int
    start: int
    values: Array


def attempt(work: Callable[..., T], *arguments: Any) -> T | Failure:
    """One fit must not stop a study. A lack of memory or disk does, so that it can be retried."""
    try:
        return work(*arguments)
    except NotApplicable as error:
        return Failure(Status.NOT_APPLICABLE, str(error))
    except (MemoryError, OSError):
        raise
    except Exception as error:
        traceback.print_exc()
        return Failure(Status.FAILED, described(error))


def thinned(length: int, limit: int) -> Array:
    return np.linspace(0, length - 1, min(length, limit)).round().astype(int)


def signal_rows(problem: Problem) -> Array | None:
    """Rows to draw: those of the first function, or all; none if they are a triangular factor."""
    design = problem.design
    if design.normal_form or design.unit_rows is not None:
        return None
    first = 0 if design.units is None else int((design.units == 0).sum())
    return thinned(first if first > 1 else design.rows, MAX_ROWS)
