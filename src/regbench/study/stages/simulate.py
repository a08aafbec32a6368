"""Run a simulation that many cases share."""

from typing import Any

from regbench.errors import SimulationError
from regbench.families.base import Family
from regbench.status import Status
from regbench.study.records import Failure


def simulate(family: Family) -> Any:
    """Its result, or the `Failure` that all its cases then report; None if the family has none."""
    simulation = family.simulation()
    try:
        return None if simulation is None else simulation.run()
    except SimulationError as error:
        return Failure(Status.FAILED, str(error))
