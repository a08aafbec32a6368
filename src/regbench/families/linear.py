"""Families with one operator and one truth, whose replicates differ in their noise alone."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, model_validator

from regbench.errors import InputError
from regbench.families.base import Draws, Family, Size
from regbench.linalg.compression import sketch
from regbench.parameters.component import NonNegative
from regbench.problem.arrays import Array, Matrix
from regbench.problem.problem import Design, Picture, Problem, seeded_global_generators
from regbench.problem.space import Truth, exploration_measure
from regbench.problem.unknowns import checked_bounds, described_space

DEFAULT_NSR = 0.01
NEIGHBOUR_CORRELATION = 0.3

Noise = Literal["white", "correlated", "uneven", "heavy"]


@dataclass
class Model:
    """A noiseless problem, as `LinearFamily.model` returns it; `of_matrix` makes one."""

    design: Design
    truth: Truth
    clean: Array
    normal_error: Array | None = None
    known: dict[str, Any] = field(default_factory=dict)
    pictures: dict[str, Picture] = field(default_factory=dict)

    @classmethod
    def of_matrix(
        cls,
        operator: Matrix,
        truth: Array,
        *,
        clean: Array | None = None,
        grid: Array | None = None,
        weights: Array | None = None,
        shape: tuple[int, ...] | None = None,
        free: Any = None,
        bounds: Any = None,
    ) -> Model:
        """Unknowns that are point values, and rows that are independent units.

        Parameters
        ----------
        operator : (m, n) array, sparse matrix, ToeplitzOperator or ConvolutionOperator
        truth : (n,) array
        clean : (m,) array, optional
            The noiseless data, if they come from a finer model than operator·truth.
        grid, shape, free, bounds : optional
            As for `solve`.
        weights : (n,) array, optional
            The exploration measure. The default is ρ_l ∝ Σ_i |operator_il|.
        """
        rows = operator.shape[0]
        clean = operator @ truth if clean is None else clean
        if not np.isfinite(clean).all() or not clean.any():
            raise InputError("truth: its noiseless data must be finite and not all zero")
        gram = exploration_measure(operator) if weights is None else weights / weights.sum()
        space = described_space(gram, operator, grid, shape, free, bounds)
        return cls(Design(operator, space, units=np.arange(rows)), Truth(truth, space.root), clean)


class LinearFamily(Family):
    """Problems with one operator and one truth: define ``model(rng)``, and the noise is added.

    Cases that differ in noise alone share the model, and its factorisations.

    Parameters
    ----------
    sigma : float, optional
        The standard deviation of the noise in one row.
    nsr : float, optional
        Or that, over the RMS of the noiseless data. With neither, it is 0.01.
    noise : {"white", "correlated", "uneven", "heavy"}
    """

    sigma: NonNegative | None = None
    nsr: NonNegative | None = None
    noise: Noise = "white"

    @model_validator(mode="after")
    def _one_noise_level(self) -> Self:
        if self.sigma is not None and self.nsr is not None:
            raise ValueError("give the noise as sigma or as nsr, not both")
        return self

    def model(self, rng: np.random.Generator) -> Model:
        raise NotImplementedError

    def size(self) -> Size:
        operator = self._model(Draws(0, 0, range(0))).design.operator
        rows, unknowns = operator.shape
        if not isinstance(operator, np.ndarray):
            return Size(rows, unknowns, implicit=True)
        return Size(rows, unknowns, low_rank=sketch(operator) is not None)

    def whole_size(self) -> Size:
        size = self.size()
        return replace(size, correlated=size.correlated or self.noise == "correlated")

    def problems(self, draws: Draws) -> Iterator[Problem]:
        model = self._model(draws)
        rows, sigma = len(model.clean), self.sigma
        if sigma is None:
            nsr = DEFAULT_NSR if self.nsr is None else self.nsr
            sigma = nsr * float(np.sqrt(np.mean(model.clean**2)))
        noise = np.array([unit_noise(self.noise, rng, rows) for rng in draws.each()]).T
        data = model.clean[:, None] + sigma * noise
        normal_error = (
            None
            if model.normal_error is None
            else np.tile(model.normal_error[:, None], data.shape[1])
        )
        # The closed-form risk holds for uncorrelated noise of one variance.
        clean = model.clean if self.noise in ("white", "heavy") else None
        yield Problem(
            model.design, data, model.truth, sigma, clean, normal_error, model.known, model.pictures
        )

    def _model(self, draws: Draws) -> Model:
        noiseless = self.model_copy(update={"sigma": None, "nsr": None, "noise": "white"})
        key = noiseless, draws.seed
        for earlier, model in _recent:
            if earlier == key:
                return model
        with seeded_global_generators(draws.seed % 2**32):
            model = self.model(draws.fixed())
        if not isinstance(model, Model):
            raise InputError(f"model() must return a regbench.Model, not {type(model).__name__}")
        _recent[:] = [(key, model), *_recent[:3]]
        return model


def _written_bounds(value: Any) -> Any:
    if not isinstance(value, list | tuple) or len(value) != 2 or any(map(np.ndim, value)):
        raise ValueError("must be a pair [lower, upper], such as [0, .inf]")
    value = [float(side) if side in ("inf", "-inf") else side for side in value]
    try:
        checked_bounds(value, np.zeros(1, dtype=bool))
    except InputError as error:
        raise ValueError(
            str(error).removeprefix("bounds: ").partition(", at unknown")[0]
        ) from error
    return [None if side is None or np.isinf(side) else side for side in value]


class BoundableFamily(LinearFamily):
    """`bounds` is [lower, upper]. It changes no draw, so fits with and without are paired."""

    bounds: Annotated[list[float | None], BeforeValidator(_written_bounds)] | None = None

    def draws(self, seed: int, replicates: range, simulated: Any = None) -> Draws:
        return Family.draws(self.model_copy(update={"bounds": None}), seed, replicates, simulated)


_recent: list[tuple[tuple[LinearFamily, int], Model]] = []


def unit_noise(kind: Noise, rng: np.random.Generator, rows: int) -> Array:
    """Noise whose variance, averaged over the rows, is 1."""
    if kind == "heavy":
        return rng.standard_t(3, rows) / np.sqrt(3)
    if kind == "correlated":
        # A moving average of two, whose neighbours correlate by sin(2·angle)/2.
        angle = np.arcsin(2 * NEIGHBOUR_CORRELATION) / 2
        return np.convolve(rng.standard_normal(rows + 1), [np.cos(angle), np.sin(angle)], "valid")
    noise = rng.standard_normal(rows)
    if kind == "uneven":
        scales = np.linspace(1, 3, rows)
        noise *= scales / np.sqrt(np.mean(scales**2))
    return noise
