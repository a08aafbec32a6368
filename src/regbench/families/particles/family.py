"""Learning the interaction kernel of a particle system from its trajectories."""

from collections.abc import Iterator
from itertools import chain
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from regbench.families.base import Draws, Family, Size, with_defaults
from regbench.families.particles.regression import even_block, regress
from regbench.families.particles.system import BLOCK_ROWS, ParticleSystem
from regbench.parameters.component import Count, Positive
from regbench.problem.basis import Basis, BasisName
from regbench.problem.problem import Picture, Problem

_COMMON = {"dimension": 2, "particles": 6, "box": 2.0, "sigma": 0.1, "dt": 0.01, "observe_every": 1}
MODELS: dict[str, dict[str, Any]] = {
    "opinion": _COMMON
    | {"kernel": "r * where(r < sqrt(0.5), 1, 0.1*(r < 1))", "radius": 2.0, "observations": 100}
    | {"dimension": 1, "particles": 10, "box": 10.0},
    "lennard_jones": _COMMON
    | {"kernel": "(4*max(r, 0.5)**-3 - max(r, 0.5)**-9)/3", "radius": 3.0, "observations": 50}
    | {"dt": 1e-4},
    "smooth": _COMMON | {"kernel": "r*(1 + cos(2*r))", "radius": 2.5, "observations": 5},
}
# Their kernels have a jump or a kink, which the rates for smooth kernels exclude.
ROUGH_MODELS = ("opinion", "lennard_jones")
NUMBA_MB = 260  # while it compiles
FIRST_COORDINATE = "first coordinate of each particle"


class Particles(ParticleSystem, Family):
    """`trajectories` paths of a named model, any of whose settings may be replaced.

    The kernel is a formula in r, and zero beyond `radius`. A path starts uniformly in the `box`
    and is observed every `observe_every` steps of size dt. The basis has
    intervals × trajectories^growth intervals; by default 100, or 20 times a growth.
    """

    model: Literal["opinion", "lennard_jones", "smooth"] = "smooth"
    trajectories: Annotated[Count, Field(le=10_000_000)] = 256
    basis: BasisName = "hats"
    intervals: Annotated[Positive, Field(le=2000)] | None = None
    growth: Annotated[float, Field(ge=0, lt=1)] = 0.0
    degree: Annotated[Count, Field(le=5)] = 3
    folds: Annotated[Count, Field(le=100)] = 5

    vanishing = (*Family.vanishing, "observe_every")

    @model_validator(mode="before")
    @classmethod
    def _published_defaults(cls, values: Any) -> Any:
        return with_defaults(values, "model", "smooth", MODELS)

    @model_validator(mode="after")
    def _basis_is_bounded(self) -> Self:
        if self.functions.intervals > 2000:
            raise ValueError("intervals × trajectories^growth may be 2000 at most")
        return self

    @property
    def functions(self) -> Basis:
        base = self.intervals or (20 if self.growth else 100)
        intervals = max(round(base * self.trajectories**self.growth), 1)
        return Basis.named(self.basis, self.radius, intervals, self.degree)

    def simulation(self) -> ParticleSystem:
        return ParticleSystem(**{name: getattr(self, name) for name in ParticleSystem.model_fields})

    def size(self) -> Size:
        unknowns = self.functions.size
        entries = min(self.particles * (self.functions.degree + 1), unknowns / 5)
        each = 2e-8 * self.pairs * self.observe_every + self.rows * (5e-8 + 5e-10 * entries**2)
        workspace = NUMBA_MB + 8e-6 * (4 * BLOCK_ROWS + 2 * self.folds * unknowns) * unknowns
        rows, seconds = self.folds * (unknowns + 1), self.trajectories * each
        return Size(rows, unknowns, False, seconds, workspace=workspace)

    def problems(self, draws: Draws) -> Iterator[Problem]:
        basis, reference = self.functions, draws.simulated
        scoring = basis.space(basis.gram(reference))
        values, drawn = self.true_kernel(reference.points), self.true_kernel(scoring.drawn_points)
        truth = basis.truth(scoring, reference, values, drawn)
        known = {
            "basis_order": basis.degree + 1,
            "basis_growth": self.growth,
            "steps_per_observation": self.observe_every,
            "kernel_is_rough": self.kernel in (MODELS[m]["kernel"] for m in ROUGH_MODELS),
        }
        noise = self.sigma / np.sqrt(self.gap * self.trajectories * self.rows / self.dimension)
        block = even_block(self.trajectories, self.rows, self.folds)
        for rng in draws.each():
            blocks = self.simulate(self.trajectories, rng, block=block)
            first = next(blocks)
            design, data = regress(chain([first], blocks), self.gap, basis, self.folds)
            times = self.gap * np.arange(self.observations + 1)
            pictures = {
                "trajectory": Picture(times, first[0, :, :20, 0].T.copy(), "time", FIRST_COORDINATE)
            }
            yield Problem(design, data, truth, float(noise), known=known, pictures=pictures)
