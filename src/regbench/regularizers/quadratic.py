"""What the quadratic penalties share: each is factored, held within bounds, or iterated."""

from collections.abc import Iterable, Iterator
from typing import ClassVar

import numpy as np

from regbench.candidates.base import Candidates
from regbench.candidates.bounded import BoundedPath, unseen_root
from regbench.candidates.convex import Ladder, LadderPath, Rung
from regbench.candidates.tikhonov import TikhonovPath
from regbench.errors import NotApplicable
from regbench.linalg.active_set import EXACT_UNKNOWNS
from regbench.linalg.modes import Factor
from regbench.linalg.shifted import Penalised, is_dense
from regbench.linalg.splitting import Penalty
from regbench.problem.problem import Design, Problem, can_factor
from regbench.problem.space import Space
from regbench.regularizers.base import OnFactors

# The rungs of an iterated path, counted from the one of least risk.
WINDOW, DENSE_WINDOW = range(-3, 6), range(-10, 9)


class Convex(OnFactors):
    """A penalty that can be iterated, for each right-hand side on a ladder of its own."""

    honours: ClassVar[frozenset[str]] = frozenset({"bounds", "free"})

    def penalty_on(self, space: Space) -> Penalty:
        raise NotImplementedError

    def ladders(self, problem: Problem, lams: list[float] | None = None) -> Iterator[Candidates]:
        for column in range(problem.columns):
            path = self.ladder(problem.column(column), lams if self.lam is None else [self.lam])
            path.columns = np.array([column])
            yield path

    def ladder(self, problem: Problem, lams: list[float] | None) -> Candidates:
        penalty = self.penalty_on(problem.space)
        if lams is None:
            return LadderPath.of(problem, list(_window(problem, penalty)), penalty=penalty)
        if not min(lams) > 0:
            raise NotApplicable(
                "at this size, or with these bounds, it is iterated and needs λ > 0"
            )
        rungs = [Rung(lam, np.zeros(problem.space.size), np.nan) for lam in lams]
        path = LadderPath.of(problem, rungs, penalty=penalty)
        for position in path.grid(1.0):
            path.solutions(np.array([position]))
        return path

    def retrain(self, problem: Problem, path: Candidates) -> Iterable[Candidates]:
        if isinstance(path, LadderPath):
            return self.ladders(problem, list(path.lams))
        return self.candidates(problem)


def unbounded_fit(problem: Problem, of: Penalised, sigma: float | None = None) -> Rung:
    """The quadratic penalty on the same differences, where its risk is least."""
    ladder = Ladder(
        problem.changed(design=problem.design.without_bounds()), Penalty(of), None, sigma
    )
    return ladder.rung(ladder.best())


def _window(problem: Problem, penalty: Penalty) -> Iterator[Rung]:
    is_linear = not penalty.blocks and problem.space.bounds is None
    ladder = Ladder(problem, penalty, None if is_linear else unbounded_fit(problem, penalty.of))
    best, window = ladder.best(), DENSE_WINDOW if is_dense(problem.design) else WINDOW
    return (ladder.rung(best + offset) for offset in sorted(window, key=lambda i: (i < 0, abs(i))))


class Quadratic(Convex):
    """The penalty Σ z²/e^(power − 1) on the modes of `factor`; `confined` keeps to those seen."""

    def factor(self, design: Design) -> Factor:
        raise NotImplementedError

    @property
    def power(self) -> float:
        return 1.0

    @property
    def confined(self) -> bool:
        return False

    def can_factor(self, design: Design) -> bool:
        return design.is_direct

    def candidates(self, problem: Problem) -> Iterable[Candidates]:
        design, space = problem.design, problem.space
        if not self.confined and (
            space.size > EXACT_UNKNOWNS and space.gram.ndim == 1 and space.basis is None
            if space.bounds
            else (space.lattice or space.free is not None) and not self.can_factor(design)
        ):
            return self.ladders(problem)
        if space.bounds:
            if not can_factor(space.size, space.size):
                raise NotApplicable(f"with bounds, {space.size:,} unknowns are too many for it")
            problem = problem.changed(design=design.with_array())
        factor = self.factor(problem.design)
        path = TikhonovPath(factor.modes(problem), self.power, self.confined)
        if not space.bounds:
            return [path]
        unseen = unseen_root(factor)
        return [BoundedPath(problem, path, unseen[:, :0] if self.confined else unseen)]
