"""Learning the kernel of an operator from pairs of input and output functions."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from regbench.families.base import Size, with_defaults
from regbench.families.formula import evaluate, formula_in
from regbench.families.linear import LinearFamily, Model
from regbench.families.operator.rows import Kind, Rows, Samples
from regbench.parameters.component import Count, Positive
from regbench.problem.arrays import Array
from regbench.problem.basis import Basis, BasisName, midpoints
from regbench.problem.problem import Picture

# Data use this many quadrature points in each of the estimator's cells.
REFINEMENT = 8
FOURIER_TERMS = 30

# Periodic inputs show these three kinds only the part of φ that is even about ½; cut ones, all.
_EVEN_KINDS = {"functions": 6, "kernel": "sin(4*pi*r) * (r < 0.8)", "cut_off": True}
FOURIER_DEFAULTS: dict[str, dict[str, Any]] = {
    **dict.fromkeys(("nonlocal", "integral", "nonlinear"), _EVEN_KINDS),
    "aggregation": {"kernel": "-2*sin(6*pi*r)**3"},
}
SINE_DEFAULTS = {"functions": 3, "kernel": "sin(4*r)", "radius": 3.0, "dx": 0.025, "cut_off": True}
KERNELS = {"gaussian": "exp(-0.5*((r - 3)/0.75)**2) / (0.75*sqrt(2*pi))"}


class Operator(LinearFamily):
    """f(x) = ∫₀^radius φ(r)·g[u](x, r) dr for `functions` inputs u, on a mesh of size dx.

    Inputs are random cosine series whose terms fall like m^(−input_decay) (`fourier`), or sin kx
    (`sine`). With `cut_off` they vanish outside (−0.5, 0.8) or (−π, π). The basis has the mesh's
    cells unless `intervals` is given.
    """

    kind: Kind = "convolution"
    inputs: Literal["fourier", "sine"] = "fourier"
    functions: Annotated[Count, Field(le=10_000)] = 10
    input_decay: Annotated[float, Field(ge=0, le=8)] = 2.0
    cut_off: bool = False
    kernel: Annotated[str, formula_in("r", KERNELS)] = "sin(2*pi*r)"
    radius: Positive = 1.0
    dx: Annotated[float, Field(ge=1e-5)] = 0.005
    basis: BasisName = "cells"
    intervals: Count | None = None
    degree: Annotated[Count, Field(le=5)] = 3

    @model_validator(mode="before")
    @classmethod
    def _published_defaults(cls, values: Any) -> Any:
        if values.get("inputs") == "sine":
            wide = {"radius": 6.0} if values.get("kernel") == "gaussian" else {}
            return SINE_DEFAULTS | wide | values
        return with_defaults(values, "kind", "convolution", FOURIER_DEFAULTS)

    @model_validator(mode="after")
    def _mesh_fits(self) -> Self:
        if self.cells < 2 or abs(self.cells * self.dx - self.radius) > 1e-9 * self.radius:
            raise ValueError("radius must be a whole number, 2 or more, of steps dx")
        if (self.intervals or 0) > self.cells:
            raise ValueError(f"intervals may not exceed the mesh's {self.cells} cells")
        return self

    @property
    def cells(self) -> int:
        return round(self.radius / self.dx)

    @property
    def _nodes(self) -> range:
        """The observation points, in steps of dx."""
        if self.inputs == "fourier":
            return range(round(1 / self.dx) + 1)
        reach = int((np.pi + self.radius * self.cut_off) / self.dx)
        return range(-reach, reach + 1)

    @property
    def _basis(self) -> Basis:
        return Basis.named(self.basis, self.radius, self.intervals or self.cells, self.degree)

    def size(self) -> Size:
        rows = self.functions * len(self._nodes)
        return Size(rows, self._basis.size, seconds=2e-7 * rows * self.cells)

    def model(self, rng: np.random.Generator) -> Model:
        formula, nodes = KERNELS.get(self.kernel, self.kernel), self._nodes
        per_step = 2 * REFINEMENT
        indices = np.arange(
            (nodes[0] - self.cells) * per_step, (nodes[-1] + self.cells) * per_step + 1
        )
        x = indices * (self.dx / per_step)
        samples = Samples(*self._inputs(rng, x), self.dx, per_step)
        centres = (np.arange(len(nodes)) + self.cells) * per_step

        basis = self._basis
        rows = Rows(self.kind, samples, centres, basis)
        design, measure = rows.design(), rows.measure
        fine = evaluate(formula, r=midpoints(self.radius, self.cells * REFINEMENT))
        outputs = samples.apply(self.kind, centres, fine, REFINEMENT)
        drawn = evaluate(formula, r=design.space.drawn_points)
        truth = basis.truth(design.space, measure, evaluate(formula, r=measure.points), drawn)
        pictures = {
            "input_functions": Picture(
                x[centres], samples.values[:4, centres], "x", "input functions u"
            ),
            "output_functions": Picture(x[centres], outputs[:4], "x", "noiseless outputs f"),
        }
        clean = outputs.ravel() * samples.row_weight
        return Model(design, truth, clean, pictures=pictures)

    def _inputs(self, rng: np.random.Generator, x: Array) -> tuple[Array, Array]:
        """u and u′, both exact, so that no difference is taken across a jump."""
        if self.inputs == "sine":
            k = np.arange(1, self.functions + 1)[:, None]
            values, slopes, inside = np.sin(k * x), k * np.cos(k * x), np.abs(x) < np.pi
        else:
            m = np.arange(1, FOURIER_TERMS + 1)
            amplitudes = rng.standard_normal((self.functions, FOURIER_TERMS))
            is_density = self.kind == "aggregation"
            amplitudes = (np.sign(amplitudes) if is_density else amplitudes) / m**self.input_decay
            phases = 2 * np.pi * np.outer(m, x)
            values = is_density + amplitudes @ np.cos(phases)
            slopes = -(2 * np.pi * m * amplitudes) @ np.sin(phases)
            inside = np.abs(x - 0.15) < 0.65 - 1e-12
        return (values * inside, slopes * inside) if self.cut_off else (values, slopes)
