"""The path of a chosen prior, with the λ and the uncertainty found along with it."""

import numpy as np

from regbench.candidates.base import Candidates
from regbench.candidates.binned import BinnedPath
from regbench.candidates.bounded import BoundedPath
from regbench.candidates.convex import LadderPath
from regbench.candidates.krylov import HybridPath
from regbench.candidates.tikhonov import TikhonovPath
from regbench.problem.arrays import Array

BAND_QUANTILE = 1.959964  # of the normal law, for 95 %


class Posterior(Candidates):
    """noise: σ². mean, variance: of the mixture of the priors' posteriors."""

    noise: Array
    mean: Array
    variance: Array

    @property
    def qualification(self) -> float | None:
        return None  # the prior depends on the data

    def extras(self, positions: Array) -> dict[str, Array]:
        spread = self.variance + (self.mean - self.solutions(positions)) ** 2
        found = {"solution_std": np.sqrt(spread), "noise_estimate": np.sqrt(self.noise)}
        return super().extras(positions) | found


class FactoredPosterior(Posterior, TikhonovPath):
    pass


class BoundedPosterior(Posterior, BoundedPath):
    pass


class BinnedPosterior(Posterior, BinnedPath):
    pass


class LadderPosterior(Posterior, LadderPath):
    pass


class IteratedPosterior(Posterior, HybridPath):
    pass
