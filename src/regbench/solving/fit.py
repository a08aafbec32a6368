"""The result of `solve`."""

import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from regbench.errors import InputError
from regbench.linalg.factorisation import weighted_factor
from regbench.problem.arrays import Array, column_squares
from regbench.problem.problem import Problem
from regbench.regularizers.adaptive.posterior import BAND_QUANTILE
from regbench.solving.estimates import Curve, Estimates
from regbench.status import STATUS_NAMES, Status

if TYPE_CHECKING:
    import xarray
    from matplotlib.figure import Figure


@dataclass(repr=False)
class Fit:
    """The result of `solve`.

    For one right-hand side, values are scalars and (n,) arrays; for k, they gain a last axis.

    Attributes
    ----------
    solution, lam, status, residual, relative_residual, error, curve, products
        See each property.
    prior, noise_model, sigma, std, band
        Of the default regularizer only; otherwise None.
    regularizer, selector : str
        The methods' names.
    seconds : float
        The time taken for each right-hand side, with its share of the factorisation.
    """

    problem: Problem
    estimates: Estimates
    regularizer: str
    selector: str
    single: bool
    seconds: float

    def _shaped(self, values: Array | None) -> Any:
        if values is None or not self.single:
            return values
        return values.item() if values.ndim == 1 else values[:, 0]

    @property
    def solution(self) -> Array:
        return self._shaped(self.estimates.solution)

    @property
    def lam(self) -> Any:
        """The chosen λ, or rank, dimension or iteration."""
        return self._shaped(self.estimates.lam)

    @property
    def status(self) -> Any:
        """`ok`; `boundary`, if the choice sits at an end of the search; or `failed`."""
        return self._shaped(STATUS_NAMES[self.estimates.status])

    @property
    def residual(self) -> Any:
        return self._shaped(self.estimates.residual)

    @property
    def relative_residual(self) -> Any:
        norms = np.sqrt(column_squares(self.problem.data))
        return self._shaped(self.estimates.residual / np.where(norms > 0, norms, 1))

    @property
    def error(self) -> Any:
        """The distance from the truth, if one was given, in the norm of `error_norm`."""
        truth = self.problem.truth
        return None if truth is None else self._shaped(truth.errors(self.estimates.solution))

    @property
    def curve(self) -> Curve | None:
        """The selector's criterion against λ, as (lam, criterion); None if no selector ran."""
        return self.estimates.curve(0) if self.single else self.estimates.all_curves()

    @property
    def products(self) -> Any:
        """For an iteration, the products with A or Aᵀ that reach the chosen iterate."""
        return self._shaped(self.estimates.extras.get("products"))

    @property
    def prior(self) -> Any:
        """The prior that `adaptive` chose."""
        return self._label("prior")

    @property
    def noise_model(self) -> Any:
        """The noise that `adaptive` found, such as `white`, `none` or `relative`."""
        return self._label("noise_model")

    def _label(self, name: str) -> Any:
        labels = self.estimates.labels.get(name)
        return None if labels is None else self._shaped(labels.astype(str))

    @property
    def sigma(self) -> Any:
        """The noise level that `adaptive` estimated: its RMS over the rows."""
        return self._shaped(self.estimates.extras.get("noise_estimate"))

    @property
    def std(self) -> Any:
        """The pointwise posterior standard deviation, for `adaptive`."""
        return self._shaped(self.estimates.extras.get("solution_std"))

    @property
    def band(self) -> tuple[Array, Array] | None:
        """The pointwise 95 % posterior band, for `adaptive`; it keeps within any bounds."""
        if self.std is None:
            return None
        low, high = (self.solution + sign * BAND_QUANTILE * self.std for sign in (-1, 1))
        bounds = self.problem.space.bounds
        return (low, high) if bounds is None else (bounds.clip(low), bounds.clip(high))

    @property
    def unexplored(self) -> Array:
        """The indices of the unknowns that no data reach; their estimate is 0, or a bound."""
        return np.flatnonzero(~self.problem.space.estimated)

    @property
    def spectrum(self) -> Array:
        """The eigenvalues e of ĀV = BV·diag(e) that are above rounding."""
        return weighted_factor(self.problem.design).singular_values ** 2

    @property
    def identifiable_space(self) -> Array:
        """V: a basis of the function space of identifiability, orthonormal in L²(ρ)."""
        return weighted_factor(self.problem.design).vectors

    def function(self, points: Array) -> Array:
        """A learned kernel's values at these distances."""
        basis: Any = self.problem.space.basis
        if basis is None:
            raise InputError("function: these unknowns are plain values, with no basis")
        points = np.asarray(points, dtype=float)
        values = [basis.function(column, points) for column in self.estimates.solution.T]
        return values[0] if self.single else np.stack(values, axis=-1)

    def flagged_if_faint(self, least_explained: float = 0.0) -> Self:
        """Flag a learned kernel that explains no more than noise could, or less than this share."""
        rows, explained = self.problem.design.rows, 1 - self.relative_residual**2
        # Any one direction takes 1/m of pure noise, and the best of many a few times that.
        if explained < max(least_explained, min(4 * np.log(rows + 1) / rows, 0.5)):
            self.estimates.status[:] = Status.BOUNDARY
            warnings.warn(
                f"the kernel explains {max(explained, 0):.2%} of the data, which noise could; "
                "check the kind of system, the radius and the order of the samples",
                stacklevel=3,
            )
        return self

    def to_dataset(self) -> xarray.Dataset:
        """Everything above, as the command line writes it."""
        from regbench.solving.dataset import fit_dataset

        return fit_dataset(self)

    def plot(self, column: int = 0) -> Figure:
        """The solution with its band, the fit to the data, and the selector's curve."""
        from regbench.solving.figure import fit_figure

        return fit_figure(self, column)

    def __repr__(self) -> str:
        shape = self.solution.shape
        return f"Fit({self.regularizer} with {self.selector}, solution of shape {shape})"
