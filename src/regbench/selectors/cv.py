"""k-fold cross-validation over whole independent units."""

from typing import Annotated

import numpy as np
from pydantic import Field

from regbench.candidates.base import Candidates
from regbench.candidates.search import Choice, minimise
from regbench.errors import NotApplicable
from regbench.parameters.component import Count
from regbench.problem.arrays import Array, dense
from regbench.problem.problem import Design, Problem, can_factor
from regbench.regularizers.base import Regularizer
from regbench.selectors.base import SOLUTIONS, Selector, require_rows


class CrossValidation(Selector):
    """Least held-out residual; a fold holds whole trajectories, input functions or rows."""

    folds: Annotated[Count, Field(ge=2, le=1000)] = 5

    step = 0.5
    reads = SOLUTIONS

    def choose(self, path: Candidates, problem: Problem, regularizer: Regularizer) -> Choice:
        require_rows(problem)
        design = problem.design
        if design.units is None or design.units.max() < 1:
            raise NotApplicable("it needs at least two independent units")
        if not can_factor(*design.operator.shape):
            raise NotApplicable("the operator is too large to split into folds")
        data, grid = problem.data[:, path.columns], path.grid(self.step)
        scores = np.zeros((len(grid), path.width))
        for held, scale, training in design.once(
            ("folds", self.folds), lambda: self._split(design)
        ):
            subproblem = problem.changed(
                design=training, data=scale * data[~held], clean=None, normal_error=None
            )
            if (sigma := vars(problem)["sigma"]) is not None:  # passed on, not consulted
                subproblem.sigma = scale * sigma
            subproblem.freeze()
            held_rows = dense(design.operator)[held]
            for trained in regularizer.retrain(subproblem, path):
                target = data[held][:, trained.columns]
                scores[:, trained.columns] += trained.distances(grid, held_rows, target)
        return minimise(grid, scores, path.discrete)

    def _split(self, design: Design) -> list[tuple[Array, float, Design]]:
        assert design.units is not None
        sizes = np.bincount(design.units) if design.unit_rows is None else design.unit_rows
        operator, splits = dense(design.operator), []
        for fold in range(min(self.folds, len(sizes))):
            held = design.units % self.folds == fold
            rows = int(design.rows - sizes[fold :: self.folds].sum())
            # Scaled up to the weight of all the rows, so that a λ means the same in every fold.
            scale = float(np.sqrt(design.rows / rows))
            splits.append((held, scale, Design(scale * operator[~held], design.space, rows)))
        return splits
