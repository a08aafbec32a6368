"""The prior and λ within bounds: those whose mode there has the greatest likelihood.

Holding a fit within bounds only adds to its misfit. So a score without bounds is a floor under
that with them, and few priors and λ have to be solved.
"""

from typing import NamedTuple

import numpy as np

from regbench.candidates.bounded import unseen_root
from regbench.candidates.search import MARGIN
from regbench.candidates.tikhonov import TikhonovPath
from regbench.linalg.active_set import EXACT_UNKNOWNS
from regbench.problem.problem import Problem
from regbench.regularizers.adaptive.comparison import Contender, contend
from regbench.regularizers.adaptive.posterior import BoundedPosterior
from regbench.regularizers.adaptive.priors import local_priors

# In steps of the evidence's grid.
STRIDE = 2
# A smooth function that is held to a bound touches it at a few points of each flat stretch.
RESTING = 0.02


class Entrant(NamedTuple):
    """A contender's `column`, which is the one right-hand side of `problem`; and its handicap."""

    contender: Contender
    column: int
    problem: Problem
    handicap: float


class Held(NamedTuple):
    score: float
    entrant: Entrant
    path: BoundedPosterior
    position: float
    variance: float
    level: str


def likeliest_within(entrants: list[Entrant]) -> Held | None:
    best = None
    floors = [e.contender.score[e.column] + e.handicap for e in entrants]
    for floor, entrant in sorted(zip(floors, entrants, strict=True), key=lambda pair: pair[0]):
        least = np.inf if best is None else best.score
        if not floor < least:
            break
        if entrant.contender.factor.root.shape[1] <= EXACT_UNKNOWNS:
            best = _descend(entrant, floor, least) or best
    return best


def localised(held: Held) -> Held:
    """Where much of a smooth estimate rests on a bound of 0, no one variance suits all of it."""
    contender, column, problem, handicap = held.entrant
    estimate = held.path.solutions(np.array([held.position]))[:, 0]
    if not (
        contender.prior.is_coarse and RESTING < np.mean(estimate[problem.space.explored] == 0) < 1
    ):
        return held
    rows = contender.rows.take(np.array([column]))
    rivals = (contend(problem, prior, rows) for prior in local_priors(problem.design, estimate))
    found = likeliest_within([Entrant(rival, 0, problem, handicap) for rival in rivals])
    return found if found is not None and found.score < held.score else held


def _descend(entrant: Entrant, floor: float, least: float) -> Held | None:
    contender, column, problem, _ = entrant
    evidence, grid = contender.evidence, contender.evidence.choice.grid
    assert grid is not None
    unseen = contender.lifted(unseen_root(contender.factor)) * np.sqrt(contender.past_last_mode)
    path = BoundedPosterior(problem, contender.path_of(np.array([column]), TikhonovPath), unseen)
    level, position = str(evidence.level[column]), evidence.choice.positions[column]
    if path.added_misfit(position) == 0:
        return Held(floor, entrant, path, position, evidence.variance[column], level)
    if level == "none":  # the bounds say otherwise
        level = "model error" if contender.rows.spare else "white"
    floors, variances = evidence.noisy(column)
    floors = floors + floor - evidence.score[column]
    floors[:MARGIN] = floors[-MARGIN:] = floors[grid < path.lowest] = np.inf
    rows = problem.design.rows - (level == "model error") * (contender.rows.spare or 0)
    found: dict[int, tuple[float, float]] = {}

    def score(index: int) -> float:
        if not (
            0 <= index < len(grid) and floors[index] < min([least, *(s for s, _ in found.values())])
        ):
            return found.get(index, (np.inf,))[0]
        if index not in found:
            added = path.added_misfit(grid[index]) / variances[index]
            is_given = level == "given"
            cost = added / 2 if is_given else rows / 2 * np.log1p(added / rows)
            found[index] = (
                np.fmin(floors[index] + cost, np.inf),
                variances[index] * (1 if is_given else 1 + added / rows),
            )
        return found[index][0]

    # From the greatest λ that is nearly the likeliest: below it the score may be flat.
    index = int(len(grid) - 1 - (floors <= np.nanmin(floors) + 0.5)[::-1].argmax())
    score(index)
    for step in (STRIDE, -STRIDE):
        while score(index + step) < score(index):
            index += step
    if not score(index) < least:
        return None
    return Held(found[index][0], entrant, path, grid[index], found[index][1], level)
