"""Helin's setting: noisy values of Af at independent random points."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from regbench.families.base import Draws, Family, Size
from regbench.families.formula import evaluate, formula_in
from regbench.families.random_design import constants
from regbench.families.random_design.models import TABLE_POINTS, CosineModel, HaarModel, NestedModel
from regbench.families.random_design.theory import apriori_rule
from regbench.linalg.reduction import RowReducer
from regbench.parameters.component import Count, NonNegative, Positive
from regbench.problem.arrays import Array
from regbench.problem.basis import midpoints
from regbench.problem.problem import Problem
from regbench.problem.space import Space, Truth

DESIGNS = {"uniform": "1", "linear": "0.5 + x"}
TRUTH_MODES = 4096
BLOCK_SAMPLES = 16_384


class RandomDesign(Family):
    """y_n = (Af)(x_n) + sigma·ε_n at `samples` points drawn from the density `design` on [0, 1].

    `cosine`: A scales the j-th cosine by j^(−t/2), t = `ill_posedness`. `integration`: Af = ∫₀ˣ f
    on Haar functions, whose t is measured. The truth attains the source bound of `smoothness` and
    `radius`, or is a `hard` instance of the lower bound. Methods see the first `modes` functions.
    """

    model: Literal["cosine", "integration"] = "cosine"
    samples: Annotated[Count, Field(le=100_000_000)] = 1024
    sigma: NonNegative = 0.1
    smoothness: Annotated[Positive, Field(le=10)] = 1.0
    ill_posedness: Annotated[NonNegative, Field(le=8)] = 1.0
    radius: Positive = 1.0
    design: Annotated[str, formula_in("x", DESIGNS)] = "uniform"
    truth: Literal["source", "hard"] = "source"
    modes: Annotated[Count, Field(ge=4, le=512)] = 64
    folds: Annotated[Count, Field(le=100)] = 5

    @model_validator(mode="after")
    def _design_is_a_density(self) -> Self:
        if (_density(self.design, midpoints(1, 1024)) <= 0).any():
            raise ValueError("design must be positive on (0, 1)")
        if self.model == "integration" and self.ill_posedness != 1:
            raise ValueError("the integration model has its own ill_posedness")
        return self

    def size(self) -> Size:
        seconds = self.samples * self.modes * (1e-8 + 2e-10 * self.modes)
        workspace = 4e-5 * BLOCK_SAMPLES * self.modes
        return Size(self.folds * (self.modes + 1), self.modes, False, seconds, workspace=workspace)

    def problems(self, draws: Draws) -> Iterator[Problem]:
        model = CosineModel(self.ill_posedness) if self.model == "cosine" else HaarModel()
        stability = _stability(model, self.design, self.modes)
        t = self.ill_posedness if self.model == "cosine" else stability.t
        s, radius = self.smoothness, self.radius
        dimension = constants.apriori_dimension(self.samples, self.sigma, s, t, radius)
        smallest = stability.smallest_eigenvalues[int(min(dimension, self.modes)) - 1]
        known = {
            "source_s": s,
            "source_radius": radius,
            "design_t": t,
            "measured_t": stability.t,
            "t_is_measured": self.model != "cosine",
            "measured_d2": stability.d2,
            "apriori_dimension": min(dimension, 1e9),
            "lambda_m": smallest,
            "least_eta": constants.least_tail_probability(self.samples, smallest),
            "apriori_rule": apriori_rule,
            "modes": self.modes,
            "sample_count": self.samples,
            "point_noise": self.sigma,
            "least_eigenvalues": stability.smallest_eigenvalues,
            "cutoff_radii": constants.cutoff_radii(stability, self.sigma, radius),
        }
        if self.model == "cosine" and t > 0:
            # With e_j = j^(−t) and c_j² ~ j^(−2s−1), the rates of every filter are known too.
            known |= {"decay_beta": 1 + 1 / t, "source_r": (2 * s + 1) / (2 * t)}
        if self.model == "cosine" and self.design == "uniform" and self.truth == "source":
            known["lower_bound"] = constants.lower_bound(self.samples, self.sigma, s, t, radius)
        points, nodes = midpoints(1, 256), np.linspace(0, 1, TABLE_POINTS + 1)
        drawing, density = model.functions(points, self.modes), _density(self.design, points)
        space = Space(np.ones(self.modes), points=points, density=density, drawing=drawing)
        cumulative = np.r_[0, np.cumsum(_density(self.design, midpoints(1, TABLE_POINTS)))]
        truth = None
        for rng in draws.each():
            if truth is None or self.truth == "hard":
                coefficients, beyond = self._coefficients(rng, dimension)
                tail = float(np.sqrt(np.sum(coefficients[self.modes :] ** 2) + beyond))
                drawn = np.interp(points, nodes, model.tabulate(coefficients))
                truth = Truth(coefficients[: self.modes], space.root, tail, drawn)
                signal = model.tabulate_image(coefficients)
            reducer = RowReducer(self.folds)
            for first in range(0, self.samples, BLOCK_SAMPLES):
                count = min(BLOCK_SAMPLES, self.samples - first)
                x = np.interp(rng.uniform(0, cumulative[-1], count), cumulative, nodes)
                y = np.interp(x, nodes, signal) + self.sigma * rng.standard_normal(count)
                rows = np.vstack([model.images(x, self.modes).T, y]).T
                for fold, part in enumerate(np.array_split(rows, self.folds)):
                    reducer.add(part, fold)
            design, data = reducer.finish(space, self.samples**-0.5)
            yield Problem(design, data, truth, self.sigma * self.samples**-0.5, known=known)

    def _coefficients(self, rng: np.random.Generator, dimension: float) -> tuple[Array, float]:
        """The truth's first coefficients, and the squared norm of the rest."""
        s = self.smoothness
        if self.truth == "source":
            tails = self.radius**2 * np.arange(1.0, TRUTH_MODES + 2) ** (-2 * s)
            return np.sqrt(-np.diff(tails)), float(tails[-1])
        # Section 5.2: random signs on functions k + 1 … 2k, of norm ε = R₀·(2k)^(−s).
        k = int(min(dimension, TRUTH_MODES // 2))
        coefficients = np.zeros(TRUTH_MODES)
        coefficients[k : 2 * k] = rng.choice([-1.0, 1.0], k) * self.radius * (2 * k) ** -s / k**0.5
        return coefficients, 0.0


def _density(design: str, x: Array) -> Array:
    values = evaluate(DESIGNS.get(design, design), x=x)
    return values / np.abs(values).mean() if values.any() else values


@lru_cache(maxsize=32)
def _stability(model: NestedModel, design: str, modes: int) -> constants.Stability:
    """B_ν by the midpoint rule, on four times the functions that methods see."""
    x = midpoints(1, 64 * 2 ** int(np.ceil(np.log2(modes))))
    weights, gram = _density(design, x) / len(x), np.zeros((modes, 4 * modes))
    for first in range(0, len(x), step := BLOCK_SAMPLES // 4):
        images = model.images(x[first : first + step], 4 * modes)
        gram += (images[:, :modes].T * weights[first : first + step]) @ images
    return constants.measure_stability(gram)
