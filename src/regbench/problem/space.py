"""The space of the unknown: its L²(ρ) geometry, its derivatives and how to draw its members."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np

from regbench.errors import NotApplicable
from regbench.problem.arrays import EPS, Array, Diagonal, Matrix, cached_runs, column_squares
from regbench.problem.lattice import Lattice
from regbench.problem.mesh import Mesh

ErrorNorm = Literal["rho", "plain"]


class FunctionBasis(Protocol):
    def roughness(self, order: int) -> Array: ...


class Bounds(NamedTuple):
    """For each unknown; infinite where it has none."""

    lower: Array
    upper: Array

    def clip(self, values: Array) -> Array:
        return np.clip(values.T, self.lower, self.upper).T


@dataclass(eq=False)
class Space:
    """Coefficient vectors with the inner product of L²(ρ).

    Parameters
    ----------
    gram : (n, n) or (n,) array
        B, or its diagonal.
    grid : (p,) or (p, d) array, optional
        Where each unknown that is not free sits; None if they are modes, or a lattice says it.
    basis : optional
        The functions that the coefficients multiply; None if they are point values.
    points, density, drawing : arrays, optional
        Where to draw a member, ρ there, and the matrix of its values there.
    lattice : Lattice, optional
        If the unknowns are an image.
    free : array, optional
        The indices of those that are neither penalised nor bounded. Their ρ is 0.
    bounds : Bounds, optional
    """

    gram: Array
    grid: Array | None = None
    basis: FunctionBasis | None = None
    points: Array | None = None
    density: Array | None = None
    drawing: Array | None = None
    lattice: Lattice | None = None
    free: Array | None = None
    bounds: Bounds | None = None

    @property
    def size(self) -> int:
        return len(self.gram)

    @cached_property
    def diagonal(self) -> Array:
        return self.gram if self.gram.ndim == 1 else np.diag(self.gram)

    @cached_property
    def explored(self) -> Array:
        return self.diagonal > 0

    @cached_property
    def estimated(self) -> Array:
        """Which unknowns are explored or free."""
        return self.explored if self.free is None else self.explored | ~self.placed

    @cached_property
    def placed(self) -> Array:
        """Which unknowns are not free."""
        placed = np.ones(self.size, dtype=bool)
        placed[[] if self.free is None else self.free] = False
        return placed

    @cached_property
    def mesh(self) -> Mesh | None:
        is_placed = self.grid is not None or self.lattice
        return Mesh(self.grid, self.lattice) if is_placed else None

    def embedded(self, columns: Any) -> Any:
        """Columns over the mesh, dense or sparse, as columns over all the unknowns."""
        if self.free is None:
            return columns
        from scipy import sparse

        return sparse.eye_array(self.size, format="csc")[:, self.placed] @ columns

    @property
    def free_directions(self) -> Array:
        free = np.flatnonzero(~self.placed)
        return 1.0 * (np.arange(self.size)[:, None] == free)

    @cached_property
    def _roots(self) -> tuple[Matrix, Matrix]:
        scale = np.sqrt(self.diagonal)
        inverse = np.divide(1, scale, out=np.zeros(self.size), where=self.explored)
        if self.gram.ndim == 1:
            return Diagonal(scale), Diagonal(inverse)
        # A unit diagonal first, so that a rarely visited function is not mistaken for rounding.
        values, vectors = np.linalg.eigh(inverse[:, None] * self.gram * inverse)
        kept = values > 16 * self.size * EPS * values[-1]
        roots, vectors = np.sqrt(values[kept]), vectors[:, kept]
        return (vectors * roots).T * scale, inverse[:, None] * vectors / roots

    @cached_property
    def even_weights(self) -> Array:
        """The diagonal of B plus its mean, so that no explored unknown is hidden by a small ρ."""
        return self.diagonal + self.diagonal.mean() * self.explored

    def with_diagonal(self, diagonal: Array) -> Space:
        is_full = self.gram.ndim == 2
        return Space(self.gram + np.diag(diagonal - self.diagonal) if is_full else diagonal)

    @property
    def root(self) -> Matrix:
        """R with RᵀR = B."""
        return self._roots[0]

    @property
    def whitener(self) -> Matrix:
        """L with LᵀBL = I on what ρ explores."""
        return self._roots[1]

    def differentiable(self, order: int) -> Mesh:
        if self.mesh is None:
            raise NotApplicable("the unknowns lie on no grid, so they have no derivative")
        if self.mesh.size <= order:
            raise NotApplicable(f"a derivative of order {order} needs {order + 1} unknowns")
        return self.mesh

    def roughness(self, order: int) -> Matrix:
        """P such that ‖Pc‖² is the penalty on the derivative of this order, over the mesh."""
        mesh = self.differentiable(order)
        return mesh.derivative(order) if self.basis is None else self.basis.roughness(order)

    def drawn(self, coefficients: Array) -> Array:
        """The values at `drawn_points`."""
        return coefficients[self._drawn] if self.drawing is None else self.drawing @ coefficients

    @property
    def is_image(self) -> bool:
        return self.lattice is not None and len(self.lattice.shape) > 1

    def image(self, values: Array) -> Array:
        """Of one member; for a volume, the middle slice along the leading axes."""
        assert self.lattice is not None
        whole = values[self.placed].reshape(self.lattice.shape)
        return whole[tuple(side // 2 for side in whole.shape[:-2])]

    @cached_property
    def _drawn(self) -> Array:
        placed = np.flatnonzero(self.placed)
        return placed[self.mesh.order] if self.mesh and self.mesh.dimension == 1 else placed

    @property
    def drawn_points(self) -> Array:
        """Along a line; unknowns that lie on none are counted."""
        if self.points is not None:
            return self.points
        if self.mesh is None or self.mesh.dimension > 1:
            return np.arange(1.0, len(self._drawn) + 1)
        return self.mesh.points[self.mesh.order, 0]

    @property
    def drawn_density(self) -> Array:
        return self.diagonal[self._drawn] if self.density is None else self.density


@dataclass(eq=False)
class Truth:
    """A true function, as its projection on the unknowns and its distance from them.

    Parameters
    ----------
    coefficients : (n,) array
    root : matrix
        R such that ‖Rc‖ is the norm in which errors are measured; usually ``space.root``.
    distance : float
        The norm of the part that no coefficients can give.
    values : array, optional
        The function at the space's drawn points, if it is not the projection.
    """

    coefficients: Array
    root: Matrix
    distance: float = 0.0
    values: Array | None = None

    @property
    def norm(self) -> float:
        return float(np.hypot(np.linalg.norm(self.root @ self.coefficients), self.distance))

    def errors(self, solutions: Array) -> Array:
        inside = column_squares(self.root @ (solutions - self.coefficients[:, None]))
        return np.sqrt(inside + self.distance**2)

    def unweighted(self, space: Space) -> Truth:
        """The same truth, scored without ρ: by Σc², or by ∫φ² where there is a basis."""
        if space.basis is None or space.drawing is None:
            return replace(self, root=Diagonal(np.ones(space.size)))
        weight = np.sqrt(space.drawn_points[1] - space.drawn_points[0])
        values = space.drawn(self.coefficients) if self.values is None else self.values
        best = np.linalg.lstsq(space.drawing, values)[0]
        distance = weight * float(np.linalg.norm(values - space.drawing @ best))
        return Truth(best, weight * np.linalg.qr(space.drawing, mode="r"), distance, values)


def exploration_measure(operator: Matrix) -> Array:
    """ρ_l ∝ Σ_i |D_il|, with mass 1."""
    if hasattr(operator, "absolute_column_sums"):
        sums = operator.absolute_column_sums()
    elif isinstance(operator, np.ndarray):
        ones = np.ones(len(operator))  # a product is quicker than a sum
        sums = sum(ones[rows] @ abs(operator[rows]) for rows in cached_runs(*operator.shape))
    else:
        sums = np.asarray(abs(operator).sum(axis=0), dtype=float).ravel()
    return sums / sums.sum()
