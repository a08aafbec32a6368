"""Regularizers that need only products with the operator and its transpose."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import Field

from regbench.candidates.base import Candidates
from regbench.candidates.krylov import (
    FIRST_STEPS,
    FIXED_TOLERANCE,
    HybridPath,
    KrylovRun,
    probe_signs,
    probes_of,
)
from regbench.candidates.search import minimise
from regbench.errors import NotApplicable
from regbench.linalg.compression import on_core
from regbench.linalg.golub_kahan import Whitened, WhitenedInRho, WhitenedInRkhs
from regbench.parameters.component import Count
from regbench.problem.problem import Design, Problem
from regbench.regularizers.base import Norm, OnFactors, Traits

Iterations = Annotated[Count, Field(le=5000)]
# The QR of a tall array costs about one step of a run and its probe for each so many unknowns.
UNKNOWNS_A_STEP = 16
# A study holds the paths of a whole block. Past this many numbers, they regenerate their bases.
MAX_HELD = 25_000_000


def _gains_by_core(design: Design, steps: int) -> bool:
    rows, unknowns = design.operator.shape
    is_tall = isinstance(design.operator, np.ndarray) and rows >= 2 * unknowns
    return is_tall and design.is_direct and unknowns <= UNKNOWNS_A_STEP * steps


class Krylov(OnFactors):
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

    def candidates(self, problem: Problem) -> Iterator[Candidates]:
        design, limit = problem.design, self.iterations or self.max_iterations
        data, signs = problem.data, probe_signs(len(problem.data))
        if _gains_by_core(design, min(limit, FIRST_STEPS)):
            design, (data, signs) = on_core(design, data, signs)
        operator = self.whitened(design)
        probes = [] if self.fixed_lam is not None else probes_of(operator, signs, limit)
        held: WeakKeyDictionary[Candidates, int] = WeakKeyDictionary()
        for column in range(problem.columns):
            run = KrylovRun(operator, data[:, column], probes, limit)
            hybrid = run.until(partial(self._has_converged, problem), self.iterations)
            is_damped = self.damped or not len(hybrid.modes.singular_values)
            has_room = sum(held.values()) < MAX_HELD
            path = run.lifted(hybrid, has_room) if is_damped else run.iterates(hybrid, has_room)
            held[path] = design.space.size * len(hybrid.projected) if has_room else 0
            path.columns = np.array([column])
            yield path

    def retrain(self, problem: Problem, path: Candidates) -> list[Candidates]:
        raise NotApplicable("each fold would repeat the whole iteration")

    def _has_converged(self, problem: Problem, hybrid: HybridPath) -> bool:
        """At the given λ; or else at GCV's and the likelihood's, since either may give up."""
        if self.lam is not None:
            hybrid.tolerance = FIXED_TOLERANCE
            return not hybrid.cut_short(np.array([hybrid.position(self.lam)]))[0]
        if problem.design.normal_form or self.fixed_lam is not None:
            return False
        grid = hybrid.grid(0.4)
        curves = hybrid.cross_validation(grid), hybrid.evidence(grid)
        least = min(minimise(grid, curve, discrete=False).positions for curve in curves)
        return not hybrid.cut_short(least)[0]


class Lsqr(Krylov):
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


class Idarr(Krylov):
    """Iterative DARTR (Li, Feng and Lu): LSQR in the DARTR norm; its hybrid tends to dartr."""

    def whitened(self, design: Design) -> Whitened:
        return WhitenedInRkhs(design)

    def traits(self) -> Traits:
        return replace(super().traits(), colour="#00585e")
