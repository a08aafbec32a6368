"""What is true of a shard's problems whatever the method: spectrum, error floor and baseline."""

from collections.abc import Iterator
from numbers import Real

import numpy as np

from regbench.linalg.factorisation import weighted_factor
from regbench.linalg.modes import Factor
from regbench.linalg.waves import Waves
from regbench.problem.arrays import Array, same
from regbench.problem.problem import Problem
from regbench.problem.space import Truth
from regbench.regularizers.baseline import CLASSICAL_NORMS
from regbench.selectors.oracle import Oracle
from regbench.solving.estimates import candidates_of, select
from regbench.study.records import IMAGE, MAX_POINTS, Batch, Failure, Record, signal_rows, thinned

Entry = tuple[str, tuple[str, ...], Array | float]


def describe(batch: Batch, with_baseline: bool) -> Iterator[Record]:
    case, start, problem = batch.case, batch.start, batch.problem
    if isinstance(problem, Failure) or problem.truth is None:
        return
    factor = weighted_factor(problem.design) if problem.design.is_direct else None
    entries = list(_per_replicate(problem, problem.truth, factor, with_baseline))
    if start == 0:
        entries += _per_case(problem, problem.truth, factor)
    yield from (Record(k, dims, case, start, np.asarray(v, float)) for k, dims, v in entries)
    for name, picture in problem.pictures.items():
        kept, dims = thinned(len(picture.abscissa), 300), (f"{name}_curve", f"{name}_point")
        at, values = (
            np.asarray(picture.abscissa[kept], float),
            np.asarray(picture.values[:, kept], float),
        )
        yield Record(f"picture_{name}_at", dims[1:], case, 0, at, long_name=picture.xlabel)
        yield Record(f"picture_{name}", dims, case, 0, values, long_name=picture.ylabel)


def _per_replicate(
    problem: Problem, truth: Truth, factor: Factor | None, with_baseline: bool
) -> Iterator[Entry]:
    explored = int(problem.space.explored.sum())
    values = {"unexplored": problem.space.size - explored, "error_floor": np.nan}
    if factor is not None:
        values["error_floor"] = error_floor(factor, truth)
        values["coercivity"] = (
            factor.singular_values.min() ** 2 if len(factor.singular_values) == explored else 0
        )
    for name, value in values.items():
        yield name, ("replicate",), np.full(problem.columns, value)
    if factor is not None and with_baseline:
        # Without bounds, so that the ratio shows what those gain.
        problem = problem.changed(design=problem.design.without_bounds())
        fits = [select(problem, candidates_of(problem, r), r, Oracle()) for r in CLASSICAL_NORMS]
        yield (
            "baseline_error",
            ("replicate",),
            np.fmin.reduce([truth.errors(f.solution) for f in fits]),
        )


def error_floor(factor: Factor, truth: Truth) -> float:
    """The truth's distance from the identifiable space."""
    if len(factor.singular_values) == len(truth.coefficients):
        return truth.distance
    if isinstance(factor.vectors, Waves):  # orthogonal in either norm
        unseen = factor.vectors.lattice.analyse(truth.root @ truth.coefficients)
        unseen[factor.vectors.indices] = 0
        return float(np.hypot(np.linalg.norm(unseen), truth.distance))
    target, images = truth.root @ truth.coefficients, truth.root @ factor.vectors
    if same(factor.orthonormal_in, truth.root):
        nearest = images.T @ target
    else:
        nearest = np.linalg.lstsq(images, target)[0]
    return float(np.hypot(np.linalg.norm(target - images @ nearest), truth.distance))


def _per_case(problem: Problem, truth: Truth, factor: Factor | None) -> Iterator[Entry]:
    space = problem.space
    yield "truth_norm", (), truth.norm
    yield "noise_level", (), np.nan if problem.sigma is None else problem.sigma
    for name, value in problem.known.items():
        if isinstance(value, Real):
            yield f"known_{name}", (), float(value)
    if space.is_image:
        yield "true_image", IMAGE, space.image(truth.coefficients)
        if problem.data_are_images:
            yield "observed_image", IMAGE, space.image(problem.data[:, 0])
    else:
        drawn = space.drawn(truth.coefficients) if truth.values is None else truth.values
        kept = thinned(len(drawn), MAX_POINTS)
        yield "position", ("point",), space.drawn_points[kept]
        yield "true_function", ("point",), drawn[kept]
        yield "exploration", ("point",), space.drawn_density[kept]
    if factor is not None and not problem.design.has_waves:  # which are as many as the pixels
        true = factor.vectors.T @ (space.root.T @ (space.root @ truth.coefficients))
        yield "spectrum", ("mode",), factor.singular_values**2
        yield "truth_coefficient", ("mode",), np.abs(true)
        yield "data_coefficient", ("mode",), np.abs(factor.modes(problem).beta[:, 0])
    if (rows := signal_rows(problem)) is not None:
        yield "observed", ("row",), problem.data[rows, 0]
        if problem.clean is not None:
            yield "signal", ("row",), problem.clean[rows]
