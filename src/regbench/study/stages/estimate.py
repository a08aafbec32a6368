"""Build one regularizer's candidates: its factors and the data's coefficients, or its solutions."""

from typing import NamedTuple

from regbench.candidates.base import Candidates
from regbench.problem.stopwatch import Stopwatch
from regbench.regularizers.base import Regularizer
from regbench.selectors.pilot import Guide
from regbench.solving.estimates import candidates_of
from regbench.status import Needs, most
from regbench.study.records import Batch, Failure, Watched, attempt


class Estimated(NamedTuple):
    """A batch's paths; the seconds of its own, and of the factorisations that it shares.

    guide: from `adaptive`, for the other regularizers' `pilot`.
    """

    paths: list[Candidates] | Failure
    seconds: float = 0.0
    shared_seconds: float = 0.0
    needs: Needs = "data"
    guide: Guide | None = None


def estimate(batch: Batch, regularizer: Regularizer) -> Estimated:
    if isinstance(batch.problem, Failure):
        return Estimated(batch.problem)
    problem = Watched.of(batch.problem)
    with Stopwatch() as watch:
        paths = attempt(lambda: list(candidates_of(problem, regularizer)))
    needs, guide = most(*problem.consulted), None
    if not isinstance(paths, Failure) and all(path.most_likely is not None for path in paths):
        guide = Guide.of(problem, paths, watch)
    return Estimated(paths, watch.seconds, watch.shared_seconds, needs, guide)
