"""D = Q·core with orthonormal Q and a small core, found once and shared by every norm."""

from dataclasses import dataclass

import numpy as np

from regbench.core.arrays import EPS, Array, column_squares, dense
from regbench.core.problem import Design, can_factor
from regbench.errors import NotApplicable

SKETCH_WIDTHS = (32, 128)
# ‖y‖² − ‖Qᵀy‖² keeps ten digits while it is above this share of ‖y‖².
SAFE_SUBTRACTION = 1e-6


@dataclass(eq=False)
class Compression:
    """The case Q = I."""

    core: Array

    def apply(self, data: Array) -> tuple[Array, Array]:
        """Qᵀy, and the squared norm of what Q leaves out."""
        return data, np.zeros(data.shape[1])


@dataclass(eq=False)
class Sketched(Compression):
    basis: Array

    def apply(self, data: Array) -> tuple[Array, Array]:
        inside = self.basis.T @ data
        total = column_squares(data)
        outside = total - column_squares(inside)
        if (close := outside < SAFE_SUBTRACTION * total).any():
            exact = column_squares(data - self.basis @ inside)
            outside[close] = exact[close]
        return inside, outside


@dataclass(eq=False)
class Reflected(Compression):
    """Householder reflectors H in compact form, Qᵀ = I − H·T·Hᵀ, so that Q is never formed."""

    reflectors: Array
    mixer: Array

    def apply(self, data: Array) -> tuple[Array, Array]:
        size = len(self.core)
        weights = self.mixer @ (self.reflectors.T @ data)
        inside = data[:size] - self.reflectors[:size] @ weights
        total = column_squares(data)
        outside = total - column_squares(inside)
        if (close := outside < SAFE_SUBTRACTION * total).any():
            exact = column_squares(data[size:] - self.reflectors[size:] @ weights)
            outside[close] = exact[close]
        return inside, outside


def compression_of(design: Design) -> Compression:
    return design.once("compression", lambda: _compress(design))


def _compress(design: Design) -> Compression:
    rows, unknowns = design.operator.shape
    if not can_factor(rows, unknowns):
        raise NotApplicable(f"a {rows} × {unknowns} operator is too large to factor; use idarr")
    matrix = dense(design.operator)
    if not design.space.explored.all():
        matrix = matrix * design.space.explored
    if sketched := _sketch(matrix):
        return sketched
    return _reflect(matrix) if rows > unknowns else Compression(matrix)


def _sketch(matrix: Array) -> Sketched | None:
    """A randomised range, accepted only if it holds every column to rounding level."""
    widths = [width for width in SKETCH_WIDTHS if 3 * width <= min(matrix.shape)]
    if not widths:
        return None
    tolerance = max(16, max(matrix.shape) / 16) * EPS
    norms = np.sqrt(column_squares(matrix))
    scales = np.divide(1, norms, out=np.zeros_like(norms), where=norms > 0)
    rng = np.random.default_rng(0)
    for width in widths:
        sample = matrix @ (scales[:, None] * rng.standard_normal((len(scales), width)))
        pivots = np.abs(np.diag(np.linalg.qr(sample, mode="r")))
        if pivots[-1] > 1e-4 * pivots[0]:
            return None  # decay this slow will not reach rounding at the next width
        if pivots[-1] > 100 * tolerance * pivots[0]:
            continue
        basis = np.linalg.qr(sample).Q
        core = basis.T @ matrix
        missed = basis @ core
        missed -= matrix
        if (column_squares(missed) <= (tolerance * norms) ** 2).all():
            return Sketched(core, basis)
    return None


def _reflect(matrix: Array) -> Reflected:
    # NumPy alone: SciPy's LAPACK has its own thread pool, and the two pools slow each other.
    packed, scales = np.linalg.qr(matrix, mode="raw")
    reflectors, size = packed.T, len(scales)
    core = np.triu(reflectors[:size])
    reflectors[:size] = np.tril(reflectors[:size], -1) + np.eye(size)
    overlaps = np.tril(reflectors.T @ reflectors, -1)
    mixer = _invert_lower(np.eye(size) + scales[:, None] * overlaps) * scales
    return Reflected(core, reflectors, mixer)


def _invert_lower(matrix: Array) -> Array:
    half = len(matrix) // 2
    if half < 24:
        return np.linalg.inv(matrix)
    inverse = np.zeros_like(matrix)
    top = inverse[:half, :half] = _invert_lower(matrix[:half, :half])
    bottom = inverse[half:, half:] = _invert_lower(matrix[half:, half:])
    inverse[half:, :half] = -bottom @ (matrix[half:, :half] @ top)
    return inverse
