"""Generate a block of one case's replicates."""

from collections.abc import Iterator
from typing import Any

from regbench.errors import InputError, SimulationError
from regbench.families.base import Family
from regbench.problem.problem import Problem, seed_global_generators
from regbench.problem.space import ErrorNorm
from regbench.status import Status
from regbench.study.records import Failure


def generate(
    family: Family, seed: int, replicates: range, simulated: Any, error_norm: ErrorNorm
) -> Iterator[tuple[range, Problem | Failure]]:
    """Problems, and the replicates that are their columns."""
    if isinstance(simulated, Failure):
        yield replicates, simulated
        return
    draws, done = family.draws(seed, replicates, simulated), 0
    seeds = draws.method_seeds()
    seed_global_generators(seeds[0] ^ 1)  # not the methods' own stream
    try:
        for problem in family.problems(draws):
            if problem.truth is None:
                raise InputError("a study needs a truth, and the family gave none")
            own, done = slice(done, done + problem.columns), done + problem.columns
            if done > len(replicates):
                break
            yield (
                replicates[own],
                problem.changed(
                    truth=problem.truth.unweighted(problem.space)
                    if error_norm == "plain"
                    else problem.truth,
                    pictures={} if replicates[own].start else problem.pictures,
                    seeds=seeds[own],
                ),
            )
            if done < len(seeds):
                seed_global_generators(seeds[done] ^ 1)
    except SimulationError as error:
        yield replicates[done:], Failure(Status.FAILED, str(error))
        return
    if done != len(replicates):
        raise InputError(f"the family gave {done} draws, where {len(replicates)} were asked for")
