"""The marginal likelihood of a Gaussian prior, with the noise level profiled out."""

from regbench.candidates.base import Candidates, Capability, Reach
from regbench.candidates.search import Choice
from regbench.problem.arrays import Array
from regbench.problem.problem import Problem
from regbench.regularizers.base import Regularizer
from regbench.selectors.base import Selector


class Likelihood(Selector):
    """Least (m/2)·log(Σg·β² + r₀) − ½·Σ log g."""

    reads = frozenset({Capability.EVIDENCE})
    reach = Reach.WHOLE

    def criterion(self, path: Candidates, grid: Array, problem: Problem) -> Array:
        return path.evidence(grid)

    def select(self, path: Candidates, problem: Problem, regularizer: Regularizer) -> Choice:
        return path.most_likely or super().select(path, problem, regularizer)
