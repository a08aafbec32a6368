"""An outside solver as a regularizer: it is called for one right-hand side at a time."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from regbench.candidates.base import Candidates
from regbench.candidates.search import Choice, fixed_choice
from regbench.candidates.solved import SolvedPath, TunedSolutions
from regbench.errors import FAILURES, InputError, NotApplicable, described, is_exhaustion
from regbench.problem.arrays import Array, read_only
from regbench.problem.problem import Problem
from regbench.regularizers.base import Regularizer, Traits
from regbench.regularizers.outside.counting import Counted

# A solver that names one of these, and is given no value for it, gets the problem's.
FROM_PROBLEM: dict[str, Callable[[Problem], Any]] = {
    "sigma": lambda problem: problem.sigma,
    "grid": lambda problem: (
        problem.space.grid
        if problem.space.grid is not None
        else getattr(problem.space.mesh, "points", None)
    ),
    "shape": lambda problem: getattr(problem.space.lattice, "shape", None),
    "bounds": lambda problem: tuple(problem.space.bounds or (-np.inf, np.inf)),
    "free": lambda problem: np.flatnonzero(~problem.space.placed),
    "weights": lambda problem: read_only(problem.space.diagonal),
}
MAX_RESTORED_ENTRIES = 50_000_000


class OutsideSolver(Regularizer):
    """solver(A, y, **options), with `supplied` taken from the problem; `given` is as written."""

    solver: Callable[..., Any]
    options: dict[str, Any]
    supplied: tuple[str, ...]
    given: dict[str, Any]

    def parameters(self) -> dict[str, Any]:
        return self.given

    @property
    def honours(self) -> frozenset[str]:  # type: ignore[override]
        return frozenset(self.supplied)

    def traits(self) -> Traits:
        return replace(
            super().traits(), needs="noise level" if "sigma" in self.supplied else "data"
        )

    def _each_column(
        self, problem: Problem, work: Callable[..., None], operator: Any, data: Array
    ) -> str:
        """Call work(column, A, y, options); a column that raises fails alone, and says why."""
        if not isinstance(operator, np.ndarray):
            raise NotApplicable("the operator is too large to hand over as an array")
        options, failure = dict(self.options), ""
        for name in self.supplied:
            options[name] = FROM_PROBLEM[name](problem)
            if options[name] is None:
                raise NotApplicable(f"it needs {name}, which this problem does not have")
        for column, y in enumerate(read_only(np.ascontiguousarray(data.T))):
            problem.reseed(column)
            try:
                work(column, operator, y, options)
            except FAILURES as error:
                if isinstance(error, NotApplicable) or is_exhaustion(error):
                    raise
                failure = failure or described(error)
        return failure


def yields(solver: Any) -> bool:
    return any(map(inspect.isgeneratorfunction, (inspect.unwrap(solver), type(solver).__call__)))


def _solution(returned: Any, size: int) -> Array:
    """The array itself, the first of a tuple, or the `x` of one of SciPy's results."""
    found = returned[0] if isinstance(returned, tuple) else getattr(returned, "x", returned)
    if np.shape(found) not in ((size,), (size, 1)) or np.iscomplexobj(found):
        what = f"shape {np.shape(found)}" if np.ndim(found) else repr(found)
        raise InputError(f"it must return {size} real numbers, and gave {what:.60}")
    return np.ravel(found)


class SelfTuning(OutsideSolver):
    """One fit, whatever the selector."""

    @property
    def tunes_itself(self) -> bool:
        return True

    def own_choice(self, path: Candidates) -> Choice:
        return fixed_choice(0.0, path.width)

    def candidates(self, problem: Problem) -> list[Candidates]:
        size = problem.space.size
        path = TunedSolutions(problem, np.zeros(1), np.full((1, size, problem.columns), np.nan))
        path.chosen = np.full(problem.columns, np.nan)

        def work(column: int, operator: Array, y: Array, options: dict[str, Any]) -> None:
            returned = self.solver(operator, y, **options)
            path.cube[0, :, column] = _solution(returned, size)
            path.chosen[column] = getattr(returned, "lam", np.nan)

        path.failure = self._each_column(problem, work, *_restored_rows(problem))
        return [path]


