"""The particle loops against vectorised NumPy, and a mean-field step against its two kernels."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from scipy.linalg import lapack

import regbench
from benchmarks.measure import peak_megabytes, seconds, seconds_in_turn, table
from regbench.families.mean_field.family import MeanField
from regbench.families.mean_field.solver import Stepper
from regbench.families.particles.family import Particles
from regbench.families.particles.loops import assemble
from regbench.families.particles.regression import even_block
from regbench.linalg.reduction import by_qr

LAM = 1e-6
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


def blockwise(family: Particles, reference: Any) -> Any:
    """The same rows, each block of them written out and joined to its fold's triangle by QR."""
    [rng], basis = family.draws(0, range(1), reference).each(), family.functions
    gram, folds = np.zeros((basis.size, basis.size)), [np.zeros((0, basis.size + 1))] * family.folds
    block = even_block(family.trajectories, family.rows, family.folds)
    for index, paths in enumerate(family.simulate(family.trajectories, rng, block=block)):
        rows = assemble(paths, family.gap, basis.radius, basis.pieces, gram)
        folds[index % family.folds] = by_qr(folds[index % family.folds], rows)
    stack = np.vstack(folds) * (family.trajectories * family.rows / family.dimension) ** -0.5
    return regbench.solve(stack[:, :-1], stack[:, -1], "l2", lam=LAM).solution


def whole(problems: Iterator[Any]) -> Any:
    """Of the next seed. The truth, which all seeds share, is timed on neither side."""
    return regbench.solve_problem(next(problems), "l2", lam=LAM, single=True).solution


def main() -> None:
    rows = []
    for model, (count, intervals) in product(KERNELS, ((256, 100), (1024, 60), (4096, 100))):
        family = Particles(model=model, trajectories=count, intervals=intervals)
        baseline, own = (seconds(partial(f, family)) for f in (numpy_rows, compiled_rows))
        reference = family.simulation().run()
        problems = family.problems(family.draws(0, range(10_000), reference))
        ways = partial(whole, problems), partial(blockwise, family, reference)
        found, expected = (way() for way in ways)  # before the timing moves on to other seeds
        quick, slow = seconds_in_turn(*ways)
        apart = abs(found - expected).max() / abs(expected).max()
        row = [baseline / own, 1e3 * quick, slow / quick, apart, peak_megabytes(ways[0])]
        rows.append([f"{model}, {count:,}, {intervals}", *row])
    headings = (
        "model, trajectories, hats", "rows: NumPy's time over ours", "seed to estimate, ms",
        "blockwise QR's time over it", "estimates differ by", "peak MB",
    )  # fmt: skip
    table("Particles", headings, rows)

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
