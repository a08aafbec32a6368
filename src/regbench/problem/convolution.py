"""Convolution in any dimension, applied by FFT and never formed."""

from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np
from scipy import fft
from scipy.sparse.linalg import LinearOperator

from regbench.errors import InputError
from regbench.parameters.validation import suggest
from regbench.problem.arrays import EPS, Array
from regbench.problem.checks import checked_array
from regbench.problem.lattice import Lattice
from regbench.problem.unknowns import checked_shape

Boundary = Literal["periodic", "reflect", "zero"]
MAX_PIXELS = 100_000_000


class ConvolutionOperator(LinearOperator):
    """``scipy.ndimage.convolve(image, psf)`` on flat images, as a SciPy LinearOperator.

    Parameters
    ----------
    psf : array
        The point-spread function, with as many axes as the image. Its centre is at
        ``psf.shape[axis] // 2``.
    shape : int or tuple of int
        Of the image, whose pixels are the unknowns in C order.
    boundary : {"periodic", "reflect", "zero"}
        What lies past the edges: ndimage's modes ``wrap``, ``reflect`` and ``constant``.

    Notes
    -----
    The FFT diagonalises it with periodic edges, and the DCT with reflecting ones if the psf is
    symmetric along each axis. Every filter and rule then works at any size.

    References
    ----------
    P. C. Hansen, J. G. Nagy and D. P. O'Leary, Deblurring Images, SIAM (2006), chapter 4.
    """

    def __init__(self, psf: Any, shape: Any, boundary: Boundary = "periodic") -> None:
        if boundary not in get_args(Boundary):
            choices = suggest(boundary, get_args(Boundary))
            raise InputError(f"boundary: unknown value {boundary!r}; {choices}")
        self.lattice = Lattice(checked_shape(shape), boundary == "periodic")
        if self.lattice.size > MAX_PIXELS:
            raise InputError(f"shape: is past the limit of {MAX_PIXELS:,} pixels")
        self.psf = np.array(checked_array(psf, "psf", (len(self.lattice.shape),)))
        if not self.psf.any():
            raise InputError("psf: is all zero, so the data say nothing of the unknowns")
        self.boundary = boundary
        super().__init__(np.dtype(float), (self.lattice.size,) * 2)

    @cached_property
    def _odd(self) -> Array:
        """The psf with its centre in the middle."""
        return np.pad(self.psf, [(0, 1 - side % 2) for side in self.psf.shape])

    @cached_property
    def eigenvalues(self) -> Array | None:
        """For each of the lattice's waves, if those diagonalise it."""
        psf, shape = self._odd, self.lattice.shape
        if self.boundary == "periodic":
            return fft.fftn(_wrapped(psf, shape)).ravel()
        asymmetry = max(np.abs(psf - np.flip(psf, axis)).max() for axis in range(psf.ndim))
        if self.boundary == "zero" or asymmetry > 64 * EPS * np.abs(psf).max():
            return None
        for axis, side in enumerate(shape):
            mirrored = fft.rfft(_wrapped_along(psf, axis, 2 * side), axis=axis)
            psf = mirrored.real.take(np.arange(side), axis)
        return psf.ravel()

    @cached_property
    def _circulant(self) -> tuple[tuple[int, ...], Array]:
        """A period long enough for the image and its margins, and the psf's spectrum in it."""
        period = self.lattice.shape
        if self.boundary != "periodic":
            sides = np.add(period, self._odd.shape) - 1
            period = tuple(fft.next_fast_len(int(side), real=True) for side in sides)
        return period, fft.rfftn(_wrapped(self._odd, period))

    @cached_property
    def _margins(self) -> list[tuple[int, Array, Array]]:
        """For each axis that reflects: places past the edges, and the pixels that they show."""
        found = []
        for axis, side, width in zip(
            self.lattice.axes, self.lattice.shape, self._odd.shape, strict=True
        ):
            outside = np.r_[-(width // 2) : 0, side : side + width // 2]
            found.append((axis, outside, np.minimum(outside % (2 * side), ~outside % (2 * side))))
        return found if self.boundary == "reflect" else []

    def _apply(self, vectors: Array, is_adjoint: bool) -> Array:
        (period, spectrum), lattice = self._circulant, self.lattice
        inside: Any = (..., *map(slice, lattice.shape))
        padded = np.zeros((*vectors.shape[1:], *period))
        padded[inside] = lattice.folded(np.asarray(vectors))
        for axis, outside, shown in self._margins * (not is_adjoint):
            along = np.moveaxis(padded, axis, 0)
            along[outside] = along[shown]
        spectra = fft.rfftn(padded, axes=lattice.axes)
        spectra *= spectrum.conj() if is_adjoint else spectrum
        padded = fft.irfftn(spectra, period, axes=lattice.axes, overwrite_x=True)
        for axis, outside, shown in self._margins * is_adjoint:
            along = np.moveaxis(padded, axis, 0)
            np.add.at(along, shown, along[outside])
        return lattice.flat(padded[inside])

    def _matmat(self, vectors: Array) -> Array:
        return self._apply(vectors, is_adjoint=False)

    def _rmatmat(self, vectors: Array) -> Array:
        return self._apply(vectors, is_adjoint=True)

    _matvec, _rmatvec = _matmat, _rmatmat

    def absolute_column_sums(self) -> Array:
        if self.eigenvalues is not None:
            return np.full(self.lattice.size, np.abs(self.psf).sum())
        absolute = ConvolutionOperator(np.abs(self.psf), self.lattice.shape, self.boundary)
        sums = absolute.rmatvec(np.ones(self.lattice.size))
        return np.where(sums > 64 * EPS * absolute.psf.sum(), sums, 0)

    def parts(self) -> dict[str, tuple[tuple[str, ...], Any]]:
        """What defines it, for a file."""
        axes = tuple(f"psf_axis_{axis}" for axis in range(self.psf.ndim))
        return {"psf": (axes, self.psf), "boundary": ((), self.boundary)}


def _wrapped(psf: Array, period: tuple[int, ...]) -> Array:
    for axis, length in enumerate(period):
        psf = _wrapped_along(psf, axis, length)
    return psf


def _wrapped_along(psf: Array, axis: int, length: int) -> Array:
    """Wound round a circle, with its centre at 0."""
    along = np.moveaxis(psf, axis, 0)
    wrapped = np.zeros((length, *along.shape[1:]))
    for first in range(0, len(along), length):
        turn = along[first : first + length]
        wrapped[(np.arange(len(turn)) - len(along) // 2) % length] += turn
    return np.moveaxis(wrapped, 0, axis)
