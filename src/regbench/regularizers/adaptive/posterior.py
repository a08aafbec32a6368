"""The Gaussian posterior behind a Tikhonov estimate."""

from dataclasses import dataclass, replace

import numpy as np

from regbench.candidates.search import Choice
from regbench.candidates.tikhonov import TikhonovPath
from regbench.linalg.modes import Factor
from regbench.problem.arrays import Array, Diagonal, column_squares

BAND_QUANTILE = 1.959964  # of the normal law, for 95 %
TINY = float(np.finfo(float).tiny)


@dataclass
class Posterior:
    """For each right-hand side: the mean, the pointwise variance, σ² and −log likelihood."""

    mean: Array
    variance: Array
    noise: Array
    neg_log_likelihood: Array


def unseen_variance(factor: Factor) -> Array:
    """The prior's pointwise variance in the directions that the operator does not see."""
    if factor.right.shape[0] == factor.right.shape[1]:
        return np.zeros(factor.root.shape[0])
    total = column_squares(factor.root.T)
    unseen = total - column_squares(factor.vectors.T)
    return np.where(unseen > 1e-13 * total, unseen, 0)


def posterior(path: TikhonovPath, positions: Array, unseen: Array | None) -> Posterior:
    modes = path.modes
    passed, damped = path.filters(positions)
    noise = (np.einsum("kr,rk->k", damped, path.energy) + modes.outside_residual) / modes.rows
    vectors = modes.vectors
    squares = Diagonal(vectors.entries**2) if isinstance(vectors, Diagonal) else vectors**2
    variance = squares @ (passed / modes.singular_values**2).T
    if unseen is not None:
        variance += np.outer(unseen, np.exp(-positions))
    neg_log_likelihood = (modes.rows * np.log(noise + TINY) - np.log(damped).sum(axis=1)) / 2
    return Posterior(
        vectors @ (passed.T * path.unregularised), variance * noise, noise, neg_log_likelihood
    )


@dataclass(eq=False, kw_only=True)
class PosteriorPath(TikhonovPath):
    """The path of a chosen prior, with the λ chosen along with it.

    mean, variance: of the mixture of all the priors' posteriors, weighted by their likelihoods.
    """

    choice: Choice
    noise: Array
    neg_log_likelihood: Array
    mean: Array
    variance: Array

    def __post_init__(self) -> None:
        self.most_likely = self.choice

    @property
    def qualification(self) -> float | None:
        return None  # the prior depends on the data

    def take(self, chosen: Array) -> "PosteriorPath":
        """The same for the right-hand sides that the mask `chosen` marks."""
        own = self.choice
        curve = None if own.curve is None else own.curve[:, chosen]
        names = ("noise", "neg_log_likelihood", "mean", "variance")
        taken = replace(
            self,
            modes=self.modes.take(chosen),
            choice=Choice(own.positions[chosen], own.status[chosen], own.grid, curve),
            **{name: getattr(self, name)[..., chosen] for name in names},
        )
        columns = np.arange(self.width) if isinstance(self.columns, slice) else self.columns
        taken.columns, taken.note = columns[chosen], self.note
        return taken

    def extras(self, positions: Array) -> dict[str, Array]:
        spread = self.variance + (self.mean - self.solutions(positions)) ** 2
        return {"solution_std": np.sqrt(spread), "noise_estimate": np.sqrt(self.noise)}
