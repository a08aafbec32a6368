"""The SVD of a convolution under a stationary penalty, which the lattice's waves already are."""

from dataclasses import dataclass

import numpy as np

from regbench.problem.arrays import Array, Composed
from regbench.problem.lattice import Lattice
from regbench.problem.problem import Problem


@dataclass(frozen=True, eq=False)
class Waves:
    """The matrix whose columns are these waves of a lattice, times `scales`."""

    lattice: Lattice
    indices: Array
    scales: Array

    @property
    def shape(self) -> tuple[int, int]:
        return self.lattice.size, len(self.indices)

    def __matmul__(self, coefficients: Array) -> Array:
        whole = np.zeros((*coefficients.shape[1:], self.lattice.size))
        whole[..., self.indices] = coefficients.T * self.scales
        return self.lattice.synthesise(whole.T)

    def _adjoint(self, vectors: Array) -> Array:
        return (self.lattice.analyse(vectors)[self.indices].T * self.scales).T

    @property
    def T(self) -> Composed:
        return Composed(self.shape[::-1], self._adjoint, self.__matmul__)

    def column_squares(self) -> Array:
        return self.scales**2


def wave_coefficients(problem: Problem, data: Array) -> Array:
    """Uᵀy, for the operator U·diag(|eigenvalues|)·Wᵀ with W the waves."""
    operator = problem.design.operator

    def compute() -> Array:
        phases = np.sign(operator.eigenvalues)
        phases[phases == 0] = 1
        return operator.lattice.analyse(data, phases)

    return problem.once("waves", compute) if data is problem.data else compute()
