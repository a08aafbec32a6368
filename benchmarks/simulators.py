"""The particle loops against vectorised NumPy, and a mean-field step against its two kernels."""

from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import lapack

from benchmarks.measure import peak_megabytes, seconds, table
from regbench.families.mean_field.family import MeanField
from regbench.families.mean_field.solver import Stepper
from regbench.families.particles.family import Particles
from regbench.families.particles.loops import assemble

KERNELS = {
    "opinion": lambda r: r * np.where(r < 0.5**0.5, 1, 0.1 * (r < 1)),
    "lennard_jones": lambda r: (lambda c: (4 * c - c * c * c) / 3)(np.maximum(r, 0.5) ** -3),
    "smooth": lambda r: r * (1 + np.cos(2 * r)),
}


def numpy_rows(family: Particles) -> None:
    """Simulation and hat rows, vectorised over trajectories and pairs, one step at a time."""
    rng, basis = np.random.default_rng(0), family.functions
    count, n, d = family.trajectories, family.particles, family.dimension
    state = rng.uniform(0, family.box, (count, n, d))
    row = basis.size * np.arange(count * n * d).reshape(count, n, 1, d)
    for _ in range(family.observations):
        offsets = state[:, :, None] - state[:, None]
        r = np.sqrt(np.einsum("mijd,mijd->mij", offsets, offsets))
        units = offsets * ((r < family.radius) / np.where(r > 0, r, np.inf))[..., None]
        place = np.minimum(r / basis.spacing, basis.intervals - 1e-9)[..., None]
        index, share = (row + place.astype(int)).ravel(), place % 1
        size = count * n * d * basis.size
        rows = np.bincount(index, (units * (share - 1) / n).ravel(), size)
        rows -= np.bincount(index + 1, (units * share / n).ravel(), size)
        null_part = -np.einsum("mij,mijd->mid", KERNELS[family.model](r), units) / n
        state = state + family.dt * null_part
        state += family.sigma * family.dt**0.5 * rng.standard_normal(state.shape)


def compiled_rows(family: Particles) -> None:
    basis = family.functions
    gram = np.zeros((basis.size, basis.size))
    for paths in family.simulate(family.trajectories, np.random.default_rng(0)):
        assemble(paths, family.gap, basis.radius, basis.pieces, gram)


def whole(family: Particles, reference: Any) -> None:
    list(family.problems(family.draws(0, range(1), reference)))


def main() -> None:
    rows = []
    for model in KERNELS:
        family = Particles(model=model, trajectories=1024, intervals=60)
        baseline, own = (seconds(partial(f, family), 2) for f in (numpy_rows, compiled_rows))
        reference = family.simulation().run()
        reduced = seconds(partial(whole, family, reference))
        larger = family.model_copy(update={"trajectories": 10_240})
        peaks = [peak_megabytes(partial(whole, each, reference)) for each in (family, larger)]
        rows.append([model, 1e3 * baseline, 1e3 * own, baseline / own, 1e3 * reduced, *peaks])
    headings = (
        "model",
        "NumPy, ms",
        "regbench, ms",
        "ratio",
        "with the reduction, ms",
        "peak MB",
        "at 10 M",
    )
    table("Particle simulation and assembly, M = 1024 and 60 hats", headings, rows)

    rows = []
    for intervals in (300, 3000, 30_000):
        equation, spacing = MeanField(), 20 / intervals
        step = Stepper(
            equation.true_kernel, (intervals + 1,), spacing, equation.viscosity, equation.dt
        )
        density, side = np.exp(-(np.linspace(-10, 10, intervals + 1) ** 2)), -np.ones(intervals)

        def kernels(step: Stepper = step, density: Any = density, side: Any = side) -> None:
            step.potential.field(density)
            lapack.dgtsv(side, density + 3, side, density)

        own, floor = seconds(partial(step, density)), seconds(kernels)
        rows.append([intervals, 1e6 * own, 1e6 * floor, own / floor])
    headings = ("intervals", "step, µs", "convolution and tridiagonal solve, µs", "ratio")
    table("One mean-field step", headings, rows)


if __name__ == "__main__":
    main()
