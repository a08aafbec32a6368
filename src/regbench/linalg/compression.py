"""D = Q·core with orthonormal Q and a small core, found once and shared by every norm."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from regbench.errors import NotApplicable
from regbench.linalg.reflectors import compact
from regbench.problem.arrays import EPS, Array, column_squares, dense
from regbench.problem.problem import Design, can_factor

SKETCH_WIDTHS = (32, 128)
# Pivots that fall less than this over one width will not reach rounding at the next.
SLOW_DECAY = 1e-4
CHECK_ROWS = 128  # stays in cache
# ‖y‖² − ‖Qᵀy‖² keeps ten digits while it is above this share of ‖y‖².
SAFE_SUBTRACTION = 1e-6
# LAPACK goes through a long, thin matrix once for each column, so it is given pieces that stay in
# cache. They have this many entries, and are at least this many times as long as they are thin.
PIECE_ENTRIES, PIECE_LENGTHS = 100_000, 16


@dataclass(eq=False)
class Compression:
    """The case Q = I."""

    core: Array

    def apply(self, data: Array) -> tuple[Array, Array]:
        """Qᵀy, and the squared norm of what Q leaves out."""
        return data, np.zeros(data.shape[1])


def _outside(data: Array, inside: Array, remainder: Callable[[], Array]) -> Array:
    """By subtraction where that is accurate, since the remainder costs as much as Qᵀy did."""
    total = column_squares(data)
    outside = total - column_squares(inside)
    if (close := outside < SAFE_SUBTRACTION * total).any():
        outside[close] = column_squares(remainder())[close]
    return outside


@dataclass(eq=False)
class Sketched(Compression):
    basis: Array

    def apply(self, data: Array) -> tuple[Array, Array]:
        inside = self.basis.T @ data
        return inside, _outside(data, inside, lambda: data - self.basis @ inside)


@dataclass(eq=False)
class Reflected(Compression):
    """A Householder QR as LAPACK packs it, of the operator and of the data carried beside it."""

    packed: Array
    scales: Array
    carried: Array | None

    @cached_property
    def _compact(self) -> tuple[Array, Array]:
        return compact(self.packed[:, : len(self.core)], self.scales[: len(self.core)])

    def apply(self, data: Array) -> tuple[Array, Array]:
        size = len(self.core)
        if data is self.carried:
            below = self.packed[size : size + data.shape[1], size:]
            return self.packed[:size, size:], column_squares(_upper(below))
        reflectors, mixer = self._compact
        overlaps = reflectors.T @ data
        inside = data[:size] - np.linalg.multi_dot([reflectors[:size], mixer, overlaps])
        return inside, _outside(
            data, inside, lambda: data[size:] - reflectors[size:] @ (mixer @ overlaps)
        )


@dataclass(eq=False)
class Piecewise(Compression):
    """Each run of rows has its own Q, and `stacked` is that of their cores together."""

    pieces: list[Compression]
    stacked: Compression

    def apply(self, data: Array) -> tuple[Array, Array]:
        parts = zip(self.pieces, np.array_split(data, len(self.pieces)), strict=True)
        insides, outsides = zip(*(piece.apply(part) for piece, part in parts), strict=True)
        inside, outside = self.stacked.apply(np.vstack(insides))
        return inside, outside + sum(outsides)


def _pieces(matrix: Array) -> list[Array]:
    """Runs of rows; or the whole, unless it is long enough to gain."""
    rows, size = matrix.shape
    count = rows // max(PIECE_ENTRIES // max(size, 1), PIECE_LENGTHS * size)
    return np.array_split(matrix, count) if count >= 8 else [matrix]


def thin_svd(matrix: Array) -> tuple[Array, Array, Array]:
    """U, the singular values and Vᵀ; of a very wide matrix, from those of its pieces."""
    if len(pieces := _pieces(matrix.T)) == 1:
        return np.linalg.svd(matrix, full_matrices=False)
    right, triangles = np.empty(matrix.T.shape), []
    for piece, basis in zip(pieces, bases := np.array_split(right, len(pieces)), strict=True):
        basis[:], triangle = np.linalg.qr(piece)
        triangles.append(triangle)
    left, values, turn = thin_svd(np.vstack(triangles).T)
    for basis, own in zip(bases, np.split(turn.T, len(bases)), strict=True):
        basis[:] = basis @ own
    return left, values, right.T


def compression_of(design: Design) -> Compression:
    return design.once("compression", lambda: _compress(design))


def on_core(design: Design, *sides: Array) -> tuple[Design, list[Array]]:
    """The same least squares on the core's rows, and one more for all that lies outside them."""
    compression = compression_of(design)
    operator = np.vstack([compression.core, np.zeros(design.space.size)])
    parts = [np.vstack([inside, np.sqrt(rest)]) for inside, rest in map(compression.apply, sides)]
    return Design(operator, design.space, design.rows), parts


