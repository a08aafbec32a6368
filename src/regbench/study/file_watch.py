"""Noticing the data files that a user's own code opens, so that results follow their content."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

_NOT_DATA = {"__pycache__", "site-packages", "dist-packages"}
_watchers: list[set[str]] = []


def _record(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and _watchers:
        path, _, flags = arguments
        if isinstance(path, str | os.PathLike) and not flags & (os.O_WRONLY | os.O_RDWR):
            _watchers[-1].add(os.path.abspath(path))


@cache
def _listen() -> None:
    sys.addaudithook(_record)  # a hook cannot be removed, so there is only ever one


@contextmanager
def files_read(folders: list[str]) -> Iterator[list[Path]]:
    """Yields a list that holds, after the block, the data files it read under these folders."""
    _listen()
    found: list[Path] = []
    _watchers.append(set())
    try:
        yield found
    finally:
        paths = map(Path, sorted(_watchers.pop()))
    found += [
        path
        for path in paths
        if any(map(path.is_relative_to, map(os.path.abspath, folders)))
        and path.is_file()
        and path.suffix != ".py"
        and not _NOT_DATA & set(path.parts)
    ]
