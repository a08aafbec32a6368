"""A regularizer: a Brownian prior that starts at zero."""

import numpy as np

import regbench


class Brownian(regbench.Regularizer):
    """c = L·z with L the running sum, and the penalty ‖z‖²."""

    def candidates(self, problem: regbench.Problem) -> list[regbench.TikhonovPath]:
        factor = regbench.factorise(problem.design, np.tri(problem.space.size))
        return [regbench.TikhonovPath(factor.modes(problem))]
