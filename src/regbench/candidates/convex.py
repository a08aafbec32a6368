"""Paths of convex penalties that are no filters: one right-hand side, on a ladder of λ."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from regbench.candidates.base import Capability
from regbench.candidates.solved import SolvedPath
from regbench.linalg.shifted import is_dense, placed_gains
from regbench.linalg.splitting import Penalty, Splitting
from regbench.problem.arrays import TINY, Array, column_squares
from regbench.problem.problem import Problem

# Probes for the degrees of freedom hold about this many numbers in all.
PROBE_ROWS, MOST_PROBES = 8192, 16
# A probe moves the data by this share of their noise: enough to stand clear of the iteration's
# error, and to smooth the kinks of the solution.
NUDGE = 0.3
# How closely, and for how long, the iteration runs while λ is sought.
SEARCH_TOLERANCE, SEARCH_STEPS = 1e-2, 300
MOST_RUNGS, RUNGS_AHEAD = 16, 6
# A fit that uses more of the rows than this leaves too few to be judged by.
MOST_FREEDOM = 0.9


class Rung(NamedTuple):
    lam: float
    solution: Array
    freedom: float
    residual: float = np.nan


@dataclass(eq=False, kw_only=True)
class LadderPath(SolvedPath):
    """Solutions with their degrees of freedom.

    penalty: if they were iterated; the one that is asked for is then iterated to convergence.
    """

    freedoms: Array
    penalty: Penalty | None = None

    gives = frozenset({Capability.DEGREES_OF_FREEDOM})

    @classmethod
    def of(cls, problem: Problem, rungs: Sequence[Rung], **fields: Any) -> Any:
        lams, solutions, freedoms, _ = zip(*sorted(rungs, key=lambda rung: rung.lam), strict=True)
        cube = np.array(solutions)[..., None]
        return cls(problem, np.array(lams), cube, freedoms=np.array(freedoms), **fields)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._has_converged: dict[int, bool] = {}

    def residual_freedom(self, grid: Array) -> Array:
        return self.problem.design.rows - self.freedoms[grid.astype(int), None]

    def along(self, grid: Array) -> Iterator[Array]:
        return (self.cube[int(position)] for position in grid)

    def solutions(self, positions: Array) -> Array:
        index, design = int(positions[0]), self.problem.design
        if self.penalty is not None and index not in self._has_converged:
            splitting = Splitting(design, self.penalty, self.problem.data, self.cube[index].copy())
            tolerance = (
                1e-7
                if is_dense(design) or not splitting.is_split
                else min(2e-9 * design.space.size, 1e-3)
            )
            steps = int(np.clip(2e7 / design.space.size, 1000, 30_000))
            self.cube[index] = splitting.solve(self.lams[index], tolerance, steps)
            self._has_converged[index] = splitting.gap < min(100 * tolerance, 3e-3)
        return self.cube[index].copy()

    def cut_short(self, positions: Array) -> Array:
        return np.array([not self._has_converged.get(int(positions[0]), True)])


def risk(problem: Problem, rung: Rung, sigma: float | None, surcharge: float = 0.0) -> float:
    """An estimate of the error in prediction, on the scale of a log-likelihood: Mallows' or GCV.

    Each degree of freedom costs about 1, and the surcharge.
    """
    rows, extra = problem.design.rows, surcharge * rung.freedom
    if sigma:
        return rung.residual / (2 * sigma**2) + rung.freedom + extra
    variance = rung.residual / max(rows - rung.freedom, 0.1) ** 2
    return rows / 2 * float(np.log(variance + TINY)) + extra


class Ladder:
    """An iterated penalty at λ = first·ratioⁱ, with degrees of freedom from random probes.

    S. Ramani, T. Blu and M. Unser, Monte-Carlo SURE, IEEE Trans. Image Process. 17 (2008).
    """

    def __init__(
        self,
        problem: Problem,
        penalty: Penalty,
        near: Rung | None,
        sigma: float | None = None,
        first: float = 0.0,
    ) -> None:
        """`near`: a fit to start from, which an absolute penalty and bounds need."""
        design, data = problem.design, problem.data
        self.problem, self.sigma, self.rungs = problem, sigma, dict[int, Rung]()
        count = int(np.clip(PROBE_ROWS // len(data), 1, MOST_PROBES))
        count = count if is_dense(design) or design.has_waves else min(count, 2)
        self.probes = np.random.default_rng(0).choice([-1.0, 1.0], (len(data), count))
        self.ratio = 2.0 if penalty.blocks else 4.0
        # From the more regularised side, where iterations converge sooner.
        self.first = 0.1 * float(placed_gains(design).max() / np.mean(penalty.of.spectrum))
        # From the best constant, so that an offset does not set the scale of all that follows.
        flat = design.operator @ (1.0 * design.space.placed)
        level = flat @ data[:, 0] / (flat @ flat + TINY)
        start, noise = (
            level * design.space.placed,
            np.sqrt(np.mean((data[:, 0] - level * flat) ** 2)),
        )
        if near is not None:
            start = near.solution
            noise = max(np.sqrt(near.residual / max(design.rows - near.freedom, 1)), 1e-6 * noise)
            self.first = near.lam
        if penalty.blocks:
            # Half of the λ at which a Laplace prior would have that fit's mean size.
            typical = penalty.sizes(penalty.of.matrix @ start[:, None]).mean()
            self.first = float(noise**2 / typical) if typical else 1.0
        self.first = first or self.first
        self._nudge = NUDGE * float(noise) + TINY
        nudged = np.hstack([data, data + self._nudge * self.probes])
        self._splitting = Splitting(design, penalty, nudged, np.tile(start[:, None], count + 1))

    def rung(self, index: int) -> Rung:
        if index not in self.rungs:
            lam, design = self.first * self.ratio**index, self.problem.design
            tolerance = SEARCH_TOLERANCE / (10 if is_dense(design) else 1)
            solutions = self._splitting.solve(
                lam, tolerance, SEARCH_STEPS if self._splitting.is_split else 2
            )
            fitted = design.operator @ solutions
            response = np.mean(np.vecdot(self.probes.T, (fitted[:, 1:] - fitted[:, :1]).T))
            residual = float(column_squares(fitted[:, :1] - self.problem.data)[0])
            freedom = max(float(response) / self._nudge, 0)
            self.rungs[index] = Rung(lam, solutions[:, 0].copy(), freedom, residual)
        return self.rungs[index]

    def risk(self, index: int, surcharge: float = 0.0) -> float:
        return risk(self.problem, self.rung(index), self.sigma, surcharge)

    def best(self, goal: float = np.inf, surcharge: float = 0.0) -> int:
        """Downhill in the risk from the first rung, while its pace could take it below `goal`."""
        risk = partial(self.risk, surcharge=surcharge)
        index, step = 0, 1 if risk(0) > risk(1) else -1
        while abs(index) < MOST_RUNGS and (gain := risk(index) - risk(index + step)) > 0.01:
            self.rungs.pop(index - 2 * step, None)  # each is a whole image
            index += step
            if risk(index) - goal > RUNGS_AHEAD * gain:
                break
        return index
