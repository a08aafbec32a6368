"""Robust GCV, with its one systematic failure caught."""

from typing import Any

import numpy as np

from regbench.candidates.base import Capability
from regbench.candidates.search import Choice
from regbench.candidates.tikhonov import TikhonovPath
from regbench.problem.problem import Problem
from regbench.regularizers.base import Regularizer
from regbench.selectors.gcv import RobustGcv
from regbench.selectors.likelihood import Likelihood

# The guard acts if robust GCV leaves over a tenth of the data unexplained, and the likelihood
# leaves under half of that; both in norm.
UNEXPLAINED, IMPROVEMENT = 0.1, 0.5


class GuardedGcv(RobustGcv):
    """Robust GCV, unless it gives up on data that the likelihood can explain.

    On a well-conditioned operator with no spare rows, robust GCV prefers the zero solution.
    """

    def choose(self, path: Any, problem: Problem, regularizer: Regularizer) -> Choice:
        choice = super().choose(path, problem, regularizer)
        left = path.residuals_at(choice.positions)
        gave_up = left > UNEXPLAINED**2 * (path.energy.sum(axis=0) + path.modes.outside_residual)
        if not gave_up.any():
            return choice
        smooth = path if Capability.EVIDENCE in path.gives else TikhonovPath(path.modes)
        other = Likelihood().choose(smooth, problem, regularizer)
        if smooth is not path:
            passed = smooth.filters(other.positions)[0].sum(axis=1)
            other.positions = path.entries[np.maximum(passed.round().astype(int), 1) - 1]
        taken = gave_up & (path.residuals_at(other.positions) < IMPROVEMENT**2 * left)
        choice.positions = np.where(taken, other.positions, choice.positions)
        choice.status = np.where(taken, other.status, choice.status)
        return choice
