"""The corner of the L-curve (Hansen)."""

from typing import TYPE_CHECKING, ClassVar

import numpy as np

from regbench.candidates.base import Candidates, Reach
from regbench.candidates.filters import TikhonovPath
from regbench.candidates.search import Choice
from regbench.linalg.modes import Modes
from regbench.problem.arrays import Array
from regbench.problem.problem import Problem
from regbench.selectors.base import Selector, require_rows, tikhonov_path

if TYPE_CHECKING:
    from regbench.regularizers.base import Regularizer

RANGE_CUT = 1e-14


class LCurve(Selector):
    """Greatest signed curvature of (log residual, log penalty)."""

    step: ClassVar[float] = 0.25
    reach: ClassVar[Reach] = Reach.SPECTRUM

    def criterion(self, path: Candidates, grid: Array, problem: Problem) -> Array:
        require_rows(problem)
        return -curvature(tikhonov_path(path), grid)


class LCurveRange(LCurve):
    """The L-curve of the residual within the range, as in the DARTR authors' code."""

    def criterion(self, path: Candidates, grid: Array, problem: Problem) -> Array:
        return -curvature(tikhonov_path(path), grid)

    def choose(self, path: Candidates, problem: Problem, regularizer: "Regularizer") -> Choice:
        return super().choose(within_range(tikhonov_path(path)), problem, regularizer)


def within_range(path: TikhonovPath) -> TikhonovPath:
    modes = path.modes
    kept = modes.singular_values > np.sqrt(RANGE_CUT) * modes.singular_values.max(initial=0)
    inside = Modes(
        None, modes.singular_values[kept], modes.beta[kept], 0 * modes.outside_residual, modes.rows
    )
    return TikhonovPath(inside, path.power)


def curvature(path: TikhonovPath, grid: Array) -> Array:
    """κ = 2q·(R/R′ − 1 − q)/(1 + q²)^(3/2).

    R is the squared residual, R′ its derivative in log λ, and q = R/(λ·penalty) the curve's
    steepness. All three are ratios, so the curvature does not depend on units.
    """
    passed, damped = path.filters(grid)
    energy = path.energy
    residual = damped**2 @ energy + path.modes.outside_residual
    steepness = residual / ((passed * damped) @ energy)
    residual /= (2 * passed * damped**2) @ energy
    residual -= 1 + steepness
    residual *= 2 * steepness
    speed = 1 + steepness**2
    return residual / (speed * np.sqrt(speed))
