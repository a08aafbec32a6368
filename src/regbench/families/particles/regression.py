"""From trajectories to the reduced rows of the regression for their kernel."""

from collections.abc import Iterable, Iterator
from itertools import batched, chain

import numpy as np

from regbench.errors import SimulationError
from regbench.families.particles.system import BLOCK_ROWS
from regbench.linalg.reduction import RowReducer
from regbench.problem.arrays import Array
from regbench.problem.basis import Basis
from regbench.problem.problem import Design

# A fold's trajectories wait until they have this many positions, which dwarf its factorisation.
GATHERED = 2**17


def regress(blocks: Iterable[Array], gap: float, basis: Basis, folds: int) -> tuple[Design, Array]:
    """The reduced rows and data of blocks of whole trajectories, dealt to the folds in turn."""
    from regbench.families.particles.loops import assemble, assemble_normal

    reducer, gram = RowReducer(folds), np.zeros((basis.size, basis.size))
    settings = gap, basis.radius, basis.pieces
    for dealt in _rounds(blocks, folds):
        pairs, shape = np.zeros_like(gram), dealt[0].shape
        is_sparse = (shape[2] - 1) * (basis.degree + 1) < basis.size / 2
        if is_sparse and reducer.add_normals(
            {f: (assemble_normal(p, *settings, pairs), p[:, 1:].size) for f, p in dealt.items()}
        ):
            gram += pairs
            continue
        add = reducer.add_by_qr if is_sparse else reducer.add
        for fold, paths in dealt.items():
            for own, frames in pieces(paths.shape):
                add(assemble(np.ascontiguousarray(paths[own, frames]), *settings, gram), fold)
    return finished(reducer, gram, basis, shape)


def _rounds(blocks: Iterable[Array], folds: int) -> Iterator[dict[int, Array]]:
    """Trajectories by fold."""
    first = next(blocks := iter(blocks))
    for own in batched(chain([first], blocks), folds * -(-GATHERED // first.size), strict=False):
        yield {fold: np.concatenate(own[fold::folds]) for fold in range(min(folds, len(own)))}


def pieces(shape: tuple[int, ...]) -> Iterator[tuple[slice, slice]]:
    """Trajectories and frames whose rows are few enough to hold; each step lies in one piece."""
    trajectories, times, particles, dimension = shape
    steps = max(BLOCK_ROWS // (particles * dimension), 1)
    count = max(steps // (times - 1), 1)
    for first in range(0, trajectories, count):
        for start in range(0, times - 1, steps):
            yield slice(first, first + count), slice(start, start + steps + 1)


def finished(
    reducer: RowReducer, gram: Array, basis: Basis, shape: tuple[int, ...]
) -> tuple[Design, Array]:
    """`gram` is Σ ψψᵀ over the pairs, and `shape` ends in the particles and the dimension.

    ρ is the law of all pair distances, so its mass on [0, radius] may be below 1.
    """
    particles, observed = shape[-2], reducer.rows / shape[-1]
    if not gram.any() or not observed:
        raise SimulationError(f"no two particles come within radius = {basis.radius:g}")
    gram = (np.diag(gram) if basis.degree == 0 else gram) / (observed * (particles - 1) / 2)
    return reducer.finish(basis.space(gram), observed**-0.5)


def even_block(trajectories: int, rows: int, folds: int) -> int:
    """Trajectories to a block, few enough that the folds get like shares."""
    return max(min(BLOCK_ROWS // rows, trajectories // (4 * folds if folds > 1 else 1)), 1)
