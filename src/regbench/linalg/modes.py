"""One SVD per operator and norm, and the data's coefficients in it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regbench.linalg.compression import Compression, compression_of, thin_svd
from regbench.linalg.gram import gram_svd
from regbench.linalg.waves import Waves, wave_coefficients
from regbench.problem.arrays import (
    EPS,
    Array,
    Diagonal,
    Matrix,
    Product,
    Projector,
    column_squares,
    dense,
    uniform_scale,
    written_out,
)
from regbench.problem.problem import Design, Problem

# A mode counts as resolved while rounding changes it by less than this, relatively.
RESOLUTION = 1e-5
# The error of an eigenvalue from the FFT, over the greatest.
WAVE_ROUNDING = 64 * EPS
# Past this many modes, the SVD is most of the time of a solve.
MANY_MODES = 600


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
    noiseless: "Modes | None" = None
    resolved: float = 0.0
    trend: Array | None = None
    multiplicities: Array | None = None

    def take(self, columns: Array) -> "Modes":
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
        total = column_squares(written_out(self.root).T)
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


def wave_factor(design: Design, deviations: Array | float) -> Factor:
    """For a prior with these standard deviations along the waves; infinite where it is free."""
    lattice = design.operator.lattice
    gains = design.once("gains", lambda: np.abs(design.operator.eigenvalues))
    is_seen, is_free = gains > WAVE_ROUNDING * gains.max(), np.isinf(deviations)
    is_seen &= np.greater(deviations, 0)
    kept, free = np.flatnonzero(is_seen & ~is_free), np.flatnonzero(is_seen & is_free)
    if np.ndim(deviations) == 0:
        kept = kept[np.argsort(-gains[kept], kind="stable")]
    vectors = Waves(lattice, kept, np.broadcast_to(deviations, gains.shape)[kept])
    values = gains[kept] * vectors.scales
    free_vectors = Waves(lattice, free, 1 / gains[free]) @ np.eye(len(free)) if len(free) else None
    resolved = values[gains[kept] < EPS / RESOLUTION * gains.max()].max(initial=0)
    parts = free, np.flatnonzero(~is_seen)
    return WaveFactor(
        None, parts, values, None, None, vectors, None, free_vectors, resolved=resolved
    )


def _compressed(problem: Problem, compression: Compression, data: Array) -> tuple[Array, Array]:
    """Qᵀy, remembered for the latest data, which many priors may ask for in turn."""
    if data is not problem.data:
        return compression.apply(data)
    return problem.once("compressed", lambda: compression.apply(data))


def factorise(
    design: Design,
    root: Matrix,
    free: Array | None = None,
    covariance_error: float = 0.0,
    quick: bool = False,
) -> Factor:
    """Factor a problem under a quadratic penalty, once for every λ and right-hand side.

    The unknown is c = root·z + free·a, and the penalty is ‖z‖².

    Parameters
    ----------
    design : Design
        The operator and the space of the unknowns: ``problem.design``.
    root : (n, r) array
        L, with L·Lᵀ the prior covariance.
    free : (n, p) array, optional
        Directions that are not penalised.
    covariance_error : float
        The size of the rounding in the covariance, if the root was computed from it.
    quick : bool
        Whether six digits will do. Past 600 modes it then takes about a third of the time, and
        the modes' vectors are products that are not yet multiplied out.

    Returns
    -------
    Factor
        Its ``modes(problem)`` is what `TikhonovPath` takes.

    References
    ----------
    L. Eldén, A weighted pseudoinverse, generalized singular values, and constrained least squares
    problems, BIT 22 (1982).
    """
    if isinstance(design.operator, Diagonal) and isinstance(root, Diagonal):
        # The spectrum is exact, so there is no cut at rounding level.
        identity = Diagonal(np.ones(len(root.entries)))
        return Factor(None, identity, design.operator.entries * root.entries, identity, root, root)

    if design.has_waves and (scale := uniform_scale(root)) and free is None:
        return wave_factor(design, scale)

    space, compression = design.space, compression_of(design)
    if space.free is not None:
        root = dense(root) * space.placed[:, None]
        sizes = np.sqrt(column_squares(compression.core[:, space.free]))
        # As large as the other columns, so that their units do not count.
        own = space.free_directions * np.linalg.norm(compression.core[:, space.placed])
        own /= np.where(sizes > 0, sizes, 1)
        free = own if free is None else np.hstack([free, own])
    cut = max(design.operator.shape) * EPS
    is_plain = isinstance(root, Diagonal) and not np.count_nonzero(root.entries != 1)
    matrix = compression.core if is_plain else compression.core @ root
    free_left = free_vectors = None
    rounding = 0.0
    if free is not None and free.size:
        free_left, free_vectors = _seen_directions(compression.core, free, cut)
        overlap = free_left.T @ matrix
        matrix = matrix - free_left @ overlap
        root = Product(Projector(free_vectors, compression.core.T @ free_left), root)
        rounding = 16 * EPS * float(np.linalg.norm(overlap))
    if not isinstance(root, Diagonal) and not space.estimated.all():
        estimated = Diagonal(space.estimated)
        root = Product(estimated, root)
        free_vectors = None if free_vectors is None else estimated @ free_vectors

    left: Matrix
    right: Matrix
    if quick and min(matrix.shape) > MANY_MODES:
        most = min(len(matrix) - (0 if free_left is None else free_left.shape[1]), matrix.shape[1])
        left, singular_values, right = gram_svd(matrix, most, cut, rounding)
        vectors = Product(root, right)
    else:
        left, singular_values, right = thin_svd(matrix)
        rank = np.count_nonzero(singular_values > max(cut * singular_values[0], rounding))
        left, singular_values, right = left[:, :rank], singular_values[:rank], right[:rank].T
        root = written_out(root)
        vectors = right if is_plain and free_left is None else root @ right
    resolved = EPS / RESOLUTION * singular_values[0] if len(singular_values) else 0.0
    if covariance_error:
        blurs = np.sqrt(covariance_error / RESOLUTION * column_squares(compression.core.T @ left))
        # Only the first such mode: past it, rounding shapes the blurs too.
        resolved = max(resolved, blurs[singular_values < blurs][:1].max(initial=0))
    return Factor(
        compression, left, singular_values, right, root, vectors, free_left, free_vectors,
        resolved=resolved,
    )  # fmt: skip


def _seen_directions(core: Array, free: Array, cut: float) -> tuple[Array, Array]:
    """An orthonormal basis of the free directions' images, and the directions that give it."""
    left, values, right = np.linalg.svd(core @ free, full_matrices=False)
    seen = values > cut * np.linalg.norm(np.abs(core) @ np.abs(free))
    return left[:, seen], free @ (right[seen].T / values[seen])


def euclidean_factor(design: Design, quick: bool = False) -> Factor:
    """The factor for B = I."""
    space = design.space
    if space.gram.ndim == 1 and (space.gram == 1).all():
        return weighted_factor(design, quick)
    root = Diagonal(1.0 * space.explored)
    return design.once(("euclidean factor", quick), lambda: factorise(design, root, quick=quick))


def weighted_factor(design: Design, quick: bool = False) -> Factor:
    """The factor of ĀV = BV·diag(e), VᵀBV = I; its vectors span the identifiable space."""

    def compute() -> Factor:
        factor = factorise(design, design.space.whitener, quick=quick)
        factor.orthonormal_in = design.space.root if design.space.free is None else None
        return factor

    return design.once(("weighted factor", quick), compute)
