"""A diagonal problem with a known spectrum: the setting of the small-noise theorems."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from regbench.families.base import Size
from regbench.families.linear import LinearFamily, Model
from regbench.families.spectral.decay import Decay
from regbench.families.spectral.theory import known_of
from regbench.parameters.component import Component, Count, NonNegative, Positive
from regbench.problem.arrays import Array, Diagonal
from regbench.problem.problem import Design
from regbench.problem.space import Space, Truth

# Unless `modes` is given, the spectrum runs down to exp(−LOG_DEPTH), or to MOST_MODES.
LOG_DEPTH, MOST_MODES = 70.0, 2000


class KnownDecay(Component):
    """e_i = exp(−θi) or i^(−θ), and a truth |c_i| = e_i^r."""

    decay: Literal["exponential", "power"] = "exponential"
    theta: Annotated[float, Field(ge=0.01, le=20)] = 1.0
    r: Annotated[Positive, Field(le=10)] = 0.5

    @model_validator(mode="after")
    def _truth_has_a_norm(self) -> Self:
        if self.decay == "power" and 2 * self.r * self.theta <= 1:
            raise ValueError("power decay needs 2·r·theta > 1, or the truth has no finite norm")
        if self.decay == "exponential" and self.theta * self.count > 300:
            raise ValueError("theta × modes may be 300 at most, or the spectrum underflows")
        return self

    @property
    def count(self) -> int:
        raise NotImplementedError

    @property
    def law(self) -> Decay:
        return Decay(self.decay == "exponential", self.theta, self.r)

    def spectrum_and_tail(self) -> tuple[Array, float]:
        """The modes past the last are wholly damped, so their squares add to every error."""
        index, power = np.arange(1.0, self.count + 1), 2 * self.r * self.theta
        if self.decay == "exponential":
            return np.exp(-self.theta * index), np.exp(-power * self.count) / np.expm1(power)
        return index**-self.theta, (self.count + 0.5) ** (1 - power) / (power - 1)


class Spectral(KnownDecay, LinearFamily):
    """A diagonal problem: e_i = exp(−θi) or i^(−θ), and a truth |c_i| = e_i^r.

    `spread` multiplies each e_i by a random factor between 1/spread and spread. `outside` is the
    norm of a part of the truth outside the identifiable space.
    """

    modes: Annotated[Count, Field(le=20_000)] | None = None
    spread: Annotated[float, Field(ge=1, le=100)] = 1.0
    outside: NonNegative = 0.0

    @property
    def count(self) -> int:
        if self.modes is None and self.decay == "exponential":
            return min(int(np.ceil(LOG_DEPTH / self.theta)), 20_000)
        return self.modes or MOST_MODES

    def size(self) -> Size:
        return Size(self.count, self.count, implicit=True, diagonal=True)

    def model(self, rng: np.random.Generator) -> Model:
        spectrum, tail = self.spectrum_and_tail()
        spectrum = np.sort(spectrum * self.spread ** rng.uniform(-1, 1, self.count))[::-1]
        space, singular_values, truth = (
            Space(np.ones(self.count)),
            np.sqrt(spectrum),
            spectrum**self.r,
        )
        return Model(
            Design(Diagonal(singular_values), space),
            Truth(truth, space.root, float(np.sqrt(tail + self.outside**2))),
            singular_values * truth,
            known=known_of(self.law, spectrum),
        )
