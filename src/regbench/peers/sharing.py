"""A peer at its best factors an operator once for all of its draws."""

import hashlib
from collections.abc import Callable
from typing import Any

from regbench.problem.arrays import Array

_latest: dict[Any, Any] = {}


def shared(factor: Callable[..., Any], A: Array, grid: Array, *options: Any) -> Any:
    key = factor, A.shape, hashlib.sha256(A.tobytes() + grid.tobytes()).digest(), options
    if key not in _latest:
        _latest.clear()
        _latest[key] = factor(A, grid, *options)
    return _latest[key]