def _compress(design: Design) -> Compression:
    rows, unknowns = design.operator.shape
    if not can_factor(rows, unknowns):
        raise NotApplicable(
            f"a {rows} × {unknowns} operator is too large to factor; use an iteration"
        )
    matrix = dense(design.operator)
    if not design.space.estimated.all():
        matrix = matrix * design.space.estimated
    if sketched := sketch(matrix):
        return sketched
    return _reflect(matrix, design.only_data) if rows > unknowns else Compression(matrix)


def sketch(matrix: Array) -> Sketched | None:
    """A randomised range, accepted only if it holds every column to rounding level."""
    widths = [width for width in SKETCH_WIDTHS if 3 * width <= min(matrix.shape)]
    if not widths or _is_rich(matrix, widths[0]):
        return None
    tolerance = max(16, max(matrix.shape) / 16) * EPS
    norms = np.sqrt(column_squares(matrix))
    scales = np.divide(1, norms, out=np.zeros_like(norms), where=norms > 0)
    rng = np.random.default_rng(0)
    for width in widths:
        sample = matrix @ (scales[:, None] * rng.standard_normal((len(scales), width)))
        basis, triangle = np.linalg.qr(sample)
        pivots = np.abs(np.diag(triangle))
        if pivots[-1] > SLOW_DECAY * pivots[0]:
            return None
        if pivots[-1] > 100 * tolerance * pivots[0]:
            continue
        core = basis.T @ matrix
        missed = np.zeros(len(norms))
        for first in range(0, len(matrix), CHECK_ROWS):
            part = basis[first : first + CHECK_ROWS] @ core
            part -= matrix[first : first + CHECK_ROWS]
            missed += column_squares(part)
        if (missed <= (tolerance * norms) ** 2).all():
            return Sketched(core, basis)
    return None


def _is_rich(matrix: Array, width: int) -> bool:
    """A quick look at a few spread rows and columns, to spare a full-rank matrix the sketch."""
    rows, columns = matrix.shape
    sample = matrix[:: max(rows // (2 * width), 1), :: columns // width][:, :width]
    try:
        pivots = np.linalg.cholesky(sample.T @ sample).diagonal()
    except np.linalg.LinAlgError:
        return False
    return bool(pivots.min() > SLOW_DECAY * pivots.max())


def _reflect(matrix: Array, data: Array | None = None) -> Compression:
    if len(parts := _pieces(matrix)) > 1:
        pieces = list(map(_reflect, parts))
        stacked = _reflect(np.vstack([piece.core for piece in pieces]))
        return Piecewise(stacked.core, pieces, stacked)
    size = matrix.shape[1]
    if data is not None and 4 * data.shape[1] > size:
        data = None
    if data is not None:
        joined = np.empty((len(matrix), size + data.shape[1]), order="F")  # as LAPACK takes it
        matrix = np.concatenate([matrix, data], axis=1, out=joined)
    packed, scales = np.linalg.qr(matrix, mode="raw")
    return Reflected(_upper(packed.T[:size, :size]), packed.T, scales, data)


def _upper(matrix: Array) -> Array:
    """np.triu of an array in Fortran's order, in a fraction of its time."""
    return np.where(_on_or_above(*matrix.shape), matrix, 0.0)


@lru_cache(maxsize=8)
def _on_or_above(rows: int, columns: int) -> Array:
    return np.tri(columns, rows, dtype=bool).T
