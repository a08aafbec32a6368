"""Learning the interaction kernel of a mean-field equation from its density."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from regbench.families.base import Draws, Family, Size, with_defaults
from regbench.families.mean_field.losses import Loss, Snapshots
from regbench.families.mean_field.solver import MeanFieldEquation
from regbench.parameters.component import Count, NonNegative
from regbench.problem.arrays import Array
from regbench.problem.basis import Basis, BasisName, Measure, gauss_measure
from regbench.problem.problem import Picture, Problem
from regbench.problem.space import Space, Truth

MODELS: dict[str, dict[str, Any]] = {
    "cubic": {"kernel": "3*r**2", "viscosity": 1.0, "initial": [[-1.0, 0.5], [1.0, 0.5]]},
    "opinion": {
        "kernel": "where(r <= 3, -r, 2*r*(r <= 4))",
        "viscosity": 0.1,
        "initial": [[-2.0, 1.0], [-4.0, 0.5], [2.0, 1.0]],
    },
    "attraction_repulsion": {
        "kernel": "(max(r, 0.05) - max(r, 0.05)**-1.5) * min(r/0.05, 1)",
        "viscosity": 0.01,
        "initial": [[2.0, 0.5], [-3.0, 1.0]],
    },
}
# In the plane, a smaller domain and a shorter time keep a simulation to seconds.
PLANE = {
    "half_width": 4.0, "duration": 0.2, "fine_intervals": 240, "dt": 5e-4, "snapshot_gap": 0.005,
    "intervals": 40,
}  # fmt: skip
PLANE_MODELS: dict[str, dict[str, Any]] = {
    "cubic": {"kernel": "r**2", "viscosity": 0.5},
    "opinion": {"kernel": "where(r <= 1.5, -r, 2*r*(r <= 2.5))", "viscosity": 0.1},
    "attraction_repulsion": {"viscosity": 0.1},
}
PLANE_START = [[-1.0, -0.5, 0.5], [1.0, 0.0, 0.6], [0.0, 1.0, 0.45]]
# The authors' slopes in the mesh size, with splines and an H¹ penalty (Lang and Lu).
PUBLISHED_SLOPES = {"cubic": 1.67, "opinion": 0.60, "attraction_repulsion": 0.27}
GAUSS_POINTS = 16


class MeanField(MeanFieldEquation, Family):
    """A fine simulation of a named model, observed on a mesh of `intervals` cells.

    `nsr` is noise on the density, over its RMS. The basis spans the distances that the data reach,
    with the mesh's cells unless `basis_intervals` is given. Estimate and truth are compared as
    averages over the mesh's cells, or `pointwise`.
    """

    model: Literal["cubic", "opinion", "attraction_repulsion"] = "cubic"
    intervals: Annotated[Count, Field(ge=10, le=6000)] = 200
    loss: Loss = "self_test"
    nsr: NonNegative = 0.0
    basis: BasisName = "cells"
    basis_intervals: Count | None = None
    degree: Annotated[Count, Field(le=5)] = 3
    scoring: Literal["cell_average", "pointwise"] = "cell_average"

    vanishing = (*Family.vanishing, "snapshot_gap")

    @model_validator(mode="before")
    @classmethod
    def _published_defaults(cls, values: Any) -> Any:
        if values.get("dimension") == 2:
            values = (
                PLANE
                | {"initial": PLANE_START}
                | with_defaults(values, "model", "cubic", PLANE_MODELS)
            )
        return with_defaults(values, "model", "cubic", MODELS)

    @model_validator(mode="after")
    def _observed_on_a_coarser_mesh(self) -> Self:
        if self.fine_intervals % self.intervals or self.fine_intervals == self.intervals:
            raise ValueError(f"intervals must be a proper divisor of {self.fine_intervals}")
        return self

    @property
    def reach(self) -> int:
        """The kernel's range in steps: half of the line, or three quarters of the square's side."""
        return self.intervals * (1 + self.dimension) // 4

    def simulation(self) -> MeanFieldEquation:
        shared = MeanFieldEquation.model_fields
        return MeanFieldEquation(**{name: getattr(self, name) for name in shared})

    def size(self) -> Size:
        cells, observed = self.reach, self.snapshots * self.intervals**self.dimension
        seconds = (2e-10 * cells + 1e-7 * (self.dimension - 1)) * observed * cells
        workspace = 8e-6 * (
            2 * self.snapshots * self.fine_intervals**self.dimension + 12 * observed
        )
        return Size(cells + 1, cells, False, seconds, workspace=workspace)

    def problems(self, draws: Draws) -> Iterator[Problem]:
        stride = self.fine_intervals // self.intervals
        densities = draws.simulated[(slice(None), *[slice(None, None, stride)] * self.dimension)]
        spacing = 2 * self.half_width / self.intervals
        clean = Snapshots(densities, spacing, self.snapshot_gap, self.viscosity)
        # Noise reaches every cell, so the range and the scoring come from the clean density.
        masses = clean.exploration(self.reach)
        cells = len(masses)
        intervals = min(self.basis_intervals or cells, cells)
        basis = Basis.named(self.basis, cells * spacing, intervals, self.degree)
        rule = gauss_measure(spacing * np.arange(cells + 1), GAUSS_POINTS)
        averages = _averager(rule, cells) @ basis.values(rule.points)
        truth = self._truth(basis, rule, masses)
        shown = np.linspace(0, self.snapshots - 1, 6).astype(int)
        published = (
            self.kernel == MODELS[self.model]["kernel"] and not self.nsr and self.dimension == 1
        )
        known = {"published_slope": PUBLISHED_SLOPES[self.model]} if published else {}

        problem = None
        for rng in draws.each():
            if self.nsr or problem is None:
                noise = (
                    self.nsr * np.sqrt(np.mean(densities**2)) * rng.standard_normal(densities.shape)
                )
                seen = replace(clean, densities=densities + noise)
                explored = seen.exploration(cells)
                space = _space(basis, averages, np.pad(explored, (0, cells - len(explored))))
                problem = getattr(seen, self.loss)(averages, space)
                if self.nsr:
                    problem.design.operator_noise = seen.operator_noise(self.loss, averages)
                pictures = {
                    "density": Picture(
                        self.fine_nodes[::stride],
                        seen.densities[shown].sum(axis=tuple(range(2, densities.ndim)))
                        * spacing ** (self.dimension - 1),
                        "x",
                        "marginal " * (self.dimension > 1) + "density, from early (light) to late",
                    )
                }
            yield replace(problem, truth=truth, known=known, pictures=pictures)

    def _truth(self, basis: Basis, rule: Measure, masses: Array) -> Truth:
        averager, values = _averager(rule, len(masses)), self.true_kernel(rule.points)
        if self.scoring == "pointwise":
            measure = Measure(rule.points, averager.T @ masses)
            space = basis.space(basis.gram(measure))
            return basis.truth(space, measure, values, self.true_kernel(space.drawn_points))
        averages, values = averager @ basis.values(rule.points), averager @ values
        space = _space(basis, averages, masses)
        best = space.whitener @ (space.whitener.T @ (averages.T @ (masses * values)))
        distance = float(np.sqrt(masses @ (values - averages @ best) ** 2))
        return Truth(best, space.root, distance, self.true_kernel(space.drawn_points))


def _averager(rule: Measure, cells: int) -> Any:
    """The sparse matrix from values at the rule's points to averages over its cells."""
    from scipy import sparse

    weights = rule.weights[:GAUSS_POINTS]
    return sparse.kron(sparse.eye_array(cells), [weights / weights.sum()], format="csr")


def _space(basis: Basis, averages: Any, masses: Array) -> Space:
    gram = averages.T @ averages.multiply(masses[:, None])
    on_mesh = basis.degree == 0 and basis.size == len(masses)
    return basis.space(gram.diagonal() if on_mesh else gram.toarray())
