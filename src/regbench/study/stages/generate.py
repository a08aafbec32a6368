"""Generate one shard's problems."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from regbench.errors import InputError, SimulationError
from regbench.status import Status
from regbench.study.task import Batch, Failure, Task, load


def run(task: Task) -> None:
    batches, simulations = [], lru_cache(maxsize=2)(load)
    for case, start, stop in task.arguments["blocks"]:
        path = task.arguments["simulated"].get(str(case))
        batches += _block(task, case, range(start, stop), path and simulations(path))
    task.check_input_files()
    task.save(batches)


def _block(task: Task, case: int, replicates: range, simulated: Any) -> list[Batch]:
    start = replicates.start
    if isinstance(simulated, Failure):
        return [Batch(case, start, len(replicates), simulated)]
    family, batches = task.study.family(case), []
    try:
        for problem in family.problems(family.draws(task.study.spec.seed, replicates, simulated)):
            if problem.truth is None:
                raise InputError("a study needs a truth, and the family gave none")
            kept = replace(problem, pictures={}) if start else problem
            batches.append(Batch(case, start, problem.columns, kept))
            start += problem.columns
    except SimulationError as error:
        failure = Failure(Status.FAILED, str(error))
        return [*batches, Batch(case, start, replicates.stop - start, failure)]
    if start != replicates.stop:
        raise InputError(f"the family gave {start - replicates.start} of {len(replicates)} draws")
    return batches
