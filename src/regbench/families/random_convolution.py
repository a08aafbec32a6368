"""A convolution's kernel from random inputs: the setting of the minimax rates for operators."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import Field

from regbench.families.base import Draws, Family, Size
from regbench.families.spectral.family import KnownDecay
from regbench.families.spectral.theory import known_of
from regbench.parameters.component import Count, NonNegative
from regbench.problem.arrays import Array
from regbench.problem.basis import midpoints
from regbench.problem.problem import Design, Problem
from regbench.problem.space import Space, Truth


class RandomConvolution(KnownDecay, Family):
    """f = φ ∗ u + sigma·(white noise) on the circle, for `samples` Gaussian inputs u.

    φ is even, and the unknowns are its first `modes` cosine coefficients. The inputs' Fourier
    coefficients are independent, and their variances make e_k the population's spectrum.
    """

    samples: Annotated[Count, Field(le=10**15)] = 1024
    sigma: NonNegative = 1.0
    modes: Annotated[Count, Field(ge=4, le=512)] = 48
    folds: Annotated[Count, Field(le=100)] = 5

    @property
    def count(self) -> int:
        return self.modes

    def size(self) -> Size:
        return Size(self.folds * (self.modes + 1), self.modes, False, 1e-4)

    def problems(self, draws: Draws) -> Iterator[Problem]:
        spectrum, tail = self.spectrum_and_tail()
        points = midpoints(0.5, 256)
        drawing = np.sqrt(2) * np.cos(2 * np.pi * np.outer(points, np.arange(1, self.modes + 1)))
        space = Space(np.ones(self.modes), points=points, density=np.ones(256), drawing=drawing)
        truth, known = (
            Truth(spectrum**self.r, space.root, np.sqrt(tail)),
            known_of(self.law, spectrum),
        )
        folds = min(self.folds, self.samples)
        counts = self.samples // folds + (np.arange(folds) < self.samples % folds)
        units, unit_rows = np.repeat(np.arange(folds), self.modes + 1), 2 * self.modes * counts
        for rng in draws.each():
            rows = np.vstack([self._reduced(spectrum, count, rng) for count in counts])
            rows /= np.sqrt(self.samples)
            operator = np.ascontiguousarray(rows[:, :-1])
            design = Design(operator, space, int(unit_rows.sum()), units, unit_rows)
            data = operator @ truth.coefficients + self.sigma * rows[:, -1]
            yield Problem(design, data[:, None], truth, self.sigma / self.samples**0.5, known=known)

    def _reduced(self, spectrum: Array, count: int, rng: np.random.Generator) -> Array:
        """The triangular factor of [rows | unit noise] for `count` inputs, drawn from its own law.

        Each input has two rows for each frequency, which no other frequency shares. So any number
        of samples costs the same.
        """
        factor = np.diag(np.r_[np.sqrt(spectrum * rng.chisquare(2 * count, self.modes) / 2), 0])
        factor[:-1, -1] = rng.standard_normal(self.modes)
        factor[-1, -1] = np.sqrt(rng.chisquare((2 * count - 1) * self.modes))
        return factor
