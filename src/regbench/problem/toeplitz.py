"""Toeplitz matrices that apply by FFT and are never formed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from regbench.errors import InputError
from regbench.problem.arrays import Array
from regbench.problem.checks import checked_array


class ToeplitzOperator:
    """The matrix ``scipy.linalg.toeplitz(column, row)``, applied by FFT and never formed.

    Parameters
    ----------
    column : (m,) or (blocks, m) array
        The first column; with two axes, the operator is a stack of such matrices.
    row : (n,) or (blocks, n) array
        The first row; its first entry is not used.
    """

    def __init__(self, column: Array, row: Array) -> None:
        column, row = (
            np.atleast_2d(checked_array(values, name, (1, 2)))
            for values, name in ((column, "column"), (row, "row"))
        )
        if len(column) != len(row):
            raise InputError(f"row: has {len(row)} blocks, but column has {len(column)}")
        self.blocks, self.height = column.shape
        self.shape = (self.blocks * self.height, row.shape[1])
        # Entry (i, j) of a block is diagonals[i − j + n − 1].
        self.diagonals = np.hstack([row[:, :0:-1], column])

    @cached_property
    def _circulant(self) -> tuple[int, Array]:
        """The shortest fast circulant that holds the band, and its eigenvalues."""
        from scipy.fft import next_fast_len

        width = self.shape[1]
        lags = np.flatnonzero(self.diagonals.any(axis=0)) - (width - 1)
        needed = max(self.height - lags.min(initial=0), width + lags.max(initial=0))
        length = next_fast_len(int(needed), real=True)
        wrapped = np.zeros((self.blocks, length))
        wrapped[:, lags] = self.diagonals[:, lags + width - 1]
        return length, np.fft.rfft(wrapped)

    def __matmul__(self, vectors: Array) -> Array:
        length, eigenvalues = self._circulant
        spectra = np.fft.rfft(vectors.T, length)[..., None, :] * eigenvalues
        products = np.fft.irfft(spectra, length)[..., : self.height]
        return products.reshape(*vectors.shape[1:], -1).T

    def adjoint(self, vectors: Array) -> Array:
        length, eigenvalues = self._circulant
        spectra = np.fft.rfft(vectors.T.reshape(*vectors.shape[1:], self.blocks, -1), length)
        spectra *= eigenvalues.conj()
        return np.fft.irfft(spectra.sum(axis=-2), length)[..., : self.shape[1]].T

    @property
    def T(self) -> _Transposed:
        return _Transposed(self)

    def absolute_column_sums(self) -> Array:
        # Extended precision, so that a small sum is not lost in the difference of two large ones.
        running = np.cumsum(np.r_[0, np.abs(self.diagonals).sum(axis=0)], dtype=np.longdouble)
        return (running[self.height :] - running[: -self.height])[::-1].astype(float)

    def parts(self) -> dict[str, tuple[tuple[str, ...], Array]]:
        """What defines it, for a file: each block's first column and first row."""
        width = self.shape[1]
        return {
            "toeplitz_column": (("block", "block_row"), self.diagonals[:, width - 1 :]),
            "toeplitz_row": (("block", "unknown"), self.diagonals[:, width - 1 :: -1]),
        }

    def toarray(self) -> Array:
        windows = sliding_window_view(self.diagonals, self.shape[1], axis=1)
        return np.array(windows[..., ::-1]).reshape(self.shape)


@dataclass(frozen=True)
class _Transposed:
    T: ToeplitzOperator

    def __matmul__(self, vectors: Array) -> Array:
        return self.T.adjoint(vectors)
