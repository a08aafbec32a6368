"""The field W ∗ u of a radial potential on a line or a square, by FFT."""

from functools import reduce

import numpy as np

from regbench.problem.arrays import Array


def offset_distances(nodes: int, dimension: int) -> Array:
    """In steps, for every offset of a period so long that the convolution never wraps round."""
    from scipy.fft import next_fast_len

    length = next_fast_len(2 * nodes - 1, real=True)
    along = np.minimum(np.arange(length), length - np.arange(length)).clip(max=nodes - 1)
    return np.sqrt(reduce(np.add.outer, [along**2.0] * dimension))


class Potential:
    """`values` at the `offset_distances`, with any leading axes for several potentials."""

    def __init__(self, values: Array, dimension: int, spacing: float) -> None:
        from scipy import fft

        self._fft, self._period = fft, values.shape[-dimension:]
        self._spectra = fft.rfftn(values, self._period) * spacing**dimension

    def field(self, density: Array) -> Array:
        spectra = self._fft.rfftn(density, self._period) * self._spectra
        return self._fft.irfftn(spectra, self._period)[(..., *map(slice, density.shape))]
