"""The search for a few atoms, such as steps or spikes, over a smooth Gaussian background.

The amplitudes are Gaussian too, so each support has a marginal likelihood. Supports grow and
shrink by one atom, and the atoms slide to their best places, for all right-hand sides in step.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from regbench.problem.arrays import TINY, Array, cached_runs
from regbench.regularizers.adaptive.interpolation import interpolation

# The background's λ is tried at these distances from its present value, in log λ.
BACKGROUND_STEPS = np.array([0, -1, 1, 2.5, 6, np.inf])
# Inner products lose this share of an atom's squared norm.
ROUNDING = 1e-13
# A slide must gain this much log-likelihood, which rounding never does.
LEAST_GAIN, MOST_SLIDES = 0.2, 6
# Each slide tries these shares of Gauss and Newton's step.
SLIDES = np.array([1, 0.3])
# A search goes on while its score is within this of the best, or is falling fast enough to be.
HOPE, PATIENCE, PRUNED = 15.0, 12, 8
# A close pair is this much less likely beforehand. Else one jump in twenty is split by chance.
CROWDING = 2.5


@dataclass(frozen=True)
class Regression:
    """Data and atoms along the background's modes, where its covariance is diagonal.

    spectrum: the background's variance along each mode, at λ = 1 and over the noise's.
    images: (atoms × modes), in their order along the line; between them, they are interpolated.
    data: (right-hand sides × modes), which leave `outside` of their squares in `rows` rows.
    noise: the squares that noise alone would leave.
    closeness: the gap below which two atoms are a close pair.
    given: how many of the first atoms every support has, at no cost.
    """

    spectrum: Array
    images: Array
    data: Array
    outside: Array
    rows: Array
    noise: Array
    closeness: Array
    given: int

    @cached_property
    def squares(self) -> Array:
        return self.images.T**2

    @cached_property
    def smoothness(self) -> float:
        """How far the images' bends carry over from one to the next, from 0 to 1."""
        carried, total = 0.0, TINY
        for run in cached_runs(len(self.images), self.images.shape[1], least=8):
            bends = np.diff(self.images[run.start : run.stop + 3], 2, axis=0)
            carried += np.vdot(bends[1:], bends[:-1])
            total += np.vdot(own := bends[: run.stop - run.start], own)
        return max(float(carried / total), 0) ** 0.25

    def weights(self, positions: Array) -> Array:
        return 1 / (1 + self.spectrum * np.exp(-positions[..., None]))

    def at(self, places: Array) -> tuple[Array, Array]:
        """The images at these places, and their derivatives."""
        neighbours, weights = interpolation(places, len(self.images), self.smoothness)
        both = weights @ self.images.take(neighbours, axis=0)
        return both[..., 0, :], both[..., 1, :]


_PER_COLUMN = "columns", "places", "positions", "ridges"


class _Fit(NamedTuple):
    inverse: Array
    amplitudes: Array
    residuals: Array
    misfits: Array
    score: Array


