"""k-fold cross-validation over whole independent units."""

from collections.abc import Iterable, Iterator
from functools import partial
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

# Each fold holds the operator again. Past this many entries in all, they are factored when needed.
KEPT_ENTRIES = 10_000_000

# The rows that are held out, the scale of the others, and their design.
Split = tuple[Array, float, Design]


class CrossValidation(Selector):
    """Least held-out residual; a fold holds whole trajectories, input functions or rows."""

    folds: Annotated[Count, Field(ge=2, le=1000)] = 5

    step = 0.5
    reads = SOLUTIONS

    def keeps_folds(self, rows: int, unknowns: int) -> bool:
        return self.folds * rows * unknowns <= KEPT_ENTRIES

    def choose(self, path: Candidates, problem: Problem, regularizer: Regularizer) -> Choice:
        require_rows(problem)
        design = problem.design
        if design.units is None or design.units.max() < 1:
            raise NotApplicable("it needs at least two independent units")
        if not can_factor(*design.operator.shape):
            raise NotApplicable("the operator is too large to split into folds")
        data, grid = problem.data[:, path.columns], path.grid(self.step)
        scores = np.zeros((len(grid), path.width))
        splits: Iterable[Split] = self._splits(design)
        if self.keeps_folds(*design.operator.shape):
            splits = design.once(("folds", self.folds), partial(list, splits))
        for held, scale, training in splits:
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

    def _splits(self, design: Design) -> Iterator[Split]:
        assert design.units is not None
        sizes = np.bincount(design.units) if design.unit_rows is None else design.unit_rows
        operator = dense(design.operator)
        for fold in range(min(self.folds, len(sizes))):
            held = design.units % self.folds == fold
            rows = int(design.rows - sizes[fold :: self.folds].sum())
            # Scaled up to the weight of all the rows, so that a λ means the same in every fold.
            scale = float(np.sqrt(design.rows / rows))
            yield held, scale, Design(scale * operator[~held], design.space, rows)
