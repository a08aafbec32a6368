"""Golub–Kahan bidiagonalisation of an operator in a prior's norm, from products alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import ClassVar

import numpy as np

from regbench.problem.arrays import EPS, Array, Matrix
from regbench.problem.problem import Design

# Bases of up to this many numbers are stored and kept orthogonal; larger ones are regenerated.
MAX_STORED = 20_000_000
REPLAY_CHUNK = 8


def bases_fit(rows: int, unknowns: int, steps: int, among: int = 1) -> bool:
    return among * (rows + unknowns) * min(steps, rows, unknowns) <= MAX_STORED


@dataclass(frozen=True)
class Whitened:
    """K = D·L for the prior covariance L·Lᵀ; here L is the identity."""

    design: Design

    products_per_step: ClassVar[int] = 2
    # So many singular values stand far above the rest. Rounding would have them found over and
    # over, so their vectors are kept, and kept out, even where the others are not stored.
    dominant: ClassVar[int] = 0

    @property
    def shape(self) -> tuple[int, int]:
        return self.design.operator.shape

    def lift(self, whitened: Array) -> Array:
        """c = L·z."""
        return (whitened.T * self.design.space.explored).T

    def forward(self, whitened: Array) -> Array:
        return self.design.operator @ self.lift(whitened)

    def adjoint(self, misfit: Array) -> Array:
        return self.lift(self.design.operator.T @ misfit)


class WhitenedInRho(Whitened):
    """L·Lᵀ = B⁻¹."""

    @property
    def shape(self) -> tuple[int, int]:
        return self.design.operator.shape[0], self.design.space.whitener.shape[1]

    def lift(self, whitened: Array) -> Array:
        return self.design.space.whitener @ whitened

    def adjoint(self, misfit: Array) -> Array:
        return self.design.space.whitener.T @ (self.design.operator.T @ misfit)


class WhitenedInRkhs(Whitened):
    """L = B⁻¹Dᵀ, so that K is symmetric and ‖z‖ is the data-adaptive RKHS norm."""

    products_per_step: ClassVar[int] = 4

    @property
    def shape(self) -> tuple[int, int]:
        return self.design.operator.shape[0], self.design.operator.shape[0]

    def lift(self, whitened: Array) -> Array:
        whitener = self.design.space.whitener
        return whitener @ (whitener.T @ (self.design.operator.T @ whitened))

    def adjoint(self, misfit: Array) -> Array:
        return self.forward(misfit)


class Bidiagonalisation:
    """K·V_k = U_(k+1)·B_k from a start vector, extended on demand.

    among: how many are alive at once. If their bases do not fit together, each keeps only B_k,
    and starts again when it is extended.
    """

    def __init__(self, operator: Whitened, start: Array, limit: int, among: int = 1) -> None:
        self.operator, self.start = operator, start
        self.norm = float(np.linalg.norm(start))
        self.stored = bases_fit(*operator.shape, limit)
        self._restarts = self.stored and not bases_fit(*operator.shape, limit, among)
        self.limit = min(limit, *operator.design.operator.shape) if self.stored else limit
        self._store = self.limit if self.stored else operator.dominant
        self.exhausted = False
        self._entries: list[tuple[float, float]] = []
        self._right: list[Array] = []
        self._steps = self._from_start()

    def _from_start(self) -> Iterator[tuple[Array, float, float]]:
        return _steps(self.operator, self.start, self._store)

    def matrix(self, steps: int) -> Array:
        """B_k, (k + 1) × k, for k = steps or as many as the operator's rank allows."""
        steps = min(steps, self.limit)
        for right, alpha, beta in islice(self._steps, max(steps - len(self._entries), 0)):
            self._entries.append((alpha, beta))
            if self.stored and not self._restarts:
                self._right.append(right)
        full = self.stored and len(self._entries) == min(self.operator.design.operator.shape)
        self.exhausted = full or len(self._entries) < steps
        if self._restarts:
            known = len(self._entries)
            self._steps = iter(()) if self.exhausted else islice(self._from_start(), known, None)
        entries = np.reshape(self._entries[:steps], (-1, 2))
        size = len(entries)
        return np.eye(size + 1, size) * entries[:, 0] + np.eye(size + 1, size, -1) * entries[:, 1]

    def lifted(self, mixing: Array, has_room: bool = True) -> Matrix:
        """L·V_k·mixing: an array if the basis was stored, else an operator that regenerates it."""
        if not len(mixing):
            return np.zeros((self.operator.design.space.size, 0))
        if self.stored and has_room:
            return self.operator.lift(np.array(self._right[: len(mixing)]).T @ mixing)
        return Replayed(self.operator, self.start, self._store, mixing)


@dataclass(frozen=True)
class Replayed:
    operator: Whitened
    start: Array
    store: int
    mixing: Array

    @property
    def shape(self) -> tuple[int, int]:
        return self.operator.design.space.size, self.mixing.shape[1]

    def __matmul__(self, coefficients: Array) -> Array:
        weights = self.mixing @ coefficients
        needed = int(np.flatnonzero(weights.any(axis=1)).max(initial=-1)) + 1
        steps = islice(_steps(self.operator, self.start, self.store), needed)
        total = np.zeros((weights.shape[1], self.operator.shape[1]))
        for first in range(0, needed, REPLAY_CHUNK):
            chunk = np.array([right for right, _, _ in islice(steps, REPLAY_CHUNK)])
            total += weights[first : first + len(chunk)].T @ chunk
        for_each = [self.operator.lift(whitened) for whitened in total]
        return np.array(for_each).T


def _steps(operator: Whitened, start: Array, store: int) -> Iterator[tuple[Array, float, float]]:
    """v_k, α_k and β_(k+1), until the Krylov space is exhausted.

    store: how many of the first vectors the others are kept orthogonal to.
    """
    rows, unknowns = operator.shape
    lefts, rights = np.empty((store, rows)), np.empty((store, unknowns))
    beta, scale, step = float(np.linalg.norm(start)), 0.0, 0
    left, right = start, np.zeros(unknowns)
    while beta > 8 * EPS * scale:
        left = left / beta
        right = operator.adjoint(left) - beta * right
        _orthogonalise(right, rights[:step])
        alpha = float(np.linalg.norm(right))
        if not np.isfinite(alpha):
            raise FloatingPointError("the operator returned values that are not finite")
        if alpha <= 8 * EPS * scale:
            return
        right /= alpha
        if step < store:
            lefts[step], rights[step] = left, right
            right = rights[step]  # so that a caller who keeps it holds no second copy
        left *= -alpha
        left += operator.forward(right)
        _orthogonalise(left, lefts[: step + 1])
        beta, step = float(np.linalg.norm(left)), step + 1
        scale = max(scale, alpha, beta)
        yield right, alpha, beta


def _orthogonalise(vector: Array, basis: Array) -> None:
    if not len(basis):
        return
    for _ in range(2):  # twice is enough, and once if little is lost (Kahan and Parlett)
        before = vector @ vector
        vector -= (basis @ vector) @ basis
        if vector @ vector > before / 2:
            return
