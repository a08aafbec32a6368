"""The nonlocal wave equation, whose kernel is learned from snapshots."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from regbench.errors import InputError
from regbench.families.base import Size
from regbench.families.formula import evaluate, formula_in
from regbench.families.linear import LinearFamily, Model
from regbench.families.operator.rows import Rows, Samples
from regbench.parameters.component import Count, Positive
from regbench.problem.arrays import Array
from regbench.problem.basis import Basis, BasisName
from regbench.problem.problem import Picture

# The simulation's mesh is this many times finer than the estimator's, and so is its time step.
REFINEMENT = 8


class Wave(LinearFamily):
    """u_tt = ∫ φ(|x − y|)·[u(y) − u(x)] dy + v on a circle of length 2π, by Verlet's method.

    It starts at rest from `waves` random harmonics. u is seen at `nodes` points in `snapshots`
    triples, whose members are dt apart and give u_tt. The noise is that of u_tt − v, and `forcing`
    is v. φ is zero past `reach` steps of the mesh.
    """

    kernel: Annotated[str, formula_in("r")] = "8*exp(-4*r**2) + 3*exp(-30*(r - 0.9)**2)"
    forcing: Annotated[str, formula_in("xt")] = "0"
    nodes: Annotated[Count, Field(ge=8, le=4096)] = 128
    reach: Annotated[Count, Field(ge=2, le=2000)] | None = None
    waves: Annotated[Count, Field(le=2048)] = 40
    snapshots: Annotated[Count, Field(le=1000)] = 10
    duration: Positive = 4.0
    dt: Positive = 0.01
    basis: BasisName = "cells"
    intervals: Count | None = None

    @model_validator(mode="after")
    def _meshes_fit(self) -> Self:
        if 2 * self.cells > self.nodes or (self.intervals or 0) > self.cells:
            raise ValueError("reach may be half of nodes at most, and intervals may be reach")
        if not 2 * self.snapshots <= self.duration / self.dt <= 1e5:
            raise ValueError("duration must be from 2·snapshots to 100,000 times dt")
        return self

    @property
    def cells(self) -> int:
        return self.reach or self.nodes // 4

    @property
    def dx(self) -> float:
        return 2 * np.pi / self.nodes

    @property
    def fine_nodes(self) -> Array:
        return np.arange(REFINEMENT * self.nodes) * (self.dx / REFINEMENT)

    @property
    def _basis(self) -> Basis:
        return Basis.named(self.basis, self.cells * self.dx, self.intervals or self.cells)

    def size(self) -> Size:
        seconds = 3e-6 * self.nodes * self.duration / self.dt
        return Size(self.snapshots * self.nodes, self._basis.size, seconds=seconds)

    def stiffness(self) -> Array:
        """ω² for each harmonic of the fine mesh, by the trapezoid rule."""
        x, count = self.fine_nodes, REFINEMENT * self.cells
        weights = evaluate(self.kernel, r=x[1 : count + 1]) * x[1]
        weights[-1] /= 2
        return 2 * (weights.sum() - np.fft.rfft(np.r_[0, weights], len(x)).real)

    def simulate(self, start: Array) -> Array:
        """(times × fine nodes), dt apart."""
        x, step, stiffness = self.fine_nodes, self.dt / REFINEMENT, self.stiffness()
        if stiffness.min() < -1e-9 * stiffness.max() or stiffness.max() * self.dt**2 > 1:
            raise InputError("kernel: must make every wave oscillate, and slowly enough for dt")
        now = before = np.fft.rfft(start)
        found = [now]
        for index in range(round(self.duration / self.dt)):
            times = self.dt * index + step * np.arange(REFINEMENT)[:, None]
            for count, force in enumerate(np.fft.rfft(evaluate(self.forcing, x=x, t=times))):
                kick = step**2 * (force - stiffness * now) / (1 if index or count else 2)
                before, now = now, 2 * now - before + kick
            found.append(now)
        return np.fft.irfft(found, len(x))

    def model(self, rng: np.random.Generator) -> Model:
        x, harmonics = self.fine_nodes, np.arange(1, self.waves + 1)
        phases = np.outer(x, harmonics) + rng.uniform(0, 2 * np.pi, self.waves)
        u = self.simulate(np.cos(phases) @ (1 / harmonics))
        seen = np.linspace(1, len(u) - 2, self.snapshots).round().astype(int)
        accelerations = (u[seen + 1] - 2 * u[seen] + u[seen - 1]) / self.dt**2
        outputs = accelerations - evaluate(self.forcing, x=x, t=self.dt * seen[:, None])
        margin = REFINEMENT * self.cells
        values = np.pad(u[seen], ((0, 0), (margin, margin)), "wrap")
        samples = Samples(values, 0 * values, self.dx, REFINEMENT)
        basis = self._basis
        rows = Rows("nonlocal", samples, margin + np.arange(0, len(x), REFINEMENT), basis)
        design, measure = rows.design(), rows.measure
        at_points, drawn = (
            evaluate(self.kernel, r=r) for r in (measure.points, design.space.drawn_points)
        )
        picture = Picture(x, u[seen[:4]], "x", "u, from early (light) to late")
        return Model(
            design,
            basis.truth(design.space, measure, at_points, drawn),
            outputs[:, ::REFINEMENT].ravel() * samples.row_weight,
            pictures={"displacement": picture},
        )
