"""A selector: Mallows' C_L, an unbiased estimate of the prediction risk."""

import numpy as np

import regbench


class Mallows(regbench.Selector):
    """Least residual² + weight·σ²·Σf."""

    weight: float = 2.0

    def criterion(
        self, path: regbench.TikhonovPath, grid: np.ndarray, problem: regbench.Problem
    ) -> np.ndarray:
        if problem.sigma is None:
            raise regbench.NotApplicable("it needs the noise level")
        passed, _ = path.filters(grid)
        return path.residuals(grid) + self.weight * problem.sigma**2 * passed.sum(axis=1)[:, None]
