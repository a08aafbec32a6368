"""The decay of a spectrum and the smoothness of a truth, where a law fits them."""

from dataclasses import dataclass

import numpy as np

from regbench.problem.arrays import Array

# A law fits if its exponent from the first half of the modes is this near that from the second.
STEADY = 0.25
LEAST_MODES = 6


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
    """θ and r by least squares in logarithms; None unless one law holds along the modes.

    Only the leading half of them counts: the mesh bends the rest. A truth on fewer than three
    modes is infinitely smooth.
    """
    half = len(spectrum) // 2
    if half < LEAST_MODES or spectrum[half - 1] > 1e-2 * spectrum[0]:
        return None
    index, logs = np.arange(1.0, half + 1), np.log(spectrum[:half])
    # The first modes are often a plateau, and in log i they would outweigh the rest.
    first = max(half // 5, 1)
    laws = [_steady_slope(x[first:], logs[first:]) for x in (index, np.log(index))]
    (change, slope), is_exponential = min(laws), laws[0] < laws[1]
    sizes = np.abs(truth[:half])
    present = sizes > 1e-9 * np.abs(truth).max()
    r_change, r = (0.0, np.inf)
    if present.sum() >= 3:
        r_change, r = _steady_slope(logs[present], np.log(sizes[present]))
    return Decay(is_exponential, -slope, r) if max(change, r_change) < STEADY else None


def _steady_slope(x: Array, y: Array) -> tuple[float, float]:
    """How much the slope changes between the halves, relatively; and the slope."""
    parts = slice(None), slice(len(x) // 2 + 1), slice((len(x) - 1) // 2, None)
    whole, first, second = (float(np.polyfit(x[part], y[part], 1)[0]) for part in parts)
    return abs(first - second) / abs(whole or 1e-300), whole
