"""Orthonormal bases of L²(0, 1) whose first m functions are nested, and their images under A."""

from dataclasses import dataclass

import numpy as np

from regbench.problem.arrays import Array

# Long sums are tabulated on this many equal intervals, and interpolated.
TABLE_POINTS = 2**16


@dataclass(frozen=True)
class CosineModel:
    """e_1 = 1, e_j = √2·cos((j − 1)πx), and A·e_j = j^(−t/2)·e_j."""

    t: float

    def _gains(self, count: int) -> Array:
        return np.arange(1.0, count + 1) ** (-self.t / 2)

    def functions(self, x: Array, count: int) -> Array:
        values = np.polynomial.chebyshev.chebvander(np.cos(np.pi * x), count - 1)
        values[:, 1:] *= np.sqrt(2)
        return values

    def images(self, x: Array, count: int) -> Array:
        return self.functions(x, count) * self._gains(count)

    def tabulate(self, coefficients: Array) -> Array:
        spectrum = np.r_[2 * coefficients[0], np.sqrt(2) * coefficients[1:]] * TABLE_POINTS
        return np.fft.irfft(spectrum, 2 * TABLE_POINTS)[: TABLE_POINTS + 1]

    def tabulate_image(self, coefficients: Array) -> Array:
        return self.tabulate(coefficients * self._gains(len(coefficients)))


@dataclass(frozen=True)
class HaarModel:
    """Haar functions, whose spans are piecewise constant, and Af = ∫₀ˣ f, which they do not
    diagonalise."""

    def _places(self, x: Array, count: int) -> tuple[Array, Array]:
        """For each wavelet, x across its support from 0 to 1; and 2^level."""
        index = np.arange(1, count)
        scale = 2.0 ** np.floor(np.log2(index))
        return x[:, None] * scale - (index - scale), scale

    def functions(self, x: Array, count: int) -> Array:
        place, scale = self._places(x, count)
        wavelets = np.where(place < 0.5, 1, -1) * ((place >= 0) & (place < 1)) * np.sqrt(scale)
        return np.column_stack([np.ones(len(x)), wavelets])

    def images(self, x: Array, count: int) -> Array:
        place, scale = self._places(x, count)
        return np.column_stack([x, np.maximum(0.5 - np.abs(place - 0.5), 0) / np.sqrt(scale)])

    def tabulate(self, coefficients: Array) -> Array:
        """The value to the right of each node; the count of coefficients is a power of two."""
        values = coefficients[:1]
        while (size := len(values)) < len(coefficients):
            details = np.sqrt(size) * coefficients[size : 2 * size]
            values = np.column_stack([values + details, values - details]).ravel()
        return np.r_[np.repeat(values, TABLE_POINTS // len(values)), values[-1]]

    def tabulate_image(self, coefficients: Array) -> Array:
        return np.r_[0, np.cumsum(self.tabulate(coefficients)[:-1])] / TABLE_POINTS


NestedModel = CosineModel | HaarModel
