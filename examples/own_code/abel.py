"""A family: Abel's integral equation."""

import numpy as np

import regbench


class Abel(regbench.LinearFamily):
    """y(t) = ∫₀ᵗ φ(x)·(t − x)^(−alpha) dx for φ(x) = x, with φ constant on each of n cells."""

    n: int = 50
    alpha: float = 0.5

    def model(self, rng: np.random.Generator) -> regbench.Model:
        edges = np.linspace(0, 1, self.n + 1)
        t, x, power = edges[1:], (edges[1:] + edges[:-1]) / 2, 1 - self.alpha
        operator = -np.diff(np.maximum(t[:, None] - edges, 0) ** power) / power
        exact = t ** (power + 1) / (power * (power + 1))
        return regbench.Model.of_matrix(operator, truth=x, clean=exact, grid=x)
