"""Small-noise analysis of the fractional norms (Lu and Ou; Lang and Lu)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regbench.candidates.filters import TikhonovPath
from regbench.candidates.search import minimise
from regbench.linalg.modes import Modes
from regbench.problem.arrays import Array, Diagonal


class Risk(NamedTuple):
    """The expected squared error at `lam`, and its two parts."""

    lam: Array
    risk: Array
    squared_bias: Array
    variance: Array


class Exponents(NamedTuple):
    """λ* ~ σ^lam and R ~ σ^risk; `margin` is s less the threshold r − (β + 1)/2."""

    lam: float
    risk: float
    margin: float


def exponents(s: float, r: float, beta: float) -> Exponents:
    order = min(2 * r + 1, 2 * s + 2 + beta)
    return Exponents((2 * s + 2) / order, 2 - 2 * beta / order, s - r + (beta + 1) / 2)


def exact_risk(
    spectrum: Array, truth: Array, sigma: float, s: float, lam: Array | float | None = None
) -> Risk:
    """R(λ, s) = Σ (σ²·e^(1+2s) + λ²·c²)/(e^(1+s) + λ)², at `lam` or, without it, at λ*.

    `spectrum` holds the positive e_i, and `truth` the coefficients c_i in the same basis.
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
        variance = sigma**2 * path.variances(positions, identity)
        return Risk(path.lam(positions), bias + variance, bias, variance)

    if lam is not None:
        return at(np.array([path.position(value) for value in np.atleast_1d(lam)]))
    grid = path.grid(0.2)
    return at(minimise(grid, at(grid).risk[:, None], discrete=False).positions)


@dataclass(frozen=True)
class Decay:
    """e_i ≈ exp(−θi) or i^(−θ), and |c_i| ≈ e_i^r."""

    exponential: bool
    theta: float
    r: float

    @property
    def beta(self) -> float:
        return 1.0 if self.exponential else 1 + 1 / self.theta


def estimate_decay(spectrum: Array, truth: Array) -> Decay | None:
    """θ and r by least squares in logarithms; None if the spectrum is too short or too flat.

    Only the leading half of the modes counts: the mesh bends the rest. The decay that leaves the
    smaller residual is taken. A truth on fewer than three modes is infinitely smooth.
    """
    half = len(spectrum) // 2
    if half < 4 or spectrum[half - 1] > 1e-2 * spectrum[0]:
        return None
    index, logs = np.arange(1.0, half + 1), np.log(spectrum[:half])
    exponential, power = (np.polyfit(x, logs, 1, full=True) for x in (index, np.log(index)))
    is_exponential = bool(exponential[1][0] <= power[1][0])
    theta = -float((exponential if is_exponential else power)[0][0])
    sizes = np.abs(truth[:half])
    present = sizes > 1e-9 * np.abs(truth).max()
    r = np.polyfit(logs[present], np.log(sizes[present]), 1)[0] if present.sum() >= 3 else np.inf
    return Decay(is_exponential, theta, float(r))
