"""What a user's own code depended on. Jobs record it, and their results stand while it holds.

Only a job can know this: imports may be lazy, and a module may open any file.
"""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from regbench.io.atomic import checksum
from regbench.problem.problem import Problem
from regbench.study.modules import import_path
from regbench.workflow.identity import LIBRARIES, PACKAGE, changed_meanwhile

# These count by regbench's own identity.
_COVERED = {"regbench", "__main__", "llvmlite", *LIBRARIES["numerical"], *sys.stdlib_module_names}
_SYSTEM = ("/proc", "/sys", "/dev", "/etc", "/run", sys.prefix, sys.base_prefix, str(PACKAGE))
# Two CPUs agree on a family's numbers to this.
ROUNDING = 1e-10


@dataclass
class Footprint:
    """modules, files: checksums, by import path and by path from the study's folder.

    returns: for each case of a user's family, a signature of its first draw. That notices the
    files which compiled readers, such as netCDF's, open out of Python's sight.
    """

    modules: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    returns: dict[str, list[list[float]]] = field(default_factory=dict)

    @classmethod
    def union(cls, footprints: Iterable["Footprint"]) -> "Footprint":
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
    parts += [sizes if space.grid is None else space.grid]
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
        for name, found in footprint.files.items():
            if self._checksum(self.folder / name) != found:
                yield name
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


_opened: list[dict[str, bool]] = []


def _note_open(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and _opened and isinstance(arguments[0], str | os.PathLike):
        path, is_write = os.path.abspath(arguments[0]), arguments[2] & (os.O_WRONLY | os.O_RDWR)
        _opened[-1][path] = _opened[-1].get(path, True) and not is_write


@cache
def _listen() -> None:
    sys.addaudithook(_note_open)  # a hook cannot be removed, so there is only ever one


@contextmanager
def recording(folder: Path, work: Path, started_ns: int) -> Iterator[Footprint]:
    """Fills in the modules that the block loads, and the files that it only reads."""
    footprint, search = Footprint(), Checker(folder).search
    covered = _COVERED | {name.partition(".")[0] for name in sys.modules}
    _listen()
    _opened.append({})
    try:
        yield footprint
    finally:
        opened = _opened.pop()

    def fingerprint(path: str) -> str:
        # An edit and its undoing may both fall within the job, and leave only a date behind.
        if os.stat(path).st_ctime_ns > started_ns:
            raise changed_meanwhile(path)
        return checksum(Path(path))

    ignored = tuple(os.path.join(place, "") for place in (*_SYSTEM, work))
    own = os.path.join(folder, "")
    paths = [
        path
        for path, is_read_only in opened.items()
        if is_read_only
        and not path.endswith((".py", ".pyc", ".nbi", ".nbc"))
        and not path.startswith(tuple(place for place in ignored if not own.startswith(place)))
    ]
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if name.partition(".")[0] in covered or not (
            isinstance(file, str) and os.path.isfile(file)
        ):
            continue
        if found := import_path(name, search):
            footprint.modules[found] = fingerprint(file)
        elif not file.startswith(ignored):
            paths.append(file)
    footprint.files = {
        os.path.relpath(p, folder): fingerprint(p) for p in paths if os.path.isfile(p)
    }
