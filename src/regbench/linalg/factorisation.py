"""One SVD for each operator and norm, by the quickest way that its structure allows."""

import numpy as np

from regbench.linalg.compression import compression_of, thin_svd
from regbench.linalg.gram import gram_svd
from regbench.linalg.modes import Factor, WaveFactor
from regbench.linalg.waves import Waves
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
from regbench.problem.problem import Design

# A mode counts as resolved while rounding changes it by less than this, relatively.
RESOLUTION = 1e-5
# The error of an eigenvalue from the FFT, over the greatest.
WAVE_ROUNDING = 64 * EPS
# Past this many modes, the SVD is most of the time of a solve.
MANY_MODES = 600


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
        free_left, free_vectors = seen_directions(compression.core, free, cut)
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
        vectors = Product(root, right, is_kept=True)
    else:
        left, singular_values, right = thin_svd(matrix)
        rank = np.count_nonzero(singular_values > max(cut * singular_values[0], rounding))
        left, singular_values, right = left[:, :rank], singular_values[:rank], right[:rank].T
        root = written_out(root) if space.size <= MANY_MODES else root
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


def seen_directions(core: Array, free: Array, cut: float) -> tuple[Array, Array]:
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
