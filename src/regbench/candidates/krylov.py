"""The iterates of LSQR, and Tikhonov on its bidiagonal problem, as paths."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regbench.candidates.base import Candidates, Capability, Reach, counts
from regbench.candidates.filters import FilterPath
from regbench.candidates.search import Choice
from regbench.candidates.tikhonov import TikhonovPath, tikhonov_filters
from regbench.candidates.truncated import TruncatedPath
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
    """Regenerating the basis costs as much as the solve, so many candidates share a pass."""

    # The products with the operator or its transpose in one step.
    products_per_step = 2

    def _batches(self, grid: Array) -> Iterator[Array]:
        vectors = self.modes.vectors
        coefficients = self.filters(grid)[0].T * self.unregularised
        batches = -(-len(grid) * vectors.shape[0] // MAX_BATCH)
        for part in np.array_split(coefficients, min(batches, len(grid)), axis=1):
            yield vectors @ part

    def along(self, grid: Array) -> Iterator[Array]:
        return (solution[:, None] for batch in self._batches(grid) for solution in batch.T)

    def distances(self, grid: Array, matrix: Matrix, target: Array) -> Array:
        distances = [column_squares(matrix @ batch - target) for batch in self._batches(grid)]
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

    gives = TikhonovPath.gives - {Capability.NORMAL_ERROR}

    def trace_filters(self, grid: Array) -> tuple[Array, Array, Array]:
        return *tikhonov_filters(grid, 2 * np.log(self.probe_singular_values)), self.multiplicities

    def noise_gains(self, grid: Array) -> Array:
        passed, _, weights = self.trace_filters(grid)
        return passed**2 @ (weights / self.probe_singular_values**2)

    def extras(self, positions: Array) -> dict[str, Array]:
        return {"products": np.full(1, self.products_per_step * len(self.projected))}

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

    # An iterate is not linear in the data, so the rules that assume as much use the hybrid.
    gives = frozenset()

    def grid(self, step: float, reach: Reach = Reach.WHOLE) -> Array:
        return counts(len(self.modes.singular_values), every_up_to=30, growth=1.05)

    def extras(self, positions: Array) -> dict[str, Array]:
        return {"products": self.products_per_step * positions}

    def matching(self, choice: Choice) -> Choice:
        """The iterate that fits the data as closely as the chosen Tikhonov solution does."""
        assert self.hybrid is not None
        iterations = np.arange(1.0, len(self.modes.singular_values) + 1)
        gaps = np.abs(self.residuals(iterations) - self.hybrid.residuals_at(choice.positions))
        positions = iterations[gaps.argmin(axis=0)]
        cut_short = self.hybrid.cut_short(choice.positions) & (choice.status == Status.OK)
        status = np.where(cut_short, Status.BOUNDARY, choice.status)
        matched = Choice(positions, status, message=choice.message)
        if choice.grid is not None and choice.curve is not None:
            matched.grid = self.grid(1.0)
            residuals = self.residuals(matched.grid), self.hybrid.residuals(choice.grid)
            at, known = (values[:, 0] for values in residuals)
            matched.curve = np.interp(at, known, choice.curve[:, 0], np.nan, np.nan)[:, None]
        return matched
