"""The Gaussian priors that `adaptive` chooses among."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from regbench.errors import NotApplicable
from regbench.linalg.factorisation import MANY_MODES, euclidean_factor, factorise, weighted_factor
from regbench.linalg.modes import Factor
from regbench.problem.arrays import EPS, Array, Diagonal, column_squares
from regbench.problem.problem import Design, can_factor
from regbench.regularizers.adaptive.coarse import COARSE_SIZE, coarse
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
# These also come times a window, for an unknown that dies away inside its grid. The rough one
# seldom wins, but without it the other's band is too narrow.
FADING = (1.5, 0.2), (np.inf, 0.1)
# These times exp(−DECAY·x), x from 0 to 1, for a response or an interaction that falls from the
# first point: the "stable" kernels of system identification (Pillonetto and De Nicolao, 2010).
DECAYING, DECAY = ((1.5, 0.3), (np.inf, 0.1), (np.inf, 0.2)), 5.0
# And these with a variance that follows a power of a first estimate, blurred over this share.
LOCAL = (1.5, 0.2), (np.inf, 0.035), (np.inf, 0.06), (np.inf, 0.1)
LOCAL_BLUR, LOCAL_POWER, LOCAL_FLOOR = 0.03, 1.5, 1e-3
# And these under a bell that is BELL times as wide as an estimate's squares, if that is below
# WIDEST; their lengths are shares of its width.
FOCUSED = (1.5, 2.0), (np.inf, 0.4), (np.inf, 0.8), (np.inf, 1.6)
BELL, WIDEST, WIDTH_RATIO = 1.7, 0.2, 2**0.5
# A line keeps this much of a bend, so that another selector has a path to choose on.
BEND = 1e-4
# The derivatives that are penalised, over a free trend.
COARSE_ORDERS, FINE_ORDERS = (2,), (1, 2)
# With many modes, a ρ that varies by less than this factor counts as even, and the fractional
# priors share the modes of `l2`.
EVEN = 2.5


@dataclass(frozen=True)
class Prior:
    """`factor` takes the coarse design if `is_coarse`; `power` is 1 + s of a fractional norm.

    is_rough: whether its draws have no derivative.
    is_guess: whether it assumes a shape, which the data cannot confirm where they say little.
    """

    name: str
    factor: Callable[[Design], Factor]
    power: float = 1.0
    is_coarse: bool = False
    is_rough: bool = False
    is_guess: bool = False


def has_mesh(design: Design) -> bool:
    mesh = design.space.mesh
    # A scale and a noise level use up two rows, and leave nothing to judge a prior by.
    is_large_enough = mesh is not None and min(mesh.size, design.rows) > 2
    return is_large_enough and not isinstance(design.operator, Diagonal)


class Envelope(NamedTuple):
    """A prior's standard deviation, as a function of the points' shares of the grid."""

    name: str
    of: Callable[[Array], Array]


_FADING = Envelope("fading", lambda x: np.prod(np.sin(np.pi * (0.02 + 0.96 * x)), axis=1))
_DECAYING = Envelope("decaying", lambda x: np.exp(-DECAY * x[:, 0]))


def _bell(centre: float, width: float) -> Envelope:
    name = f"within {width:.3f} of {centre:.3f}"
    return Envelope(name, lambda x: np.exp(-(((x[:, 0] - centre) / width) ** 2) / 2))


def _shares(points: Array) -> Array:
    return (points - points.min(axis=0)) / np.ptp(points, axis=0).clip(EPS)


def matern(
    smoothness: float, length: float, by_index: bool = False, envelope: Envelope | None = None
) -> Prior:
    name = f"matern nu={smoothness:g} length={length:g}" + " in the index" * by_index
    name += f", {envelope.name}" if envelope else ""

    def compute(design: Design) -> Factor:
        points = _points(design, by_index)
        scales = envelope.of(_shares(points)) if envelope else None
        return _scaled_factor(design, points, smoothness, length, scales)

    return Prior(name, lambda d: d.once(name, partial(compute, d)), 1.0, True, smoothness < 1)


def _linear_factor(design: Design) -> Factor:
    def compute() -> Factor:
        shares = _shares(_points(design, by_index=False))
        root = np.c_[np.ones(len(shares)), 2 * shares - 1, BEND * matern_root(shares, np.inf, 0.3)]
        return factorise(design, design.space.embedded(root), covariance_error=EPS * BEND**2)

    return design.once("linear", compute)


def is_quick(design: Design) -> bool:
    """Most priors lose, so large ones are factored quickly. Small ones share the named methods'."""
    return min(design.operator.shape) > MANY_MODES


def plain_factor(design: Design) -> Factor:
    return euclidean_factor(design, is_quick(design))


def _walk_factor(design: Design, order: int) -> Factor:
    return derivative_factor(design, order, is_quick(design))


def _walks(design: Design, orders: tuple[int, ...], is_coarse: bool) -> Iterator[Prior]:
    room = min(design.space.placed.sum(), design.rows) - len(design.space.free_directions.T)
    for order in orders:
        if room > order + 2:
            factor = partial(_walk_factor, order=order)
            yield Prior(f"h{order}", factor, is_coarse=is_coarse, is_rough=order == 1)