def _restored_rows(problem: Problem) -> tuple[Any, Array]:
    """As many rows as were observed, since a method that tunes itself counts them.

    A reduced problem is rotated into that many, which changes no DᵀD, Dᵀy or yᵀy.
    """
    design = problem.design
    if design.rows <= len(problem.data):
        return design.operator, problem.data
    if design.rows * design.space.size > MAX_RESTORED_ENTRIES:
        raise NotApplicable(f"its {design.rows:,} rows are too many to hand over as an array")
    from scipy.fft import idct

    signs = np.random.default_rng(0).choice([-1.0, 1.0], (design.rows, 1))
    operator, data = (
        signs * idct(part, n=design.rows, axis=0, norm="ortho")
        for part in (design.operator, problem.data)
    )
    return read_only(operator), data


class AlongParameter(OutsideSolver):
    """A solver called with each of `values` for its argument `parameter`."""

    parameter: str
    values: tuple[float | int, ...]

    def candidates(self, problem: Problem) -> list[Candidates]:
        path = self._solve(problem, sorted(self.values))
        # Whether a greater value regularises more, like λ, or less, like a count, shows in the fit.
        if np.nansum(np.sign(np.diff(path.residuals(path.grid(1.0)), axis=0))) < 0:
            path.lams, path.cube = path.lams[::-1], path.cube[::-1]
            path.products = None if path.products is None else path.products[::-1]
        return [path]

    def retrain(self, problem: Problem, path: Candidates) -> list[Candidates]:
        lams = path.lam(path.grid(1.0))
        return [self._solve(problem, sorted(self.values, reverse=bool(lams[0] > lams[-1])))]

    def _solve(self, problem: Problem, values: list[float]) -> SolvedPath:
        size = problem.space.size
        cube = np.full((len(values), size, problem.columns), np.nan)
        products = np.zeros((len(values), problem.columns))

        def work(column: int, operator: Array, y: Array, options: dict[str, Any]) -> None:
            solutions = np.empty((len(values), size))
            for index, returned, taken in self._run(operator, y, values, options):
                solutions[index], products[index, column] = _solution(returned, size), taken
            cube[:, :, column] = solutions

        failure = self._each_column(problem, work, problem.design.operator, problem.data)
        path = SolvedPath(problem, np.array(values), cube, products if products.any() else None)
        path.failure = failure
        return path

    def _run(
        self, operator: Array, y: Array, values: list[float], options: dict[str, Any]
    ) -> Iterator[tuple[int, Any, int]]:
        """For each value, its index, what the solver gave, and the products that it took."""
        for index, value in enumerate(values):
            yield index, self.solver(operator, y, **options, **{self.parameter: value}), 0


class Iteration(AlongParameter):
    """A solver that takes a number of iterations, or that yields its iterates."""

    def _run(
        self, operator: Array, y: Array, values: list[float], options: dict[str, Any]
    ) -> Iterator[tuple[int, Any, int]]:
        if not yields(self.solver):
            for index, value in enumerate(values):
                counted = Counted.of(operator)
                returned = self.solver(counted, y, **options, **{self.parameter: value})
                yield index, returned, counted.tally[0]
            return
        counted, done, latest = Counted.of(operator), 0, None
        if self.parameter:
            options = options | {self.parameter: max(values)}
        iterates = self.solver(counted, y, **options)
        for index in np.argsort(values):
            # An iteration that ends early has converged, and its last iterate stands.
            for latest in islice(iterates, int(values[index]) - done):  # noqa: B007
                pass
            done = int(values[index])
            yield int(index), latest, counted.tally[0]
