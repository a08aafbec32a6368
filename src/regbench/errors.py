"""The failures that regbench reports in words, without a traceback."""

import traceback
from pathlib import Path


class InputError(ValueError):
    """A study, a file or an argument is wrong; the message names it and the cause."""


class NotApplicable(InputError):
    """This method has no meaning for this problem; a study marks the pair and goes on."""


class SimulationError(InputError):
    """A simulation left the range in which its numbers mean anything."""


def described(error: Exception) -> str:
    """An unexpected error in one line, with the place in the user's own code that led to it."""
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not {"regbench", "site-packages", "importlib"} & set(Path(frame.filename).parts[-4:-1])
        and not frame.filename.startswith("<")
    ]
    where = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{where}"
