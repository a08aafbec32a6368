"""Penalties ‖Lc‖², by transformation to standard form (Eldén)."""

from dataclasses import replace
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import PlainSerializer, PlainValidator

from regbench.errors import NotApplicable
from regbench.io.data_file import DataFile
from regbench.linalg.banded import BandedInverse
from regbench.linalg.factorisation import factorise, wave_factor
from regbench.linalg.modes import Factor
from regbench.linalg.shifted import Penalised
from regbench.linalg.splitting import Penalty
from regbench.linalg.waves import Waves
from regbench.parameters.validation import validated
from regbench.problem.arrays import EPS, Array, Matrix, Product, Projector, dense
from regbench.problem.checks import checked_operator
from regbench.problem.mesh import Mesh
from regbench.problem.problem import Design, can_factor
from regbench.problem.space import Space
from regbench.regularizers.base import Traits
from regbench.regularizers.quadratic import Quadratic
from regbench.regularizers.tikhonov import L2


def _has_room(design: Design) -> bool:
    return can_factor(*design.operator.shape) and can_factor(design.space.size, design.space.size)


def _require_room(size: int) -> None:
    if not can_factor(size, size):
        raise NotApplicable(f"a penalty on {size} unknowns is too large to factor")


class H1(Quadratic):
    """The squared first derivative; constants are not penalised."""

    order: ClassVar[int] = 1

    uses_measure = False

    def traits(self) -> Traits:
        return replace(super().traits(), colour="#cc78bc")

    def can_factor(self, design: Design) -> bool:
        return design.has_waves or _has_room(design)

    def factor(self, design: Design) -> Factor:
        return derivative_factor(design, self.order)

    def penalty_on(self, space: Space) -> Penalty:
        return Penalty(Penalised.differences(space, space.roughness(self.order), self.order))


class H2(H1):
    """The squared second derivative, whose straight lines are free; on an image, the Laplacian."""

    order: ClassVar[int] = 2

    def traits(self) -> Traits:
        return replace(super().traits(), colour="#ca9161")


def derivative_factor(design: Design, order: int, quick: bool = False) -> Factor:
    return design.once(
        ("derivative", order, quick), lambda: _derivative_factor(design, order, quick)
    )


def _derivative_factor(design: Design, order: int, quick: bool) -> Factor:
    space = design.space
    mesh = space.differentiable(order)
    if design.has_waves:
        return wave_factor(design, laplacian_deviations(design.operator.lattice, order))
    _require_room(space.size)
    root: Matrix
    if mesh.lattice:
        deviations = np.r_[1, laplacian_deviations(mesh.lattice, order)[1:]]
        waves = dense(Waves(mesh.lattice, np.arange(mesh.size), deviations))
        root, free = waves[:, 1:], waves[:, :1]
    elif mesh.dimension == 1:
        root, free = _along_line(space.roughness(order), mesh)
    else:
        root, free = _standard_form(dense(space.roughness(order)))
    if space.free is not None:
        root, free = space.embedded(dense(root)), space.embedded(free)
    return factorise(design, root, free, quick=quick)


def _along_line(penalty: Matrix, mesh: Mesh) -> tuple[Product, Array]:
    """As `_standard_form`. In the points' order, the penalty is a triangle beside more columns."""
    from scipy import sparse

    (rank, size), penalty = penalty.shape, sparse.csc_array(penalty)[:, mesh.order]
    placed = sparse.eye_array(size, rank, format="csr")[mesh.ranks]
    root = Product(placed, BandedInverse.of(sparse.triu(penalty[:, :rank])))
    last = np.eye(size, size - rank, -rank)[mesh.ranks]
    free, _ = np.linalg.qr(last - root @ penalty[:, rank:].toarray())
    return Product(Projector(free, free), root), free


def laplacian_deviations(lattice: Any, power: float) -> Array:
    """Along the waves, those of the prior whose precision is this power of the Laplacian."""
    with np.errstate(divide="ignore"):
        return lattice.laplacian ** (-power / 2)


def _standard_form(penalty: Array) -> tuple[Array, Array]:
    """A right inverse, and the null space."""
    is_wide = len(penalty) < penalty.shape[1]
    _, values, vectors = np.linalg.svd(penalty, full_matrices=is_wide)
    rank = int((values > max(penalty.shape) * EPS * values.max(initial=0)).sum())
    return vectors[:rank].T / values[:rank], vectors[rank:].T


def _matrix_or_file(value: Any, info: Any) -> Any:
    if isinstance(value, str | dict):
        return validated(DataFile, value, folder=(info.context or {}).get("folder"))
    if value is None or isinstance(value, DataFile):
        return value
    return checked_operator(value, "the matrix")


def _written(value: Any) -> Any:
    if isinstance(value, DataFile):
        return value.model_dump(exclude_none=True)
    return None if value is None else dense(value).tolist()


class Tikhonov(Quadratic):
    """The penalty ‖Lc‖² for L = `penalty`, a matrix or a file; L may have a null space."""

    penalty: Annotated[Any, PlainValidator(_matrix_or_file), PlainSerializer(_written)] = None

    def can_factor(self, design: Design) -> bool:
        return design.is_direct if self.penalty is None else _has_room(design)

    def factor(self, design: Design) -> Factor:
        if self.penalty is None:
            return L2().factor(design)
        # The penalty is kept beside its factor, so that no other object can take its id.
        return design.once(id(self.penalty), lambda: (self._factorise(design), self.penalty))[0]

    def penalty_on(self, space: Space) -> Penalty:
        if self.penalty is None:
            return L2().penalty_on(space)
        matrix = self._matrix(space)
        matrix = matrix if hasattr(matrix, "tocsr") else dense(matrix)
        return Penalty(Penalised.differences(space, matrix, None))

    def _matrix(self, space: Space) -> Matrix:
        """Over the unknowns that are not free."""
        given = self.penalty
        matrix = given.matrix("penalty") if isinstance(given, DataFile) else given
        if matrix.shape[1] == space.placed.sum():
            return matrix
        if matrix.shape[1] != space.size:
            raise NotApplicable(f"penalty: has {matrix.shape[1]} columns for {space.size} unknowns")
        return (matrix if hasattr(matrix, "tocsr") else dense(matrix))[:, space.placed]

    def _factorise(self, design: Design) -> Factor:
        space = design.space
        matrix = self._matrix(space)
        _require_room(space.size)
        return factorise(design, *map(space.embedded, _standard_form(dense(matrix))))
