"""Where a study's own modules are looked for."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from importlib import invalidate_caches
from pathlib import Path


@contextmanager
def beside_study(folder: Path, project: Path) -> Iterator[None]:
    """Work in the project's folder, and import from it and from the study's.

    Those modules are forgotten afterwards, since the next study's may share their names.
    """
    folders = [os.path.abspath(path) for path in (folder, project)]
    known, search, no_bytecode = set(sys.modules), list(sys.path), sys.dont_write_bytecode
    sys.path[:0] = folders
    # Bytecode is checked by size and whole seconds, and would hide a quick edit.
    sys.dont_write_bytecode = True
    invalidate_caches()
    try:
        with chdir(project):
            yield
    finally:
        sys.path[:], sys.dont_write_bytecode = search, no_bytecode
        new = {name: name.partition(".")[0] for name in set(sys.modules) - known}
        own = {top for name, top in new.items() if import_path(name, folders)} - {"regbench"}
        for name, top in new.items():
            if top in own:
                del sys.modules[name]


def import_path(name: str, search: Sequence[str]) -> str | None:
    """The loaded module's file, relative to the one of these folders that it was found in."""
    if not isinstance(file := getattr(sys.modules[name], "__dict__", {}).get("__file__"), str):
        return None
    top = name.partition(".")[0]
    for folder in search:
        if file.startswith((os.path.join(folder, top, ""), os.path.join(folder, f"{top}."))):
            return os.path.relpath(file, folder)
    return None
