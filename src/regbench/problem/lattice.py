"""Equally spaced unknowns in any dimension, and the real orthonormal waves on them."""

import math
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np

from regbench.problem.arrays import Array


@dataclass(frozen=True)
class Lattice:
    """Its waves are Hartley's if it is periodic, and else the cosines of the DCT-II.

    Either kind diagonalises its Laplacian. Vectors are flat, in C order; one, or a column each.
    """

    shape: tuple[int, ...]
    periodic: bool = False

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def axes(self) -> tuple[int, ...]:
        return tuple(range(-len(self.shape), 0))

    def folded(self, vectors: Array) -> Array:
        return vectors.T.reshape(*vectors.shape[1:], *self.shape)

    def flat(self, pictures: Array) -> Array:
        return pictures.reshape(*pictures.shape[: -len(self.shape)], -1).T

    def analyse(self, vectors: Array, phases: Array | None = None) -> Array:
        """The coefficients of the waves, each turned back by its phase."""
        from scipy import fft

        transform = fft.fftn if self.periodic else fft.dctn
        found = transform(self.folded(vectors), axes=self.axes, norm="ortho")
        if phases is not None:
            found *= phases.conj().reshape(self.shape)
        return self.flat(found.real - found.imag if self.periodic else found)

    def synthesise(self, coefficients: Array) -> Array:
        from scipy import fft

        if self.periodic:
            return self.analyse(coefficients)
        return self.flat(fft.idctn(self.folded(coefficients), axes=self.axes, norm="ortho"))

    def filtered(self, vectors: Array, gains: Array) -> Array:
        """Each wave times its gain."""
        if not self.periodic:
            return self.synthesise((self.analyse(vectors).T * gains).T)
        # Axis by axis: on a small image, rfftn spends longer on its arguments than on its sums.
        spectra = np.fft.rfft(self.folded(vectors))
        for axis in self.axes[:-1]:
            np.fft.fft(spectra, axis=axis, out=spectra)
        spectra *= gains.reshape(self.shape)[..., : spectra.shape[-1]]
        for axis in self.axes[:-1]:
            np.fft.ifft(spectra, axis=axis, out=spectra)
        return self.flat(np.fft.irfft(spectra, self.shape[-1]))

    @cached_property
    def laplacian(self) -> Array:
        """The eigenvalues of GᵀG, for G the `gradient`; the first is the constant's."""
        turn = np.pi if self.periodic else np.pi / 2
        along = [4 * np.sin(turn * np.arange(side) / side) ** 2 for side in self.shape]
        return reduce(np.add.outer, along).ravel()

    def gradient(self) -> Any:
        """Forward differences: a block for each axis, with a row for each unknown."""
        from scipy import sparse

        blocks = []
        for axis, side in enumerate(self.shape):
            here = np.arange(side if self.periodic else side - 1, dtype=np.int32)
            places = np.r_[here, here], np.r_[(here + 1) % side, here]
            along = sparse.csr_array((np.repeat([1.0, -1.0], len(here)), places), (side, side))
            before, after = (
                sparse.eye_array(math.prod(sides))
                for sides in (self.shape[:axis], self.shape[axis + 1 :])
            )
            blocks.append(sparse.kron(sparse.kron(before, along, "csr"), after, "csr"))
        return sparse.vstack(blocks, "csr")
