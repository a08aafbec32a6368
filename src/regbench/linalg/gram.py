"""The SVD of a large matrix from its Gram matrix, to six digits in every mode.

The singular values take under a third of the time of LAPACK's SVD. The vectors are left as
products, so that they cost more only if they are written out.
"""

from dataclasses import replace

import numpy as np

from regbench.linalg.reflectors import BLOCK, Reflectors
from regbench.problem.arrays import EPS, Array, Diagonal, Product

TOLERANCE = 1e-6
# The eigenvalues of a Gram matrix keep to that down to this share of the greatest.
ACCURATE = EPS / TOLERANCE
# Where they fall by STEEP within this share of the modes, a few iterations find the first ones.
SAMPLED, STEEP, ITERATIONS = 1 / 24, 1e-5, 4


def gram_svd(
    matrix: Array, most: int, cut: float, least: float = 0.0
) -> tuple[Product, Array, Product]:
    """U, the singular values and V, for a matrix of rank `most` at most.

    Values below `least`, or below `cut` times the greatest, are left out. A Gram matrix loses the
    small ones, so while it does, the greatest modes are split off and the rest is tried again.
    """
    turns: list[Reflectors] = []
    found = np.zeros(0)
    leading, squares = _dominant(matrix)
    while True:
        if len(squares):
            turn, turned = _split(matrix[len(found) :], leading)
            matrix = np.vstack([matrix[: len(found)], turned]) if len(found) else turned
            turns.append(replace(turn, size=len(matrix)))
            found = np.r_[found, squares]
        inner, vectors, squares = _eigenpairs(matrix[len(found) :], most - len(found))
        floor, lowest = ACCURATE * squares[0], max(least**2, cut**2 * found.max(initial=squares[0]))
        if max(squares[-1], lowest) >= floor:
            break
        # No more than it takes for the next Gram matrix to hold all the rest.
        enough = (squares[-1] - 10 * EPS * squares[0]) / ACCURATE / 2
        squares = squares[squares >= max(floor, enough)]
        leading = inner @ vectors[:, : len(squares)]
    done, values = len(found), np.sqrt(np.r_[found, squares[squares > lowest]])
    last = np.eye(len(matrix), len(values))
    last[done:, done:] = vectors[:, : len(values) - done]
    left = Product(replace(inner, size=len(matrix)), last, is_kept=True)
    return Product(*turns, left), values, Product(matrix.T, left, Diagonal(1 / values))


def _dominant(rows: Array) -> tuple[Array, Array]:
    """The first eigenpairs of the Gram matrix, if they stand far above the rest."""
    shape = rows.shape[1], int(SAMPLED * len(rows))
    images = rows @ np.random.default_rng(0).standard_normal(shape)
    for _ in range(ITERATIONS):
        basis, _ = np.linalg.qr(images)
        seen = rows.T @ basis
        squares, turn = (part[..., ::-1] for part in np.linalg.eigh(seen.T @ seen))
        if squares[-1] >= STEEP * squares[0]:
            return basis[:, :0], squares[:0]
        images = rows @ seen
    errors = np.linalg.norm(images @ turn - basis @ turn * squares, axis=0)
    kept = np.logical_and.accumulate(errors + EPS * squares[0] < TOLERANCE * squares)
    return basis @ turn[:, kept], squares[kept]


def _eigenpairs(rows: Array, count: int) -> tuple[Reflectors, Array, Array]:
    """Of the Gram matrix, from the greatest: the eigenvectors as two factors, and their values."""
    from scipy.linalg import eigh_tridiagonal
    from scipy.linalg.lapack import dsytrd

    gram = (rows @ rows.T).T
    packed, diagonal, beside, scales, _ = dsytrd(gram, 1, BLOCK * len(gram), overwrite_a=True)
    squares, vectors = eigh_tridiagonal(diagonal, beside, lapack_driver="stevd")
    turn = Reflectors.unpacked(packed[1:], scales, len(gram))
    return turn, vectors[:, ::-1][:, :count], squares[::-1][:count]


def _split(rows: Array, leading: Array) -> tuple[Reflectors, Array]:
    """Q and Qᵀ·rows, whose first rows are these modes, and whose others hold nothing of them."""
    # A step of orthogonal iteration, on the rows themselves, takes out the Gram matrix's rounding.
    turn, _ = Reflectors.factored(rows @ (rows.T @ leading))
    turned = turn.T @ rows
    modes, rest = np.split(turned, [leading.shape[1]])
    rest -= (rest @ modes.T / np.vecdot(modes, modes)) @ modes
    return turn, turned
