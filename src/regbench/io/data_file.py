"""A file of the user's, as a study or the command line names it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, PrivateAttr, model_validator

from regbench.errors import InputError, naming
from regbench.io.dialect import Layout
from regbench.io.formats import read_array
from regbench.parameters.component import Component
from regbench.problem import checks
from regbench.problem.arrays import Array, Matrix


class DataFile(Component):
    """`FILE`, `FILE:VARIABLE`, or these keys. A study reruns when the file's content changes."""

    path: str
    variable: str | int | None = None
    header: bool | None = None
    index: bool | None = None
    decimal: Literal[".", ","] | None = None

    _location: Path = PrivateAttr()
    # Part of equality, so that nothing computed from an earlier content is taken from a cache.
    _version: tuple[int, int] = PrivateAttr()

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any, info: Any) -> Any:
        if not isinstance(value, str):
            return value
        folder = (info.context or {}).get("folder", Path())
        path, _, variable = value.rpartition(":")
        if path and not (folder / value).exists():
            return {"path": path, "variable": variable}
        return {"path": value}

    def model_post_init(self, context: Any) -> None:
        location = (context or {}).get("folder", Path()) / Path(self.path).expanduser()
        if not location.is_file():
            raise InputError(f"no such file: {location}")
        status = location.stat()
        self._location, self._version = location.absolute(), (status.st_mtime_ns, status.st_size)

    @property
    def location(self) -> Path:
        return self._location

    def matrix(self, key: str) -> Matrix:
        return checks.checked_operator(self._read(key), f"{key}: {self.path}")

    def image(self, key: str, axes: tuple[int, ...] = (2,)) -> Array:
        return checks.checked_array(self._dense(self._read(key)), f"{key}: {self.path}", axes)

    def points(self, key: str) -> Array:
        """Values along a line, which may be saved as a row; or a row for each point."""
        values = self.image(key, (1, 2))
        return values.ravel() if 1 in values.shape else values

    def limits(self, key: str) -> Array:
        """Bounds, which may be infinite; `solve` checks the rest."""
        return np.ravel(self._dense(self._read(key, has_infinities=True)))

    def vector(self, key: str, length: int, shape: tuple[int, ...] | None = None) -> Array:
        """It may be saved as an image of this `shape`."""
        if shape and (image := self.image(key, (1, 2, len(shape)))).shape == shape:
            return checks.checked_vector(image.ravel(), length, f"{key}: {self.path}")
        values = self._dense(self._read(key, length=length, is_vector=True))
        return checks.checked_vector(values, length, f"{key}: {self.path}")

    def columns(self, key: str, rows: int) -> Array:
        """One right-hand side, which may be saved as a row; or a column for each."""
        values = self._dense(self._read(key, length=rows, is_data=True))
        if getattr(values, "shape", None) in ((1, rows), (rows, 1)):
            values = values.ravel()
        return checks.checked_data(values, rows, f"{key}: {self.path}")

    @staticmethod
    def _dense(values: Any) -> Any:
        return values.toarray() if hasattr(values, "toarray") else values

    def _read(self, key: str, **expected: Any) -> Any:
        variable = None if self.variable is None else str(self.variable)
        layout = Layout(variable, self.header, self.index, self.decimal, **expected)
        with reading(f"{key}: {self.path}"):
            return read_array(self.location, layout)


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Put the file's name on whatever goes wrong; readers raise all sorts for a damaged file."""
    with naming(name):
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"cannot be read: {error}") from error


def files_of(value: Any) -> Iterator[DataFile]:
    """The files among a component's parameters."""
    if isinstance(value, DataFile):
        yield value
    elif isinstance(value, BaseModel | dict):
        for item in dict(value).values():
            yield from files_of(item)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from files_of(item)


def with_paths(written: Any, paths: Mapping[str, str]) -> Any:
    """Parameters as a study writes them, with these paths replaced."""
    if isinstance(written, dict):
        return {key: with_paths(value, paths) for key, value in written.items()}
    if isinstance(written, list):
        return [with_paths(value, paths) for value in written]
    if not isinstance(written, str):
        return written
    path, _, variable = written.rpartition(":")
    return f"{paths[path]}:{variable}" if path in paths else paths.get(written, written)
