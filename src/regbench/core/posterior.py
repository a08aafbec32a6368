"""The Gaussian posterior behind a Tikhonov estimate."""

from dataclasses import dataclass

import numpy as np

from regbench.core.arrays import Array, Diagonal, column_squares
from regbench.core.filters import TikhonovPath
from regbench.core.modes import Factor
from regbench.core.search import Choice

BAND_QUANTILE = 1.959964  # of the normal law, for 95 %
TINY = float(np.finfo(float).tiny)


@dataclass
class Posterior:
    """For each right-hand side: the mean, the pointwise variance, and −log likelihood."""

    mean: Array
    variance: Array
    surprise: Array


def noise_variance(path: TikhonovPath, positions: Array) -> Array:
    """The σ² of greatest likelihood at these positions."""
    _, damped = path.filters(positions)
    explained = np.einsum("kr,rk->k", damped, path.energy)
    return (explained + path.modes.leftover) / path.modes.rows


def unseen_variance(factor: Factor) -> Array:
    """The prior's pointwise variance in the directions that the operator does not see."""
    if factor.right.shape[0] == factor.right.shape[1]:
        return np.zeros(factor.root.shape[0])
    total = column_squares(factor.root.T)
    unseen = total - column_squares(factor.vectors.T)
    return np.where(unseen > 1e-13 * total, unseen, 0)


def posterior(path: TikhonovPath, positions: Array, unseen: Array | None) -> Posterior:
    modes, noise = path.modes, noise_variance(path, positions)
    passed, damped = path.filters(positions)
    vectors = modes.vectors
    squares = Diagonal(vectors.entries**2) if isinstance(vectors, Diagonal) else vectors**2
    variance = squares @ (passed / modes.gains**2).T
    if unseen is not None:
        variance += np.outer(unseen, np.exp(-positions))
    surprise = (modes.rows * np.log(noise + TINY) - np.log(damped).sum(axis=1)) / 2
    return Posterior(vectors @ (passed.T * path.naive), variance * noise, surprise)


@dataclass(eq=False, kw_only=True)
class PosteriorPath(TikhonovPath):
    """The path of a chosen prior, with the λ chosen along with it.

    mean, variance: of the mixture of all the priors' posteriors, weighted by their likelihoods.
    """

    choice: Choice
    mean: Array
    variance: Array

    def extras(self, positions: Array) -> dict[str, Array]:
        spread = self.variance + (self.mean - self.solutions(positions)) ** 2
        noise = noise_variance(self, self.choice.positions)
        return {"solution_std": np.sqrt(spread), "noise_estimate": np.sqrt(noise)}
