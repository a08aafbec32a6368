"""The marginal likelihood of a Gaussian prior, with the noise level profiled out."""

from typing import TYPE_CHECKING, ClassVar

from regbench.core.arrays import Array
from regbench.core.path import Path, Reach
from regbench.core.posterior import PosteriorPath, profile
from regbench.core.problem import Problem
from regbench.core.search import Choice
from regbench.selectors.base import Selector, tikhonov_path

if TYPE_CHECKING:
    from regbench.regularizers.base import Regularizer


class Likelihood(Selector):
    """Least (m/2)·log(Σg·β² + r₀) − ½·Σ log g."""

    reach: ClassVar[Reach] = Reach.WHOLE

    def criterion(self, path: Path, grid: Array, problem: Problem) -> Array:
        return profile(tikhonov_path(path), grid)

    def choose(self, path: Path, problem: Problem, regularizer: "Regularizer") -> Choice:
        if isinstance(path, PosteriorPath):
            return path.choice
        return super().choose(path, problem, regularizer)
