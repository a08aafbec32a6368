"""Regularizers that need only products with the operator and its transpose."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field
from tqdm import tqdm

from regbench.candidates.base import Candidates
from regbench.candidates.krylov import HybridPath, IterationPath, nested_modes, ritz_modes
from regbench.candidates.search import minimise
from regbench.errors import NotApplicable
from regbench.linalg.golub_kahan import Bidiagonalisation, Whitened, WhitenedInRho, WhitenedInRkhs
from regbench.parameters.component import Count
from regbench.problem.problem import Design, Problem
from regbench.regularizers.base import Norm, OnFactors, Traits

# How near convergence the Tikhonov solution must be, for a given λ and for a chosen one.
FIXED_TOLERANCE, SEARCH_TOLERANCE = 1e-8, 1e-2
# Probes hold about this many numbers in all, which steadies the traces of small problems.
PROBE_ROWS = 2048

Iterations = Annotated[Count, Field(le=5000)]


class _Krylov(OnFactors):
    hybrid: bool = False
    iterations: Iterations | None = None
    max_iterations: Iterations = 400

    def whitened(self, design: Design) -> Whitened:
        raise NotImplementedError

    @property
    def damped(self) -> bool:
        return self.hybrid or self.lam is not None

    @property
    def fixed_lam(self) -> float | None:
        return self.lam if self.damped else self.iterations

    def candidates(self, problem: Problem) -> list[Candidates]:
        operator = self.whitened(problem.design)
        rows = operator.shape[0]
        count = 0 if self.fixed_lam is not None else min(max(PROBE_ROWS // rows, 1), 32)
        signs = np.random.default_rng(0).choice([-1.0, 1.0], (count, rows))
        probes = [Bidiagonalisation(operator, sign, self._limit) for sign in signs]
        paths: list[Candidates] = []
        for column in range(problem.columns):
            start = np.ascontiguousarray(problem.data[:, column])
            path = self._iterate(problem, Bidiagonalisation(operator, start, self._limit), probes)
            path.products_per_step = operator.products_per_step
            path.columns = np.array([column])
            paths.append(path)
        return paths

    def retrain(self, problem: Problem, path: Candidates) -> list[Candidates]:
        raise NotApplicable("each fold would repeat the whole iteration")

    @property
    def _limit(self) -> int:
        return self.iterations or self.max_iterations

    def _iterate(
        self, problem: Problem, run: Bidiagonalisation, probes: list[Bidiagonalisation]
    ) -> HybridPath | IterationPath:
        """Extend the run until Tikhonov has converged at the given λ, or at GCV's."""
        steps = self.iterations or (64 if run.stored else 12)
        with tqdm(total=run.limit, desc="iterations", delay=3, disable=None, leave=False) as bar:
            while True:
                hybrid = self._hybrid(problem, run, probes, steps)
                if run.exhausted or steps >= run.limit or self._converged(problem, hybrid):
                    break
                bar.update(steps - bar.n)
                steps = int(steps * (2 if run.stored else 1.3))
        if self.damped or not len(hybrid.modes.singular_values):
            hybrid.modes = replace(hybrid.modes, vectors=run.lifted(hybrid.projected))
            return hybrid
        nested = nested_modes(run.matrix(steps), run.norm, problem.design.rows)
        return IterationPath(replace(nested, vectors=run.lifted(nested.vectors)), hybrid)

    def _hybrid(
        self, problem: Problem, run: Bidiagonalisation, probes: list[Bidiagonalisation], steps: int
    ) -> HybridPath:
        rows, matrix = problem.design.rows, run.matrix(steps)
        modes = ritz_modes(matrix, run.norm, rows)
        sampled = [ritz_modes(probe.matrix(steps), probe.norm, rows) for probe in probes]
        return HybridPath(
            modes,
            probe_singular_values=np.concatenate(
                [[], *(probe.singular_values for probe in sampled)]
            ),
            multiplicities=np.concatenate(
                [[], *(p.beta[:, 0] ** 2 / len(probes) for p in sampled)]
            ),
            projected=modes.vectors,
            coupling=0.0 if run.exhausted else matrix[-1, -1] * matrix[-2, -1],
            tolerance=SEARCH_TOLERANCE if self.lam is None else FIXED_TOLERANCE,
        )

    def _converged(self, problem: Problem, hybrid: HybridPath) -> bool:
        if self.lam is not None:
            positions = np.array([hybrid.position(self.lam)])
        elif problem.design.normal_form:
            return False
        else:
            grid = hybrid.grid(0.4)
            positions = minimise(grid, hybrid.cross_validation(grid), discrete=False).positions
        return not hybrid.cut_short(positions)[0]


class Lsqr(_Krylov):
    """LSQR, stopped early (Paige and Saunders), in the plain norm or that of L²(ρ).

    `lam` reports the iteration. With `hybrid`, or with `lam` given, it is Tikhonov on the
    projected problem, which tends to l2 or l2rho.
    """

    norm: Norm = "plain"

    @property
    def uses_measure(self) -> bool:  # type: ignore[override]
        return self.norm == "rho"

    def whitened(self, design: Design) -> Whitened:
        return Whitened(design) if self.norm == "plain" else WhitenedInRho(design)

    def traits(self) -> Traits:
        return replace(super().traits(), colour="#949494")


class Idarr(_Krylov):
    """Iterative DARTR (Li, Feng and Lu): LSQR in the DARTR norm; its hybrid tends to dartr."""

    def whitened(self, design: Design) -> Whitened:
        return WhitenedInRkhs(design)

    def traits(self) -> Traits:
        return replace(super().traits(), colour="#00585e")
