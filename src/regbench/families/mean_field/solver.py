"""u_t = ∇·[ν·∇u + u·(K ∗ u)] with zero flux, by the Scharfetter–Gummel scheme."""

from collections.abc import Callable
from functools import reduce
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from regbench.errors import SimulationError
from regbench.families.base import Simulation
from regbench.families.formula import evaluate, formula_in
from regbench.families.mean_field.potential import Potential, offset_distances
from regbench.parameters.component import Count, Positive
from regbench.problem.arrays import Array
from regbench.problem.basis import gauss_measure

Kernel = Callable[[Array], Array]
Mixture = Annotated[
    list[Annotated[list[float], Field(min_length=2, max_length=3)]], Field(min_length=1)
]


def cell_averages(kernel: Kernel, spacing: float, cells: int) -> Array:
    rule = gauss_measure(spacing * np.arange(cells + 1), 16)
    return (kernel(rule.points) * rule.weights).reshape(cells, -1).sum(axis=1) / spacing


class Stepper:
    """One implicit step along each axis in turn, with the velocity taken from the old density."""

    def __init__(
        self, kernel: Kernel, shape: tuple[int, ...], spacing: float, viscosity: float, dt: float
    ) -> None:
        from scipy.linalg.lapack import dgtsv

        self._solve, self.ratio = dgtsv, dt * viscosity / spacing**2
        self.spacing, self.viscosity, self.volume = spacing, viscosity, spacing ** len(shape)
        # In the plane, distances fall between the nodes.
        distances, parts = offset_distances(shape[0], len(shape)), 1 if len(shape) == 1 else 8
        count = int(np.ceil(distances.max() * parts))
        integral = (
            np.r_[0, np.cumsum(cell_averages(kernel, spacing / parts, count))] * spacing / parts
        )
        values = np.interp(distances * parts, np.arange(count + 1), integral)
        self.potential = Potential(values / viscosity, len(shape), spacing)
        # Differenced before the FFT, whose rounding would otherwise be that of the far potential.
        rises = np.array([np.roll(values, -1, axis) - values for axis in range(len(shape))])
        self._peclet = Potential(rises / viscosity, len(shape), spacing)

    def __call__(self, density: Array) -> Array:
        for axis, peclet in enumerate(self._peclet.field(density)):
            rows = density.swapaxes(axis, -1), peclet.swapaxes(axis, -1)[..., :-1]
            density = self._along_rows(*rows).swapaxes(axis, -1)
        return density

    def _along_rows(self, density: Array, peclet: Array) -> Array:
        """All rows as one tridiagonal system, with no flux from the end of one to the next."""
        # Be(−|p|) = Be(|p|) + |p| adds two positive numbers, so neither weight cancels.
        size = np.clip(np.abs(peclet), 1e-300, 700)
        upwind, sides = size / np.expm1(size), np.zeros((2, *density.shape))
        sides[0, ..., :-1] = np.minimum(peclet, 0) - upwind
        sides[1, ..., :-1] = -upwind - np.maximum(peclet, 0)
        below, above = self.ratio * sides.reshape(2, -1)[:, :-1]
        diagonal = np.ones(density.size)
        diagonal[:-1] -= below
        diagonal[1:] -= above
        return self._solve(below, diagonal, above, density.ravel(), True, True, True)[3].reshape(
            density.shape
        )

    def free_energy(self, density: Array) -> float:
        """ν·∫u log u + ½·∫u·(W ∗ u), for the potential W whose differences are the velocity."""
        levels = np.log(np.maximum(density, 1e-300)) + self.potential.field(density) / 2
        return float(self.volume * self.viscosity * np.vdot(density, levels))

    def squeeze(self, density: Array) -> float:
        """The mean rate at which the flow compresses the density."""
        field = self.potential.field(density)
        rates = (
            np.abs(np.diff(field, 2, axis)) * np.delete(density, [0, -1], axis)
            for axis in range(field.ndim)
        )
        return float(sum(map(np.sum, rates)) * self.volume * self.viscosity / self.spacing**2)


