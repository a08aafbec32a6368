"""The default under noise that it is not told of, and against a Gaussian process."""

import warnings
from typing import Any
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize

import regbench
from benchmarks.measure import table
from benchmarks.untuned import NOISES, Case, cases, geometric_mean
from regbench.regularizers.adaptive import inquiry


def matern_process(case: Case, smoothness: float) -> Any:
    """The posterior mean, with the length, the scale and the noise by maximum likelihood."""
    x, operator = np.linspace(0, 1, len(case.truth)), case.operator

    def fit(log_length: float) -> tuple[Any, Any, Any]:
        d = np.sqrt(2 * smoothness) * abs(x[:, None] - x) / np.exp(log_length)
        covariance = (1 + d + (smoothness == 2.5) * d**2 / 3) * np.exp(-d)
        values, vectors = np.linalg.eigh(operator @ covariance @ operator.T)
        return covariance @ operator.T @ vectors, values.clip(0), vectors.T @ case.data

    def score(log_lam: Any, values: Any, data: Any) -> float:
        spread = values + values[-1] * np.exp(log_lam[0])
        return len(data) * np.log(np.sum(data**2 / spread)) + np.log(spread).sum()

    fits, means = [fit(log_length) for log_length in np.linspace(-4, 2, 19)], []
    for draw in range(case.data.shape[1]):
        found = [minimize(score, [-12], (v, y[:, draw]), bounds=[(-32, 2)]) for _, v, y in fits]
        best = int(np.argmin([result.fun for result in found]))
        lift, values, data = fits[best]
        means.append(lift @ (data[:, draw] / (values + values[-1] * np.exp(found[best].x[0]))))
    return np.array(means).T


def main() -> None:
    warnings.simplefilter("ignore")
    rows = []
    for noise in NOISES:
        errors, covered = [], []
        for case in cases(noise):
            fit = regbench.solve(case.operator, case.data)
            told = regbench.solve(case.operator, case.data, sigma=case.sigma)
            with patch.object(inquiry, "LEAST_ROWS", np.inf):
                white = regbench.solve(case.operator, case.data)
            errors.append([case.errors(f.solution) for f in (fit, white, told)])
            covered.append(np.mean(abs(fit.solution - case.truth[:, None]) <= 1.96 * fit.std))
        own, white, told = np.moveaxis(errors, 1, 0)
        ratios = [geometric_mean(own / other) for other in (white, told)]
        rows.append([noise, geometric_mean(own), *ratios, f"{np.mean(covered):.0%}"])
    headings = ("noise", "error", "over white assumed", "over sigma given", "95 % bands cover")
    table("Undeclared noise: geometric means", headings, rows)
    smooth = [case for case in cases("white") if case.shape != "box"]
    own = np.array([c.errors(regbench.solve(c.operator, c.data).solution) for c in smooth])
    rows = [
        [nu, geometric_mean(own / np.array([c.errors(matern_process(c, nu)) for c in smooth]))]
        for nu in (1.5, 2.5)
    ]
    table("Smooth truths: the error over a Matérn process's", ("smoothness", "ratio"), rows)


if __name__ == "__main__":
    main()
