"""A filter of which only the formula is known. Its range and its limits are found from that."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from regbench.candidates.smooth import SmoothPath
from regbench.errors import InputError
from regbench.problem.arrays import EPS, Array

Formula = Callable[[Array, Array], Array]

# 1 − f by subtraction has lost half its digits below this.
CANCELLED = 1e-8
# A cut-off is sought within this distance of log e, by cutting the range into PARTS, ROUNDS times.
SEARCHED, PARTS, ROUNDS = 300.0, 64, 8


@dataclass(eq=False, kw_only=True)
class FormulaPath(SmoothPath):
    """f = factors(e, λ); `complement` gives 1 − f, where the formula's author has one."""

    factors: Formula
    complement: Formula | None = None
    declared_qualification: float | None = None
    _latest: tuple[Array, Array, Array] | None = field(default=None, init=False, repr=False)

    def _evaluate(self, formula: Formula, spectrum: Array, positions: Array) -> Array:
        with np.errstate(all="ignore"):
            values = np.array(formula(spectrum, self.lam(positions)), dtype=float)
        if values.shape != np.broadcast_shapes(spectrum.shape, positions.shape):
            raise InputError("factors(e, lam) must give a value for each pair of e and lam")
        return values

    @cached_property
    def _spectrum(self) -> Array:
        spectrum = self.modes.singular_values**2
        spectrum.flags.writeable = False
        return spectrum

    def filters(self, positions: Array) -> tuple[Array, Array]:
        if self._latest is None or self._latest[0] is not positions:
            passed = self._evaluate(self.factors, self._spectrum, positions[:, None])
            if self.complement is None:
                damped = self._subtracted(passed, positions)
            else:
                damped = self._evaluate(self.complement, self._spectrum, positions[:, None])
            passed[positions == -np.inf], damped[positions == -np.inf] = 1, 0
            self._latest = positions, passed, damped
        return self._latest[1:]

    def _subtracted(self, passed: Array, positions: Array) -> Array:
        """1 − f. Where it cancels, its power law in λ is continued, within the rounding of f."""
        damped = 1 - passed
        rows, modes = np.nonzero(np.abs(damped) < CANCELLED)
        if len(rows):
            offsets, exponents = self._power_laws
            continued = np.exp(
                np.clip(offsets[modes] + exponents[modes] * positions[rows], -690, 0)
            )
            rounded = damped[rows, modes]
            damped[rows, modes] = np.clip(continued, rounded - 2 * EPS, rounded + 2 * EPS)
        return damped

    @cached_property
    def _power_laws(self) -> tuple[Array, Array]:
        """For each mode, the line log g = a + b·log λ through its first two accurate values."""
        step = 2.0
        grid = self.grid(step)
        damped = 1 - self._evaluate(self.factors, self._spectrum, grid[:, None])
        first, modes = (damped[:-1] > CANCELLED).argmax(axis=0), np.arange(damped.shape[1])
        low, high = np.log(np.maximum(damped[[first, first + 1], modes], CANCELLED))
        exponents = np.maximum((high - low) / step, 1e-3)
        return low - exponents * grid[first], exponents

    def cutoffs(self, singular_values: Array) -> Array:
        spectrum = singular_values[:, None] ** 2
        low, width = np.log(spectrum) - SEARCHED, 2 * SEARCHED
        for attempt in range(ROUNDS):
            trials = low + np.arange(PARTS + 1) * (width := width / PARTS)
            passing = self._evaluate(self.factors, spectrum, trials) >= 0.5
            if attempt == 0 and (passing[:, -1] | ~passing.any(axis=1)).any():
                raise InputError("factors(e, lam) must fall from 1 to 0 as lam grows")
            low = low + width * (PARTS - passing[:, ::-1].argmax(axis=1, keepdims=True))
        return low[:, 0]

    def limit(self, positions: Array) -> Array:
        # At the first e of a ladder where f is small, since f may cancel further down.
        decades = np.arange(np.log10(self._spectrum.max() / self._spectrum.min()) + 26)
        ladder = self._spectrum.max() * 10.0**-decades
        passed = self._evaluate(self.factors, ladder, positions[:, None])
        rung, rows = (passed[:, :-1] < 1e-7).argmax(axis=1), np.arange(len(positions))
        is_linear = passed[rows, rung + 1] > 0.05 * passed[rows, rung]
        return np.where(is_linear, passed[rows, rung] / ladder[rung], 0)

    @property
    def qualification(self) -> float | None:
        if self.declared_qualification is not None:
            return self.declared_qualification
        # From the fall of 1 − f over the last octave in which it is accurate.
        cut = self._spectrum[:1]
        octaves = cut * 2.0 ** np.arange(200)
        damped = 1 - self._evaluate(self.factors, octaves, self.cutoffs(np.sqrt(cut)))
        last = int(np.logical_and.accumulate(damped > 1e-11).sum()) - 1
        if last < 6:
            return np.inf
        return round(float(np.log2(damped[last - 1] / damped[last])), 1)
