"""The default rule: the candidate nearest to the default regularizer's estimate."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from regbench.candidates.base import Candidates, Reach
from regbench.candidates.search import Choice, minimise
from regbench.problem.arrays import EPS, Array, column_squares
from regbench.problem.problem import Problem
from regbench.problem.stopwatch import Stopwatch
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
        guide = guide_of(problem)
        guide.watch.charge()
        root, grid = problem.space.root, path.grid(self.step, self.reach)
        target = root @ guide.estimate[:, path.columns]
        # Many candidates match an exact fit, and rounding must not choose among them.
        distances = np.maximum(path.distances(grid, root, target), EPS * column_squares(target))
        choice = minimise(grid, distances, path.discrete)
        choice.status[~guide.is_ok[path.columns] & (choice.status == Status.OK)] = Status.BOUNDARY
        return choice


class Guide(NamedTuple):
    """The estimates of `adaptive`, which of them are ok, and what they cost."""

    estimate: Array
    is_ok: Array
    watch: Stopwatch

    @classmethod
    def of(cls, problem: Problem, paths: Iterable[Candidates], watch: Stopwatch) -> Self:
        estimate = np.empty((problem.space.size, problem.columns))
        is_ok = np.empty(problem.columns, dtype=bool)
        for path in paths:
            choice = path.most_likely
            assert choice is not None
            estimate[:, path.columns] = path.solutions(choice.positions)
            is_ok[path.columns] = (choice.status == Status.OK) & ~path.cut_short(choice.positions)
        return cls(estimate, is_ok, watch)

    def lend_to(self, problem: Problem) -> None:
        problem.once("guide", lambda: self)


def guide_of(problem: Problem) -> Guide:
    """Remembered, since each regularizer needs it, and each column may have its own path."""

    def compute() -> Guide:
        from regbench.regularizers.adaptive.regularizer import Adaptive

        with Stopwatch() as watch:
            return Guide.of(problem, Adaptive().candidates(problem), watch)

    return problem.once("guide", compute)
