"""Recovering a Toeplitz matrix from its products with a few vectors."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field, model_validator

from regbench.errors import InputError
from regbench.families.base import Size
from regbench.families.formula import evaluate, formula_in
from regbench.families.linear import LinearFamily, Model
from regbench.linalg.factorisation import weighted_factor
from regbench.parameters.component import Count, NonNegative
from regbench.problem.arrays import Array
from regbench.problem.toeplitz import ToeplitzOperator

Vectors = Annotated[list[Annotated[list[float], Field(min_length=2)]], Field(min_length=1)]


class Toeplitz(LinearFamily):
    """f_i = Σ_j φ(i − j)·u_j for `inputs` Gaussian vectors u of length n, or for given `vectors`.

    `truth` is a formula in the lag s and n. With `identifiable`, only its part in the identifiable
    space counts. `model_error` adds ε·Bz to b̄, for a unit vector z outside that space.
    """

    n: Annotated[Count, Field(ge=2)] = 32
    inputs: Count = 2
    vectors: Vectors | None = None
    truth: Annotated[str, formula_in("sn")] = "exp(-8*(s/n - 0.15)**2) * cos(5*s/n)"
    identifiable: bool = False
    model_error: NonNegative = 0.0

    vanishing = (*LinearFamily.vanishing, "model_error")

    @model_validator(mode="before")
    @classmethod
    def _vectors_set_the_sizes(cls, values: Any) -> Any:
        vectors = values.get("vectors")
        if not (isinstance(vectors, list) and vectors and all(type(v) is list for v in vectors)):
            return values
        sizes = {"n": len(vectors[0]), "inputs": len(vectors)}
        if len({len(v) for v in vectors}) > 1 or any(
            values.get(k, v) != v for k, v in sizes.items()
        ):
            raise ValueError("vectors must be `inputs` lists of length n")
        return values | sizes

    def size(self) -> Size:
        return Size(self.inputs * self.n, 2 * self.n - 1, implicit=True)

    def lags_and_operator(self, inputs: Array) -> tuple[Array, ToeplitzOperator]:
        return np.arange(1.0 - self.n, self.n), lag_operator(inputs)

    def model(self, rng: np.random.Generator) -> Model:
        inputs = np.array(self.vectors or rng.standard_normal((self.inputs, self.n)))
        lags, operator = self.lags_and_operator(inputs)
        truth = evaluate(self.truth, s=lags, n=np.array(float(self.n)))
        model = Model.of_matrix(operator, truth, grid=lags)
        model.design.units = np.repeat(np.arange(self.inputs), self.n)
        if not (self.identifiable or self.model_error):
            return model
        vectors, gram = weighted_factor(model.design).vectors, model.design.space.gram
        if self.identifiable:
            model.truth.coefficients = vectors @ (vectors.T @ (gram * truth))
        if self.model_error:
            if vectors.shape[1] == model.design.space.explored.sum():
                raise InputError("model_error: every lag is identifiable; use one input vector")
            direction = rng.standard_normal(len(lags))
            direction -= vectors @ (vectors.T @ (gram * direction))
            model.normal_error = self.model_error * gram * direction / np.sqrt(gram @ direction**2)
        return model


class Hankel(Toeplitz):
    """f_i = Σ_j φ(i + j)·u_j, with the parameters of `toeplitz`; s is i + j."""

    truth: Annotated[str, formula_in("sn")] = "exp(-1.5*s/n) * cos(7*s/n)"

    def lags_and_operator(self, inputs: Array) -> tuple[Array, ToeplitzOperator]:
        return np.arange(2.0 * self.n - 1), lag_operator(inputs[:, ::-1])


def lag_operator(inputs: Array) -> ToeplitzOperator:
    """Row (k, i) holds u^k_(i−s)/√N at lag s = 1 − n … n − 1."""
    count, length = inputs.shape
    row = np.pad(inputs[:, ::-1], ((0, 0), (0, length - 1))) / np.sqrt(count)
    return ToeplitzOperator(np.pad(row[:, :1], ((0, 0), (0, length - 1))), row)
