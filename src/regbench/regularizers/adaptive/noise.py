"""Noise that is not white: the models, and which of them the residuals speak for."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from regbench.problem.arrays import Array, Matrix, cached_runs
from regbench.problem.rows import mixed_rows

CORRELATIONS = (0.4, 0.7, 0.88, 0.96, 0.99)
# Those are near enough to any other for this many rows; for four times as many, twice as fine.
ROWS_A_STEP = 200
# With this many rows, a residual shows its correlation.
LONG_RESIDUAL = 2000
# The variance follows this power of the signal.
POWERS = {"counting": 1, "relative": 2}
# Where the signal is weakest, the noise's deviation stays above one of these shares of the largest.
FLOORS = (0.3, 0.1, 0.03, 0.01, 1e-3, 1e-4)
# Or the variance grows by one of these factors from the first row to the last.
GROWTHS = (8, 64, 1 / 8, 1 / 64)
# Of Student's law, for noise with outliers: the usual choice for robust regression (Lange, Little
# and Taylor, 1989).
TAIL_FREEDOM = 4
# The error of a mesh falls along the modes: its variance as this power of e, where white noise has
# 0 and a white signal 1. At ½ it passes for smooth signals too.
MESH_ERROR_POWER = 0.25


@dataclass(eq=False)
class Noise:
    """The shape of the noise: each row's variance, or the correlation of neighbours (AR(1)).

    improbability: minus the log-probability of the variances, where they are drawn at random.
    """

    name: str = "white"
    parameters: int = 0
    variances: Array | None = None
    correlation: float = 0.0
    improbability: float = 0.0

    @classmethod
    def correlated(cls, correlation: float) -> Noise:
        return cls(f"correlated {correlation:g}", 1, correlation=correlation)

    @classmethod
    def along_modes(cls, spectrum: Array) -> Noise:
        variances = spectrum**MESH_ERROR_POWER
        return cls("falling along the modes", 1, variances / variances.mean())

    @property
    def is_white(self) -> bool:
        return not self.parameters

    def whiten(self, rows: Array) -> Array:
        if self.variances is not None:
            return (rows.T / np.sqrt(self.variances)).T
        whitened = np.array(rows)
        whitened[1:] -= self.correlation * rows[:-1]
        whitened[1:] /= np.sqrt(1 - self.correlation**2)
        return whitened

    def whitened_operator(self, operator: Matrix) -> Matrix:
        return mixed_rows(operator, self.whiten)

    def log_determinant(self, rows: int) -> float:
        if self.variances is not None:
            return float(np.log(self.variances).sum())
        return (rows - 1) * float(np.log(1 - self.correlation**2))


def plausible_correlations(misfits: Array, freedom: Array) -> list[float]:
    """All; but a residual that the fit has hardly touched shows which, and saves the rest."""
    seen = (misfits[1:] * misfits[:-1]).sum(axis=0) / (misfits**2).sum(axis=0)
    used = 1 - freedom.mean(axis=0)
    # A smooth fit lowers the correlation by about the share of the rows that it uses.
    if (used < 0.25).all() and (seen + 1.5 * used < CORRELATIONS[0] / 2).all():
        return []
    if len(misfits) < LONG_RESIDUAL or used.max() > 0.02:
        return list(CORRELATIONS)
    return _rounded(seen, len(misfits))


def refined_correlations(tried: list[float], scores: Array, rows: int) -> list[float]:
    """Further ones to try, from the scores of these (tried × right-hand sides), which rise.

    The likelihood of many rows is so sharp that a rough prior would win by making up the difference
    between the true correlation and the nearest one tried.
    """
    if len(tried) < 3 or not scores.size:
        return []
    found, middles = [], scores.argmin(axis=0).clip(1, len(tried) - 2)
    # The whitened residual's squares, which are a parabola in the correlation.
    squares = np.exp(2 * (scores - scores.min(axis=0)) / rows)
    for column, middle in enumerate(middles):
        near = slice(middle - 1, middle + 2)
        bend, slope, _ = np.linalg.solve(np.vander(tried[near]), squares[near, column])
        found += [-slope / (2 * bend)] if bend > 0 else []
    return [c for c in _rounded(np.array(found), rows) if c not in tried]


def _rounded(correlations: Array, rows: int) -> list[float]:
    """To CORRELATIONS and to steps between them, so that right-hand sides share their factors."""
    knots, steps = np.arctanh([0, *CORRELATIONS]), math.ceil(math.sqrt(rows / ROWS_A_STEP))
    indices = np.arange(len(knots))
    places = np.interp(np.arctanh(correlations.clip(0, CORRELATIONS[-1])), knots, indices)
    places = np.unique(np.round(places[places > 0] * steps)) / steps
    return np.tanh(np.interp(places[places > 0], indices, knots)).round(4).tolist()


def uneven(
    fitted: Array, misfits: Array, freedom: Array, charge: float
) -> Iterator[tuple[int, Noise]]:
    """The right-hand sides whose residuals are uneven, each with the likeliest model for them.

    freedom: for each residual, the share of the noise that the fit left in it.
    """
    for run in cached_runs(fitted.shape[1], len(fitted), least=50):
        for column, noise in _uneven(fitted[:, run], misfits[:, run], freedom[:, run], charge):
            yield run.start + column, noise


def _uneven(
    fitted: Array, misfits: Array, freedom: Array, charge: float
) -> Iterator[tuple[int, Noise]]:
    squares, sizes = misfits**2, np.abs(fitted)
    squares *= freedom.sum(axis=0) / squares.sum(axis=0)
    sizes /= sizes.max(axis=0)
    # Single precision is several times as fast, and is enough to pass over even residuals.
    single = partial(np.asarray, dtype=np.float32)
    rough, _, _ = _gains(single(squares), single(sizes), single(freedom), charge)
    if not len(columns := np.flatnonzero(rough.max(axis=0) > -1 - 1e-5 * len(squares))):
        return
    squares, sizes, freedom = (part[:, columns] for part in (squares, sizes, freedom))
    gains, weights, splits = _gains(squares, sizes, freedom, charge)
    for column in np.flatnonzero(gains.max(axis=0) > 1e-3):
        parameters, improbability = 1, 0.0
        if (best := int(gains[:, column].argmax())) < len(gains) - 2:
            name, variances = next(islice(_shapes(sizes[:, column, None]), best, None))
            variances = variances[:, 0]
        elif best == len(gains) - 2:
            name, variances = "heavy-tailed", 1 / weights[:, column]
            improbability = float(_improbabilities(weights[:, column]).sum())
        else:
            edges = _edges(splits, int(column))
            name, parameters = "local", len(edges) - 1
            sums, counts = (np.add.reduceat(part[:, column], edges) for part in (squares, freedom))
            variances = np.repeat(_variance(sums, counts), np.diff([*edges, len(squares)]))
        variances = variances / variances.mean()
        yield int(columns[column]), Noise(name, parameters, variances, 0, improbability)


def _shapes(sizes: Array) -> Iterator[tuple[str, Array]]:
    for name, power in POWERS.items():
        grown = sizes**power
        yield from ((name, grown + floor**2) for floor in FLOORS)
    shares = np.linspace(0, 1, len(sizes), dtype=sizes.dtype)[:, None]
    yield from (("rising" if growth > 1 else "falling", growth**shares) for growth in GROWTHS)


def _gains(
    squares: Array, sizes: Array, freedom: Array, charge: float
) -> tuple[Array, Array, list[Array]]:
    """Over white noise of variance 1: each shape's, Student's and the tree's; and those two."""
    left, scores = freedom.sum(axis=0), []
    for _, variances in _shapes(sizes):
        spread = left * np.log((squares / variances).sum(axis=0) / left)
        scores.append((spread + np.einsum("ij,ij->j", freedom, np.log(variances))) / 2 + charge)
    heavy, weights = _student(squares / freedom, freedom)
    local, splits = _partition(squares, freedom, charge)
    # Left whole, the tree is white noise again.
    local[~splits[0][0]] = charge
    return np.nan_to_num(-np.array([*scores, heavy + charge, local]), nan=-charge), weights, splits


