"""The alternating direction method of multipliers, for what is too large to solve exactly.

S. Boyd, N. Parikh, E. Chu, B. Peleato and J. Eckstein, Distributed optimization and statistical
learning via the alternating direction method of multipliers (2011), sections 3.3 and 3.4.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regbench.linalg.shifted import Penalised, placed_gains, shifted_solver
from regbench.problem.arrays import TINY, Array
from regbench.problem.problem import Design

RELAXATION = 1.8
# Convergence is looked at, and the weights are balanced, this often.
CHECK_EVERY = 10
# How far conjugate gradients bring the residual down, and in how many steps at most: within an
# iteration, which the next one corrects; and by themselves.
INNER, WHOLE = (0.1, 4), (1e-3, 100)


@dataclass(frozen=True)
class Penalty:
    """‖Kc‖² if `blocks` is 0; else the sum of the norms of Kc across that many blocks of rows."""

    of: Penalised
    blocks: int = 0

    def sizes(self, values: Array) -> Array:
        parts = values.reshape(self.blocks, -1, values.shape[1])
        return np.sqrt(np.einsum("bik,bik->ik", parts, parts))

    def shrunk(self, values: Array, threshold: float) -> Array:
        kept = np.maximum(self.sizes(values), threshold)
        np.subtract(1, np.divide(threshold, kept, out=kept), out=kept)
        return (values.reshape(self.blocks, *kept.shape) * kept).reshape(values.shape)


@dataclass(eq=False)
class _Copy:
    """z = Kc, held to it with this weight and the scaled multipliers `dual`."""

    of: Penalised
    nearest: Callable[[Array, float], Array]
    weight: float
    value: Array
    dual: Array
    limits: tuple[float, float]

    def reweigh(self, weight: float) -> None:
        weight = float(np.clip(weight, *self.limits))
        self.dual *= self.weight / weight
        self.weight = weight

    def update(self, solutions: Array, balance: bool) -> float:
        """If it balances the weight, it returns the greater relative residual."""
        # In place, and judged by the first column: on a large image these arrays are the memory.
        image = self.of.matrix @ solutions
        first, before = (image[:, 0].copy(), self.value[:, 0].copy()) if balance else (0.0, 0.0)
        self.dual += np.multiply(image, RELAXATION, out=image)
        self.dual -= np.multiply(self.value, RELAXATION - 1, out=image)
        del image, self.value
        self.value = self.nearest(self.dual, self.weight)
        self.dual -= self.value
        if not balance:
            return np.inf
        norm, back, value = np.linalg.norm, self.of.transposed, self.value[:, 0]
        size = max(norm(first), norm(value), 1e-10 * norm(solutions[:, 0])) + TINY
        apart, moved = norm(first - value) / size, norm(back @ (value - before))
        moved /= max(norm(back @ self.dual[:, 0]), 1e-3 * size)
        if not 1 / 3 < (ratio := (apart + 1e-30) / (moved + 1e-30)) < 3:
            self.reweigh(self.weight * float(np.clip(np.sqrt(ratio), 1 / 4, 4)))
        return float(max(apart, moved))


class Splitting:
    """‖y − Dc‖² + λ·penalty within the space's bounds. Each λ starts from the one before.

    The columns of `data` go in step, so that their differences are smooth in the data.
    gap: the relative residual at which the latest solve ended.
    """

    def __init__(self, design: Design, penalty: Penalty, data: Array, start: Array) -> None:
        self.design, self.penalty, self.solutions = design, penalty, start
        self.gap = 0.0
        self._right, self._lam = design.operator.T @ data, 0.0
        self._copies: list[_Copy] = []

    @property
    def is_split(self) -> bool:
        """If not, the problem is linear, and a step is one run of conjugate gradients."""
        return bool(self.penalty.blocks) or self.design.space.bounds is not None

    def solve(self, lam: float, tolerance: float, limit: int) -> Array:
        self._prepare(lam)
        fixed = [] if self.penalty.blocks else [(lam, self.penalty.of)]
        bounds, weights, copies = self.design.space.bounds, None, self._copies
        for count in range(1, limit + 1):
            if weights != (weights := [copy.weight for copy in copies]):
                solve = shifted_solver(self.design, fixed + [(c.weight, c.of) for c in copies])
            pulls = (c.weight * (c.of.transposed @ (c.value - c.dual)) for c in copies)
            right = sum(pulls, self._right)
            before = self.solutions
            self.solutions = solve(right, before, *(INNER if copies else WHOLE))
            gaps = [copy.update(self.solutions, count % CHECK_EVERY == 0) for copy in copies]
            if not copies:
                spread = np.linalg.norm(self.solutions - self.solutions.mean(axis=0))
                gaps = [np.linalg.norm(self.solutions - before) / (spread + TINY)]
            self.gap = float(max(gaps))
            if self.gap < tolerance:
                break
        found = self.solutions
        if self.penalty.blocks and self.penalty.of.is_identity:  # the copy has the exact zeros
            found = np.where(self.design.space.placed[:, None], copies[0].value, found)
        return found if bounds is None else bounds.clip(found)

    def _prepare(self, lam: float) -> None:
        space, penalty, earlier = self.design.space, self.penalty, self._lam
        self._lam = lam
        if earlier:
            for copy in self._copies:
                change = lam / earlier if penalty.blocks else np.sqrt(lam / earlier)
                copy.weight = float(np.clip(copy.weight * change, *copy.limits))
            return
        gain = placed_gains(self.design).mean()
        # Where the penalty's curvature is that of the data, for the waves that are half passed.
        curvature = np.sqrt(lam * np.mean(penalty.of.spectrum) * gain)
        if penalty.blocks:
            typical = penalty.sizes(penalty.of.matrix @ self.solutions).mean()
            curvature = lam / (2 * typical) if typical else gain
            self._copy(penalty.of, self._shrunk, curvature)
        if (bounds := space.bounds) is not None:
            self._copy(Penalised.values(space), lambda c, _: bounds.clip(c), curvature / 10)

    def _shrunk(self, values: Array, weight: float) -> Array:
        return self.penalty.shrunk(values, self._lam / (2 * weight))

    def _copy(self, of: Penalised, nearest: Callable[[Array, float], Array], weight: float) -> None:
        value = of.matrix @ self.solutions
        # A greater weight would freeze the iteration, and a smaller one is lost in rounding.
        scale = float(placed_gains(self.design).max() / np.mean(of.spectrum))
        limits = 1e-12 * scale, 1e3 * scale
        self._copies.append(
            _Copy(of, nearest, float(np.clip(weight, *limits)), value, np.zeros_like(value), limits)
        )
