"""The exact risk of the fractional norms on a diagonal problem."""

from typing import NamedTuple

import numpy as np

from regbench.candidates.search import minimise
from regbench.candidates.tikhonov import TikhonovPath
from regbench.linalg.modes import Modes
from regbench.problem.arrays import Array, Diagonal


class Risk(NamedTuple):
    """The expected squared error at `lam`, and its two parts."""

    lam: Array
    risk: Array
    squared_bias: Array
    variance: Array


def exact_risk(
    spectrum: Array, truth: Array, sigma: float, s: float, lam: Array | float | None = None
) -> Risk:
    """R(λ, s) = Σ (σ²·e^(1+2s) + λ²·c²)/(e^(1+s) + λ)², at `lam` or, without it, at λ*.

    Parameters
    ----------
    spectrum : array
        The positive e_i.
    truth : array
        The coefficients c_i, in the same basis.
    sigma : float
        The standard deviation of the noise in each mode.
    s : float
        The order of the fractional norm: 0 is L²(ρ), and 1 is DARTR.
    lam : float or array, optional

    Returns
    -------
    Risk
        The arrays `lam`, `risk`, `squared_bias` and `variance`.
    """
    singular_values, identity = np.sqrt(spectrum), Diagonal(np.ones(len(spectrum)))
    modes = Modes(
        identity,
        singular_values,
        (singular_values * truth)[:, None],
        np.zeros(1),
        len(singular_values),
    )
    path = TikhonovPath(modes, 1 + s)

    def at(positions: Array) -> Risk:
        bias = path.filters(positions)[1] ** 2 @ np.square(truth)
        variance = sigma**2 * path.noise_gains(positions)
        return Risk(path.lam(positions), bias + variance, bias, variance)

    if lam is not None:
        return at(np.array([path.position(value) for value in np.atleast_1d(lam)]))
    grid = path.grid(0.2)
    return at(minimise(grid, at(grid).risk[:, None], discrete=False).positions)
