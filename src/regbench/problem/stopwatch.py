"""Timing work apart from the factorisations that it shares with other work."""

from contextvars import ContextVar
from time import perf_counter
from typing import Self

_running: ContextVar[Stopwatch | None] = ContextVar("stopwatch", default=None)


class Stopwatch:
    """`seconds` leaves out the stopwatches that ran inside this one."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._shared: set[Stopwatch] = set()

    def __enter__(self) -> Self:
        self._token, self._started = _running.set(self), perf_counter()
        return self

    def __exit__(self, *_: object) -> None:
        elapsed = perf_counter() - self._started
        self.seconds += elapsed
        _running.reset(self._token)
        del self._token  # which could not be pickled
        if outer := _running.get():
            outer.seconds -= elapsed

    def charge(self) -> None:
        """Say that the running work uses what this stopwatch timed, whenever that was."""
        if outer := _running.get():
            outer._shared |= {self, *self._shared}

    @property
    def shared_seconds(self) -> float:
        return sum(watch.seconds for watch in self._shared)