@dataclass(frozen=True)
class Supports:
    """For each of these right-hand sides: k places, log λ, and σ² over the amplitudes' variance.

    is_whole: whether the places are held to be those of the atoms, and not anywhere between.
    """

    of: Regression
    columns: Array
    places: Array
    positions: Array
    ridges: Array
    is_whole: bool = False

    @property
    def count(self) -> int:
        return self.places.shape[1] - self.of.given

    def take(self, kept: Array) -> Supports:
        parts = {name: vars(self)[name][kept] for name in _PER_COLUMN}
        taken = Supports(self.of, **parts, is_whole=self.is_whole)
        if "fit" in vars(self):
            vars(taken)["fit"] = _Fit(*(part[kept] for part in self.fit))
        return taken

    @cached_property
    def _images(self) -> tuple[Array, Array]:
        return self.of.at(self.places)

    def _fit(self, chosen: Array, weights: Array) -> _Fit:
        """Either may have a leading axis of trials, and then so has each part of the fit."""
        of = self.of
        data, weighted = of.data[self.columns], chosen * weights[..., None, :]
        gram = weighted @ chosen.mT
        diagonal = np.einsum("...ii->...i", gram)
        diagonal += self.ridges[:, None] + ROUNDING * diagonal
        inverse = np.linalg.inv(gram)
        amplitudes = np.matvec(inverse, np.matvec(weighted, data))
        residuals = data - np.vecmat(amplitudes, chosen)
        misfits = np.vecdot(weights, residuals**2) + self.ridges * np.vecdot(amplitudes, amplitudes)
        misfits += of.outside[self.columns] + TINY
        score = of.rows[self.columns] * np.log(misfits) + np.linalg.slogdet(gram)[1]
        score -= gram.shape[-1] * np.log(self.ridges) + np.log(weights).sum(axis=-1)
        return _Fit(inverse, amplitudes, residuals, misfits, score / 2)

    @cached_property
    def weights(self) -> Array:
        return self.of.weights(self.positions)

    @cached_property
    def fit(self) -> _Fit:
        return self._fit(self._images[0], self.weights)

    @cached_property
    def _newton(self) -> tuple[Array, Array, Array]:
        """Of the places that are not given: their precision, the pull on them, and their drag.

        The drag is how the amplitudes change as they move.
        """
        fit, (chosen, slopes) = self.fit, self._images
        slopes = (slopes * fit.amplitudes[..., None])[:, self.of.given :]
        weighted = slopes * self.weights[:, None]
        overlaps, precision = chosen @ weighted.mT, weighted @ slopes.mT
        np.einsum("...ii->...i", precision)[:] *= 1 + 1e3 * ROUNDING
        drag, noise = fit.inverse @ overlaps, fit.misfits / self.of.rows[self.columns]
        precision = (precision - overlaps.mT @ drag) / noise[:, None, None]
        precision += np.eye(self.count) * 12 / len(self.of.images) ** 2  # they lie on the line
        return precision, np.matvec(weighted, fit.residuals) / noise[:, None], drag

    def uncertainties(self) -> tuple[Array, Array]:
        """Of the first support: its places' variances, and what those add to the amplitudes'."""
        precision, _, drag = (part[0] for part in self._newton)
        covariance, places = np.linalg.inv(precision), self.places[0, self.of.given :]
        # Two close atoms can trade places, which changes nothing.
        gaps = np.abs(places[:, None] - places) + np.diag(np.full(self.count, np.inf))
        variances = np.clip(covariance.diagonal(), 0, gaps.min(axis=1) ** 2 / 16)
        # A whole place is certain, unless the next one would do nearly as well.
        is_loose = variances > 0.1 * self.is_whole
        drag = drag * is_loose * np.sqrt(variances / np.abs(covariance.diagonal()))
        return np.pad(variances * is_loose, (self.of.given, 0)), drag @ covariance @ drag.T

    @cached_property
    def cost(self) -> Array:
        """Minus the logarithm of the prior probability that the places are where the data allow."""
        anywhere = self.count * np.log(len(self.of.images)) - math.lgamma(self.count + 1)
        gaps = np.diff(np.sort(self.places[:, self.of.given :]))
        anywhere += CROWDING * (gaps < self.of.closeness[self.columns, None]).sum(axis=1)
        if self.is_whole or not self.count:
            return anywhere
        # Within a cell, as closely as they are known.
        return (
            anywhere + np.linalg.slogdet(np.eye(self.count) + self._newton[0] / (2 * np.pi))[1] / 2
        )

    @cached_property
    def score(self) -> Array:
        """Minus the logarithm of the posterior probability, up to a constant."""
        return self.fit.score + self.cost

    def tuned(self, steps: Array) -> Supports:
        """With the best of these steps in log λ, and the ridge of the amplitudes there."""
        trials = self.positions + steps[:, None]
        fit = self._fit(self._images[0], self.of.weights(trials))
        best = fit.score.argmin(axis=0), np.arange(len(self.columns))
        spread = (
            np.vecdot(fit.amplitudes, fit.amplitudes) * self.of.rows[self.columns] / fit.misfits
        )
        spread += np.linalg.trace(fit.inverse)
        return replace(self, positions=trials[best], ridges=self.places.shape[1] / spread[best])

    @property
    def gains(self) -> Array:
        """By how much each further atom would lower the misfit."""
        of, weights, chosen = self.of, self.weights, self._images[0]
        # In one product, since going through the images is the cost.
        weighted = np.hstack([self.fit.residuals[:, None], chosen]) * weights[:, None]
        products = weighted.reshape(-1, weights.shape[1]) @ of.images.T
        products = products.reshape(*weighted.shape[:2], len(of.images))
        overlaps = products[:, 1:]
        norms = weights @ of.squares
        left = norms - np.einsum("dkp,dkp->dp", overlaps, self.fit.inverse @ overlaps)
        gains = products[:, 0] ** 2
        gains /= np.maximum(left, 1e3 * ROUNDING * norms) + self.ridges[:, None]
        return gains[:, of.given :]

    @property
    def first_gain(self) -> Array:
        """That of the best further atom, in log-likelihood."""
        return self.of.rows[self.columns] / 2 * self.gains.max(axis=1) / self.fit.misfits

    def grown(self) -> Supports:
        return replace(self, places=np.c_[self.places, self.of.given + self.gains.argmax(axis=1)])

    def shrunk(self) -> Supports:
        given = self.of.given
        worth = self.fit.amplitudes**2 / np.linalg.diagonal(self.fit.inverse)
        kept = np.arange(self.places.shape[1]) != given + worth[:, given:].argmin(axis=1)[:, None]
        return replace(self, places=self.places[kept].reshape(len(kept), -1))

    def slid(self) -> Supports:
        places, moving, rows = self.places.copy(), self, np.arange(len(self.columns))
        for _ in range(MOST_SLIDES):
            precision, pulls, _ = moving._newton
            steps = np.linalg.solve(precision, pulls[..., None])[..., 0]
            if not (promising := np.vecdot(steps, pulls) > 2 * LEAST_GAIN).any():
                break
            moving, rows = moving.take(promising), rows[promising]
            trials = np.repeat(moving.places[None], len(SLIDES), axis=0)
            trials[..., self.of.given :] += SLIDES[:, None, None] * steps[promising]
            trials = np.clip(trials, 0, len(self.of.images) - 1)
            fit = moving._fit(self.of.at(trials)[0], moving.weights)
            best = fit.score.argmin(axis=0), np.arange(len(rows))
            gains = fit.score[best] < moving.fit.score - LEAST_GAIN / 2
            moving = replace(moving, places=trials[best])
            vars(moving)["fit"] = _Fit(*(part[best] for part in fit))
            moving, rows = moving.take(gains), rows[gains]
            places[rows] = moving.places
        return replace(self, places=places)


