"""u_t = ∂ₓ[ν·u_x + u·(K ∗ u)] with zero flux, by the Scharfetter–Gummel scheme."""

from collections.abc import Callable
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from regbench.errors import SimulationError
from regbench.families.base import Simulation
from regbench.families.formula import evaluate, formula_in
from regbench.parameters.component import Count, Positive
from regbench.problem.arrays import Array
from regbench.problem.basis import gauss_measure

Kernel = Callable[[Array], Array]
Mixture = Annotated[
    list[Annotated[list[float], Field(min_length=2, max_length=2)]], Field(min_length=1)
]


def cell_averages(kernel: Kernel, spacing: float, cells: int) -> Array:
    rule = gauss_measure(spacing * np.arange(cells + 1), 16)
    return (kernel(rule.points) * rule.weights).reshape(cells, -1).sum(axis=1) / spacing


class Stepper:
    """One implicit step, with the velocity taken from the old density."""

    def __init__(self, averages: Array, spacing: float, viscosity: float, dt: float) -> None:
        from scipy import fft, linalg

        self._fft, self._solve = fft, linalg.lapack.dgtsv
        self.faces, self.spacing, self.viscosity = len(averages), spacing, viscosity
        self.ratio = dt * viscosity / spacing**2
        # Long enough that the convolution never wraps round.
        self.length = fft.next_fast_len(2 * self.faces, real=True)
        padding = np.zeros(self.length - 2 * self.faces)
        self.spectrum = fft.rfft(np.r_[averages, padding, -averages[::-1]]) * spacing**2 / viscosity

    def peclet(self, density: Array) -> Array:
        """h·v/ν on the faces."""
        spectrum = self._fft.rfft(density, self.length) * self.spectrum
        return self._fft.irfft(spectrum, self.length)[: self.faces]

    def __call__(self, density: Array) -> Array:
        peclet = self.peclet(density)
        # Be(−|p|) = Be(|p|) + |p| adds two positive numbers, so neither weight cancels.
        size = np.clip(np.abs(peclet), 1e-300, 700)
        upwind = size / np.expm1(size)
        below = -self.ratio * (upwind - np.minimum(peclet, 0))
        above = -self.ratio * (upwind + np.maximum(peclet, 0))
        diagonal = np.ones(len(density))
        diagonal[:-1] -= below
        diagonal[1:] -= above
        return self._solve(below, diagonal, above, density, True, True, True)[3]

    def free_energy(self, density: Array, averages: Array) -> float:
        """ν·∫u log u + ½·∫u·(W ∗ u), for the potential W whose differences are the velocity."""
        potential = self.spacing * np.r_[0, np.cumsum(averages)]
        at_left = self.spacing * potential @ density
        field = at_left + self.viscosity * np.r_[0, np.cumsum(self.peclet(density))]
        entropy = density @ np.log(np.maximum(density, 1e-300))
        return float(self.spacing * (self.viscosity * entropy + density @ field / 2))


class MeanFieldEquation(Simulation):
    """The equation on [−half_width, half_width], from an equal mixture of (mean, std) normals."""

    kernel: Annotated[str, formula_in("r")]
    viscosity: Positive
    initial: Mixture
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
        if self.snapshots * self.fine_intervals > 1e8:
            raise ValueError("snapshots × fine_intervals may be 100,000,000 at most")
        if any(std <= 0 or abs(mean) > self.half_width for mean, std in self.initial):
            raise ValueError("initial needs [mean, std] pairs, inside the domain and with std > 0")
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
        """(snapshots × nodes), under `kernel` or the true one."""
        x, spacing = self.fine_nodes, 2 * self.half_width / self.fine_intervals
        averages = cell_averages(kernel or self.true_kernel, spacing, self.fine_intervals)
        step = Stepper(averages, spacing, self.viscosity, self.dt)
        densities = np.empty((self.snapshots, len(x)))
        density = np.sum([np.exp(-0.5 * ((x - m) / s) ** 2) / s for m, s in self.initial], axis=0)
        densities[0] = density = density / (spacing * density.sum())
        energy = step.free_energy(density, averages)
        for index in range(1, self.snapshots):
            for _ in range(round(self.snapshot_gap / self.dt)):
                density = step(density)
            densities[index], earlier = density, energy
            energy, time = step.free_energy(density, averages), index * self.snapshot_gap
            self._check(
                step, density, time, energy > earlier + 1e-8 * (abs(earlier) + self.viscosity)
            )
        return densities

    def _check(self, step: Stepper, density: Array, time: float, energy_rose: bool) -> None:
        # The scheme stays positive at any dt, so a step that is too large shows in no other way.
        squeeze = (
            self.viscosity / step.spacing * np.abs(np.diff(step.peclet(density))) @ density[1:-1]
        )
        if energy_rose or not self.dt * squeeze < 1:
            raise SimulationError(
                f"dt = {self.dt:g} is too large for this kernel: at t = {time:g} one step "
                + ("raises the free energy" if energy_rose else "cannot follow the flow")
            )
        if step.spacing * density.max() > 0.4:
            raise SimulationError(
                f"the density collapsed to a point at t = {time:g}: it blows up, or needs "
                f"more than fine_intervals = {self.fine_intervals}"
            )

    def seconds(self) -> float:
        return 1e-7 * self.fine_intervals * self.duration / self.dt
