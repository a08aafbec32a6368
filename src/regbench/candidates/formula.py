"""A filter of which only the formula is known. Its range and its limits are found from that."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regbench.candidates.filters import FilterPath
from regbench.candidates.smooth import SmoothPath
from regbench.errors import InputError
from regbench.problem.arrays import EPS, Array

Formula = Callable[[Array, Array], Array]

# 1 − f by subtraction has lost two digits below the first of these, and half below the second.
ACCURATE, CANCELLED = 1e-2, 1e-8
# A cut-off is sought within this distance of log e, by cutting the range into PARTS, ROUNDS times.
SEARCHED, PARTS, ROUNDS = 300.0, 64, 8


def _power_law(law: Array, positions: Array) -> Array:
    return 1 / (1 + np.exp(np.minimum(-law[0] - law[1] * positions, 690)))


@dataclass(eq=False, kw_only=True)
class FormulaPath(SmoothPath):
    """f = factors(e, λ); `complement` gives 1 − f, where the formula's author has one."""

    factors: Formula
    complement: Formula | None = None
    declared_qualification: float | None = None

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
        return self._remembered(self._filters, positions)

    def _filters(self, positions: Array) -> tuple[Array, Array]:
        passed = self._evaluate(self.factors, self._spectrum, positions[:, None])
        if self.complement is None:
            damped = self._subtracted(passed, positions)
        else:
            damped = self._evaluate(self.complement, self._spectrum, positions[:, None])
        passed[positions == -np.inf], damped[positions == -np.inf] = 1, 0
        return passed, damped

    def _subtracted(self, passed: Array, positions: Array) -> Array:
        """1 − f. Where it cancels, a power law in λ is continued, within the rounding of f."""
        damped = 1 - passed
        rows, modes = np.nonzero(np.abs(damped) < ACCURATE)
        if len(rows):
            continued, rounded = (
                _power_law(self._laws[:, modes], positions[rows]),
                damped[rows, modes],
            )
            damped[rows, modes] = np.clip(continued, rounded - 2 * EPS, rounded + 2 * EPS)
        return damped

    @cached_property
    def _laws(self) -> Array:
        """For each mode, a and b of log(g/f) = a + b·log λ.

        From accurate values if that line holds all the way down, as Tikhonov's does; else from
        the last values that keep half their digits.
        """
        grid, modes = self.grid(2.0), np.arange(len(self._spectrum))
        damped = 1 - self._evaluate(self.factors, self._spectrum, grid[:, None])
        laws = []
        for least in (ACCURATE, CANCELLED):
            first = (damped[:-1] > least).argmax(axis=0)
            values = np.clip(damped[[first, first + 1], modes], least, 1 - EPS)
            low, high = np.log(values / (1 - values))
            exponents = np.maximum((high - low) / (grid[1] - grid[0]), 1e-3).round(4)
            laws.append(np.array([low - exponents * grid[first], exponents]))
        holds = np.abs(_power_law(laws[0], grid[first]) - damped[first, modes]) <= 2 * EPS
        return np.where(holds, *laws)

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

    def __post_init__(self) -> None:
        if self._fall > 0.9:  # a jump, at which no derivative or interpolation means anything
            self.discrete, self.gives = True, FilterPath.gives  # type: ignore[misc]

    @cached_property
    def _fall(self) -> float:
        """Of the first mode's factor, over a tenth in log λ round its cut-off."""
        around = self._spectrum_ends[-1] + np.array([-0.05, 0.05])
        less, more = self._evaluate(self.factors, self._spectrum.max(keepdims=True), around)
        return float(less - more)

    @property
    def pace(self) -> float:
        # Tikhonov's slope there is ¼. A power of two, so that rounding cannot move the grid.
        return 2.0 ** np.round(np.log2(np.clip(4 * self._fall / 0.1, 1 / 8, 8)))

    def movements(self, grid: Array) -> Array:
        return FilterPath.movements(self, grid) if self.discrete else super().movements(grid)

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