def _student(squares: Array, freedom: Array) -> tuple[Array, Array]:
    """The score of Student's law, and each row's expected precision, by three steps of EM."""
    scale: Any = 1 - 2 / TAIL_FREEDOM
    for _ in range(3):
        weights = (TAIL_FREEDOM + 1) / (TAIL_FREEDOM + squares / scale)
        scale = np.einsum("ij,ij->j", freedom * weights, squares) / freedom.sum(axis=0)
    each = _improbabilities(weights) + np.log(scale / weights) / 2
    return np.einsum("ij,ij->j", freedom, each), weights


def _improbabilities(weights: Array) -> Array:
    """What takes the normal law with these precisions to Student's, at the residuals given."""
    half = TAIL_FREEDOM / 2
    constant = math.lgamma(half) - math.lgamma(half + 0.5) - half * math.log(half)
    constant += (half + 0.5) * (math.log(half + 0.5) - 1)
    return half * (weights - np.log(weights)) + constant


def _variance(squares: Array, freedom: Array) -> Array:
    # A few residuals can be near zero by chance, so each may lower the variance by a factor e.
    return np.maximum(squares / freedom, np.exp(-np.minimum(freedom, 25)))


def _partition(squares: Array, freedom: Array, charge: float) -> tuple[Array, list[Array]]:
    """The best score of a variance that is constant on each leaf of a binary tree over the rows.

    Also, from the root down, whether each node is better split.
    """
    score, splits = np.full_like(squares, np.inf), []
    while True:
        variance = _variance(squares, freedom)
        whole = (freedom * (np.log(variance) - 1) + squares / variance) / 2
        splits.append(score < whole)
        score = np.minimum(whole, score)
        if len(squares) == 1:
            return score[0], splits[::-1]
        pairs = len(squares) // 2
        squares, freedom, score = (_paired(values) for values in (squares, freedom, score))
        score[:pairs] += charge


def _paired(values: Array) -> Array:
    sums = values[::2].copy()
    sums[: len(values) // 2] += values[1::2]
    return sums


def _edges(splits: list[Array], column: int) -> Array:
    edges, nodes = {0}, np.zeros(1, dtype=int)
    for depth, level in enumerate(splits[:-1]):
        nodes = nodes[level[nodes, column]]
        nodes = np.concatenate([2 * nodes, 2 * nodes + 1])
        nodes = nodes[nodes < len(splits[depth + 1])]
        edges |= set(nodes << (len(splits) - depth - 2))
    return np.array(sorted(edges))
