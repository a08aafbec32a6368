"""Landweber's iterates, from the filter that they amount to."""

from dataclasses import dataclass

import numpy as np

from regbench.candidates.base import Reach, counts
from regbench.candidates.smooth import SmoothPath
from regbench.problem.arrays import EPS, Array


@dataclass(eq=False, kw_only=True)
class LandweberPath(SmoothPath):
    """f = 1 − (1 − ω·e)^k at position k, with ω = `step_size`."""

    step_size: float

    discrete = True

    def cutoffs(self, singular_values: Array) -> Array:
        return np.maximum(np.round(np.log(0.5) / self._log_contraction(singular_values)), 1)

    def _log_contraction(self, singular_values: Array) -> Array:
        return np.log1p(-np.minimum(self.step_size * singular_values**2, 1 - EPS))

    @property
    def qualification(self) -> float | None:
        return np.inf

    def grid(self, step: float, reach: Reach = Reach.WHOLE) -> Array:
        last, resolved, _ = self._spectrum_ends
        if reach is Reach.SPECTRUM or (reach is Reach.RESOLVED and resolved < last):
            last = resolved
        else:
            last *= -np.log2(EPS)  # until the last mode's bias is rounding
        return counts(last, every_up_to=100, growth=1.1)

    def filters(self, positions: Array) -> tuple[Array, Array]:
        logs = positions[:, None] * self._log_contraction(self.modes.singular_values)
        # g stops at rounding level, as it would in the iteration, so that its logarithm is finite.
        return -np.expm1(logs), np.maximum(np.exp(logs), EPS)

    def lam(self, positions: Array) -> Array:
        return positions

    def position(self, lam: float) -> float:
        return float(lam or self.grid(1.0)[0])

    def moved(self, positions: Array, step: float) -> Array:
        return positions * np.exp(-step)

    def limit(self, positions: Array) -> Array:
        return self.step_size * positions

    def extras(self, positions: Array) -> dict[str, Array]:
        return {"products": 2 * positions}
