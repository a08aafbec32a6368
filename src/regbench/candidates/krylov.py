"""The iterates of LSQR, and Tikhonov on its bidiagonal problem, as paths."""

from dataclasses import dataclass

import numpy as np

from regbench.candidates.base import Candidates, Reach
from regbench.candidates.filters import (
    FilterPath,
    TikhonovPath,
    TruncatedPath,
    counts,
    tikhonov_filters,
)
from regbench.candidates.search import Choice
from regbench.linalg.golub_kahan import Replayed
from regbench.linalg.modes import Modes
from regbench.problem.arrays import EPS, Array, Matrix, column_squares
from regbench.status import Status

MAX_BATCH = 40_000_000


def ritz_modes(bidiagonal: Array, norm: float, rows: int) -> Modes:
    """The projected problem min ‖norm·e₁ − B·t‖² + λ‖t‖², with vectors in terms of t."""
    left, singular_values, right = np.linalg.svd(bidiagonal)
    rank = int((singular_values > 8 * EPS * singular_values.max(initial=0)).sum())
    beta = norm * left[0]
    outside_residual = np.array([np.sum(beta[rank:] ** 2)])
    return Modes(right[:rank].T, singular_values[:rank], beta[:rank, None], outside_residual, rows)


def nested_modes(bidiagonal: Array, norm: float, rows: int) -> Modes:
    """The same by QR, so that keeping k modes gives the k-th iterate."""
    left, triangle = np.linalg.qr(bidiagonal, mode="complete")
    beta = norm * left[0]
    vectors = np.triu(np.linalg.inv(triangle[:-1]))
    return Modes(vectors, np.ones(len(vectors)), beta[:-1, None], beta[-1:] ** 2, rows)


class _OnePass(FilterPath):
    def distances(self, grid: Array, matrix: Matrix, target: Array) -> Array:
        """Regenerating the basis costs as much as the solve, so many candidates share a pass."""
        vectors = self.modes.vectors
        if not isinstance(vectors, Replayed):
            return super().distances(grid, matrix, target)
        coefficients = self.filters(grid)[0].T * self.unregularised
        batches = -(-len(grid) * len(vectors.start) // MAX_BATCH)
        parts = np.array_split(coefficients, min(batches, len(grid)), axis=1)
        distances = [column_squares(matrix @ (vectors @ part) - target) for part in parts]
        return np.concatenate(distances)[:, None]


@dataclass(eq=False, kw_only=True)
class HybridPath(_OnePass, TikhonovPath):
    """Tikhonov on the bidiagonal problem.

    One Ritz value stands for many modes, so traces come from Lanczos quadrature on random probes
    (Golub and von Matt): `probe_singular_values` with `multiplicities`.
    projected: the vectors in terms of the Krylov basis.
    coupling: α·β of the last step, which ties that basis to the rest; zero once exhausted.
    """

    probe_singular_values: Array
    multiplicities: Array
    projected: Array
    coupling: float
    tolerance: float

    def trace_filters(self, grid: Array) -> tuple[Array, Array, Array]:
        return *tikhonov_filters(grid, 2 * np.log(self.probe_singular_values)), self.multiplicities

    def cut_short(self, positions: Array) -> Array:
        if not self.coupling:
            return np.zeros(1, dtype=bool)
        solution = self.projected @ (self.filters(positions)[0].T * self.unregularised)
        # The normal equations' residual, over their least eigenvalue so far, gauges convergence.
        least = self.lam(positions) + self.modes.singular_values[-1] ** 2
        bound = self.coupling * np.abs(solution[-1]) / least
        return bound > self.tolerance * np.linalg.norm(solution)


@dataclass(eq=False)
class IterationPath(_OnePass, TruncatedPath):
    """The k-th iterate at position k."""

    hybrid: Candidates | None = None

    def grid(self, step: float, reach: Reach = Reach.WHOLE) -> Array:
        return counts(len(self.modes.singular_values), every_up_to=30, growth=1.05)

    def matching(self, choice: Choice) -> Choice:
        """The iterate that fits the data as closely as the chosen Tikhonov solution does."""
        assert self.hybrid is not None
        iterations = np.arange(1.0, len(self.modes.singular_values) + 1)
        gaps = np.abs(self.residuals(iterations) - self.hybrid.residuals_at(choice.positions))
        positions = iterations[gaps.argmin(axis=0)]
        cut_short = self.hybrid.cut_short(choice.positions) & (choice.status == Status.OK)
        status = np.where(cut_short, Status.BOUNDARY, choice.status)
        return Choice(positions, status, message=choice.message)
