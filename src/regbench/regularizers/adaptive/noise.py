"""Noise that is not white: the models, and which of them the residuals speak for."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from regbench.problem.arrays import Array, Matrix
from regbench.problem.rows import mixed_rows

CORRELATIONS = (0.4, 0.7, 0.88, 0.96, 0.99)
# With this many rows, the likelihood tells those correlations apart beyond doubt.
LONG_RESIDUAL = 2000
# The variance follows this power of the signal.
POWERS = {"counting": 1, "relative": 2}
# Where the signal is weakest, the noise's deviation stays above one of these shares of the largest.
FLOORS = (0.3, 0.1, 0.03, 0.01, 1e-3, 1e-4)
# Of Student's law, for noise with outliers: the usual choice for robust regression (Lange, Little
# and Taylor, 1989).
TAIL_FREEDOM = 4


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
    def correlated(cls, correlation: float) -> "Noise":
        return cls(f"correlated {correlation:g}", 1, correlation=correlation)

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
    gaps = np.abs(np.arctanh([0, *CORRELATIONS])[:, None] - np.arctanh(seen))
    is_near = (gaps < gaps.min(axis=0) + 0.2).any(axis=1)
    return [c for c, near in zip(CORRELATIONS, is_near[1:], strict=True) if near]


def uneven(
    fitted: Array, misfits: Array, freedom: Array, charge: float
) -> Iterator[tuple[int, Noise]]:
    """The right-hand sides whose residuals are uneven, each with the likeliest model for them.

    freedom: for each residual, the share of the noise that the fit left in it.
    """
    squares, left = misfits**2, freedom.sum(axis=0)
    overall = squares.sum(axis=0) / left
    sizes = np.abs(fitted) / np.abs(fitted).max(axis=0)
    shapes, scores = [(name, floor) for name in POWERS for floor in FLOORS], []
    for name, floor in shapes:
        variances = sizes ** POWERS[name] + floor**2
        spread = left * np.log((squares / variances).sum(axis=0) / left)
        scores.append((spread + np.einsum("ij,ij->j", freedom, np.log(variances))) / 2 + charge)
    local, splits = _partition(squares, freedom, overall, charge)
    heavy, weights = _student(squares / freedom, freedom, overall)
    scores += [heavy + charge, local]
    gains = np.nan_to_num(left / 2 * np.log(overall) - np.array(scores), posinf=0)
    for column in np.flatnonzero(gains.max(axis=0) > 1e-3):
        improbability = 0.0
        if (best := int(gains[:, column].argmax())) < len(shapes):
            (name, floor), parameters = shapes[best], 1
            variances = sizes[:, column] ** POWERS[name] + floor**2
        elif best == len(shapes):
            name, parameters, variances = "heavy-tailed", 1, 1 / weights[:, column]
            improbability = float(_improbabilities(weights[:, column]).sum())
        else:
            edges = _edges(splits, int(column))
            name, parameters = "local", len(edges) - 1
            sums, counts = (
                np.add.reduceat(values[:, column], edges) for values in (squares, freedom)
            )
            variances = np.repeat(
                _variance(sums, counts, overall[column]), np.diff([*edges, len(squares)])
            )
        yield int(column), Noise(name, parameters, variances / variances.mean(), 0, improbability)


def _student(squares: Array, freedom: Array, overall: Array) -> tuple[Array, Array]:
    """The score of Student's law, and each row's expected precision, by three steps of EM."""
    scale = overall * (1 - 2 / TAIL_FREEDOM)
    for _ in range(3):
        weights = (TAIL_FREEDOM + 1) / (TAIL_FREEDOM + squares / scale)
        scale = np.vecdot(freedom * weights, squares, axis=0) / freedom.sum(axis=0)
    each = _improbabilities(weights) + np.log(scale / weights) / 2
    return np.vecdot(freedom, each, axis=0), weights


def _improbabilities(weights: Array) -> Array:
    """What takes the normal law with these precisions to Student's, at the residuals given."""
    half = TAIL_FREEDOM / 2
    constant = math.lgamma(half) - math.lgamma(half + 0.5) - half * math.log(half)
    constant += (half + 0.5) * (math.log(half + 0.5) - 1)
    return half * (weights - np.log(weights)) + constant


def _variance(squares: Array, freedom: Array, overall: Any) -> Array:
    # A few residuals can be near zero by chance, so each may lower the variance by a factor e.
    return np.maximum(squares / freedom, overall * np.exp(-np.minimum(freedom, 25)))


def _partition(
    squares: Array, freedom: Array, overall: Array, charge: float
) -> tuple[Array, list[Array]]:
    """The best score of a variance that is constant on each leaf of a binary tree over the rows.

    Also, from the root down, whether each node is better split.
    """
    score, splits = np.full(squares.shape, np.inf), []
    while True:
        variance = _variance(squares, freedom, overall)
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
