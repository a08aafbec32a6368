"""Absolute penalties: the lasso, and total variation."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from regbench.candidates.base import Candidates
from regbench.candidates.convex import LadderPath, Rung
from regbench.linalg.active_set import EXACT_UNKNOWNS, lasso
from regbench.linalg.compression import compression_of
from regbench.linalg.factorisation import seen_directions
from regbench.linalg.shifted import Penalised
from regbench.linalg.splitting import Penalty
from regbench.problem.arrays import EPS, Array
from regbench.problem.problem import Problem, can_factor
from regbench.problem.space import Space
from regbench.regularizers.base import Traits
from regbench.regularizers.quadratic import Convex

# An exact path, in log λ below the λ at which the solution is trivial. Past its end, the
# optimality conditions are lost in rounding.
DEPTHS = np.arange(0, 20.1, 1 / 3)


class _Absolute(Convex):
    uses_measure = False

    def atoms(self, space: Space) -> tuple[Array, Array, tuple[int, ...]] | None:
        """If it is a lasso: the atoms, the directions that are free, and the amplitudes' signs."""
        raise NotImplementedError

    def candidates(self, problem: Problem) -> Iterable[Candidates]:
        return self.ladders(problem)

    def ladder(self, problem: Problem, lams: list[float] | None) -> Candidates:
        design, space = problem.design, problem.space
        is_small = space.size <= EXACT_UNKNOWNS and can_factor(*design.operator.shape)
        if is_small and lams and space.bounds and self.atoms(design.without_bounds().space):
            path = self.ladder(problem.changed(design=design.without_bounds()), lams)
            if all(np.array_equal(space.bounds.clip(c), c) for c in path.along(path.grid(1.0))):
                return path
        if not (form := is_small and self.atoms(space)):
            return super().ladder(problem, lams)
        (atoms, free, signs), compression = form, compression_of(design)
        data, images = compression.apply(problem.data)[0][:, 0], compression.core @ atoms
        basis, lift = seen_directions(compression.core, free, design.rows * EPS)
        matrix, target = images - basis @ (basis.T @ images), data - basis @ (basis.T @ data)
        trivial = 2 * np.abs(target @ matrix).max(initial=0) or 1.0
        rungs = []
        for lam in lams or trivial * np.exp(-DEPTHS):
            amplitudes = lasso(matrix, target, lam, signs)
            solution = atoms @ amplitudes + lift @ (basis.T @ (data - images @ amplitudes))
            freedom = np.count_nonzero(amplitudes) + basis.shape[1]  # Tibshirani and Taylor (2012)
            rungs.append(Rung(lam, solution * space.estimated, freedom))
        return LadderPath.of(problem, rungs)


class L1(_Absolute):
    """The lasso: the penalty Σ|c_l|, for spikes (Tibshirani)."""

    def traits(self) -> Traits:
        return replace(super().traits(), colour="#1f2f6b")

    def penalty_on(self, space: Space) -> Penalty:
        return Penalty(Penalised.values(space), blocks=1)

    def atoms(self, space: Space) -> tuple[Array, Array, tuple[int, ...]] | None:
        form = np.eye(space.size)[:, space.placed], space.free_directions
        if space.bounds is None:
            return *form, (1, -1)
        lower, upper = (side[space.placed] for side in space.bounds)
        return (*form, (1,)) if not lower.any() and np.isinf(upper).all() else None


class Tv(_Absolute):
    """Total variation: the penalty Σ|∇c|, for jumps (Rudin, Osher and Fatemi)."""

    def traits(self) -> Traits:
        return replace(super().traits(), colour="#66a61e")

    def penalty_on(self, space: Space) -> Penalty:
        differences, blocks = space.differentiable(1).variation()
        return Penalty(Penalised.differences(space, differences, 1), blocks)

    def atoms(self, space: Space) -> tuple[Array, Array, tuple[int, ...]] | None:
        mesh = space.differentiable(1)
        if space.bounds or mesh.dimension > 1 or (mesh.lattice and mesh.lattice.periodic):
            return None
        steps = space.embedded(np.tri(mesh.size)[mesh.ranks])
        return steps[:, 1:], np.hstack([steps[:, :1], space.free_directions]), (1, -1)
