"""Solving (DᵀD + Σ w·KᵀK)·c = b: along waves, by Cholesky, or by conjugate gradients."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from regbench.linalg.active_set import EXACT_UNKNOWNS
from regbench.problem.arrays import EPS, TINY, Array, dense
from regbench.problem.lattice import Lattice
from regbench.problem.problem import Design, can_factor
from regbench.problem.space import Space

PROBES = 8

# Takes b, a first guess, the factor by which its residual should fall, and the most steps.
Solve = Callable[[Array, Array, float, int], Array]


@dataclass(eq=False)
class Penalised:
    """K, a sparse matrix on the unknowns; and roughly KᵀK along the waves, or its mean diagonal."""

    matrix: Any
    spectrum: Any
    is_stationary: bool = False  # whether that is exact on a lattice
    is_identity: bool = False  # but for the free unknowns

    @cached_property
    def transposed(self) -> Any:
        return self.matrix.T  # which takes longer than a small product

    @cached_property
    def gram(self) -> Any:
        return (self.transposed @ self.matrix).tocsr()

    @classmethod
    def values(cls, space: Space, weights: Array | None = None) -> Penalised:
        from scipy import sparse

        is_identity, weights = weights is None, 1.0 * space.placed if weights is None else weights
        matrix = sparse.diags_array(weights, format="csr")
        return cls(matrix, np.mean(weights**2), not np.ptp(weights), is_identity)

    @classmethod
    def differences(cls, space: Space, matrix: Any, order: int | None) -> Penalised:
        """`matrix` acts on the mesh, and takes differences of this order if that is known."""
        from scipy import sparse

        matrix, lattice = sparse.csr_array(space.embedded(matrix.T).T), waves_of(space)
        if lattice and order:
            return cls(matrix, lattice.laplacian**order, True)
        return cls(matrix, np.sum(matrix.data**2) / space.size)


def waves_of(space: Space) -> Lattice | None:
    mesh = space.mesh
    if space.free is not None or mesh is None:
        return None
    return mesh.lattice or (Lattice((space.size,)) if mesh.dimension == 1 else None)


def is_dense(design: Design) -> bool:
    return design.space.size <= EXACT_UNKNOWNS and can_factor(*design.operator.shape)


def wave_gains(design: Design) -> Array:
    """The diagonal of DᵀD along the waves, or the unknowns; estimated, unless that is all of it."""

    def compute() -> Array:
        if design.has_waves:
            return np.abs(design.operator.eigenvalues) ** 2
        from scipy.ndimage import uniform_filter

        rng, lattice = np.random.default_rng(0), waves_of(design.space)
        total = np.zeros(design.space.size)
        for _ in range(PROBES):
            seen = design.operator.T @ rng.standard_normal(design.operator.shape[0])
            total += (lattice.analyse(seen) if lattice else seen) ** 2 / PROBES
        if lattice:
            mode = "wrap" if lattice.periodic else "nearest"
            total = uniform_filter(lattice.folded(total), 3, mode=mode).ravel()
        return np.maximum(total, EPS * total.max())

    return design.once("wave gains", compute)


def placed_gains(design: Design) -> Array:
    """Without those of the free columns, whose scale is arbitrary."""
    return wave_gains(design)[design.space.placed if design.space.free is not None else ...]


def shifted_solver(design: Design, shifts: list[tuple[float, Penalised]]) -> Solve:
    lattice, operator = waves_of(design.space), design.operator
    if design.has_waves and lattice and all(k.is_stationary for _, k in shifts):
        gains = _inverse_diagonal(design, shifts)
        return lambda right, *_: lattice.filtered(right, gains)
    shift: Any = sum(weight * penalised.gram for weight, penalised in shifts)
    if is_dense(design):
        normal = design.once("normal", lambda: (rows := dense(operator)).T @ rows) + shift
        # A ridge at rounding level, for what neither the data nor the penalty sees.
        normal[np.diag_indices_from(normal)] *= 1 + len(normal) * EPS
        inverse = np.linalg.inv(normal + np.diag(1.0 * (normal.diagonal() == 0)))
        return lambda right, *_: inverse @ right

    from scipy.sparse.linalg import LinearOperator, cg

    gains, shape, transposed = _inverse_diagonal(design, shifts), shift.shape, operator.T
    system = LinearOperator(shape, lambda c: transposed @ (operator @ c) + shift @ c, dtype=float)
    near_inverse = LinearOperator(
        shape, lambda c: lattice.filtered(c, gains) if lattice else gains * c, dtype=float
    )

    def solve(right: Array, guess: Array, fall: float, most: int) -> Array:
        steps = [
            cg(system, b - system @ c, rtol=fall, maxiter=most, M=near_inverse)[0]
            for b, c in zip(right.T, guess.T, strict=True)
        ]
        return guess + np.array(steps).T

    return solve


def _inverse_diagonal(design: Design, shifts: list[tuple[float, Penalised]]) -> Array:
    diagonal = wave_gains(design) + sum(weight * k.spectrum for weight, k in shifts)
    return np.where(diagonal > EPS**2 * diagonal.max(), 1 / (diagonal + TINY), 0)
