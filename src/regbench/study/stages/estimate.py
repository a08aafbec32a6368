"""Build one regularizer's candidates for a shard: its factors and the data's coefficients."""

from regbench.candidates.base import Candidates
from regbench.problem.problem import Problem
from regbench.regularizers.base import Regularizer
from regbench.study.task import Failure, Task, attempt, consume, load


def run(task: Task) -> None:
    regularizer = task.study.regularizer(task.arguments["regularizer"]).component
    candidates = [
        problem if isinstance(problem, Failure) else attempt(_candidates, regularizer, problem)
        for _, _, _, problem in consume(load(task.inputs[0]))
    ]
    task.check_input_files()
    task.save(candidates)


def _candidates(regularizer: Regularizer, problem: Problem) -> list[Candidates]:
    paths = regularizer.candidates(problem)
    if not (
        isinstance(paths, list) and paths and all(isinstance(path, Candidates) for path in paths)
    ):
        raise TypeError("candidates() must return a list of paths")
    return paths
