"""Fredholm integral equations of the first kind."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from regbench.errors import InputError
from regbench.families.base import Size
from regbench.families.formula import evaluate, formula_in
from regbench.families.linear import BoundableFamily, Model
from regbench.linalg.factorisation import weighted_factor
from regbench.parameters.component import Count
from regbench.problem.arrays import Array
from regbench.problem.basis import gauss_measure
from regbench.problem.problem import Design
from regbench.problem.space import Space, exploration_measure

KERNELS = {"laplace": "exp(-x*t)/x**2", "sine": "abs(sin(x*t + 1))/x"}
TRUTHS = {"inside": "", "outside": "x**2"}
GAUSS_POINTS = 4

Interval = Annotated[list[float], Field(min_length=2, max_length=2)]


class Fredholm(BoundableFamily):
    """y(t) = ∫ K(t, x)·φ(x) dx, with φ at `nodes` points and y at `observations` points.

    The truth `inside` is the second eigenfunction; `r` replaces it by one of size (e/e₁)^r along
    every eigenfunction. Data come from Gauss quadrature over the cell round each node;
    with `inverse_crime` they are D·φ, which isolates the noise.
    """

    kernel: Annotated[str, formula_in("tx", KERNELS)] = "laplace"
    truth: Annotated[str, formula_in("x", TRUTHS)] = "inside"
    nodes: Annotated[Count, Field(ge=2)] = 100
    observations: Annotated[Count, Field(ge=2)] = 500
    x_range: Interval = Field(default=[1.0, 5.0])
    t_range: Interval = Field(default=[0.0, 5.0])
    r: Annotated[float, Field(gt=0, le=10)] | None = None
    inverse_crime: bool = False

    @model_validator(mode="after")
    def _formulas_hold_on_the_ranges(self) -> Self:
        for name, (low, high) in (("x_range", self.x_range), ("t_range", self.t_range)):
            if low >= high:
                raise ValueError(f"{name} must rise")
        # A coarse look, to refuse a pole at an end before any job runs.
        x, t = np.array(self.x_range), np.array(self.t_range)
        self._kernel(t, x)
        if self.truth != "inside":
            evaluate(TRUTHS.get(self.truth, self.truth), x=x)
        return self

    def size(self) -> Size:
        seconds, reach = 1e-7 * self.observations * self.nodes, np.outer(self.x_range, self.t_range)
        low_rank = self.kernel == "laplace" and bool(np.ptp(reach) <= 100)
        return Size(self.observations, self.nodes, seconds=seconds, low_rank=low_rank)

    def _kernel(self, t: Array, x: Array) -> Array:
        return evaluate(KERNELS.get(self.kernel, self.kernel), t=t[:, None], x=x)

    def model(self, rng: np.random.Generator) -> Model:
        (left, right), (start, end) = self.x_range, self.t_range
        x, t = np.linspace(left, right, self.nodes), np.linspace(start, end, self.observations)
        dx = x[1] - x[0]
        operator = self._kernel(t, x) * dx
        if not operator.any():
            raise InputError("kernel: is zero on the whole mesh")
        formula = TRUTHS.get(self.truth, self.truth) if self.r is None else ""
        if formula:
            truth = evaluate(formula, x=x)
        else:
            space = Space(exploration_measure(operator))
            factor = weighted_factor(Design(operator, space))
            peaks = np.take_along_axis(factor.vectors, abs(factor.vectors).argmax(axis=0)[None], 0)
            vectors = factor.vectors * np.sign(peaks)
            if vectors.shape[1] < 2:
                raise InputError("truth: 'inside' needs a kernel of rank 2 or more")
            sizes = (factor.singular_values / factor.singular_values[0]) ** (2 * (self.r or 0))
            truth = vectors[:, 1] if self.r is None else vectors @ sizes
        if self.inverse_crime:
            return Model.of_matrix(operator, truth, grid=x, bounds=self.bounds)
        cells = gauss_measure(np.r_[x - dx / 2, right + dx / 2], GAUSS_POINTS)
        # The end cells overhang the range by half a cell, where the formulas need not hold.
        points = np.clip(cells.points, left, right).reshape(-1, GAUSS_POINTS).T
        weights = cells.weights[:GAUSS_POINTS]
        clean = sum(
            weight * self._kernel(t, at) @ (evaluate(formula, x=at) if formula else truth)
            for at, weight in zip(points, weights, strict=True)
        )
        return Model.of_matrix(operator, truth, clean=np.asarray(clean), grid=x, bounds=self.bounds)
