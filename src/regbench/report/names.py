"""Names as a paper prints them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from regbench.registry import PRINTED

_LABELS: ContextVar[Mapping[str, str]] = ContextVar("labels", default=PRINTED)


@contextmanager
def labelled(labels: Mapping[str, str]) -> Iterator[None]:
    token = _LABELS.set(PRINTED | dict(labels))
    try:
        yield
    finally:
        _LABELS.reset(token)


def printed(label: object) -> str:
    labels, (name, bracket, parameters) = _LABELS.get(), str(label).partition("(")
    return labels.get(str(label), labels.get(name, name) + bracket + parameters)


def printed_method(name: str) -> str:
    """Of `regularizer / selector`."""
    return " / ".join(map(printed, name.split(" / ")))


def printed_setting(setting: Mapping[str, Any]) -> str:
    return ", ".join(
        printed(value) if isinstance(value, str) else f"{printed(axis)} = {value:g}"
        for axis, value in setting.items()
    )
