"""How often the verdict is wrong, on simulated curves whose law is known.

The curves are sums over spectra, written here, and the verdict is not given the exact risk.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from benchmarks.measure import table
from regbench.analysis.rate_fit import fit_rate

Rng = np.random.Generator
# The abscissae, the mean's curve, and its true slope.
Curve = tuple[Any, Any, float]
TOLERANCE, VERDICTS = 0.1, ("agrees", "inconclusive", "differs")


def sweep(rng: Rng) -> Any:
    top = rng.uniform(1, 3)
    return np.logspace(-top, -top - rng.choice([4, 6]), rng.choice([7, 9, 13]))


def clean(rng: Rng) -> Curve:
    x, slope = sweep(rng), rng.uniform(0.2, 1)
    return x, x**slope, slope


def spectrum(rng: Rng, spread: float = 1.0) -> Curve:
    """The least risk of a fractional norm, away from the threshold."""
    while abs((s := rng.choice([0, 0.5, 1, 2])) - (r := rng.choice([0.5, 1, 1.5, 2, 3])) + 1) < 0.3:
        pass
    x, theta = sweep(rng) / 10, rng.uniform(0.5, 4)
    e = np.exp(-theta * np.arange(1, 60 / theta))
    e *= spread ** rng.uniform(-1, 1, len(e))
    damped = 1 / (1 + (e / np.exp(-np.arange(0, 55, 0.1))[:, None]) ** (1 + s))
    risks = (damped**2 @ e ** (2 * r))[:, None] + np.outer((1 - damped) ** 2 @ (1 / e), x**2)
    return x, np.sqrt(risks.min(axis=0)), 1 - 1 / min(2 * r + 1, 2 * s + 3)


def second_power(rng: Rng) -> Curve:
    x, slope = sweep(rng), rng.uniform(0.2, 1)
    return x, x**slope * (1 + rng.uniform(1, 5) * x ** rng.uniform(0.2, 0.6)), slope


def no_power_law(rng: Rng) -> Curve:
    """A power of the logarithm, and a theory that is near its slope somewhere in the range."""
    x, power = sweep(rng), rng.uniform(0.5, 3)
    return x, (-np.log(x)) ** -power, -power / np.log(rng.choice(x))


CURVES: dict[str, Callable[[Rng], Curve]] = {
    "a power law": clean,
    "sparse spectra": spectrum,
    "perturbed spectra": lambda rng: spectrum(rng, spread=3.0),
    "a second power": second_power,
    "heavy tails": clean,
    "no power law": no_power_law,
}


def verdicts(kind: str, runs: int, seed: int = 0) -> Iterator[tuple[str, str]]:
    """For each run: against the true slope, and against one that is a fifth more or less."""
    rng = np.random.default_rng([seed, list(CURVES).index(kind)])
    for _ in range(runs):
        (x, curve, slope), shape = CURVES[kind](rng), rng.choice([1, 40, 200])
        if kind == "heavy tails":
            noise = rng.standard_t(rng.choice([1.5, 2.5]), (len(x), max(shape, 20)))
        else:  # an error sums the noise of a few modes; one draw stands for an exact curve
            noise = np.sqrt(rng.chisquare(3, (len(x), shape))) if shape > 1 else 1
        fit, false = fit_rate(x, curve[:, None] * np.abs(noise)), slope * rng.choice([0.8, 1.2])
        yield fit.verdict(slope, TOLERANCE * slope), fit.verdict(false, TOLERANCE * false)


def main() -> None:
    rows, runs = [], 2000
    for kind in CURVES:
        counts = [Counter(column) for column in zip(*verdicts(kind, runs, seed=1), strict=True)]
        rows.append([kind, *(f"{count[v] / runs:.1%}" for count in counts for v in VERDICTS)])
    headings = [
        f"{theory}: {verdict}" for theory in ("true", "a fifth off") for verdict in VERDICTS
    ]
    table("Verdicts on simulated curves", ("curve", *headings), rows)


if __name__ == "__main__":
    main()
