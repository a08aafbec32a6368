"""Householder reflectors, applied in blocks so that their product is never formed.

NumPy alone: SciPy's LAPACK has its own thread pool, and between small calls each slows the other.
"""

from dataclasses import dataclass, replace

import numpy as np

from regbench.problem.arrays import Array

BLOCK = 128


def compact(packed: Array, scales: Array) -> tuple[Array, Array]:
    """H and T with Qᵀ = I − H·T·Hᵀ, from the columns that LAPACK's QR leaves; H overwrites them."""
    size = len(scales)
    below, identity = np.tri(size, k=-1), np.eye(size)
    packed[:size] *= below
    packed[:size] += identity
    overlaps = packed.T @ packed
    return packed, _invert_lower(identity + scales[:, None] * overlaps * below) * scales


def _invert_lower(matrix: Array) -> Array:
    half = len(matrix) // 2
    if half < 24:
        return np.linalg.inv(matrix)
    inverse = np.zeros_like(matrix)
    top = inverse[:half, :half] = _invert_lower(matrix[:half, :half])
    bottom = inverse[half:, half:] = _invert_lower(matrix[half:, half:])
    inverse[half:, :half] = -bottom @ (matrix[half:, :half] @ top)
    return inverse


@dataclass(frozen=True, eq=False)
class Reflectors:
    """The product of the matrices I − H·T·Hᵀ, each on the last rows; the first acts first."""

    size: int
    blocks: list[tuple[Array, Array]]

    @classmethod
    def unpacked(cls, packed: Array, scales: Array, size: int) -> Reflectors:
        """The Q that LAPACK has packed, on the last of `size` rows."""
        runs = (
            slice(first, min(first + BLOCK, len(scales))) for first in range(0, len(scales), BLOCK)
        )
        return cls(size, [compact(packed[run.start :, run], scales[run]) for run in runs]).T

    @classmethod
    def factored(cls, columns: Array) -> tuple[Reflectors, Array]:
        """The square Q, and the R, of a QR factorisation."""
        packed, scales = np.linalg.qr(columns, mode="raw")
        triangle = np.triu(packed.T[: len(scales)])
        return cls.unpacked(packed.T, scales, len(columns)), triangle

    @property
    def shape(self) -> tuple[int, int]:
        return self.size, self.size

    @property
    def T(self) -> Reflectors:
        return replace(self, blocks=[(vectors, mixer.T) for vectors, mixer in self.blocks[::-1]])

    def __matmul__(self, matrix: Array) -> Array:
        product = np.array(matrix, order="C")
        for vectors, mixer in self.blocks:
            rows = product[-len(vectors) :]
            rows -= vectors @ (mixer @ (vectors.T @ rows))
        return product
