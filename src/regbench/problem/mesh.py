"""Where the unknowns sit, and the differences between neighbours."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from regbench.problem.arrays import Array
from regbench.problem.lattice import Lattice

# Steps that differ by less than this share are equal ones, written with few digits.
EVEN = 1e-3


@dataclass(eq=False)
class Mesh:
    """Points on a line or scattered in space; a lattice; or both, if the points form one."""

    grid: Array | None
    lattice: Lattice | None = None

    @cached_property
    def points(self) -> Array:
        """(size × dimension)"""
        if self.grid is not None:
            return self.grid.reshape(len(self.grid), -1)
        assert self.lattice is not None
        return np.indices(self.lattice.shape, float).reshape(self.dimension, -1).T

    @property
    def size(self) -> int:
        return self.lattice.size if self.lattice else len(self.points)

    @property
    def dimension(self) -> int:
        return len(self.lattice.shape) if self.lattice else self.points.shape[1]

    @cached_property
    def order(self) -> Array:
        """Of the points along a line."""
        return np.argsort(self.points[:, 0], kind="stable")

    @cached_property
    def ranks(self) -> Array:
        return np.argsort(self.order, kind="stable")

    @cached_property
    def is_uneven_line(self) -> bool:
        if self.lattice or self.dimension > 1 or self.size < 3:
            return False
        steps = np.diff(self.points[self.order, 0])
        return bool(np.ptp(steps) > EVEN * steps.mean())

    def derivative(self, order: int) -> Any:
        """Sparse P with ‖Pc‖² the integral of the squared derivative, in mean steps.

        On a lattice the second is the Laplacian, which its waves diagonalise.
        """
        if self.lattice:
            gradient = self.lattice.gradient()
            return gradient if order == 1 else (gradient.T @ gradient).tocsr()
        return self._along_line(order) if self.dimension == 1 else self._scattered(order)

    def variation(self) -> tuple[Any, int]:
        """G, and its number of blocks: the total variation sums the norms across those."""
        if self.lattice:
            return self.lattice.gradient(), self.dimension
        if self.dimension == 1:
            return self._between(self.order[:-1], self.order[1:], 1.0), 1
        distances, neighbours = self._neighbours(2 * self.dimension)
        own = np.broadcast_to(neighbours[:, :1], neighbours.shape)
        pairs = np.sort([own[:, 1:].ravel(), neighbours[:, 1:].ravel()], axis=0)
        (starts, ends), firsts = np.unique(pairs, axis=1, return_index=True)
        faces = (distances[:, 1:].ravel()[firsts] / distances[:, 1:].mean()) ** (self.dimension - 1)
        return self._between(starts, ends, faces), 1

    def _between(self, starts: Array, ends: Array, weights: Any) -> Any:
        signs = np.broadcast_to(weights, starts.shape)[:, None] * [-1.0, 1.0]
        return self._stencils(signs, np.c_[starts, ends])

    def _stencils(self, weights: Array, columns: Array) -> Any:
        from scipy import sparse

        rows = np.repeat(np.arange(len(weights)), weights.shape[1])
        return sparse.csr_array(
            (weights.ravel(), (rows, columns.ravel())), (len(weights), self.size)
        )

    def _along_line(self, order: int) -> Any:
        places = self.points[self.order, 0] if self.is_uneven_line else np.arange(float(self.size))
        places = places * ((self.size - 1) / np.ptp(places))
        quotients = self._stencils(np.ones((self.size, 1)), self.order[:, None])
        for _ in range(order):
            steps, places = np.diff(places)[:, None], (places[1:] + places[:-1]) / 2
            quotients = (quotients[1:] - quotients[:-1]).multiply(1 / steps).tocsr()
        return quotients.multiply(np.sqrt(steps)).tocsr()

    def _neighbours(self, count: int) -> tuple[Array, Array]:
        """Each point itself first."""
        from scipy.spatial import KDTree

        return KDTree(self.points).query(self.points, min(count + 1, self.size))

    def _scattered(self, order: int) -> Any:
        """What the polynomials of lower degree leave of each neighbourhood."""
        distances, neighbours = self._neighbours((order + 1) * self.dimension)
        reach = distances[:, 1:].mean(axis=1)[:, None, None]
        offsets = (self.points[neighbours] - self.points[:, None]) / reach
        polynomials = np.dstack([np.ones(neighbours.shape), offsets][:order])
        rest = np.linalg.qr(polynomials, mode="complete")[0][:, :, polynomials.shape[2] :].mT
        weights = rest * (reach / reach.mean()) ** (self.dimension / 2 - order)
        columns = np.broadcast_to(neighbours[:, None], weights.shape)
        return self._stencils(weights.reshape(-1, neighbours.shape[1]), columns)


def lattice_of(points: Array) -> Lattice | None:
    """The lattice that these points are, in C order and with one step along every axis."""
    for coordinates in (points.T, points.T[::-1]):
        shape = tuple(len(np.unique(values)) for values in coordinates)
        if np.prod(shape, dtype=float) == len(points) and min(shape) > 1:
            steps = (
                np.abs(coordinates - coordinates[:, :1]) * (shape[0] - 1) / np.ptp(coordinates[0])
            )
            if np.abs(steps - np.indices(shape).reshape(len(shape), -1)).max() < EVEN:
                return Lattice(shape)
    return None
