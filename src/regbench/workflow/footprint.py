"""What a user's own code depended on. Jobs record it, and their results stand while it holds.

Only a job can know this: imports may be lazy, and a module may open any file.
"""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from regbench.io.atomic import checksum
from regbench.problem.problem import Problem

# Two CPUs agree on a family's numbers to this.
ROUNDING = 1e-10


@dataclass
class Footprint:
    """modules, files: checksums, by import path and by path from the study's folder.

    absent: modules that could not be imported. A file that was not there has no checksum.
    returns: for each case of a user's family, a signature of its first draw. That notices the
    files which compiled readers, such as netCDF's, open out of Python's sight.
    """

    modules: dict[str, str] = field(default_factory=dict)
    files: dict[str, str | None] = field(default_factory=dict)
    absent: dict[str, None] = field(default_factory=dict)
    returns: dict[str, list[list[float]]] = field(default_factory=dict)

    @classmethod
    def union(cls, footprints: Iterable[Footprint]) -> Footprint:
        whole = cls()
        for footprint in footprints:
            for kind, entries in vars(footprint).items():
                getattr(whole, kind).update(entries)
        return whole

    def text(self) -> str:
        return json.dumps(asdict(self), sort_keys=True)


def recorded(edition: Path) -> list[Footprint]:
    return [Footprint(**json.loads(path.read_bytes())) for path in sorted(edition.glob("[!.]*"))]


def signature(problem: Problem) -> list[list[float]]:
    """A projection and the norm of each part of the first draw, in any rotation of its rows."""
    operator, space, y = problem.design.operator, problem.space, problem.data[:, 0]
    probe = np.random.default_rng(0).standard_normal(space.size)
    assert problem.truth is not None
    truth, sizes = problem.truth, np.ones(space.size)
    parts = [operator.T @ (operator @ probe), operator.T @ y, truth.coefficients, space.diagonal]
    parts += [sizes * value for value in (y @ y, truth.norm, problem.sigma or 0)]
    parts += (
        [sizes]
        if space.mesh is None or space.grid is None
        else list(space.embedded(space.mesh.points).T)
    )
    parts += [np.where(np.isinf(side), probe, side) for side in space.bounds or ()]
    parts += [sizes * side for side in (space.lattice.shape if space.lattice else ())]
    return [[float(probe @ part), float(np.linalg.norm(part))] for part in parts]


class Checker:
    """Whether footprints still hold, from inside `beside_study`."""

    def __init__(self, folder: Path, probe: Callable[[str], Any] = lambda case: None) -> None:
        """`probe` gives a case's signature as it is now, or None if the study has no such case."""
        self.folder, self._probe, self._checksum = folder, cache(probe), cache(_checksum)

    @cached_property
    def search(self) -> list[str]:
        return [os.path.abspath(folder) for folder in sys.path]

    def module_file(self, name: str) -> Path | None:
        return next((p for folder in self.search if (p := Path(folder, name)).is_file()), None)

    def changes(self, footprint: Footprint) -> Iterator[str]:
        for name, found in footprint.modules.items():
            if self._checksum(self.module_file(name)) != found:
                yield name
        for name, content in footprint.files.items():
            if self._checksum(self.folder / name) != content:
                yield name
        yield from filter(find_spec, footprint.absent)
        for case, then in footprint.returns.items():
            if (now := self._probe(case)) is not None:
                before, after = np.array(then), np.array(now)
                if (
                    after.shape != before.shape
                    or (abs(after - before) > ROUNDING * before[:, 1:]).any()
                ):
                    yield "what the family returns"

    def holds(self, footprint: Footprint) -> bool:
        return not any(self.changes(footprint))


def _checksum(path: Path | None) -> str | None:
    return checksum(path) if path is not None and path.is_file() else None
