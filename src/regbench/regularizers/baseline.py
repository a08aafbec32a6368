"""The regularizers that shared code needs by their role."""

from regbench.regularizers.tikhonov import L2, Dartr, L2Rho

# The leaderboard's yardstick is the best of these, at the oracle's λ.
CLASSICAL_NORMS = (L2(), L2Rho(), Dartr())
DEFAULT_REGULARIZER, DEFAULT_SELECTOR = "adaptive", "pilot"


def default_regularizer(can_factor: bool, least_squares: bool) -> str:
    if least_squares:
        return "l2" if can_factor else "lsqr"
    return DEFAULT_REGULARIZER
