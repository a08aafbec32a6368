"""What each part of `adaptive` is worth, on problems that it was not tuned on."""

import warnings
from collections.abc import Iterator
from typing import Any
from unittest.mock import patch

import numpy as np

import regbench
from benchmarks.measure import table
from benchmarks.untuned import NOISES, Case, cases, geometric_mean, kernels, truths
from regbench.regularizers.adaptive import comparison, features, inquiry, priors

REMOVED = {
    "fractional priors": (priors, "FRACTIONS", ()),
    "Matérn priors": (priors, "MATERN", {}),
    "fading priors": (priors, "FADING", ()),
    "decaying priors": (priors, "DECAYING", ()),
    "focused priors": (priors, "FOCUSED", ()),
    "jumps and spikes": (features, "FREEDOM_EACH", np.inf),
    "their margins": (features, "MARGINS", (0.0, 0.0)),
    "the free trend": (priors, "COARSE_ORDERS", ()),
    "the floor under ρ": (priors, "BARELY_SEEN", 0.0),
    "the uncertainty's charge": (comparison, "CAUTION", 0.0),
    "refitting the weights": (inquiry, "ROUNDS", 0),
    "all noise models": (inquiry, "LEAST_ROWS", np.inf),
}


def model_errors() -> Iterator[Case]:
    """Data with no noise, from a finer grid; and data that the operator made."""
    for name, fine in kernels().items():
        for shape, truth in truths(np.linspace(0, 1, fine.shape[1])).items():
            operator, coarse = 3 * fine[:, 1::3], truth[1::3]
            data = np.c_[fine[:, :-1] @ truth[:-1], operator @ coarse]
            yield Case(name, shape, operator, coarse, data, None)


def barely_seen() -> Iterator[Case]:
    """The shortest lifetimes end before the first echoes, which ring."""
    t, x = 0.2 * np.arange(1, 1501)[:, None], np.linspace(0, 1, 60)
    operator, rng = np.exp(-t / 10 ** (5.5 * x - 2)), np.random.default_rng(7)
    for shape, truth in truths(x).items():
        clean = (operator @ truth)[:, None] * (1 + 0.03 * np.cos(11 * t) * np.exp(-t))
        noise = 0.003 * clean.max() * rng.standard_normal((len(t), 8))
        yield Case("echoes", shape, operator, truth, clean + noise, None)


def errors(group: list[Case]) -> Any:
    found = [case.errors(regbench.solve(case.operator, case.data).solution) for case in group]
    return np.maximum(found, 1e-4)  # so that rounding is not compared


def main() -> None:
    warnings.simplefilter("ignore")
    groups = {noise: list(cases(noise))[::3] for noise in NOISES}
    groups |= {"none": list(model_errors()), "ringing": list(barely_seen())}
    whole, rows = {name: errors(group) for name, group in groups.items()}, []
    for part, change in REMOVED.items():
        with patch.object(*change):
            ratios = [errors(group) / whole[name] for name, group in groups.items()]
        every = np.concatenate([ratio.ravel() for ratio in ratios])
        rows.append([part, *map(geometric_mean, ratios), float(every.min()), float(every.max())])
    headings = ("without", *groups, "least", "greatest")
    table("The error without a part over that with it: geometric means, by noise", headings, rows)


if __name__ == "__main__":
    main()