class Best:
    """For each right-hand side, the best support so far whose score is below its goal."""

    def __init__(self, goals: Array) -> None:
        self.scores, self.supports = goals.copy(), dict[int, Supports]()

    def note(self, supports: Supports) -> None:
        if not (supports.fit.score < self.scores[supports.columns]).any():
            return
        for trial in supports, replace(supports, places=supports.places.round(), is_whole=True):
            for row in np.flatnonzero(trial.score < self.scores[trial.columns]):
                column = int(trial.columns[row])
                self.scores[column] = trial.score[row]
                self.supports[column] = trial.take(np.array([row]))

    def prune(self, supports: Supports, steps: Array) -> None:
        """An atom that was needed on the way may since have become needless."""
        while len(supports.columns) and supports.count > 1:
            before, supports = supports.score, supports.shrunk().slid().tuned(steps)
            self.note(supports)
            supports = supports.take(supports.score < before + HOPE / 5)

    def grow(self, supports: Supports, steps: Array, most: Array) -> None:
        """most: how many atoms each right-hand side of the regression may have."""
        if not len(supports.columns):
            return
        history = np.full((3, len(most)), np.nan)
        history[0, supports.columns] = supports.score
        while len(supports.columns):
            supports = supports.grown().slid().tuned(steps)
            self.note(supports)
            of, columns, score = supports.of, supports.columns, supports.score
            pace = np.nanmax((history[:, columns] - score) / np.array([[1], [2], [3]]), axis=0)
            history = np.roll(history, 1, axis=0)
            history[0, columns], left = score, most[columns] - supports.count
            behind = score - self.scores[columns]
            goes_on = behind < HOPE * (supports.count == 1) + pace.clip(0) * left + LEAST_GAIN
            # With no background, atoms often pay only together. So the first few need only leave
            # room to win if the next took away all but the noise.
            if supports.count < PATIENCE and len(steps) == 1:
                spare = of.rows[columns] / 2 * np.log(supports.fit.misfits / of.noise[columns])
                goes_on = behind < spare.clip(0) + HOPE
            goes_on &= left > 0
            if not goes_on.all():
                self.prune(supports.take(~goes_on & (behind < PRUNED * HOPE)), steps)
                supports = supports.take(goes_on)


def joined(supports: list[Supports], of: Regression) -> Supports:
    """Supports of one size, as a start among other atoms."""
    parts: Any = {name: np.concatenate([vars(s)[name] for s in supports]) for name in _PER_COLUMN}
    return Supports(of, **parts)
