"""Least squares on nested subspaces, with Helin's norm cut-off."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from regbench.candidates.base import Candidates
from regbench.candidates.nested import NestedPath
from regbench.candidates.truncated import TruncatedPath
from regbench.errors import NotApplicable
from regbench.linalg.compression import compression_of
from regbench.linalg.factorisation import euclidean_factor
from regbench.linalg.modes import Factor
from regbench.linalg.waves import Waves
from regbench.parameters.component import Count, Whole
from regbench.problem.arrays import EPS, Array, Diagonal, column_squares
from regbench.problem.lattice import Lattice
from regbench.problem.problem import Design, Problem
from regbench.regularizers.base import OnFactors, Traits
from regbench.status import Needs


class Projection(OnFactors):
    """Minimum-norm least squares on the first k functions; `lam` reports the dimension k.

    The functions are cosines where the unknowns lie on a grid, and else the unknowns in order.
    """

    lam: Whole | None = None
    dimension: Count | None = None
    cutoff: bool = False
    basis: Literal["auto", "cosine", "columns"] = "auto"

    @property
    def fixed_lam(self) -> float | None:
        return self.dimension or self.lam

    def traits(self) -> Traits:
        needs: Needs = "theory" if self.cutoff else "data"
        return replace(
            super().traits(), needs=needs, subspaces="fixed", qualification=np.inf, colour="#5b3a9e"
        )

    def radii(self, problem: Problem) -> Array | None:
        """For each dimension, the norm past which the estimate is set to 0."""
        if self.cutoff and "cutoff_radii" not in problem.known:
            raise NotApplicable("the cut-off needs the constants of a random_design problem")
        return problem.known["cutoff_radii"] if self.cutoff else None

    def candidates(self, problem: Problem) -> list[Candidates]:
        design = problem.design
        radii = self.radii(problem)
        cosine = self.basis == "cosine" or (self.basis == "auto" and design.space.mesh is not None)
        if isinstance(design.operator, Diagonal) and not cosine:
            return [TruncatedPath(euclidean_factor(design).modes(problem))]
        # Past the rank only a fixed dimension is ever used, so a wide operator needs few functions.
        needed = (
            np.inf
            if self.fixed_lam == 0
            else max(2 * design.operator.shape[0], self.fixed_lam or 0)
        )
        count = int(min(design.space.size, needed))
        factor, functions, seen = design.once(
            ("nested", cosine, count), lambda: _factorise(design, cosine, count)
        )
        modes = factor.modes(problem)
        if radii is not None:
            modes = replace(modes, noiseless=None)
        compression = compression_of(design)
        data, outside = compression.apply(problem.data)
        return [NestedPath(modes, functions, seen, compression.core, data, outside, radii)]


class Tamed(Projection):
    """Least squares on the population's first k modes, or 0 if the sample hardly spans them.

    That is when its least eigenvalue there is below `share` of the population's (Zhang, Wang and
    Lu). `lam` reports k.
    """

    share: Annotated[float, Field(gt=0, lt=1)] = 0.25
    cutoff: Literal[False] = False
    basis: Literal["columns"] = "columns"

    def traits(self) -> Traits:
        return replace(super().traits(), needs="theory", colour="#e7298a")

    def radii(self, problem: Problem) -> Array | None:
        if (least := problem.known.get("least_eigenvalues")) is None:
            raise NotApplicable("it needs the population's spectrum, in the order of the unknowns")
        if isinstance(problem.design.operator, Diagonal):
            return None  # which is the population's own
        core = compression_of(problem.design).core
        # In units of the population's, or the small ones would be lost in rounding.
        normal, radii = core.T @ core / np.sqrt(np.outer(least, least)), np.zeros(len(least))
        for count in range(1, len(least) + 1):
            shifted = normal[:count, :count] - np.diag(
                self.share * least[count - 1] / least[:count]
            )
            radii[count - 1] = np.inf if np.linalg.eigvalsh(shifted)[0] > 0 else 0
        return radii


def _factorise(design: Design, cosine: bool, count: int) -> tuple[Factor, Array, Array]:
    """The factor, the functions, and the indices of those that its modes stand for.

    One QR serves every k, up to the first function whose image is a combination of earlier ones.
    A function that the operator does not see at all gets 0, and is passed over.
    """
    compression, size = compression_of(design), design.space.size
    functions, mesh = np.eye(size, count), design.space.mesh
    if cosine:
        if mesh and not mesh.lattice and mesh.dimension > 1:
            raise NotApplicable("scattered points have no cosines; set basis to columns")
        lattice = Lattice(mesh.lattice.shape if mesh and mesh.lattice else (size,))
        smoothest = np.argsort(lattice.laplacian.round(12), kind="stable")[:count]
        functions = Waves(lattice, smoothest, np.ones(count)) @ np.eye(count)
        functions = functions[mesh.ranks] if mesh and not mesh.lattice else functions
    functions = functions * design.space.explored[:, None]
    images = compression.core @ functions
    rounding = max(design.operator.shape) * EPS * np.linalg.norm(compression.core)
    seen = np.flatnonzero(column_squares(images) > rounding**2)
    if not len(seen):
        raise NotApplicable("the operator sees none of the first functions of the nested basis")
    left, triangle = np.linalg.qr(images[:, seen])
    rank = int(np.logical_and.accumulate(np.abs(np.diag(triangle)) > rounding).sum())
    vectors = functions[:, seen[:rank]] @ np.linalg.inv(triangle[:rank, :rank])
    identity = Diagonal(np.ones(rank))
    factor = Factor(compression, left[:, :rank], np.ones(rank), identity, vectors, vectors)
    return factor, functions, seen[:rank]
