"""The inverse of a banded triangle, whose products cost no more than the triangle's own."""

from dataclasses import dataclass, replace

import numpy as np

from regbench.problem.arrays import Array, Matrix


@dataclass(frozen=True, eq=False)
class BandedInverse:
    """Of the upper triangle whose diagonals are the rows of `bands`, as LAPACK stores them."""

    bands: Array
    is_transposed: bool = False

    @classmethod
    def of(cls, triangle: Matrix) -> BandedInverse:
        """From a sparse matrix in COO form."""
        offsets = triangle.col - triangle.row
        bands = np.zeros((offsets.max() + 1, triangle.shape[1]), order="F")
        bands[-1 - offsets, triangle.col] = triangle.data
        return cls(bands)

    @property
    def shape(self) -> tuple[int, int]:
        return self.bands.shape[1], self.bands.shape[1]

    @property
    def T(self) -> BandedInverse:
        return replace(self, is_transposed=not self.is_transposed)

    def __matmul__(self, vectors: Array) -> Array:
        from scipy.linalg.lapack import dtbtrs

        return dtbtrs(self.bands, vectors, trans="NT"[self.is_transposed])[0]
