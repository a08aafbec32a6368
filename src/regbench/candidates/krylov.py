"""The iterates of LSQR, and Tikhonov on its bidiagonal problem, as paths."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from regbench.candidates.base import Candidates, Capability, Reach, counts
from regbench.candidates.filters import FilterPath
from regbench.candidates.search import Choice
from regbench.candidates.tikhonov import TikhonovFilters, TikhonovPath
from regbench.candidates.truncated import TruncatedPath
from regbench.linalg.golub_kahan import Bidiagonalisation, Whitened
from regbench.linalg.modes import Modes
from regbench.problem.arrays import EPS, Array, Matrix, column_squares
from regbench.status import Status

MAX_BATCH = 40_000_000
# How near convergence the Tikhonov solution must be, for a given λ and for a chosen one.
FIXED_TOLERANCE, SEARCH_TOLERANCE = 1e-8, 1e-2
# Probes hold about this many numbers in all, which steadies the traces of small problems.
PROBE_ROWS = 2048
FIRST_STEPS = 64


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
    tolerance: float = SEARCH_TOLERANCE

    gives = TikhonovPath.gives - {Capability.NORMAL_ERROR}

    def trace_filters(self, grid: Array) -> tuple[Array, Array, Array]:
        return *TikhonovFilters(2 * np.log(self.probe_singular_values))(grid), self.multiplicities

    def fields(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self) if field.init}

    def spans(self, rank: int) -> bool:
        return True  # or else its residual will show

    def log_determinants(self, grid: Array) -> Array:
        # Each Ritz value stands for at least one mode, which bounds a probe that falls short.
        least = -np.log(self.filters(grid)[1]).sum(axis=1)
        return np.maximum(super().log_determinants(grid), least)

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


def probe_count(rows: int) -> int:
    return min(max(PROBE_ROWS // rows, 1), 32)


def probe_signs(rows: int) -> Array:
    return np.random.default_rng(0).choice([-1.0, 1.0], (probe_count(rows), rows)).T


def probes_of(operator: Whitened, starts: Array, limit: int) -> list[Bidiagonalisation]:
    return [Bidiagonalisation(operator, start, limit, among=starts.shape[1]) for start in starts.T]


class KrylovRun:
    """One right-hand side's bidiagonalisation, and the probes for its traces."""

    def __init__(
        self, operator: Whitened, data: Array, probes: list[Bidiagonalisation], limit: int
    ) -> None:
        self.operator, self.limit, self._probes = operator, limit, probes
        self._own = Bidiagonalisation(operator, np.ascontiguousarray(data), limit)

    def until(
        self, has_converged: Callable[[HybridPath], bool], steps: int | None = None
    ) -> HybridPath:
        own = self._own
        steps = steps or (FIRST_STEPS if own.stored else 12)
        from tqdm import tqdm

        with tqdm(total=own.limit, desc="iterations", delay=3, disable=None, leave=False) as bar:
            while True:
                hybrid = self.hybrid(steps)
                if own.exhausted or has_converged(hybrid) or steps >= own.limit:
                    return hybrid
                bar.update(steps - bar.n)
                steps = int(steps * (2 if own.stored else 1.3))

    def hybrid(self, steps: int) -> HybridPath:
        """In the coordinates of the Krylov basis, until it is `lifted`."""
        design, matrix = self.operator.design, self._own.matrix(steps)
        modes = ritz_modes(matrix, self._own.norm, design.rows)
        sampled = [
            ritz_modes(probe.matrix(steps), probe.norm, design.rows) for probe in self._probes
        ]
        weights = (probe.beta[:, 0] ** 2 / len(sampled) for probe in sampled)
        hybrid = HybridPath(
            modes,
            probe_singular_values=np.concatenate([[], *(p.singular_values for p in sampled)]),
            multiplicities=np.concatenate([[], *weights]),
            projected=modes.vectors,
            coupling=0.0 if self._own.exhausted else matrix[-1, -1] * matrix[-2, -1],
        )
        hybrid.products_per_step = self.operator.products_per_step
        return hybrid

    def lifted(self, hybrid: HybridPath, has_room: bool = True) -> HybridPath:
        hybrid.modes = replace(hybrid.modes, vectors=self._own.lifted(hybrid.projected, has_room))
        return hybrid

    def iterates(self, hybrid: HybridPath, has_room: bool) -> IterationPath:
        matrix = self._own.matrix(len(hybrid.projected))
        nested = nested_modes(matrix, self._own.norm, self.operator.design.rows)
        nested.vectors = self._own.lifted(nested.vectors, has_room)
        path = IterationPath(nested, hybrid)
        path.products_per_step = hybrid.products_per_step
        return path