class MeanFieldEquation(Simulation):
    """The equation on [−half_width, half_width], or on that square.

    It starts from an equal mixture of normals, each [mean, std] or [mean x, mean y, std].
    """

    kernel: Annotated[str, formula_in("r")]
    viscosity: Positive
    initial: Mixture
    dimension: Literal[1, 2] = 1
    half_width: Positive = 10.0
    duration: Positive = 1.0
    fine_intervals: Annotated[Count, Field(ge=10, le=100_000)] = 3000
    dt: Positive = 2.5e-4
    snapshot_gap: Positive = 0.005

    @model_validator(mode="after")
    def _times_fit(self) -> Self:
        for name, unit in (("snapshot_gap", "dt"), ("duration", "snapshot_gap")):
            ratio = getattr(self, name) / getattr(self, unit)
            if not 0.5 < ratio <= 1e5 or abs(ratio - round(ratio)) > 1e-6:
                raise ValueError(f"{name} must be a whole number of {unit}, from 1 to 100,000")
        if self.snapshots * self.fine_intervals**self.dimension > 1e8:
            raise ValueError("snapshots × fine_intervals^dimension may be 100,000,000 at most")
        if any(len(normal) != self.dimension + 1 for normal in self.initial):
            raise ValueError(f"initial needs {self.dimension} mean(s) and a std for each normal")
        if any(std <= 0 or max(map(abs, means)) > self.half_width for *means, std in self.initial):
            raise ValueError("initial needs means inside the domain, and std > 0")
        return self

    @property
    def snapshots(self) -> int:
        return round(self.duration / self.snapshot_gap) + 1

    @property
    def fine_nodes(self) -> Array:
        return np.linspace(-self.half_width, self.half_width, self.fine_intervals + 1)

    def true_kernel(self, r: Array) -> Array:
        return evaluate(self.kernel, r=r)

    def run(self, kernel: Kernel | None = None) -> Array:
        """(snapshots × nodes), or × nodes² in the plane; under `kernel` or the true one."""
        x, spacing = self.fine_nodes, 2 * self.half_width / self.fine_intervals
        shape = (len(x),) * self.dimension
        step = Stepper(kernel or self.true_kernel, shape, spacing, self.viscosity, self.dt)
        densities, density = np.empty((self.snapshots, *shape)), np.zeros(shape)
        for *means, std in self.initial:
            density += reduce(
                np.multiply.outer, [np.exp(-0.5 * ((x - m) / std) ** 2) / std for m in means]
            )
        densities[0] = density = density / (step.volume * density.sum())
        energy = step.free_energy(density)
        for index in range(1, self.snapshots):
            for _ in range(round(self.snapshot_gap / self.dt)):
                density = step(density)
            densities[index], earlier = density, energy
            energy, time = step.free_energy(density), index * self.snapshot_gap
            self._check(
                step, density, time, energy > earlier + 1e-8 * (abs(earlier) + self.viscosity)
            )
        return densities

    def _check(self, step: Stepper, density: Array, time: float, energy_rose: bool) -> None:
        # The scheme stays positive at any dt, so a step that is too large shows in no other way.
        if energy_rose or not self.dt * step.squeeze(density) < 1:
            raise SimulationError(
                f"dt = {self.dt:g} is too large for this kernel: at t = {time:g} one step "
                + ("raises the free energy" if energy_rose else "cannot follow the flow")
            )
        if step.volume * density.max() > 0.4:
            raise SimulationError(
                f"the density collapsed to a point at t = {time:g}: it blows up, or needs "
                f"more than fine_intervals = {self.fine_intervals}"
            )

    def seconds(self) -> float:
        return 1e-7 * self.dimension * self.fine_intervals**self.dimension * self.duration / self.dt
