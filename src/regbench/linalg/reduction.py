"""Tall problems reduced block by block, so that memory does not grow with the rows."""

from functools import reduce

import numpy as np

from regbench.problem.arrays import Array
from regbench.problem.problem import Design
from regbench.problem.space import Space

# The normal equations square the condition number; above this reciprocal, ten digits remain.
WELL_CONDITIONED = 1e-3


class RowReducer:
    """The triangular factor of [D | y] for each group of rows; groups serve as folds."""

    def __init__(self, groups: int = 1) -> None:
        self._factors = [np.zeros((0, 0))] * groups
        self._counts = np.zeros(groups, dtype=int)

    @property
    def rows(self) -> int:
        return int(self._counts.sum())

    def add(self, rows: Array, group: int = 0) -> None:
        """Take in rows whose last column is the target."""
        if not self.add_normals({group: (rows.T @ rows, len(rows))}):
            self.add_by_qr(rows, group)

    def add_by_qr(self, rows: Array, group: int = 0) -> None:
        self._factors[group] = by_qr(self._factors[group].reshape(-1, rows.shape[1]), rows)
        self._counts[group] += len(rows)

    def add_normals(self, parts: dict[int, tuple[Array, int]]) -> bool:
        """Take in each group's rows R by RᵀR and their count; False if that would lose digits.

        The groups are judged together, since one alone may hardly see some unknown.
        """
        grams, rows = {}, 0
        for group, (normal, count) in parts.items():
            earlier = self._factors[group].reshape(-1, len(normal))
            grams[group], rows = earlier.T @ earlier + normal, rows + len(earlier) + count
        if (whole := _by_cholesky(reduce(np.add, grams.values()), rows)) is None:
            return False
        for group, (_, count) in parts.items():
            self._factors[group] = whole if len(parts) == 1 else _root(grams[group])
            self._counts[group] += count
        return True

    def finish(self, space: Space, weight: float) -> tuple[Design, Array]:
        """The design and the data, with each row multiplied by `weight`."""
        factors = [factor for factor in self._factors if len(factor)]
        stack = weight * np.vstack(factors)
        units = np.repeat(np.arange(len(factors)), [len(factor) for factor in factors])
        counts = self._counts[self._counts > 0]
        operator, data = np.ascontiguousarray(stack[:, :-1]), stack[:, -1:].copy()
        return Design(operator, space, self.rows, units, counts, only_data=data), data


def _by_cholesky(gram: Array, count: int) -> Array | None:
    """A tenth of the QR's time, where all the rows so far are well conditioned."""
    from scipy.linalg.lapack import dpotrf, dtrcon  # slow to import, and planning does without

    seen = np.flatnonzero(gram.diagonal())
    if count < 2 * len(seen) or not len(seen):
        return None
    norms = np.sqrt(gram.diagonal()[seen])
    triangle, failed = dpotrf(gram[seen][:, seen] / np.outer(norms, norms))
    if failed or not dtrcon(triangle)[0] > WELL_CONDITIONED:
        return None
    updated = np.zeros((len(seen), len(gram)))
    updated[:, seen] = triangle * norms
    return updated


def _root(gram: Array) -> Array:
    """Rows with this Gram matrix, to rounding, even if it is singular."""
    from scipy.linalg.lapack import dpstrf

    norms = np.sqrt(gram.diagonal())
    scales = np.where(norms > 0, norms, 1)
    triangle, pivots, rank, _ = dpstrf(gram / np.outer(scales, scales))
    return np.triu(triangle[: max(rank, 1)])[:, np.argsort(pivots)] * norms


def by_qr(factor: Array, rows: Array) -> Array:
    from scipy.linalg.lapack import dgeqrt

    width = rows.shape[1]
    chunk = max(1024, 8 * width)  # stays in cache, and dwarfs the triangle on top of it
    for first in range(0, len(rows), chunk):
        new = rows[first : first + chunk]
        stack = np.empty((len(factor) + len(new), width), order="F")
        stack[: len(factor)], stack[len(factor) :] = factor, new
        packed, _, _ = dgeqrt(min(16, *stack.shape), stack, overwrite_a=True)
        factor = np.triu(packed[:width])
    return factor
