"""Penalties ‖Lc‖², by transformation to standard form (Eldén)."""

from dataclasses import replace
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import PlainSerializer, PlainValidator

from regbench.candidates.base import Candidates
from regbench.candidates.tikhonov import TikhonovPath
from regbench.errors import NotApplicable
from regbench.io.data_file import DataFile
from regbench.linalg.modes import Factor, euclidean_factor, factorise
from regbench.parameters.validation import validated
from regbench.problem.arrays import EPS, Array, dense
from regbench.problem.checks import checked_operator
from regbench.problem.problem import Design, Problem, can_factor
from regbench.regularizers.base import OnFactors, Traits


def _require_room(size: int) -> None:
    if not can_factor(size, size):
        raise NotApplicable(f"a penalty on {size} unknowns is too large to factor")


class H1(OnFactors):
    """The squared first derivative; constants are not penalised."""

    order: ClassVar[int] = 1

    def traits(self) -> Traits:
        return replace(super().traits(), colour="#cc78bc")

    def candidates(self, problem: Problem) -> list[Candidates]:
        factor = derivative_factor(problem.design, self.order)
        return [TikhonovPath(factor.modes(problem), confined=False)]


class H2(H1):
    """The squared second derivative; straight lines are not penalised."""

    order: ClassVar[int] = 2

    def traits(self) -> Traits:
        return replace(super().traits(), colour="#ca9161")


def derivative_factor(design: Design, order: int) -> Factor:
    def compute() -> Factor:
        _require_room(design.space.size)
        # The penalty has full row rank, so one QR gives its null space and a right inverse.
        basis, triangle = np.linalg.qr(design.space.roughness(order).T, mode="complete")
        rank = design.space.size - order
        root = np.linalg.solve(triangle[:rank], basis[:, :rank].T).T
        return factorise(design, root, free=basis[:, rank:])

    return design.once(("derivative", order), compute)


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


class Tikhonov(OnFactors):
    """The penalty ‖Lc‖² for L = `penalty`, a matrix or a file; L may have a null space."""

    penalty: Annotated[Any, PlainValidator(_matrix_or_file), PlainSerializer(_written)] = None

    def candidates(self, problem: Problem) -> list[Candidates]:
        design = problem.design
        if self.penalty is None:
            return [TikhonovPath(euclidean_factor(design).modes(problem), confined=False)]
        # The penalty is kept beside its factor, so that no other object can take its id.
        factor, _ = design.once(id(self.penalty), lambda: (self._factorise(design), self.penalty))
        return [TikhonovPath(factor.modes(problem), confined=False)]

    def _factorise(self, design: Design) -> Factor:
        size, given = design.space.size, self.penalty
        matrix = given.matrix("penalty") if isinstance(given, DataFile) else given
        if matrix.shape[1] != size:
            raise NotApplicable(f"penalty: has {matrix.shape[1]} columns for {size} unknowns")
        _require_room(size)
        penalty: Array = dense(matrix)
        _, values, vectors = np.linalg.svd(penalty, full_matrices=len(penalty) < size)
        rank = int((values > max(penalty.shape) * EPS * values[0]).sum())
        free = vectors[rank:].T if rank < size else None
        return factorise(design, vectors[:rank].T / values[:rank], free)
