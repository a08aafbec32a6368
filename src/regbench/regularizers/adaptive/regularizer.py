"""The default: the prior and λ together, from the data alone."""

from dataclasses import replace
from typing import ClassVar, Self

import numpy as np
from pydantic import model_validator

from regbench.candidates.base import Candidates
from regbench.candidates.search import crossing
from regbench.candidates.tikhonov import TikhonovPath
from regbench.errors import NotApplicable
from regbench.linalg.modes import weighted_factor
from regbench.problem.arrays import Array, Diagonal, column_squares
from regbench.problem.problem import Design, Problem
from regbench.regularizers.adaptive.evidence import weigh_priors
from regbench.regularizers.adaptive.posterior import TINY, PosteriorPath
from regbench.regularizers.base import OnFactors, Traits

# An estimate is suspect if it is this many times the size of one that misses only this share of
# the data: nearly all of it then rests on the data's last digits.
SUSPECT_GROWTH, SUSPECT_MISFIT = 2.0, 0.01


class Adaptive(OnFactors):
    """Chooses among l2, fractional norms and Matérn priors on the grid, together with λ."""

    default_selector: ClassVar[str] = "likelihood"

    @model_validator(mode="after")
    def _lam_is_free(self) -> Self:
        if self.lam is not None:
            raise ValueError("adaptive chooses λ along with its prior, so it takes no lam")
        return self

    def traits(self) -> Traits:
        return replace(super().traits(), lam_is_comparable=False, colour="#c1272d")

    def candidates(self, problem: Problem) -> list[Candidates]:
        problem = problem.changed(clean=None, normal_error=None)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            return list(_allowing_model_error(problem, weigh_priors(problem)))

    def retrain(self, problem: Problem, path: Candidates) -> list[Candidates]:
        raise NotApplicable("the prior was chosen from all the rows, held-out ones included")


def _allowing_model_error(problem: Problem, paths: list[PosteriorPath]) -> list[PosteriorPath]:
    """Refit suspect estimates with a noise level of its own inside the operator's range.

    Discretisation error lies mostly inside the range, so the residual outside it understates
    the error, and the excess is taken for signal. The refit stands if it is clearly more likely.
    """
    design, space = problem.design, problem.space
    factor = weighted_factor(design)
    spare = design.rows - len(factor.singular_values)
    if spare == 0 or isinstance(design.operator, Diagonal):
        return paths
    modes = factor.modes(problem)
    plain = TikhonovPath(replace(modes, outside_residual=np.zeros(problem.columns)))
    grid = plain.grid(1.0)
    misfits = plain.residuals(grid) / (SUSPECT_MISFIT**2 * column_squares(modes.beta) + TINY)
    modest = space.root @ plain.solutions(crossing(grid, misfits - 1, discrete=True).positions)
    sizes, neg_log_likelihoods = _gathered(problem, paths)
    suspects = np.flatnonzero(sizes > SUSPECT_GROWTH**2 * column_squares(modest))
    if not len(suspects):
        return paths

    rows = (space.root @ factor.vectors * factor.singular_values).T @ space.root
    inside = Problem(Design(rows, space), modes.beta[:, suspects])
    refits, outside = weigh_priors(inside), modes.outside_residual[suspects]
    new_sizes, new_neg_log_likelihoods = _gathered(inside, refits)
    new_neg_log_likelihoods += spare / 2 * np.log(outside / spare + TINY)
    better = new_neg_log_likelihoods < neg_log_likelihoods[suspects] - np.log(design.rows)
    better &= SUSPECT_GROWTH**2 * new_sizes < sizes[suspects]
    stands = ~np.isin(np.arange(problem.columns), suspects[better])
    kept = [path.take(stands[path.columns]) for path in paths]
    for refit in refits:
        outside_residual = refit.modes.outside_residual + outside[refit.columns]
        refit.modes = replace(refit.modes, outside_residual=outside_residual, rows=design.rows)
        kept.append(refit.take(better[refit.columns]))
        kept[-1].columns = suspects[kept[-1].columns]
        kept[-1].note += " with model error"
    return [path for path in kept if path.width]


def _gathered(problem: Problem, paths: list[PosteriorPath]) -> tuple[Array, Array]:
    """For each right-hand side, the squared size of its estimate and its −log likelihood."""
    sizes, neg_log_likelihoods = np.empty((2, problem.columns))
    for path in paths:
        solutions = path.solutions(path.choice.positions)
        sizes[path.columns] = column_squares(problem.space.root @ solutions)
        neg_log_likelihoods[path.columns] = path.neg_log_likelihood
    return sizes, neg_log_likelihoods
