"""The Gaussian priors that `adaptive` chooses among."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from regbench.errors import NotApplicable
from regbench.linalg.modes import Factor, euclidean_factor, factorise, weighted_factor
from regbench.problem.arrays import EPS, Diagonal, column_squares
from regbench.problem.basis import Basis
from regbench.problem.problem import Design, can_factor
from regbench.problem.space import Space
from regbench.regularizers.adaptive.matern import matern_root
from regbench.regularizers.penalties import derivative_factor

# benchmarks/ablation.py measures what each of these families of priors is worth.
FRACTIONS = (0.5, 1.0, 2.0, 4.0)
# Those priors let an unknown grow as its ρ shrinks, so ρ is held above this share of its mean.
BARELY_SEEN = 0.01
# By smoothness: the lengths, as shares of the grid. The smoother, the more the length matters.
MATERN = {
    0.5: (0.3,),
    1.5: (0.1, 0.3, 1.0),
    np.inf: (0.02, 0.035, 0.06, 0.1, 0.14, 0.2, 0.3, 0.45, 1.0),
}
# The derivatives that are penalised, over a free trend.
COARSE_ORDERS, FINE_ORDERS = (2,), (1, 2)
# On a longer grid, smooth priors are splines with this many functions, and cost no n³.
COARSE_SIZE = 256
# Past this many rows or unknowns they grow fewer, so that memory grows like the root of the size.
COARSE_REACH = 60_000


@dataclass(frozen=True)
class Prior:
    """`factor` takes the coarse design if `is_coarse`; `power` is 1 + s of a fractional norm."""

    name: str
    factor: Callable[[Design], Factor]
    power: float = 1.0
    is_coarse: bool = False


def _has_grid(design: Design) -> bool:
    # A scale and a noise level use up two rows, and leave nothing to judge a prior by.
    is_large_enough = min(design.space.size, design.rows) > 2
    return (
        design.space.grid is not None
        and is_large_enough
        and not isinstance(design.operator, Diagonal)
    )


def _matern(smoothness: float, length: float) -> Prior:
    factor = partial(_matern_factor, smoothness=smoothness, length=length)
    return Prior(f"matern nu={smoothness:g} length={length:g}", factor, is_coarse=True)


def _walks(design: Design, orders: tuple[int, ...], is_coarse: bool) -> Iterator[Prior]:
    for order in orders:
        if min(design.space.size, design.rows) > order + 2:
            yield Prior(f"h{order}", partial(derivative_factor, order=order), 1.0, is_coarse)


def priors(design: Design) -> Iterator[Prior]:
    """Those that are factored; on an operator too large for that, the coarse ones."""
    if design.is_direct:
        yield Prior("l2", euclidean_factor)
        for s in FRACTIONS if design.rows > 2 else ():
            yield Prior(f"fractional s={s:g}", _fractional_factor, 1 + s)
    if _has_grid(design):
        for smoothness, lengths in MATERN.items():
            # Below the grid's spacing, it would be l2 again.
            yield from (_matern(smoothness, x) for x in lengths if x * design.space.size >= 1)
        yield from _walks(design, COARSE_ORDERS, is_coarse=True)
    elif not design.is_direct:
        raise NotApplicable("an operator too large to factor needs a grid for its unknowns")


def fine_priors(design: Design) -> Iterator[Prior]:
    """For detail that the coarse functions cannot hold; each costs a whole SVD."""
    size = design.space.size
    if _has_grid(design) and size > COARSE_SIZE and can_factor(size, size):
        yield from _walks(design, FINE_ORDERS, is_coarse=False)


def scouts(design: Design) -> list[Prior]:
    return [_matern(1.5, 0.3), _matern(np.inf, 0.06)] if _has_grid(design) else []


def _fractional_factor(design: Design) -> Factor:
    space = design.space
    raised = np.maximum(space.diagonal, BARELY_SEEN * space.diagonal.mean() * space.explored)
    if (raised == space.diagonal).all():
        return weighted_factor(design)
    return design.once("raised", lambda: factorise(design, space.with_diagonal(raised).whitener))


def _matern_factor(design: Design, smoothness: float, length: float) -> Factor:
    def compute() -> Factor:
        assert design.space.grid is not None
        root = matern_root(design.space.grid, smoothness, length)
        return factorise(design, root, covariance_error=EPS * column_squares(root).max())

    return design.once(("matern", smoothness, length), compute)


def coarse(design: Design) -> tuple[Design, Any]:
    """The design on which smooth priors are factored, and the map from its unknowns, or None."""

    def compute() -> tuple[Design, Any]:
        space, (rows, unknowns) = design.space, design.operator.shape
        size = max(int(COARSE_SIZE * min(COARSE_REACH / max(rows, unknowns), 1) ** 0.5), 16)
        assert space.grid is not None
        basis = Basis(1.0, size - 3, 3)
        splines = basis.values((space.grid - space.grid.min()) / np.ptp(space.grid))
        splines = splines.multiply(space.explored[:, None]).tocsc()
        if isinstance(design.operator, np.ndarray):
            images = design.operator @ splines
        else:
            images = np.empty((rows, size), order="F")
            for index in range(size):
                images[:, index] = design.operator @ splines[:, [index]].toarray().ravel()
        places = np.convolve(basis.knots[1:-1], np.ones(3) / 3, "valid")  # so that lines stay lines
        return Design(images, Space(splines.T @ space.diagonal, places), design.rows), splines

    if design.space.size <= COARSE_SIZE:
        return design, None
    return design.once("coarse", compute)
