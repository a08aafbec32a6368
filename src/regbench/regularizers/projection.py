"""Least squares on nested subspaces, with Helin's norm cut-off."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import numpy as np

from regbench.component import Count, Whole
from regbench.core.arrays import EPS, Array, Diagonal, Matrix, column_squares
from regbench.core.compression import compression_of
from regbench.core.filters import TruncatedPath
from regbench.core.modes import Factor, euclidean_factor
from regbench.core.path import Path
from regbench.core.problem import Design, Problem
from regbench.errors import NotApplicable
from regbench.regularizers.base import Regularizer


class Projection(Regularizer):
    """Minimum-norm least squares on the first k functions; `lam` reports the dimension k.

    The functions are cosines where the unknowns lie on a grid, and else the unknowns in order.
    """

    lam: Whole | None = None
    dimension: Count | None = None
    cutoff: bool = False
    basis: Literal["auto", "cosine", "columns"] = "auto"

    default_selector: ClassVar[str] = "robust-gcv"
    normal_form_selector: ClassVar[str] = "quasi-optimality"

    @property
    def fixed_lam(self) -> float | None:
        return self.dimension or self.lam

    def candidates(self, problem: Problem) -> list[Path]:
        design = problem.design
        radii = problem.known.get("cutoff_radii") if self.cutoff else None
        if self.cutoff and radii is None:
            raise NotApplicable("the cut-off needs the constants of a random_design problem")
        cosine = self.basis == "cosine" or (self.basis == "auto" and design.space.grid is not None)
        if isinstance(design.operator, Diagonal) and not cosine:
            return [TruncatedPath(euclidean_factor(design).modes(problem))]
        factor, functions = design.once(("nested", cosine), lambda: _factorise(design, cosine))
        modes = factor.modes(problem)
        if radii is not None:
            modes = replace(modes, noiseless=None)
        compression = compression_of(design)
        data, outside = compression.apply(problem.data)
        return [NestedPath(modes, functions, compression.core, data, outside, radii)]


def _factorise(design: Design, cosine: bool) -> tuple[Factor, Array]:
    """One QR serves every k up to the first function that adds nothing to those before it."""
    compression, size = compression_of(design), design.space.size
    count = min(size, max(2 * len(compression.core), 1000))
    functions = np.eye(size, count)
    if cosine:
        functions = np.cos(np.pi * np.outer(np.arange(size) + 0.5, np.arange(count)) / size)
        functions /= np.sqrt(column_squares(functions))
    functions = functions * design.space.explored[:, None]
    left, triangle = np.linalg.qr(compression.core @ functions)
    pivots = np.abs(np.diag(triangle))
    independent = pivots > max(design.operator.shape) * EPS * np.linalg.norm(triangle)
    rank = int(np.logical_and.accumulate(independent).sum())
    if rank == 0:
        raise NotApplicable("the operator does not see the first function of the nested basis")
    vectors = functions[:, :rank] @ np.linalg.inv(triangle[:rank, :rank])
    identity = Diagonal(np.ones(rank))
    return Factor(compression, left[:, :rank], np.ones(rank), identity, vectors, vectors), functions


@dataclass(eq=False)
class NestedPath(TruncatedPath):
    """Selectors search the dimensions that have full rank; a fixed one may lie beyond them."""

    functions: Array
    core: Array
    data: Array
    outside: Array
    radii: Array | None

    def position(self, lam: float) -> float:
        return float(min(lam or np.inf, self.functions.shape[1]))

    def solutions(self, positions: Array) -> Array:
        solutions = super().solutions(positions)
        for dimension in np.unique(positions[positions > len(self.modes.gains)]):
            chosen, functions = positions == dimension, self.functions[:, : int(dimension)]
            fitted = np.linalg.lstsq(self.core @ functions, self.data[:, chosen])[0]
            solutions[:, chosen] = functions @ fitted
        if self.radii is not None:
            solutions *= column_squares(solutions) <= self.radii[positions.astype(int) - 1] ** 2
        return solutions

    def residuals_at(self, positions: Array) -> Array:
        return column_squares(self.core @ self.solutions(positions) - self.data) + self.outside

    def distances(self, grid: Array, matrix: Matrix, target: Array) -> Array:
        distances = super().distances(grid, matrix, target)
        if self.radii is None:
            return distances
        size = len(self.functions)
        norms = super().distances(grid, Diagonal(np.ones(size)), np.zeros((size, 1)))
        cut = norms > self.radii[grid.astype(int) - 1, None] ** 2
        return np.where(cut, column_squares(target), distances)
