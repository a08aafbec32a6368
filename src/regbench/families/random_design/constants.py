"""The constants of Helin's theorems on projection with a random design."""

import math
from dataclasses import dataclass

import numpy as np

from regbench.problem.arrays import Array


@dataclass(frozen=True)
class Stability:
    """λ_m = λ_min(P_m B_ν P_m) for m = 1, 2, …; its decay t; and the bound D₂."""

    smallest_eigenvalues: Array
    t: float
    d2: float


def measure_stability(normal_rows: Array) -> Stability:
    """From the first rows of B_ν in the nested orthonormal basis; its columns reach further."""
    dimensions = np.arange(1, len(normal_rows) + 1)
    smallest, leaks = [], []
    for m in dimensions:
        block = normal_rows[:m, :m]
        smallest.append(np.linalg.eigvalsh(block)[0])
        leak = np.linalg.solve(block, normal_rows[:m, m:])
        leaks.append(math.sqrt(max(np.linalg.eigvalsh(leak @ leak.T)[-1], 0)))
    late = dimensions > len(dimensions) // 8
    t = -np.polyfit(np.log(dimensions[late]), np.log(smallest)[late], 1)[0]
    return Stability(np.array(smallest), float(t), max(leaks))


def apriori_dimension(samples: int, delta: float, s: float, t: float, radius: float) -> float:
    """m = ⌈(δ/(R₀√N))^(−2/(2s+t+1))⌉; infinite without noise."""
    if delta == 0:
        return math.inf
    return math.ceil((delta / (radius * math.sqrt(samples))) ** (-2 / (2 * s + t + 1)) - 1e-9)


def cutoff_radii(stability: Stability, delta: float, radius: float) -> Array:
    """R = 2√2·δ/λ_m + (2D₂ + 6)·R₀ for each m."""
    noise = 2 * math.sqrt(2) * delta / stability.smallest_eigenvalues
    return noise + (2 * stability.d2 + 6) * radius


def lower_bound(samples: int, delta: float, s: float, t: float, radius: float) -> float:
    """An RMS error that no estimator beats, on average over Gaussian truths at the source bound.

    It is the Bayes risk of the sequence model, which a random design can only raise.
    """
    index = np.arange(1.0, 2**16)
    tails = radius**2 * index ** (-2 * s)
    variances, noise = -np.diff(tails), delta**2 * index[:-1] ** t / samples
    return math.sqrt(np.sum(variances * noise / (variances + noise)) + tails[-1] * (delta > 0))


def least_tail_probability(samples: int, smallest_eigenvalue: float) -> float:
    """The least η that condition (1.8) admits. At 1 or more, theorem 1.2 says nothing."""
    return 8 * math.exp(-math.sqrt(samples) * smallest_eigenvalue / 12)


def tail_bound_shape(
    eta: Array, m: float, samples: float, delta: float, s: float, t: float, radius: float
) -> Array:
    """The bound (1.9) on the 1 − η quantile of the error, with its constant C = 1."""
    noise = delta * (m**t / samples + m ** ((t + 1) / 2) / math.sqrt(samples))
    return radius * m**-s + np.log(8 / eta) * noise
