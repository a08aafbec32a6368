"""The marginal likelihood of a Gaussian prior, with the noise level profiled out."""

from typing import TYPE_CHECKING, ClassVar

from regbench.candidates.base import Candidates, Reach
from regbench.candidates.search import Choice
from regbench.problem.arrays import Array
from regbench.problem.problem import Problem
from regbench.regularizers.adaptive.posterior import PosteriorPath, profile
from regbench.selectors.base import Selector, tikhonov_path

if TYPE_CHECKING:
    from regbench.regularizers.base import Regularizer


class Likelihood(Selector):
    """Least (m/2)·log(Σg·β² + r₀) − ½·Σ log g."""

    reach: ClassVar[Reach] = Reach.WHOLE

    def criterion(self, path: Candidates, grid: Array, problem: Problem) -> Array:
        return profile(tikhonov_path(path), grid)

    def choose(self, path: Candidates, problem: Problem, regularizer: "Regularizer") -> Choice:
        if isinstance(path, PosteriorPath):
            return path.choice
        return super().choose(path, problem, regularizer)
