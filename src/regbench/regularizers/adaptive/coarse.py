"""A problem on fewer unknowns, the coefficients of splines, so that smooth priors cost no n³."""

from functools import reduce
from typing import Any

import numpy as np

from regbench.problem.arrays import Array, Matrix, cached_runs
from regbench.problem.basis import Basis
from regbench.problem.mesh import Mesh, lattice_of
from regbench.problem.problem import Design
from regbench.problem.space import Space

COARSE_SIZE = 256
# Past this many rows or unknowns they grow fewer, so that memory grows like the root of the size.
COARSE_REACH = 60_000


def coarse(design: Design) -> tuple[Design, Any]:
    """The design on which smooth priors are factored, and the map from its unknowns, or None."""
    if design.space.mesh is None or design.space.mesh.size <= COARSE_SIZE:
        return design, None
    return design.once("coarse", lambda: _coarse(design))


def coarse_size(rows: int, unknowns: int) -> int:
    return max(int(COARSE_SIZE * min(COARSE_REACH / max(rows, unknowns), 1) ** 0.5), 16)


def _coarse(design: Design) -> tuple[Design, Any]:
    from scipy import sparse

    space = design.space
    splines, places = _splines(space.differentiable(1), coarse_size(*design.operator.shape))
    lift = sparse.hstack([space.embedded(splines), sparse.csr_array(space.free_directions)])
    lift = lift.multiply(space.estimated[:, None]).tocsc()
    own = Space(
        lift.T @ space.diagonal,
        places,
        lattice=lattice_of(places) if places.ndim == 2 else None,
        free=None if space.free is None else np.arange(len(places), lift.shape[1]),
    )
    return Design(images_of(design.operator, lift), own, design.rows), lift


def images_of(operator: Matrix, columns: Any) -> Array:
    """operator·columns; one at a time, unless it is an array, which bounds the memory."""
    if isinstance(operator, np.ndarray) and isinstance(columns, np.ndarray):
        return operator @ columns
    if isinstance(operator, np.ndarray):  # of which SciPy makes a transposed copy
        runs = cached_runs(len(operator), operator.shape[1], least=8)
        return np.vstack([operator[rows] @ columns for rows in runs])
    images = np.empty((operator.shape[0], columns.shape[1]), order="F")
    for index, unit in enumerate(np.eye(columns.shape[1])):
        images[:, index] = operator @ (columns @ unit)
    return images


def _splines(mesh: Mesh, size: int) -> tuple[Any, Array]:
    """Products of B-splines at the mesh's points, and where each is centred."""
    if mesh.dimension == 1:
        # Knots follow the points, however those are spaced.
        values, centres = _along(mesh.ranks, size)
        return values, np.interp(centres, np.arange(mesh.size), mesh.points[mesh.order, 0])
    extents = np.ptp(mesh.points, axis=0)
    step, counts = extents.max(), np.ones(mesh.dimension)
    while np.prod(finer := np.round(extents / (step := 0.97 * step)) + 1) <= size:
        counts = finer
    parts = [_along(axis, int(count)) for axis, count in zip(mesh.points.T, counts, strict=True)]
    places = np.meshgrid(*(centres for _, centres in parts), indexing="ij")
    return reduce(_products, (values for values, _ in parts)), np.reshape(
        places, (len(parts), -1)
    ).T


def _along(places: Array, count: int) -> tuple[Any, Array]:
    degree = min(count - 1, 3)
    basis, extent = Basis(1.0, count - degree, degree), np.ptp(places) or 1.0
    # Greville's points, so that lines stay lines.
    centres = np.convolve(basis.knots[1:-1], np.ones(degree) / degree, "valid") if degree else [0.5]
    return basis.values((places - places.min()) / extent), places.min() + extent * np.array(centres)


def _products(first: Any, second: Any) -> Any:
    from scipy import sparse

    wide = sparse.kron(first, np.ones((1, second.shape[1])), "csr")
    return wide.multiply(sparse.hstack([second] * first.shape[1], "csr")).tocsr()
