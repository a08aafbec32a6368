"""Problems unlike the classic ones: rough truths and awkward operators."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from regbench.families.linear import BoundableFamily, Model
from regbench.parameters.component import Count
from regbench.problem.arrays import Array
from regbench.problem.basis import midpoints

Name = Literal[
    "rough", "steps", "spikes", "chirp", "derivative", "well_conditioned", "rank_deficient",
    "underdetermined", "shuffled", "collinear", "tomography",
]  # fmt: skip


class Holdout(BoundableFamily):
    """Rough, jumping and spiky truths; full-rank, deficient and wide operators; no grid."""

    name: Name = "rough"
    n: Annotated[Count, Field(ge=16, le=2500)] = 81

    def model(self, rng: np.random.Generator) -> Model:
        n, t = self.n, midpoints(1, self.n)
        lag = t[:, None] - t
        blur = np.exp(-0.5 * (lag / 0.03) ** 2)
        wave = 1 + np.sin(7 * t) * np.exp(-t)
        white = rng.standard_normal(n)
        match self.name:
            case "rough":
                operator, truth = blur, np.cumsum(white)
            case "steps":
                operator, truth = 1.0 * (np.abs(lag) < 0.06), white[(6 * t**0.8).astype(int)]
            case "spikes":
                operator, truth = 1 / (1 + (lag / 0.03) ** 2), np.zeros(n)
                truth[rng.choice(n, 5, replace=False)] = rng.uniform(0.5, 2, 5)
            case "chirp":  # Abel's equation
                operator = np.sqrt(np.maximum(lag + 1 / n, 0)) - np.sqrt(np.maximum(lag, 0))
                truth = np.sin(40 * t**2)
            case "derivative":
                operator, truth = np.tri(n) / n, np.abs(t - 0.4) + 0.3 * (t > 0.7)
            case "well_conditioned":
                operator, truth = rng.standard_normal((2 * n, n)), white
            case "rank_deficient":
                operator = rng.standard_normal((2 * n, n // 4)) @ rng.standard_normal((n // 4, n))
                truth = white
            case "underdetermined":
                operator, truth = blur[::3], wave + 0.3 * white
            case "shuffled":
                order = rng.permutation(n)
                operator, truth = blur[:, order], wave[order]
            case "collinear":  # regression on correlated features of unequal scale
                mixing = rng.standard_normal((n, n)) * np.geomspace(1, 1e-4, n)[:, None]
                operator = rng.standard_normal((2 * n, n)) @ mixing * rng.lognormal(0, 0.5, n)
                truth = white
            case "tomography":
                operator, truth = _tomography(int(np.sqrt(n)))
        return Model.of_matrix(operator, truth, bounds=self.bounds)


def _tomography(side: int) -> tuple[Array, Array]:
    """Strips across a square image, from angles within a quarter turn; a disc on a slope."""
    x, y = (axis.ravel() for axis in np.meshgrid(*[midpoints(2, side) - 1] * 2))
    angles, offsets = np.linspace(0, np.pi / 2, side), np.linspace(-1.2, 1.2, side + 3)
    depth = np.outer(np.cos(angles), x) + np.outer(np.sin(angles), y)
    strips = np.maximum(1 - np.abs(depth[:, None] - offsets[:, None]) * side / 2, 0)
    return strips.reshape(-1, side**2), (np.hypot(x - 0.2, y + 0.1) < 0.55) + 0.2 * (1 + x)
