"""The default rule: the candidate nearest to the default regularizer's estimate."""

import numpy as np

from regbench.candidates.base import Candidates, Reach
from regbench.candidates.search import Choice, minimise
from regbench.problem.arrays import Array
from regbench.problem.problem import Problem
from regbench.regularizers.adaptive.regularizer import Adaptive
from regbench.regularizers.base import Regularizer
from regbench.selectors.base import SOLUTIONS, Selector
from regbench.status import Status


class Pilot(Selector):
    """The oracle, with the estimate of `adaptive` for the truth.

    A candidate's posterior expected squared error is its squared distance from the posterior mean,
    plus a constant. So this needs only solutions, and serves any method.
    """

    reads = SOLUTIONS
    step = 0.8
    reach = Reach.WHOLE

    def choose(self, path: Candidates, problem: Problem, regularizer: Regularizer) -> Choice:
        if path.most_likely is not None:
            return path.most_likely
        estimate, is_ok = _pilot(problem)
        root, grid = problem.space.even_root, path.grid(self.step, self.reach)
        distances = path.distances(grid, root, root @ estimate[:, path.columns])
        choice = minimise(grid, distances, path.discrete)
        choice.status[~is_ok[path.columns] & (choice.status == Status.OK)] = Status.BOUNDARY
        return choice


def _pilot(problem: Problem) -> tuple[Array, Array]:
    """The estimate and whether it is ok; remembered, since each column may have its own path."""
    latest: list = problem.design.once("latest pilot", list)
    if not latest or latest[0] is not problem.data:
        estimate = np.empty((problem.space.size, problem.columns))
        is_ok = np.empty(problem.columns, dtype=bool)
        for path in Adaptive().candidates(problem):
            choice = path.most_likely
            assert choice is not None
            estimate[:, path.columns] = path.solutions(choice.positions)
            is_ok[path.columns] = (choice.status == Status.OK) & ~path.cut_short(choice.positions)
        latest[:] = problem.data, (estimate, is_ok)
    return latest[1]
