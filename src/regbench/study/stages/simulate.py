"""Run a simulation that many cases share."""

from regbench.errors import SimulationError
from regbench.status import Status
from regbench.study.task import Failure, Task


def run(task: Task) -> None:
    simulation = task.study.family(task.arguments["case"]).simulation()
    assert simulation is not None
    try:
        result = simulation.run()
    except SimulationError as error:
        result = Failure(Status.FAILED, str(error))
    task.check_input_files()
    task.save(result)
