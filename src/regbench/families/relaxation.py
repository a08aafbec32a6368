"""A positive distribution of lifetimes or radii, on a logarithmic grid."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from regbench.families.base import Size
from regbench.families.linear import BoundableFamily, Model
from regbench.parameters.component import Count, Positive
from regbench.problem.arrays import Array
from regbench.problem.basis import midpoints

# The data come from a mesh this many times finer than the unknowns'.
REFINEMENT = 16
# Each peak's centre and standard deviation as shares of the range, and its mass.
SHAPES = {
    "one": [[0.55, 0.06, 1.0]],
    "two": [[0.35, 0.05, 1.0], [0.65, 0.035, 0.6]],
    "shoulder": [[0.5, 0.04, 1.0], [0.4, 0.1, 0.8]],
}
Peak = Annotated[list[Positive], Field(min_length=3, max_length=3)]


class Relaxation(BoundableFamily):
    """y(t) = ∫ K(t, T)·φ dlog₁₀T for T from 1 to 10^`decades`; the unknowns are φ's cell means.

    K is exp(−t/T) for `decay`; the real and imaginary parts of 1/(1 + iT/t) for `impedance`; and
    for `abel`, φ/T is a density at radius T that is summed along the chord at distance t.
    """

    kernel: Literal["decay", "impedance", "abel"] = "decay"
    peaks: Literal["one", "two", "shoulder"] | Annotated[list[Peak], Field(min_length=1)] = "two"
    decades: Annotated[float, Field(gt=0, le=20)] = 4.0
    n: Annotated[Count, Field(ge=4, le=2000)] = 80
    observations: Annotated[Count, Field(ge=2, le=5000)] = 160

    @model_validator(mode="after")
    def _peaks_are_in_range(self) -> Self:
        if not isinstance(self.peaks, str) and max(peak[0] for peak in self.peaks) >= 1:
            raise ValueError("peaks: each is [centre, width, mass], with the centre from 0 to 1")
        return self

    @property
    def times(self) -> Array:
        return 10 ** (self.decades * midpoints(1, self.observations))

    def size(self) -> Size:
        rows = self.observations * (1 + (self.kernel == "impedance"))
        low_rank = self.kernel == "decay" and self.decades <= 5
        return Size(rows, self.n, seconds=5e-7 * rows * self.n, low_rank=low_rank)

    def _cell_integrals(self, edges: Array) -> Array:
        t = self.times[:, None]
        lifetimes, width = 10 ** ((edges[1:] + edges[:-1]) / 2), edges[1] - edges[0]
        if self.kernel == "abel":
            return 2 * np.diff(np.sqrt(np.maximum(100**edges - t**2, 0))) / lifetimes
        if self.kernel == "decay":
            return width * np.exp(-t / lifetimes)
        impedance = width / (1 + 1j * lifetimes / t)
        return np.vstack([impedance.real, impedance.imag])

    def model(self, rng: np.random.Generator) -> Model:
        from scipy.special import ndtr

        shares = np.linspace(0, 1, REFINEMENT * self.n + 1)
        peaks = SHAPES[self.peaks] if isinstance(self.peaks, str) else self.peaks
        masses = np.sum([mass * ndtr((shares - at) / width) for at, width, mass in peaks], axis=0)
        density = np.diff(masses) / (self.decades * shares[1])
        density, size = density.reshape(self.n, -1), self.size()
        operator, clean = np.empty((size.rows, self.n)), np.zeros(size.rows)
        for cell, values in enumerate(density):
            fine = self._cell_integrals(
                self.decades * shares[REFINEMENT * cell :][: REFINEMENT + 1]
            )
            operator[:, cell] = fine.sum(axis=1)
            clean += fine @ values
        return Model.of_matrix(
            operator,
            density.mean(axis=1),
            clean=clean,
            grid=midpoints(self.decades, self.n),
            bounds=self.bounds,
        )
