"""A quadratic penalty's path, within bounds."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from regbench.candidates.base import Capability, Reach
from regbench.candidates.search import MARGIN
from regbench.candidates.solved import OnRows
from regbench.candidates.tikhonov import TikhonovPath
from regbench.linalg.active_set import nearest_within
from regbench.linalg.compression import compression_of
from regbench.linalg.modes import Factor
from regbench.problem.arrays import Array, dense

# Below this share of the greatest singular value, √λ leaves too few digits for the constraints.
LEAST_SINGULAR_VALUE = 1e-6


@dataclass(eq=False)
class BoundedPath(OnRows):
    """Each solution is exact, and is made when it is asked for.

    Rules that need filter factors or degrees of freedom choose on `hybrid`, the path without
    bounds. unseen: the root of the prior covariance in the directions that the data do not see.
    """

    hybrid: TikhonovPath = field()
    unseen: Array
    _solved: dict[tuple[int, float], tuple[Array, float]] = field(
        default_factory=dict, init=False, repr=False
    )

    discrete = False
    gives = frozenset({Capability.NORMAL_ERROR})
    failure = "no estimate of finite penalty lies within the bounds, to rounding"

    @property
    def width(self) -> int:
        return self.hybrid.width

    @cached_property
    def lowest(self) -> float:
        top = self.hybrid.modes.singular_values.max(keepdims=True, initial=1e-100)
        return float(self.hybrid.cutoffs(LEAST_SINGULAR_VALUE * top)[0])

    def grid(self, step: float, reach: Reach = Reach.WHOLE) -> Array:
        grid = self.hybrid.grid(step * self.hybrid.power, reach)
        return grid[max(int(np.searchsorted(grid, self.lowest)) - MARGIN, 0) :]

    def lam(self, positions: Array) -> Array:
        return self.hybrid.lam(positions)

    def position(self, lam: float) -> float:
        return self.hybrid.position(lam)

    def solutions(self, positions: Array) -> Array:
        return np.array([found for found, _ in self._modes(positions)]).T

    def added_misfit(self, position: float) -> float:
        """What the bounds add to the first right-hand side's least objective."""
        return self._modes(np.full(self.width, position))[0][1]

    def _modes(self, positions: Array) -> list[tuple[Array, float]]:
        keys = list(enumerate(positions))
        if missing := [key for key in keys if key not in self._solved]:
            means = self.hybrid.solutions(positions)
            self._solved |= {key: self._solve(means[:, key[0]], *key) for key in missing}
        return [self._solved[key] for key in keys]

    def _solve(self, mean: Array, column: int, position: float) -> tuple[Array, float]:
        bounds = self.problem.space.bounds
        assert bounds is not None
        if np.array_equal(bounds.clip(mean), mean):
            return mean, 0.0
        if position > self.lowest - 8 * self.hybrid.power:  # below that, the penalty is rounding
            return nearest_within(mean, posterior_root(self.hybrid, self.unseen, position), bounds)
        from scipy.optimize import lsq_linear

        compression = compression_of(self.problem.design)
        data = compression.apply(self.problem.data[:, [column]])[0][:, 0]
        widened = bounds.lower, np.maximum(bounds.upper, np.nextafter(bounds.lower, np.inf))
        found = lsq_linear(compression.core, data, widened, "bvls", 1e-14, max_iter=20 * len(mean))
        held = [found.active_mask < 0, found.active_mask > 0]
        return bounds.clip(np.select(held, bounds, found.x)), np.nan


def unseen_root(factor: Factor) -> Array:
    seen = factor.right.shape[1]
    if seen == factor.right.shape[0]:
        return np.zeros((factor.root.shape[0], 0))
    return factor.root @ np.linalg.qr(factor.right, mode="complete")[0][:, seen:]


def posterior_root(path: TikhonovPath, unseen: Array, position: float) -> Array:
    """Of the covariance (DᵀD + λ·penalty)⁻¹."""
    modes = path.modes
    deviations = np.sqrt(path.filters(np.array([position]))[0]) / modes.singular_values
    parts = dense(modes.vectors) * deviations, unseen * np.exp(-position / 2), modes.offset_noise
    return np.hstack([part for part in parts if part is not None])
