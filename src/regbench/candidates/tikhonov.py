"""Tikhonov's filter, whose derivatives have closed forms."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from regbench.candidates.smooth import LOG_LIMIT, SmoothPath
from regbench.problem.arrays import Array, Diagonal, column_squares

# Modes whose cut-offs are this close count as equal. Either way, a product keeps eleven digits.
COINCIDENT = 1e-5
# The closed form of a misfit stands where its least value has this relative error at most.
ACCURATE = 1e-7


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

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "filters" in vars(cls):  # another filter, for which the closed forms do not hold
            for name in {"slopes", "curvature", "misfits"} - vars(cls).keys():
                setattr(cls, name, getattr(SmoothPath, name))

    def cutoffs(self, singular_values: Array) -> Array:
        return 2 * self.power * np.log(singular_values)

    @cached_property
    def _filters(self) -> TikhonovFilters:
        return TikhonovFilters(self.cutoffs(self.modes.singular_values))

    @property
    def qualification(self) -> float | None:
        return self.power

    def filters(self, positions: Array) -> tuple[Array, Array]:
        return self._remembered(self._filters, positions)

    def limit(self, positions: Array) -> Array:
        return np.exp(-positions)

    def slopes(self, grid: Array) -> Array:
        return np.multiply(*self.filters(grid))

    def misfits(self, grid: Array, images: Array, target: Array) -> Array:
        """By partial fractions, f_i·f_j = w_ij·f_i + w_ji·f_j with w_ij = e_j/(e_j − e_i).

        So one matrix product serves every λ. It cancels where the misfit is tiny, and is checked.
        """
        coefficients, cutoffs = self.unregularised, self._filters.cutoffs
        if self.width < 4 or self.width * len(grid) < 4 * len(cutoffs) or len(grid) < 16:
            return super().misfits(grid, images, target)
        gaps, overlaps = cutoffs[:, None] - cutoffs, images.T @ images
        is_close = np.abs(gaps) < COINCIDENT
        apart = np.where(is_close, np.inf, np.expm1(np.minimum(gaps, LOG_LIMIT)))
        linear = -2 * coefficients * ((overlaps / apart) @ coefficients + images.T @ target)
        close = overlaps * is_close if is_close.sum() > len(gaps) else Diagonal(overlaps.diagonal())
        terms = np.vstack([linear, coefficients * (close @ coefficients)])
        passed, damped = self.filters(grid)
        # Below the spectrum, as a change from λ = 0, so that a flat end stays flat to rounding.
        is_below = grid[:, None] < self.last_cutoff
        changes = np.hstack([-damped, -damped * (1 + passed)])
        misfits = np.where(is_below, changes, np.hstack([passed, passed**2])) @ terms
        sizes = column_squares(target)
        misfits[is_below[:, 0]] += terms.sum(axis=0) + sizes
        misfits[~is_below[:, 0]] += sizes

        best = misfits.argmin(axis=0)
        least = column_squares(images @ (passed[best].T * coefficients) - target)
        errors = np.abs(misfits[best, np.arange(self.width)] - least)
        if len(lost := np.flatnonzero(~(errors <= ACCURATE * least))):
            path = TikhonovPath(self.modes.take(lost), self.power)
            own = target if target.shape[1] == 1 else target[:, lost]
            misfits[:, lost] = SmoothPath.misfits(path, grid, images, own)
        return misfits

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


class TikhonovFilters:
    """f and g = 1 − f, each (positions × modes), for modes with these cut-offs in log λ."""

    def __init__(self, cutoffs: Array) -> None:
        self.cutoffs, self._top = cutoffs, cutoffs.max(initial=-np.inf)
        depths = self._top - cutoffs
        # So far from the top, λ/e is an outer product that cannot overflow.
        self._reach = LOG_LIMIT - depths.max(initial=0)
        self._inverses = np.exp(depths)[None] if self._reach > 0 else None

    def __call__(self, positions: Array) -> tuple[Array, Array]:
        shifted = positions - self._top
        if self._inverses is not None and np.abs(shifted).max() < self._reach:
            ratio = np.dot(np.exp(shifted)[:, None], self._inverses)  # twice as fast as outer
        else:
            ratio = positions[:, None] - self.cutoffs
            np.exp(np.clip(ratio, -LOG_LIMIT, LOG_LIMIT, out=ratio), out=ratio)
            ratio[positions == -np.inf] = 0
        passed = ratio + 1
        np.reciprocal(passed, out=passed)
        ratio *= passed
        passed.setflags(write=False)
        ratio.setflags(write=False)
        return passed, ratio
