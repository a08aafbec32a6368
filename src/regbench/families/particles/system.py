"""dX_i = −(1/n)·Σ_j φ(|X_i − X_j|)·(X_i − X_j)/|X_i − X_j| dt + σ dW_i."""

from collections.abc import Callable, Iterator
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from regbench.errors import SimulationError
from regbench.families.base import Simulation
from regbench.families.formula import evaluate, formula_in
from regbench.parameters.component import Count, NonNegative, Positive
from regbench.problem.arrays import Array
from regbench.problem.basis import Measure, midpoints

TABLE_INTERVALS = 2**14
HISTOGRAM_BINS = 2**14
REFERENCE_PAIRS = 4_000_000
# Trajectories are drawn, and dealt to the folds, in blocks of about this many rows.
BLOCK_ROWS = 4096


class ParticleSystem(Simulation):
    """A system and how it is observed. Running it gives ρ from a large independent sample."""

    kernel: Annotated[str, formula_in("r")]
    radius: Positive
    dimension: Annotated[Count, Field(le=100)]
    particles: Annotated[Count, Field(ge=2, le=2000)]
    box: Positive
    sigma: NonNegative
    dt: Positive
    observe_every: Annotated[Count, Field(le=100_000)]
    observations: Annotated[Count, Field(le=100_000)]

    @model_validator(mode="after")
    def _step_is_stable(self) -> Self:
        if self.rows > 5_000_000:
            raise ValueError("observations × particles × dimension may be 5,000,000 at most")
        # Slopes over a twentieth of the range: a jump in φ is no instability.
        values = self.true_kernel(np.linspace(0, self.radius, 401))
        stiffness = np.abs(values[20:] - values[:-20]).max() * 20 / self.radius
        rate = max(stiffness, 4 * np.abs(values).max() / self.radius)
        if self.dt * rate > 1:
            raise ValueError(
                f"dt = {self.dt:g} is too large for this kernel: Euler steps would overshoot; "
                f"take dt below {1 / rate:.2g}"
            )
        return self

    @property
    def gap(self) -> float:
        return self.dt * self.observe_every

    @property
    def rows(self) -> int:
        """Regression rows in one trajectory."""
        return self.observations * self.particles * self.dimension

    @property
    def pairs(self) -> int:
        """Observed pair distances in one trajectory."""
        return self.observations * self.particles * (self.particles - 1) // 2

    def true_kernel(self, r: Array) -> Array:
        return evaluate(self.kernel, r=r)

    def simulate(
        self,
        trajectories: int,
        rng: np.random.Generator,
        kernel: Callable[[Array], Array] | None = None,
        block: int | None = None,
    ) -> Iterator[Array]:
        """Blocks of (trajectory, time, particle, coordinate), under `kernel` or the true one."""
        from regbench.families.particles.loops import advance  # numba is slow to import

        table = (kernel or self.true_kernel)(np.linspace(0, self.radius, TABLE_INTERVALS + 1))
        axes = (0,) * self.dimension
        block = block or max(BLOCK_ROWS // self.rows, 1)
        for first in range(0, trajectories, block):
            shape = min(block, trajectories - first), self.particles, self.dimension
            paths = np.empty((shape[0], self.observations + 1, *shape[1:]))
            paths[:, 0] = rng.uniform(0, self.box, shape)
            advance(paths, table, self.radius, self.dt, self.observe_every, self.sigma, rng, axes)
            if not np.isfinite(paths[:, -1]).all():
                raise SimulationError("the particles left the finite numbers; take a smaller dt")
            yield paths

    def run(self) -> Measure:
        from regbench.families.particles.loops import count_distances

        trajectories = max(REFERENCE_PAIRS // self.pairs, 2000 if self.pairs < 1e5 else 20)
        histogram = np.zeros(HISTOGRAM_BINS)
        for paths in self.simulate(trajectories, np.random.default_rng(2)):
            count_distances(paths, self.radius, histogram, (0,) * self.dimension)
        if not histogram.any():
            raise SimulationError(f"no two particles come within radius = {self.radius:g}")
        weights = histogram / (trajectories * self.pairs)
        return Measure(midpoints(self.radius, HISTOGRAM_BINS), weights)

    def seconds(self) -> float:
        return 3e-8 * self.observe_every * max(REFERENCE_PAIRS, 2000 * self.pairs)
