"""Penalties on a derivative, by transformation to standard form (Eldén)."""

from typing import ClassVar

import numpy as np

from regbench.candidates.base import Candidates
from regbench.candidates.filters import TikhonovPath
from regbench.errors import NotApplicable
from regbench.linalg.modes import Factor, factorise
from regbench.problem.problem import Design, Problem, can_factor
from regbench.regularizers.base import Regularizer


class H1(Regularizer):
    """The squared first derivative; constants are not penalised."""

    order: ClassVar[int] = 1

    def candidates(self, problem: Problem) -> list[Candidates]:
        design = problem.design
        factor = design.once(("derivative", self.order), lambda: self._factorise(design))
        return [TikhonovPath(factor.modes(problem), confined=False)]

    def _factorise(self, design: Design) -> Factor:
        size = design.space.size
        if not can_factor(size, size):
            raise NotApplicable(f"a penalty on {size} unknowns is too large to factor")
        # The penalty has full row rank, so one QR gives its null space and a right inverse.
        basis, triangle = np.linalg.qr(design.space.roughness(self.order).T, mode="complete")
        rank = size - self.order
        root = np.linalg.solve(triangle[:rank], basis[:, :rank].T).T
        return factorise(design, root, free=basis[:, rank:])


class H2(H1):
    """The squared second derivative; straight lines are not penalised."""

    order: ClassVar[int] = 2
