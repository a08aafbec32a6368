"""Tall problems reduced block by block, so that memory does not grow with the rows."""

import numpy as np
from scipy.linalg.lapack import dgeqrt

from regbench.problem.arrays import Array
from regbench.problem.problem import Design
from regbench.problem.space import Space


class RowReducer:
    """The triangular factor of [D | y] for each group of rows; groups serve as folds."""

    def __init__(self, unknowns: int, groups: int = 1) -> None:
        self._factors = [np.zeros((0, unknowns + 1))] * groups
        self._counts = np.zeros(groups, dtype=int)

    def add(self, rows: Array, group: int = 0) -> None:
        """Take in rows whose last column is the target."""
        width = rows.shape[1]
        chunk = max(1024, 8 * width)  # stays in cache, and dwarfs the triangle on top of it
        for first in range(0, len(rows), chunk):
            factor, new = self._factors[group], rows[first : first + chunk]
            stack = np.empty((len(factor) + len(new), width), order="F")
            stack[: len(factor)], stack[len(factor) :] = factor, new
            packed, _, _ = dgeqrt(min(16, *stack.shape), stack, overwrite_a=True)
            self._factors[group] = np.triu(packed[:width])
        self._counts[group] += len(rows)

    def finish(self, space: Space, weight: float) -> tuple[Design, Array]:
        """The design and the data, with each row multiplied by `weight`."""
        factors = [factor for factor in self._factors if len(factor)]
        stack = weight * np.vstack(factors)
        units = np.repeat(np.arange(len(factors)), [len(factor) for factor in factors])
        counts = self._counts[self._counts > 0]
        operator = np.ascontiguousarray(stack[:, :-1])
        return Design(operator, space, int(counts.sum()), units, counts), stack[:, -1:].copy()
