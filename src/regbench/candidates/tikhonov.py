"""Tikhonov's filter, whose derivatives have closed forms."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from regbench.candidates.smooth import LOG_LIMIT, SmoothPath
from regbench.problem.arrays import Array


@dataclass(eq=False)
class TikhonovPath(SmoothPath):
    """The solutions of a quadratic penalty for every λ: f = e^power/(e^power + λ).

    Every selector applies.

    Parameters
    ----------
    modes : Modes
        The problem made diagonal, from ``factorise(design, root).modes(problem)``.
    power : float
        1 + s for the fractional norm of order s.
    confined : bool
        Whether to ignore what b̄ holds outside the range of Ā.
    """

    _latest: tuple[Array, Array, Array] | None = field(default=None, init=False, repr=False)

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "filters" in vars(cls):  # another filter, for which the closed forms do not hold
            for name in {"slopes", "curvature"} - vars(cls).keys():
                setattr(cls, name, getattr(SmoothPath, name))

    def cutoffs(self, singular_values: Array) -> Array:
        return 2 * self.power * np.log(singular_values)

    @cached_property
    def _cutoffs(self) -> Array:
        return self.cutoffs(self.modes.singular_values)

    @property
    def qualification(self) -> float | None:
        return self.power

    def filters(self, positions: Array) -> tuple[Array, Array]:
        # A criterion asks for the same grid several times.
        if self._latest is None or self._latest[0] is not positions:
            passed, damped = tikhonov_filters(positions, self._cutoffs)
            damped[positions == -np.inf] = 0
            passed.flags.writeable = damped.flags.writeable = False
            self._latest = positions, passed, damped
        return self._latest[1:]

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_latest": None}

    def limit(self, positions: Array) -> Array:
        return np.exp(-positions)

    def slopes(self, grid: Array) -> Array:
        return np.multiply(*self.filters(grid))

    def curvature(self, grid: Array) -> Array:
        """κ = 2q·(R/R′ − 1 − q)/(1 + q²)^(3/2), after Hansen.

        R is the squared residual, R′ its derivative in log λ, and q = R/(λ·penalty) the curve's
        steepness. All three are ratios, so the curvature does not depend on units.
        """
        passed, damped = self.filters(grid)
        energy = self.energy
        residual = damped**2 @ energy + self.modes.outside_residual
        steepness = residual / ((passed * damped) @ energy)
        residual /= (2 * passed * damped**2) @ energy
        residual -= 1 + steepness
        residual *= 2 * steepness
        speed = 1 + steepness**2
        return residual / (speed * np.sqrt(speed))


def tikhonov_filters(positions: Array, cutoffs: Array) -> tuple[Array, Array]:
    top = cutoffs.max(initial=-np.inf)
    shifted, depths = positions - top, top - cutoffs
    if shifted.min() > -LOG_LIMIT and shifted.max() + depths.max(initial=0) < LOG_LIMIT:
        ratio = np.dot(np.exp(shifted)[:, None], np.exp(depths)[None])  # twice as fast as outer
    else:
        ratio = positions[:, None] - cutoffs
        np.exp(np.clip(ratio, -LOG_LIMIT, LOG_LIMIT, out=ratio), out=ratio)
    passed = ratio + 1
    np.reciprocal(passed, out=passed)
    ratio *= passed
    return passed, ratio
