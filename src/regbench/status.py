"""How a fit ended."""

from enum import IntEnum

import numpy as np


class Status(IntEnum):
    OK = 0
    BOUNDARY = 1
    NOT_APPLICABLE = 2
    FAILED = 3


STATUS_NAMES = np.array([status.name.lower() for status in Status])
