"""Taking a job's footprint, from the interpreter's audit events and its loaded modules."""

import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from regbench.io.atomic import checksum
from regbench.study.modules import import_path
from regbench.workflow.footprint import Footprint
from regbench.workflow.identity import LIBRARIES, PACKAGE, changed_meanwhile

# These count by regbench's own identity.
_COVERED = {"regbench", "__main__", "llvmlite", *LIBRARIES["numerical"]}
_SYSTEM = ("/proc", "/sys", "/etc", sys.prefix, sys.base_prefix, str(PACKAGE))
_STARTS_A_PROGRAM = {"subprocess.Popen", "os.system", "os.posix_spawn", "os.fork"}


@dataclass
class _Events:
    read: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)
    imported: set[str] = field(default_factory=set)
    ran_a_program: bool = False


_listening: list[_Events] = []


def _note(event: str, arguments: tuple[Any, ...]) -> None:
    for events in _listening:
        if event == "open" and isinstance(arguments[0], str | os.PathLike):
            path, flags = os.path.abspath(arguments[0]), arguments[2]
            if not flags & os.O_WRONLY:
                events.read.add(path)
            if flags & (os.O_WRONLY | os.O_RDWR):
                events.written.add(path)
        elif event == "os.rename" and isinstance(arguments[1], str | os.PathLike):
            events.written.add(os.path.abspath(arguments[1]))
        elif event == "import":
            events.imported.add(arguments[0])
        elif event in _STARTS_A_PROGRAM:
            events.ran_a_program = True


@cache
def _listen() -> None:
    sys.addaudithook(_note)  # a hook cannot be removed, so there is only ever one


@contextmanager
def recording(folder: Path, work: Path, started_ns: int) -> Iterator[Footprint]:
    """Fills in the modules that the block loads or misses, and the files that it reads."""
    footprint, search = Footprint(), [os.path.abspath(place) for place in sys.path]
    covered = _COVERED | {name.partition(".")[0] for name in sys.modules}
    _listen()
    _listening.append(events := _Events())
    try:
        yield footprint
    finally:
        _listening.pop()

    def has_changed(path: str) -> bool:
        # An edit and its undoing may both fall within the job, and leave only a date behind.
        return os.stat(path).st_ctime_ns > started_ns

    def fingerprint(path: str) -> str:
        if has_changed(path):
            raise changed_meanwhile(path)
        return checksum(Path(path))

    places = [os.path.join(place, "") for place in (*_SYSTEM, work)]
    ignored = tuple(place for place in places if not os.path.join(folder, "").startswith(place))
    packages, paths = set(), set(events.read)
    for name, file in _loaded_files(covered):
        paths.add(file)
        if found := import_path(name, search):
            footprint.modules[found] = fingerprint(file)
            packages.add(file.removesuffix(found) + os.path.join(name.partition(".")[0], ""))
            paths.remove(file)
    for path in sorted(paths):
        if "__pycache__" in path or (os.path.exists(path) and not os.path.isfile(path)):
            continue
        if package := next((place for place in packages if path.startswith(place)), None):
            if os.path.exists(path) and not has_changed(path):  # a package's own data
                footprint.modules[os.path.relpath(path, Path(package).parent)] = fingerprint(path)
        elif not path.startswith(ignored):
            is_own_output = path in events.written or events.ran_a_program
            if not os.path.exists(path):
                footprint.files |= {} if is_own_output else {os.path.relpath(path, folder): None}
            elif not (is_own_output and has_changed(path)):
                footprint.files[os.path.relpath(path, folder)] = fingerprint(path)
    missed = {name for name in events.imported - sys.modules.keys() if "." not in name}
    footprint.absent = dict.fromkeys(name for name in sorted(missed) if not find_spec(name))


def _loaded_files(covered: set[str]) -> Iterator[tuple[str, str]]:
    standard, installed = (sysconfig.get_path(name) for name in ("stdlib", "purelib"))
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if name.partition(".")[0] in covered or not (
            isinstance(file, str) and os.path.isfile(file)
        ):
            continue
        if file.startswith(installed) or not file.startswith(standard):
            yield name, file
