"""The default on a million unknowns, and idarr's stop on small problems."""

import resource
import time
from itertools import product
from typing import Any

import numpy as np

import regbench
from benchmarks.measure import table
from regbench.families.classic import PROBLEMS, Classic
from regbench.families.deconvolution import Deconvolution


class Timed(regbench.ToeplitzOperator):
    spent = 0.0

    def _timed(self, product: Any, vectors: Any) -> Any:
        started = time.perf_counter()
        result = product(vectors)
        self.spent += time.perf_counter() - started
        return result

    def __matmul__(self, vectors: Any) -> Any:
        return self._timed(super().__matmul__, vectors)

    def adjoint(self, vectors: Any) -> Any:
        return self._timed(super().adjoint, vectors)


def main() -> None:
    rows = []
    for unknowns in (10_000, 100_000, 1_000_000):
        [problem] = Deconvolution(n=unknowns, nsr=0.1).generate()
        operator = problem.design.operator
        operator.__class__ = Timed
        started = time.perf_counter()
        fit = regbench.solve(operator, problem.data[:, 0], truth=problem.truth.coefficients)
        elapsed = time.perf_counter() - started
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
        share, error = f"{operator.spent / elapsed:.0%}", fit.error / problem.truth.norm
        rows.append([f"{unknowns:,}", elapsed, share, peak, fit.prior, fit.status, error])
    headings = ("unknowns", "s", "in products", "peak MB", "prior", "status", "relative error")
    table("The default on a Gaussian deconvolution at nsr 0.1", headings, rows)

    stops, gaps = [], []
    for name, nsr in product(PROBLEMS, (1e-1, 1e-2, 1e-3, 1e-4)):
        [problem] = Classic(name=name, nsr=nsr).generate(30)
        best = regbench.solve_problem(problem, "idarr", "oracle").error
        stops.append(regbench.solve_problem(problem, "idarr").error / best)
        lam = regbench.solve_problem(problem, "dartr").lam[0]
        hybrid, dense = (
            regbench.solve_problem(problem, method, lam=lam).solution
            for method in ("idarr", "dartr")
        )
        gaps.append(np.linalg.norm(hybrid - dense) / np.linalg.norm(dense))
    medians = np.median(np.reshape(stops, (len(PROBLEMS), -1)), axis=1)
    headings = ("stop over best iterate, median", "in the worst problem", "hybrid against dartr")
    table("idarr on the classic problems", headings, [[np.median(stops), medians.max(), max(gaps)]])


if __name__ == "__main__":
    main()
