"""Deblurring a long signal, with an operator that is never formed."""

from typing import Annotated

import numpy as np
from pydantic import Field

from regbench.families.base import Size
from regbench.families.formula import evaluate, formula_in
from regbench.families.linear import BoundableFamily, Model
from regbench.parameters.component import Count, Positive
from regbench.problem.basis import midpoints
from regbench.problem.toeplitz import ToeplitzOperator

KERNELS = {"gaussian": "exp(-s**2/2)", "exponential": "exp(-abs(s))", "box": "abs(s) <= 1"}
TRUTHS = {
    "smooth": "exp(-60*(x - 0.3)**2) + 0.6*sin(40*x)*exp(-90*(x - 0.7)**2)",
    "steps": "(x > 0.2) - 0.6*(x > 0.45) + 0.9*(x > 0.6) - 1.3*(x > 0.85)",
}


class Deconvolution(BoundableFamily):
    """y = k ∗ φ at n points of [0, 1]. The kernel is a formula in s, the lag over `width`.

    The data are D·φ: the mesh is far finer than the kernel, so quadrature would change nothing.
    """

    n: Annotated[Count, Field(ge=2)] = 20_000
    width: Positive = 0.02
    kernel: Annotated[str, formula_in("s", KERNELS)] = "gaussian"
    truth: Annotated[str, formula_in("x", TRUTHS)] = "smooth"

    def size(self) -> Size:
        return Size(self.n, self.n, implicit=True)

    def model(self, rng: np.random.Generator) -> Model:
        x, lags = midpoints(1, self.n), np.arange(self.n) / (self.n * self.width)
        kernel = evaluate(KERNELS.get(self.kernel, self.kernel), s=np.array([lags, -lags]))
        # Entries below rounding would only lengthen the FFT.
        kernel[np.abs(kernel) < 1e-17 * np.abs(kernel).max()] = 0
        kernel /= self.n * self.width
        truth = evaluate(TRUTHS.get(self.truth, self.truth), x=x)
        return Model.of_matrix(
            ToeplitzOperator(kernel[0], kernel[1]), truth, grid=x, bounds=self.bounds
        )
