"""l2 with gcv, and the default, beside pytikhonov, RidgeCV, LSQR and mgcv."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from easygsvd import gsvd
from pytikhonov import TikhonovFamily, gcvmin
from scipy.sparse.linalg import lsqr
from sklearn.linear_model import RidgeCV

import regbench
from benchmarks.measure import problem, seconds, seconds_in_turn, table
from regbench.peers.packages import reml

SIZES = ((200, 50), (500, 100), (1000, 250), (2000, 500))
COLUMNS = 500
# LSQR has no shared work, so it is timed on a few right-hand sides and scaled.
LSQR_COLUMNS = 10


def pytikhonov_solve(rule: Any, operator: Any, data: Any) -> Any:
    """One GSVD, reused for every right-hand side."""
    identity = np.eye(operator.shape[1])
    shared = gsvd(operator, identity)
    fits = [rule(TikhonovFamily(operator, identity, y, gsvd=shared)) for y in data.T]
    return np.array([fit["x_lambdah"] for fit in fits]).T


pytikhonov_gcv = partial(pytikhonov_solve, gcvmin)


def ridge_cv(operator: Any, data: Any) -> Any:
    """Leave-one-out, on four values of λ a decade over the top sixteen decades."""
    alphas = np.linalg.norm(operator) ** 2 * np.logspace(-16, 0, 65)
    model = RidgeCV(alphas, fit_intercept=False, alpha_per_target=True).fit(operator, data)
    return model.coef_.reshape(data.shape[1], -1).T


def lsqr_given_lam(operator: Any, data: Any, lams: Any) -> Any:
    """LSQR cannot choose λ, so it is handed regbench's."""
    solve = partial(lsqr, operator, atol=1e-8, btol=1e-8, iter_lim=5000)
    return np.array([solve(y, lam**0.5)[0] for y, lam in zip(data.T, lams, strict=False)]).T


def ratios(columns: int) -> Iterator[list[Any]]:
    for (rows, unknowns), low_rank in product(SIZES, (False, True)):
        operator, data, truth, _ = problem(rows, unknowns, columns, low_rank)
        fit = regbench.solve(operator, data, "l2", "gcv")
        few = data[:, :LSQR_COLUMNS]
        peers = (
            (partial(pytikhonov_gcv, operator, data), 1),
            (partial(ridge_cv, operator, data), 1),
            (partial(lsqr_given_lam, operator, few, fit.lam), columns / few.shape[1]),
        )
        errors = np.linalg.norm(fit.solution - truth[:, None], axis=0)
        own, svd, *others = seconds_in_turn(
            partial(regbench.solve, operator, data, "l2", "gcv"),
            partial(np.linalg.svd, operator, full_matrices=False),
            *(peer for peer, _ in peers),
            rounds=2 if columns * unknowns > 100_000 else 4,
        )
        row = [f"{rows} × {unknowns}, {'low' if low_rank else 'full'} rank", 1e3 * own, own / svd]
        for (peer, scale), other in zip(peers, others, strict=True):
            theirs = np.linalg.norm(peer() - truth[:, None], axis=0)
            accuracy = np.median(theirs / errors[: len(theirs)])
            row.append(f"{scale * other / own:.3g}× ({accuracy:.2f})")
        yield row


def main() -> None:
    headings = ("operator", "regbench, ms", "in thin SVDs", "pytikhonov", "RidgeCV", "LSQR")
    for columns in (COLUMNS, 1):
        title = (
            f"l2 with gcv on {columns} right-hand side(s): the peer's time (and error) over ours"
        )
        table(title, headings, ratios(columns))
    rows = []
    for low_rank in (False, True):
        operator, data, _, _ = problem(500, 100, COLUMNS, low_rank)
        ways = regbench.solve, pytikhonov_gcv
        own, peer = seconds_in_turn(*(partial(way, operator, data) for way in ways))
        rows.append(["low" if low_rank else "full", 1e3 * own, 1e3 * peer, peer / own])
    headings = ("rank", "adaptive, ms", "pytikhonov GCV, ms", "ratio")
    table("The default on 500 × 100 with 500 right-hand sides", headings, rows)
    rows = []
    for low_rank in (False, True):
        operator, data, truth, _ = problem(140, 120, 1, low_rank)
        own = seconds(partial(regbench.solve, operator, data))
        peer, solution = reml(operator, data[:, 0], np.linspace(0, 1, 120), repeats=10)
        errors = [
            np.linalg.norm(c - truth)
            for c in (solution, regbench.solve(operator, data[:, 0]).solution)
        ]
        rows.append(
            [
                "low" if low_rank else "full",
                1e3 * own,
                1e3 * peer,
                peer / own,
                errors[0] / errors[1],
            ]
        )
    headings = ("rank", "adaptive, ms", "mgcv, ms", "ratio", "its error over ours")
    table("The default on 140 × 120, against REML in a running R", headings, rows)


if __name__ == "__main__":
    main()
