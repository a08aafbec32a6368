"""The default: the prior, the noise model and λ together, from the data alone."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from regbench.candidates.base import Candidates
from regbench.candidates.search import Choice
from regbench.errors import NotApplicable
from regbench.problem.arrays import Array
from regbench.problem.problem import Problem
from regbench.problem.rows import informative_rows
from regbench.regularizers.adaptive.accounts import Account, Inquiry
from regbench.regularizers.adaptive.comparison import Contender, winners
from regbench.regularizers.adaptive.large import iterated_rivals
from regbench.regularizers.adaptive.posterior import FactoredPosterior, Posterior
from regbench.regularizers.base import OnFactors, Traits
from regbench.status import Status

# Each prior holds its estimates while they are compared, so right-hand sides go in batches.
BATCH_ENTRIES = 250_000


class Adaptive(OnFactors):
    """Chooses a prior, a model of the noise and λ, by one marginal likelihood.

    In a study it is not told the noise level, unless `known_noise` is set.
    """

    known_noise: bool = False

    uses_measure = False

    @model_validator(mode="after")
    def _lam_is_free(self) -> Self:
        if self.lam is not None:
            raise ValueError("adaptive chooses λ along with its prior, so it takes no lam")
        return self

    def traits(self) -> Traits:
        return replace(super().traits(), lam_is_comparable=False, colour="#c1272d")

    def candidates(self, problem: Problem) -> list[Candidates]:
        sigma = (problem.sigma or None) if self.known_noise or problem.sigma_is_given else None
        seen = informative_rows(problem.changed(clean=None, normal_error=None))
        width = max(BATCH_ENTRIES // max(len(seen.data), seen.space.size), 50)
        paths: list[Candidates] = []
        for first in range(0, problem.columns, width):
            batch = (
                seen
                if width >= problem.columns
                else seen.changed(data=seen.data[:, first : first + width])
            )
            with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
                for path in _posteriors(batch, sigma):
                    path.columns = first + np.asarray(path.columns)
                    path.weighs_rows |= seen.design is not problem.design
                    paths.append(path)
        return paths

    def retrain(self, problem: Problem, path: Candidates) -> list[Candidates]:
        raise NotApplicable("the prior was chosen from all the rows, held-out ones included")


def _posteriors(problem: Problem, sigma: float | None) -> Iterator[Posterior]:
    inquiry = Inquiry(problem, sigma)
    for number, account in enumerate(inquiry.accounts):
        contenders = account.contenders
        best, owned = winners(contenders), inquiry.owners[account.columns] == number
        for local in np.flatnonzero(owned) if not problem.design.is_direct else ():
            if rival := _iterated(inquiry.white, account, contenders[best[local]], int(local)):
                owned[local] = False
                yield rival
        for index in np.unique(best[owned]):
            levels = contenders[index].evidence.level
            for level in np.unique(levels[owned & (best == index)]):
                chosen = np.flatnonzero(owned & (best == index) & (levels == level))
                yield _factored(inquiry, account, contenders[index], chosen)


def _factored(inquiry: Inquiry, account: Account, contender: Contender, chosen: Array) -> Posterior:
    modes, evidence = contender.path.modes.take(chosen), contender.evidence
    if contender.splines is not None:
        names = ("vectors", "offset", "offset_noise")
        parts = {name: getattr(modes, name) for name in names}
        lifted: Any = {k: contender.lifted(v) for k, v in parts.items() if v is not None}
        modes = replace(modes, **lifted)
    path, own = FactoredPosterior(modes, contender.path.power), evidence.choice
    assert own.curve is not None
    # A signal that noise alone explains nearly as well has not been found.
    is_faint = evidence.score > account.rows.noise_alone - account.rows.charge
    status = np.where(is_faint & (own.status == Status.OK), Status.BOUNDARY, own.status)
    path.most_likely = Choice(own.positions[chosen], status[chosen], own.grid, own.curve[:, chosen])
    path.noise, (path.mean, path.variance) = (
        evidence.variance[chosen],
        inquiry.posterior(account, chosen),
    )
    path.columns, path.weighs_rows = account.columns[chosen], not account.noise.is_white
    shape, level = account.noise.name, str(evidence.level[chosen[0]])
    name = (
        level
        if shape == "white" or level == "none"
        else shape + ", model error" * (level != "white")
    )
    path.labels = {"prior": contender.prior.name, "noise_model": name}
    return path


def _iterated(white: Account, account: Account, coarse: Contender, local: int) -> Posterior | None:
    """The best prior with fine detail, if it is clearly likelier than the best coarse one."""
    column = int(account.columns[local])
    if not white.rows.total[column]:
        return None
    least, best = coarse.evidence.score[local] + account.overhead - white.rows.charge, None
    for rival in iterated_rivals(white.problem, column, white.rows, float(coarse.freedom[local])):
        if rival.evidence.score[0] < least:
            least, best = rival.evidence.score[0], rival
    if best is None:
        return None
    path = best.posterior()
    path.columns = np.array([column])
    path.labels = {"prior": best.name, "noise_model": str(best.evidence.level[0])}
    return path
