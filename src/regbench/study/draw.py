"""One draw of a study, made again from its seed."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from regbench.errors import InputError, naming
from regbench.problem.arrays import Array, Matrix, dense
from regbench.problem.problem import Problem
from regbench.problem.space import Truth
from regbench.solving.api import Method, solve_problem
from regbench.solving.fit import Fit
from regbench.study.modules import beside_study
from regbench.study.records import Failure
from regbench.study.settings import study_path
from regbench.study.stages.generate import generate
from regbench.study.stages.simulate import simulate
from regbench.study.validation import read_study


@dataclass(repr=False)
class Draw:
    """The problem that one replicate of one case posed to every method.

    Attributes
    ----------
    A : (m, n) array
        The weighted rows. For a simulated system, triangular factors with the same least-squares
        problem; past 200,000,000 entries, an operator.
    y : (m,) array
    truth : (n,) array
        The truth's coefficients.
    sigma : float or None
        The standard deviation of the noise in one row, where it is known.
    weights : (n,) or (n, n) array
        B, the Gram matrix in L²(ρ), or its diagonal.
    problem : Problem
        All of it, as `solve_problem` takes it.
    """

    problem: Problem
    _folder: Path

    @property
    def A(self) -> Matrix:
        return self.problem.design.with_array().operator

    @property
    def y(self) -> Array:
        return self.problem.data[:, 0]

    @property
    def _truth(self) -> Truth:
        assert self.problem.truth is not None
        return self.problem.truth

    @property
    def truth(self) -> Array:
        return self._truth.coefficients

    @property
    def sigma(self) -> float | None:
        return self.problem.sigma

    @property
    def weights(self) -> Array:
        return self.problem.space.gram

    def error(self, solution: Array) -> float:
        """The error of an estimate, as the study measures it."""
        return float(self._truth.errors(np.reshape(solution, (-1, 1)))[0])

    def solve(self, regularizer: Method = None, selector: Method = None) -> Fit:
        """The fit that the study made with these methods."""
        with beside_study(self._folder, Path()):
            return solve_problem(self.problem, regularizer, selector, single=True)

    def arrays(self) -> dict[str, tuple[tuple[str, ...], Any]]:
        """The dimensions and values of all that another program needs.

        The error of c is √(‖error_root·(c − truth)‖² + error_outside²). A diagonal `weights` or
        `error_root` is given as a vector, and an operator too large to form by what defines it.
        """
        problem, root = self.problem, self._truth.root
        space: Any = problem.space
        root = root.entries if hasattr(root, "entries") else dense(root)
        normal_error = None if problem.normal_error is None else problem.normal_error[:, 0]
        found = {
            "y": (("row",), self.y),
            "truth": (("unknown",), self.truth),
            "sigma": ((), self.sigma),
            "rows": ((), problem.design.rows),
            "grid": (
                ("place", "coordinate")[: np.ndim(space.grid)]
                if np.shape(space.grid) != (space.size,)
                else ("unknown",),
                space.grid,
            ),
            "shape": (("axis",), space.lattice and list(space.lattice.shape)),
            "free": (("free_unknown",), space.free),
            "lower": (("unknown",), space.bounds and space.bounds.lower),
            "upper": (("unknown",), space.bounds and space.bounds.upper),
            "weights": (("unknown", "unknown_2")[: self.weights.ndim], self.weights),
            "error_root": (("mode", "unknown")[-root.ndim :], root),
            "error_outside": ((), self._truth.distance),
            "normal_error": (("unknown",), normal_error),
        }
        if isinstance(operator := self.A, np.ndarray):
            found["A"] = ("row", "unknown"), operator
        elif hasattr(operator, "parts"):
            found |= operator.parts()
        else:
            raise InputError("the operator is too large to write; use regbench.load_draw")
        return {name: entry for name, entry in found.items() if entry[1] is not None}


def load_draw(
    study: str | os.PathLike[str], case: Mapping[str, Any] | None = None, replicate: int = 0
) -> Draw:
    """Make one draw of a study again. The study need not have been run.

    Parameters
    ----------
    study : path or str
        A study file, or the name of a default study.
    case : mapping, optional
        A label for each axis of the sweep that has more than one.
    replicate : int
        From 0, as in ``results.nc`` and in the column ``worst_replicate`` of ``summary.csv``.

    Returns
    -------
    Draw

    Examples
    --------
    >>> draw = regbench.load_draw("classic", {"name": "shaw", "nsr": 0.01}, replicate=7)
    >>> draw.error(np.linalg.lstsq(draw.A, draw.y, rcond=1e-3)[0])
    """
    path = study_path(os.fspath(study), Path())
    found = read_study(path)
    with naming(path):
        spec = found.spec
        if not (isinstance(replicate, Integral) and 0 <= replicate < spec.replicates):
            raise InputError(f"replicate: must be from 0 to {spec.replicates - 1}, not {replicate}")
        index, only = found.case_at(case or {}), range(replicate, replicate + 1)
        with beside_study(found.folder, Path()):
            family = found.family(index)
            [(_, problem)] = generate(family, spec.seed, only, simulate(family), spec.error_norm)
        if isinstance(problem, Failure):
            raise InputError(problem.message)
    return Draw(problem, found.folder)
