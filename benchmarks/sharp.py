"""The default with no hint, on jumps, spikes, smooth truths and noise that is not white.

These problems were written after the search for features was tuned. Data come from a finer mesh.
"""

import warnings
from collections.abc import Iterator
from itertools import product
from typing import Any
from unittest.mock import patch

import numpy as np
from sklearn.linear_model import BayesianRidge

import regbench
from benchmarks.measure import table
from benchmarks.noise import matern_process
from benchmarks.untuned import Case, cases, geometric_mean
from regbench.regularizers.adaptive import features

UNKNOWNS, ROWS, FINE, DRAWS = 90, 120, 9, 5
KINDS = ("jumps", "spikes at the points", "spikes between them", "smooth")


def kernels(u: Any) -> dict[str, Any]:
    t = np.linspace(0, 1, ROWS)[:, None]
    return {
        "airy": np.sinc(14 * (t - u)) ** 2,
        "two-sided decay": np.exp(-np.abs(t - u) / 0.05),
        "diffusion": np.exp(-((t - u) ** 2) / (0.001 + 0.004 * u)),
        "string": np.minimum(t, u) * (1 - np.maximum(t, u)),
        "band": np.cos(np.pi * 22 * t * u),
    }


def truth_of(kind: str, u: Any, rng: np.random.Generator) -> Any:
    count = rng.integers(2, 7)
    places = np.cumsum(rng.uniform(0.5, 1.5, count + 1))
    places, sizes = places[:-1] / places[-1], rng.uniform(0.5, 2, count)
    if kind == "jumps":
        return np.r_[sizes * (-1) ** np.arange(count), 0][np.searchsorted(places, u)]
    if kind == "smooth":
        return np.sum(sizes / np.cosh((u[:, None] - places) * rng.uniform(5, 14)), axis=1) + u
    is_whole = kind == "spikes at the points"
    values = np.zeros(UNKNOWNS if is_whole else len(u))
    values[(places * len(values)).astype(int)] = sizes
    return np.repeat(values, FINE if is_whole else 1)


def sharp_cases(kind: str) -> Iterator[Case]:
    rng, u = np.random.default_rng(KINDS.index(kind)), (np.arange(UNKNOWNS * FINE) + 0.5)
    u /= len(u)
    for (name, fine), level in product(kernels(u).items(), (3e-2, 1e-2, 1e-3)):
        clean = fine @ (truth := truth_of(kind, u, rng))
        noise = level * np.sqrt(np.mean(clean**2)) * rng.standard_normal((ROWS, DRAWS))
        operator, means = fine.reshape(ROWS, -1, FINE).sum(2), truth.reshape(-1, FINE).mean(1)
        yield Case(name, kind, operator, means, clean[:, None] + noise, None)


def named(*method: str) -> Any:
    return lambda case: regbench.solve(case.operator, case.data, *method).solution


def without_features(case: Case) -> Any:
    with patch.object(features, "FREEDOM_EACH", np.inf):
        return named()(case)


def bayesian_ridge(case: Case) -> Any:
    model = BayesianRidge(fit_intercept=False)
    return np.array([model.fit(case.operator, y).coef_ for y in case.data.T]).T


PEERS = {
    "total variation, BIC": named("tv", "bic"),
    "lasso, BIC": named("l1", "bic"),
    "first differences, likelihood": named("h1", "likelihood"),
    "second differences, robust GCV": named("h2", "robust-gcv"),
    "Matérn process": lambda case: matern_process(case, 1.5),
    "BayesianRidge": bayesian_ridge,
    "the default's smooth priors alone": without_features,
}


def main() -> None:
    warnings.simplefilter("ignore")
    groups = {kind: list(sharp_cases(kind)) for kind in KINDS}
    uneven = [c for noise in ("relative", "counting", "correlated") for c in cases(noise)]
    groups["other noise"] = [case for case in uneven if case.shape != "box"][::4]

    def errors(method: Any) -> list[Any]:
        return [np.array([c.errors(method(c)) for c in group]) for group in groups.values()]

    own, rows = errors(named()), []
    for name, peer in PEERS.items():
        pairs = list(zip(own, errors(peer), strict=True))
        ratios = np.array([(geometric_mean(a / b), a.mean() / b.mean()) for a, b in pairs])
        ratios = np.vstack([ratios, np.exp(np.log(ratios).mean(axis=0))])
        rows.append([name, *(f"{geometric:.2g}, {mean:.2g}" for geometric, mean in ratios)])
    title = "The default's error over each peer's: the geometric mean, and the ratio of means"
    table(title, ("peer", *groups, "all"), rows)
    rows = []
    for kind, group in groups.items():
        priors = np.concatenate([regbench.solve(c.operator, c.data).prior for c in group])
        rows.append(
            [kind, *(f"{np.char.startswith(priors, w).mean():.0%}" for w in ("jump", "spike"))]
        )
    table("What the default says that it found", ("truth", "jumps", "spikes"), rows)


if __name__ == "__main__":
    main()
