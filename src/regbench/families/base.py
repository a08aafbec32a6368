"""What a family is, and where its random numbers come from."""

import hashlib
import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from pydantic import BaseModel

from regbench.parameters.component import Component
from regbench.problem.arrays import Array
from regbench.problem.problem import Problem


@dataclass(frozen=True)
class Size:
    """What one problem costs, for limits, shards and cluster resources.

    Parameters
    ----------
    rows, unknowns : int
        Of the operator as it is stored.
    shared : bool
        Whether all replicates have one operator.
    seconds : float
        To generate one operator, roughly.
    implicit : bool
        The operator is applied, never stored.
    diagonal : bool
        It needs no factorisation.
    picture : bool
        The unknowns are pixels.
    has_waves : bool
        The FFT or DCT diagonalises it on those pixels, so that no method factors it as a matrix.
    workspace : float
        The megabytes that simulating or generating takes, if that is more than a few operators.
    low_rank : bool
        Its numerical rank is under 100, so that its factors are small.
    correlated : bool
        Its noise or its own error is, so that the default factors it under several noise models.
    """

    rows: int
    unknowns: int
    shared: bool = True
    seconds: float = 0.0
    implicit: bool = False
    diagonal: bool = False
    picture: bool = False
    has_waves: bool = False
    workspace: float = 0.0
    low_rank: bool = False
    correlated: bool = False


@dataclass(frozen=True)
class Draws:
    """The replicates to generate, and their random streams.

    simulated: the result of the family's `simulation()`.
    """

    seed: int
    case: int
    replicates: range
    simulated: Any = None

    def method_seeds(self) -> Array:
        """One for each replicate, apart from its noise, for methods that draw random numbers."""
        keys = (f"{self.seed} {self.case} {index}".encode() for index in self.replicates)
        return np.array([zlib.crc32(key) for key in keys], dtype=np.uint32)

    def fixed(self) -> np.random.Generator:
        """For what a whole study holds fixed, such as random inputs: depends on its seed alone."""
        return np.random.default_rng([0, self.seed])

    def each(self) -> Iterator[np.random.Generator]:
        """One stream for each replicate, from the seed, the case's parameters and its index."""
        return (
            np.random.default_rng([1, self.case, index, self.seed]) for index in self.replicates
        )


class Simulation(Component):
    """Costly work that many cases share. Equal simulations run once, as a job of their own."""

    def run(self) -> Any:
        raise NotImplementedError

    def seconds(self) -> float:
        return 10.0


class Family(Component):
    """Problems whose operator may change from draw to draw: define `size` and `problems`.

    For one operator and one truth, subclass `LinearFamily`. Typed attributes of a subclass are its
    parameters, and are validated; a study may sweep any of them.

    Attributes
    ----------
    vanishing : tuple of str
        The parameters whose limit is 0. Rates along any other are for the limit at infinity.
    """

    vanishing: ClassVar[tuple[str, ...]] = ("sigma", "nsr", "dx", "dt")

    def size(self) -> Size:
        raise NotImplementedError

    def whole_size(self) -> Size:
        """`size`, with what a base class adds to it."""
        return self.size()

    def problems(self, draws: Draws) -> Iterator[Problem]:
        """Problems whose columns, in order, are the replicates of `draws`."""
        raise NotImplementedError

    def simulation(self) -> Simulation | None:
        return None

    def draws(self, seed: int, replicates: range, simulated: Any = None) -> Draws:
        """Defaults and file names stay out of the seed, so neither a new parameter nor a moved
        file changes the draws."""
        fields = type(self).model_fields
        given = {
            name: value
            for name, value in self
            if value != fields[name].default and not isinstance(value, BaseModel)
        }
        key = json.dumps([type(self).__name__, given], sort_keys=True, default=str)
        case = int.from_bytes(hashlib.sha256(key.encode()).digest()[:16]) | 1 << 127
        return Draws(seed, case, replicates, simulated)

    def generate(self, replicates: int = 1, seed: int = 0) -> list[Problem]:
        """The problems that a study of this one case would see."""
        simulation = self.simulation()
        simulated = None if simulation is None else simulation.run()
        return list(self.problems(self.draws(seed, range(replicates), simulated)))


def with_defaults(values: Any, key: str, default: str, table: dict[str, dict[str, Any]]) -> Any:
    """Parameters over the defaults of the model that `values[key]` names."""
    # An unknown name gets the default's, so that it is the name that validation complains of.
    return table.get(str(values.get(key, default)), table.get(default, {})) | values