def priors(design: Design) -> Iterator[Prior]:
    """Those that are factored; on an operator too large for that, the coarse ones."""
    if design.is_direct:
        yield Prior("l2", plain_factor, is_rough=True)
        for s in FRACTIONS if design.rows > 2 else ():
            yield Prior(f"fractional s={s:g}", _fractional_factor, 1 + s)
    if has_mesh(design):
        mesh: Any = design.space.mesh
        side = min(mesh.size, COARSE_SIZE) ** (1 / mesh.dimension)
        # Points are often spaced by the detail that is expected, as on a logarithmic grid.
        for by_index, smoothness in product((False, True)[: 1 + mesh.is_uneven_line], MATERN):
            # Below the grid's spacing, it would be l2 again.
            yield from (
                matern(smoothness, x, by_index) for x in MATERN[smoothness] if x * side >= 1
            )
        yield from (matern(*pair, mesh.is_uneven_line, _FADING) for pair in FADING)
        for pair in DECAYING if mesh.dimension == 1 else ():
            yield matern(*pair, mesh.is_uneven_line, _DECAYING)
        yield from _walks(design, COARSE_ORDERS, is_coarse=True)
        yield Prior("linear", _linear_factor, is_coarse=True, is_guess=True)
    elif not design.is_direct:
        raise NotApplicable("an operator too large to factor needs a grid for its unknowns")


def fine_priors(design: Design) -> Iterator[Prior]:
    """For detail that the coarse functions cannot hold."""
    size = design.space.size
    if has_mesh(design) and coarse(design)[1] is not None and can_factor(size, size):
        yield from _walks(design, FINE_ORDERS, is_coarse=False)


def focused_priors(design: Design, estimates: Array) -> Iterator[tuple[Prior, Array]]:
    """Those under a bell round where an estimate lies, each with the columns that it suits.

    The bell's width and centre are rounded, so that like estimates share their factorisations.
    """
    mesh = design.space.differentiable(1)
    by_index, masses = mesh.is_uneven_line, estimates[design.space.placed] ** 2
    places = _shares(_points(design, by_index))[:, 0]
    centres = places @ masses / masses.sum(axis=0)
    spreads = np.sqrt(places**2 @ masses / masses.sum(axis=0) - centres**2)
    widths = WIDTH_RATIO ** np.round(np.log(BELL * spreads) / np.log(WIDTH_RATIO))
    centres = 0.5 + widths / 3 * np.round((centres - 0.5) / (widths / 3))
    is_local = (widths < WIDEST) & (widths * min(mesh.size, COARSE_SIZE) > 2)
    for centre, width in np.unique([centres[is_local], widths[is_local]], axis=1).T:
        for smoothness, ratio in FOCUSED:
            prior = matern(smoothness, round(ratio * width, 3), by_index, _bell(centre, width))
            yield replace(prior, is_guess=True), (centres == centre) & (widths == width)


def scouts(design: Design) -> list[Prior]:
    if not has_mesh(design):
        return []
    by_index = design.space.differentiable(1).is_uneven_line
    return [matern(1.5, 0.3, by_index), matern(np.inf, 0.06, by_index)]


def _fractional_factor(design: Design) -> Factor:
    space, plain, quick = design.space, plain_factor(design), is_quick(design)
    is_even = space.gram.ndim == 1 and space.diagonal.max() < EVEN * space.diagonal.min()
    if is_even and len(plain.singular_values) > MANY_MODES:
        return plain
    raised = np.maximum(space.diagonal, BARELY_SEEN * space.diagonal.mean() * space.explored)
    if (raised == space.diagonal).all():
        return weighted_factor(design, quick)
    even = space.with_diagonal(raised)
    return design.once("raised", lambda: factorise(design, even.whitener, quick=quick))


def _points(design: Design, by_index: bool) -> Array:
    mesh = design.space.differentiable(1)
    return mesh.ranks[:, None] if by_index else mesh.points


def _scaled_factor(
    design: Design, points: Array, smoothness: float, length: float, scales: Array | None
) -> Factor:
    root = matern_root(points, smoothness, length)
    error = EPS * column_squares(root).max()
    root = root if scales is None else scales[:, None] * root
    return factorise(design, design.space.embedded(root), covariance_error=error)


def local_priors(design: Design, estimate: Array) -> Iterator[Prior]:
    """Those whose variance follows an estimate, as that of a distribution does."""
    own, splines = coarse(design)
    sizes = np.abs(estimate)
    if splines is not None:
        sizes = splines.T @ sizes / np.maximum(splines.sum(axis=0), EPS)
    points = _points(own, design.space.differentiable(1).is_uneven_line)
    blur = matern_root(points, np.inf, LOCAL_BLUR)
    sizes = (blur @ (blur.T @ sizes[own.space.placed])).clip(0)
    scales = np.sqrt((sizes / sizes.max()) ** LOCAL_POWER + LOCAL_FLOOR)
    for smoothness, length in LOCAL:
        factor = partial(
            _scaled_factor, points=points, smoothness=smoothness, length=length, scales=scales
        )
        yield Prior(matern(smoothness, length).name + ", local", factor, is_coarse=True)
