"""The `image` family."""

from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from regbench.families.base import Size
from regbench.families.image.operators import coarsened, detectors, point_spread, projection
from regbench.families.image.phantoms import PHANTOMS
from regbench.families.linear import BoundableFamily, Model
from regbench.io.data_file import DataFile
from regbench.parameters.component import Count
from regbench.problem.arrays import Array
from regbench.problem.basis import midpoints

# A phantom's data come from a mesh this many times finer, so that its edges fall inside pixels.
REFINEMENT = 3


class Image(BoundableFamily):
    """A phantom of n × n pixels, or the `picture` in a file; blurred, or seen from `angles` sides.

    `width` is the blur's, in pixels. A file has no finer mesh, so its data are D·φ.
    """

    phantom: Literal["shapes", "blobs", "scene", "stars", "disc"] = "shapes"
    picture: DataFile | None = None
    n: Annotated[Count, Field(ge=4, le=2048)] = 64
    operator: Literal["gaussian", "disc", "motion", "tomography"] = "gaussian"
    width: Annotated[float, Field(ge=0.3, le=30)] = 1.5
    boundary: Literal["periodic", "reflect", "zero"] = "periodic"
    angles: Annotated[Count, Field(le=1000)] = 20

    def size(self) -> Size:
        shape = (self.n, self.n) if self.picture is None else self.picture.image("picture").shape
        pixels = shape[0] * shape[1]
        size = Size(pixels, pixels, seconds=2e-6 * pixels, implicit=True, picture=True)
        if self.operator == "tomography":
            rows, workspace = self.angles * detectors(shape), pixels * (1.5e-3 + 8e-5 * self.angles)
            seconds = size.seconds * self.angles
            return replace(size, rows=rows, seconds=seconds, workspace=workspace, correlated=True)
        return replace(size, has_waves=self.boundary != "zero")

    def model(self, rng: np.random.Generator) -> Model:
        if self.picture is None:
            x = midpoints(2, REFINEMENT * self.n) - 1
            fine, factor = PHANTOMS[self.phantom](x, x[:, None]), REFINEMENT
        else:
            fine, factor = self.picture.image("picture"), 1
        truth = coarsened(fine, factor)
        build = self._projected if self.operator == "tomography" else self._blurred
        operator, clean = build(truth.shape, fine, factor)
        return Model.of_matrix(
            operator, truth.ravel(), clean=clean, shape=truth.shape, bounds=self.bounds
        )

    def _blurred(self, shape: tuple[int, ...], fine: Array, factor: int) -> tuple[Any, Array]:
        from regbench.problem.convolution import ConvolutionOperator

        psf = point_spread(self.operator, factor * self.width)
        blurred = ConvolutionOperator(psf, fine.shape, self.boundary) @ fine.ravel()
        own = ConvolutionOperator(point_spread(self.operator, self.width), shape, self.boundary)
        return own, coarsened(blurred.reshape(fine.shape), factor).ravel()

    def _projected(self, shape: tuple[int, ...], fine: Array, factor: int) -> tuple[Any, Array]:
        from scipy import sparse

        angles, count = np.pi * np.arange(self.angles) / self.angles, detectors(shape)
        clean = [
            projection(fine.shape, angle, count, 1 / factor) @ fine.ravel() for angle in angles
        ]
        rows = sparse.vstack([projection(shape, angle, count) for angle in angles], "csr")
        return rows, np.concatenate(clean)
