"""The normalised cumulative periodogram (Hansen, Kilmer and Kjeldsen)."""

import numpy as np

from regbench.candidates.base import Candidates, Reach
from regbench.errors import NotApplicable
from regbench.problem.arrays import Array, column_squares
from regbench.problem.problem import Problem
from regbench.selectors.base import SOLUTIONS, Selector

# A residual this small beside the data is rounding, which looks white whatever the noise was.
EXACT = 1e-10


class Ncp(Selector):
    """The residual whose cumulative periodogram is nearest to that of white noise."""

    reads = SOLUTIONS
    reach = Reach.SPECTRUM

    def criterion(self, path: Candidates, grid: Array, problem: Problem) -> Array:
        design, data = problem.design, problem.data[:, path.columns]
        if not design.has_observed_rows or design.rows < 4:
            raise NotApplicable("it needs four or more rows, in the order of their observation")
        frequencies, rounding = design.rows // 2, EXACT**2 * column_squares(data)
        white = np.arange(1, frequencies + 1)[:, None] / frequencies
        distances = np.empty((len(grid), path.width))
        for index, solutions in enumerate(path.along(grid)):
            misfits = design.operator @ solutions - data
            spectra = np.fft.rfft(misfits, axis=0)[1:]
            cumulative = np.cumsum(spectra.real**2 + spectra.imag**2, axis=0)
            distance = column_squares(cumulative / cumulative[-1] - white)
            # No periodogram is further from white than the number of frequencies.
            distances[index] = np.where(column_squares(misfits) <= rounding, frequencies, distance)
        return distances
