"""Steps and spikes along a line."""

from dataclasses import dataclass

import numpy as np

from regbench.problem.arrays import Array
from regbench.regularizers.adaptive.interpolation import interpolation

# On a longer line the atoms are this many, evenly spread.
MOST_ATOMS = 8192


@dataclass(frozen=True)
class Atoms:
    """One at each of `size` points, in their order; blurred by a bell of `width` points, if any."""

    size: int
    are_steps: bool
    width: float = 0.0

    @property
    def name(self) -> str:
        sharp, blurred = ("jumps", "fronts") if self.are_steps else ("spikes", "peaks")
        return blurred if self.width else sharp

    @property
    def stride(self) -> int:
        return -(-self.size // MOST_ATOMS)

    def _blurred(self, values: Array, axis: int) -> Array:
        if not self.width:
            return values
        from scipy.fft import dct, idct

        gains = np.exp(-((np.pi * self.width * np.arange(self.size) / self.size) ** 2) / 2)
        waves = dct(values, axis=axis)
        waves *= np.expand_dims(gains, 1 - axis)
        return idct(waves, axis=axis, overwrite_x=True)

    def images(self, responses: Array) -> Array:
        """(atoms × rows), from the rows' responses to each point."""
        responses = self._blurred(responses, 0)
        if not self.are_steps:
            return responses[:: self.stride].copy()
        sums = np.empty(responses.shape)
        np.cumsum(responses[::-1], axis=0, out=sums[::-1])
        return np.ascontiguousarray(sums[:: self.stride])

    def _values(self, places: Array) -> Array:
        lags = np.arange(self.size) - np.clip(self.stride * places, 0, self.size - 1)[:, None]
        return self._blurred(np.clip(1 + lags if self.are_steps else 1 - abs(lags), 0, 1), 1)

    def as_seen(self, places: Array, smoothness: float) -> Array:
        """(k × points): values whose images are those of atoms at exactly these places.

        The atom's own mean over each cell would look blurred to a smooth operator.
        """
        neighbours, weights = interpolation(places, -(-self.size // self.stride), smoothness)
        return np.array([w[0] @ self._values(n) for n, w in zip(neighbours, weights, strict=True)])

    def moments(self, places: Array, variances: Array) -> tuple[Array, Array]:
        """(k × points): the mean and the variance of atoms whose places are normal."""
        from scipy.special import ndtri

        quantiles = ndtri((np.arange(32) + 0.5) / 32)
        means, spreads = np.zeros((2, len(places), self.size))
        for mean, spread, place, variance in zip(means, spreads, places, variances, strict=True):
            values = self._values(place + np.sqrt(variance) * quantiles)
            mean[:], spread[:] = values.mean(axis=0), values.var(axis=0)
        return means, spreads
