"""Build one regularizer's candidates for a shard: its factors and the data's coefficients."""

from regbench.study.task import Failure, Task, attempt, consume, load


def run(task: Task) -> None:
    regularizer = task.study.regularizer(task.arguments["regularizer"]).component
    candidates = [
        problem if isinstance(problem, Failure) else attempt(regularizer.candidates, problem)
        for _, _, _, problem in consume(load(task.inputs[0]))
    ]
    task.check_input_files()
    task.save(candidates)
