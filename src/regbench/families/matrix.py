"""The user's own operator and truth, with noise added by the study."""

import numpy as np

from regbench.families.linear import LinearFamily, Model
from regbench.io.data_file import DataFile
from regbench.problem.checks import checked_weights


class UserMatrix(LinearFamily):
    """An operator, a truth and optionally the exploration measure, each from a file."""

    operator: DataFile
    truth: DataFile
    weights: DataFile | None = None

    def model(self, rng: np.random.Generator) -> Model:
        operator = self.operator.matrix("operator")
        unknowns, weights = operator.shape[1], None
        if self.weights is not None:
            weights = self.weights.vector("weights", unknowns)
            weights = checked_weights(weights, unknowns, f"weights: {self.weights.path}")
        return Model.of_matrix(operator, self.truth.vector("truth", unknowns), weights=weights)
