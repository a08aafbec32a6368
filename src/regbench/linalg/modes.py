"""The SVD of an operator in a norm, and the data's coefficients in it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regbench.linalg.compression import Compression
from regbench.linalg.waves import wave_coefficients
from regbench.problem.arrays import (
    Array,
    Matrix,
    column_squares,
    dense,
    written_out,
)
from regbench.problem.problem import Problem


@dataclass(eq=False)
class Modes:
    """A problem made diagonal: the estimate with filter f is offset + vectors·(f·beta/√e).

    singular_values: √e; falling, where the penalty is a multiple of B or of the identity.
    outside_residual: r₀, the squared residual that no filter changes.
    rows: the number of rows, less those spent on the unpenalised offset.
    null_part: the part of the estimate that grows like 1/λ, where b̄ leaves the range of Ā.
    offset_noise: maps unit white noise to the noise in the offset.
    orthonormal_in: R, if R·vectors is known to have orthonormal columns.
    trend: the data's coefficients along the unpenalised directions.
    noiseless: the same for the clean data, where those are known.
    resolved: the singular value below which rounding shapes a mode, so that CPUs differ on it.
    multiplicities: how many modes each stands for, if they are binned.
    """

    vectors: Matrix
    singular_values: Array
    beta: Array
    outside_residual: Array
    rows: int
    offset: Array | None = None
    null_part: Array | None = None
    offset_noise: Array | None = None
    orthonormal_in: Matrix | None = None
    noiseless: Modes | None = None
    resolved: float = 0.0
    trend: Array | None = None
    multiplicities: Array | None = None

    def take(self, columns: Array) -> Modes:
        """The same modes for some of the right-hand sides."""
        parts = {
            name: getattr(self, name)
            for name in ("beta", "outside_residual", "offset", "null_part", "trend")
        }
        return replace(self, **{k: v[..., columns] for k, v in parts.items() if v is not None})


@dataclass(eq=False)
class Factor:
    """The SVD of D·L for the penalty ‖z‖², c = L·z + N·a, with the span of N unpenalised."""

    compression: Compression | None
    left: Matrix
    singular_values: Array
    right: Matrix
    root: Matrix
    vectors: Matrix
    free_left: Array | None = None
    free_vectors: Array | None = None
    orthonormal_in: Matrix | None = None
    resolved: float = 0.0

    @cached_property
    def unseen_variance(self) -> Array:
        """The prior's pointwise variance in the directions that the operator does not see."""
        if self.right.shape[0] == self.right.shape[1]:
            return np.zeros(self.root.shape[0])
        total = column_squares(self.root.T)
        unseen = total - column_squares(written_out(self.vectors).T)
        return np.where(unseen > 1e-13 * total, unseen, 0)

    def images(self, operator: Matrix, kept: Array) -> Array:
        """The orthonormal images of these modes, and then of the free directions."""
        if self.compression is not None and self.compression.core is operator:
            parts = dense(self.left)[:, kept], self.free_left
            return np.hstack([part for part in parts if part is not None])
        parts = dense(self.vectors)[:, kept] / self.singular_values[kept], self.free_vectors
        return operator @ np.hstack([part for part in parts if part is not None])

    def modes(self, problem: Problem) -> Modes:
        modes = self._project(problem, problem.data, problem.normal_error)
        if problem.clean is not None:
            normal_error = None if problem.normal_error is None else problem.normal_error[:, :1]
            modes.noiseless = self._project(problem, problem.clean[:, None], normal_error)
        return modes

    def _project(self, problem: Problem, data: Array, normal_error: Array | None) -> Modes:
        rows = problem.design.rows
        if self.compression is None:
            outside_residual = np.zeros(data.shape[1])
        else:
            data, outside_residual = _compressed(problem, self.compression, data)
        offset = null_part = free = None
        if self.free_left is not None and self.free_vectors is not None:
            free = self.free_left.T @ data
            data = data - self.free_left @ free
            rows -= len(free)
            offset = self.free_vectors @ free
            if normal_error is not None:
                offset += self.free_vectors @ (self.free_vectors.T @ normal_error)
        beta = self.left.T @ data
        if len(beta) + problem.design.rows - rows < len(data):
            outside_residual = outside_residual + column_squares(data - self.left @ beta)
        if normal_error is not None:
            whitened = self.root.T @ normal_error
            inside = self.right.T @ whitened
            beta = beta + inside / self.singular_values[:, None]
            null_part = self.root @ (whitened - self.right @ inside)
        return Modes(
            self.vectors, self.singular_values, beta, outside_residual, rows, offset, null_part,
            self.free_vectors, self.orthonormal_in, resolved=self.resolved, trend=free,
        )  # fmt: skip


class WaveFactor(Factor):
    """The same for a convolution. `left` holds the waves that are free, and those not seen."""

    def _project(self, problem: Problem, data: Array, normal_error: Array | None) -> Modes:
        coefficients, (free, unseen) = wave_coefficients(problem, data), self.left
        trend = None if self.free_vectors is None else coefficients[free]
        return Modes(
            self.vectors, self.singular_values, coefficients[self.vectors.indices],
            column_squares(coefficients[unseen]), problem.design.rows - len(free),
            offset=None if trend is None else self.free_vectors @ trend,
            offset_noise=self.free_vectors, orthonormal_in=self.orthonormal_in,
            resolved=self.resolved, trend=trend,
        )  # fmt: skip


def _compressed(problem: Problem, compression: Compression, data: Array) -> tuple[Array, Array]:
    """Qᵀy, remembered for the latest data, which many priors may ask for in turn."""
    if data is not problem.data:
        return compression.apply(data)
    return problem.once("compressed", lambda: compression.apply(data))
