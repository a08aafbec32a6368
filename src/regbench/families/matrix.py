"""The user's own operator and truth, with noise added by the study."""

import numpy as np

from regbench.families.linear import BoundableFamily, Model
from regbench.io.data_file import DataFile
from regbench.parameters.component import Count, Whole
from regbench.problem.checks import checked_weights


class UserMatrix(BoundableFamily):
    """An operator and a truth from files. The other keys are those of `solve`."""

    operator: DataFile
    truth: DataFile
    weights: DataFile | None = None
    grid: DataFile | None = None
    shape: list[Count] | None = None
    free: list[Whole] | None = None

    def model(self, rng: np.random.Generator) -> Model:
        operator = self.operator.matrix("operator")
        unknowns, weights = operator.shape[1], None
        if self.weights is not None:
            weights = self.weights.vector("weights", unknowns)
            weights = checked_weights(weights, unknowns, f"weights: {self.weights.path}")
        shape = None if self.shape is None else tuple(self.shape)
        truth = self.truth.vector("truth", unknowns, shape)
        grid = None if self.grid is None else self.grid.points("grid")
        return Model.of_matrix(
            operator,
            truth,
            weights=weights,
            grid=grid,
            shape=shape,
            free=self.free,
            bounds=self.bounds,
        )
