"""pytikhonov, DeerLab, scikit-image and R's mgcv. `make peers` installs them."""

import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from regbench.errors import NotApplicable
from regbench.peers.sharing import shared
from regbench.problem.arrays import Array

REML = """
suppressMessages(library(mgcv)); given <- commandArgs(TRUE); size <- as.integer(given[2:6])
numbers <- readBin(given[1], "double", 1e9); m <- size[1]; n <- size[2]
A <- matrix(numbers[1:(m * n)], m); y <- numbers[m * n + 1:m]
at <- as.data.frame(matrix(numbers[-(1:(m * n + m))], n))
term <- if (size[3] == 1) s(V1, k = size[4], bs = given[7]) else s(V1, V2, k = size[4])
seconds <- replicate(size[5], {
  started <- Sys.time()
  spline <- smoothCon(term, at, absorb.cons = FALSE)[[1]]; X <- A %*% spline$X
  fit <- if (m > 3000) bam(y ~ X - 1, paraPen = list(X = spline$S), method = "fREML") else
    gam(y ~ X - 1, paraPen = list(X = spline$S), method = "REML")
  solution <<- spline$X %*% coef(fit)
  as.numeric(Sys.time() - started, units = "secs")
})
writeBin(c(min(seconds), solution), given[1])
"""


def _differences(A: Array, grid: Array, order: int) -> tuple[Array, Any]:
    from easygsvd import gsvd

    sides = [len(np.unique(axis)) for axis in grid.reshape(len(grid), -1).T]
    if np.prod(sides) != len(grid):
        raise NotApplicable("the unknowns lie on no lattice")
    unit = np.eye(len(grid)).reshape(*sides, -1)
    blocks = [np.diff(unit, order, axis).reshape(-1, len(grid)) for axis in range(len(sides))]
    penalty = np.vstack(blocks if order else blocks[:1])
    return penalty, gsvd(A, penalty)


def pytikhonov(A: Array, y: Array, grid: Array, bounds: Any, order: int = 2) -> Array:
    """GCV, with differences of this order along each axis."""
    from pytikhonov import TikhonovFamily, gcvmin

    penalty, factors = shared(_differences, A, grid, order)
    return np.clip(gcvmin(TikhonovFamily(A, penalty, y, gsvd=factors))["x_lambdah"], *bounds)


def mgcv(A: Array, y: Array, grid: Array, bounds: Any, basis: str = "tp") -> Array:
    """A spline by REML. On a line, the `basis` "ad" lets its smoothness vary."""
    return np.clip(reml(A, y, grid, basis)[1], *bounds)


def reml(
    A: Array, y: Array, grid: Array, basis: str = "tp", repeats: int = 1
) -> tuple[float, Array]:
    """The least time that the fit took within R, and the solution."""
    points = grid.reshape(len(grid), -1)
    if points.shape[1] > 2:
        raise NotApplicable("it is set up for one or two dimensions")
    size = min(len(grid), len(y) - 1, 60 if points.shape[1] == 1 else 300)
    with tempfile.TemporaryDirectory() as folder:
        file, script = Path(folder, "numbers"), Path(folder, "reml.R")
        np.r_[A.ravel("F"), y, points.ravel("F")].tofile(file)
        script.write_text(REML)
        arguments = map(str, (script, file, *A.shape, points.shape[1], size, repeats, basis))
        done = subprocess.run(["Rscript", *arguments], capture_output=True, text=True, check=False)
        if done.returncode:
            raise ArithmeticError(done.stderr.strip())
        numbers = np.fromfile(file)
    return float(numbers[0]), numbers[1:]


def deerlab(A: Array, y: Array, bounds: Any) -> Array:
    """Its regularised fit of a positive distribution."""
    from deerlab import snlls

    if np.any(bounds[0]) or np.isfinite(bounds[1]).any():
        raise NotApplicable("it is for the bounds (0, ∞)")
    return snlls(y.copy(), A.copy(), lbl=np.zeros(A.shape[1]), reg=True, uq=False).lin


def unsupervised_wiener(A: Array, y: Array, shape: tuple[int, ...], bounds: Any) -> Array:
    from skimage import restoration

    if len(shape) == 2 and A.shape[0] == A.shape[1]:
        psf = np.fft.fftshift(A[:, 0].reshape(shape))
        is_blur = np.allclose(
            np.roll(A[:, 0].reshape(shape), (1, 1), (0, 1)).ravel(), A[:, shape[1] + 1]
        )
        if is_blur:
            found = restoration.unsupervised_wiener(y.reshape(shape), psf, clip=False, rng=0)[0]
            return np.clip(found.ravel(), *bounds)
    raise NotApplicable("it is for a periodic blur of a picture")
