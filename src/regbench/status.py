"""How a fit ended, and what a method had to know to make it."""

from enum import IntEnum
from typing import Literal, get_args

import numpy as np


class Status(IntEnum):
    OK = 0
    BOUNDARY = 1
    NOT_APPLICABLE = 2
    FAILED = 3


STATUS_NAMES = np.array([status.name.lower() for status in Status])

# From the least to the most.
Needs = Literal["data", "noise level", "theory", "truth"]


def most(*needs: Needs) -> Needs:
    return max(needs, key=get_args(Needs).index)
