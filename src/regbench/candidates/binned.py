"""A filter on very many waves. Criteria are sums over modes, so near-equal ones are summed once."""

from dataclasses import replace

import numpy as np

from regbench.candidates.base import Candidates, Reach
from regbench.candidates.filters import FilterPath
from regbench.linalg.modes import Modes
from regbench.linalg.waves import Waves
from regbench.problem.arrays import Array, Matrix, column_squares, uniform_scale
from regbench.problem.space import Truth

MOST_MODES = 4096
# In log e. A filter at the bin's centre is its mean there to 1e-4.
BIN_WIDTH = 0.08


class BinnedPath(Candidates):
    """Solutions come from `whole`, mode by mode; rules choose on `hybrid`, which has the bins."""

    hybrid: FilterPath

    def __init__(self, whole: FilterPath) -> None:
        self.whole, self.discrete, modes = whole, whole.discrete, whole.modes
        logs = np.log(modes.singular_values)
        self._bins = ((logs.max() - logs) * (2 / BIN_WIDTH)).astype(np.intp)
        counts = np.bincount(self._bins)
        self._filled, counts = counts > 0, counts[counts > 0].astype(float)
        values = np.exp(self._summed(logs[:, None])[:, 0] / counts)
        binned = Modes(
            None, values, np.sqrt(self._summed(whole.energy)), modes.outside_residual, modes.rows,
            resolved=modes.resolved, trend=modes.trend, multiplicities=counts,
        )  # fmt: skip
        self.hybrid = replace(whole, modes=binned)

    def _summed(self, values: Array) -> Array:
        return np.array([np.bincount(self._bins, column)[self._filled] for column in values.T]).T

    @property
    def width(self) -> int:
        return self.whole.width

    def grid(self, step: float, reach: Reach = Reach.WHOLE) -> Array:
        return self.hybrid.grid(step, reach)

    def lam(self, positions: Array) -> Array:
        return self.whole.lam(positions)

    def position(self, lam: float) -> float:
        return self.whole.position(lam)

    def solutions(self, positions: Array) -> Array:
        return self.whole.solutions(positions)

    def residuals(self, grid: Array) -> Array:
        return self.hybrid.residuals(grid)

    def residuals_at(self, positions: Array) -> Array:
        return self.whole.residuals_at(positions)

    def unresolved(self, positions: Array) -> Array:
        return self.hybrid.unresolved(positions)

    def extras(self, positions: Array) -> dict[str, Array]:
        return self.whole.extras(positions)

    def distances(self, grid: Array, matrix: Matrix, target: Array) -> Array:
        if (scale := uniform_scale(matrix)) is None:
            return super().distances(grid, matrix, target)
        return scale**2 * self._distances(grid, self.whole.modes, target / scale)

    def _distances(self, grid: Array, modes: Modes, target: Array) -> Array:
        waves = modes.vectors
        target = target if modes.offset is None else target - modes.offset
        true = waves.lattice.analyse(target)
        aimed, true[waves.indices] = true[waves.indices], 0
        noise = modes.beta * (waves.scales / modes.singular_values)[:, None] - aimed
        passed, damped = self.hybrid.filters(grid)
        spread = passed**2 @ self._summed(noise**2) + damped**2 @ self._summed(aimed**2)
        return spread - 2 * (passed * damped) @ self._summed(noise * aimed) + column_squares(true)

    def risks(self, grid: Array, truth: Truth) -> tuple[Array, Array]:
        modes, scale = self.whole.modes, uniform_scale(truth.root)
        if modes.noiseless is None or scale is None:
            return super().risks(grid, truth)
        gains = self._summed((modes.vectors.scales / modes.singular_values)[:, None] ** 2)[:, 0]
        fixed = 0.0 if modes.offset_noise is None else np.sum(modes.offset_noise**2)
        bias = self._distances(grid, modes.noiseless, truth.coefficients[:, None])[:, 0]
        return scale**2 * bias, scale**2 * (self.hybrid.filters(grid)[0] ** 2 @ gains + fixed)


def binned_if_long(path: Candidates) -> Candidates:
    if isinstance(path, FilterPath) and isinstance(path.modes.vectors, Waves):
        return BinnedPath(path) if len(path.modes.beta) > MOST_MODES else path
    return path
