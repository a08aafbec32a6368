"""Problems written after the defaults were tuned, with five kinds of noise.

Only the spacing of the Matérn lengths was changed after seeing them.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from scipy.signal import lfilter

NOISES = ("white", "relative", "counting", "correlated", "local")
DRAWS = 8


@dataclass
class Case:
    kernel: str
    shape: str
    operator: Any
    truth: Any
    data: Any
    sigma: Any  # one for each row, or the covariance

    def errors(self, solutions: Any) -> Any:
        misses = solutions - self.truth[:, None]
        return np.linalg.norm(misses, axis=0) / np.linalg.norm(self.truth)


def kernels() -> dict[str, Any]:
    x, t = np.linspace(0, 1, 70), np.linspace(0, 1, 150)[:, None]
    return {
        "relaxation": np.exp(-30 * t / 10 ** (3 * x - 1.5)),
        "stieltjes": 1 / (1 + 10 ** (5 * t - 4 * x)),
        "scattering": np.sinc(6 * t * (0.2 + x)) ** 2,
        "lorentzian": 1 / (1 + ((t - x) / 0.04) ** 2),
        "sediment": np.where(t >= x, np.exp(-6 * np.abs(t - x)), 0.0)[1:],
    }


def truths(x: Any) -> dict[str, Any]:
    return {
        "peak": np.exp(-(((x - 0.45) / 0.13) ** 2)),
        "pair": np.exp(-(((x - 0.3) / 0.09) ** 2)) + 0.5 * np.exp(-(((x - 0.66) / 0.12) ** 2)),
        "trend": 1 + x + 0.4 * np.sin(7 * x),
        "box": 1.0 * (np.abs(x - 0.5) < 0.2),
    }


def cases(noise: str) -> Iterator[Case]:
    rng = np.random.default_rng(NOISES.index(noise))
    for (kernel, operator), level in product(kernels().items(), (1e-2, 1e-3)):
        for shape, truth in truths(np.linspace(0, 1, operator.shape[1])).items():
            clean, rows = operator @ truth, np.arange(len(operator))
            profile = {
                "relative": clean + 1e-4 * clean.max(),
                "counting": np.sqrt(clean + 1e-4 * clean.max()),
                "local": np.where(abs(rows - 40) < 12, 20.0, 1.0),
            }.get(noise, np.ones(len(rows)))
            sigma = level * profile * np.linalg.norm(clean) / np.linalg.norm(profile)
            draws = rng.standard_normal((len(rows) + 100, DRAWS))
            if noise == "correlated":
                draws = lfilter([np.sqrt(1 - 0.93**2)], [1, -0.93], draws, axis=0)
            data = clean[:, None] + sigma[:, None] * draws[100:]
            if noise == "correlated":
                sigma = sigma[0] ** 2 * 0.93 ** abs(rows[:, None] - rows)
            yield Case(kernel, shape, operator, truth, data, sigma)


def geometric_mean(values: Any) -> float:
    return float(np.exp(np.mean(np.log(values))))
