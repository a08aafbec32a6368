"""The failures that regbench reports in words, without a traceback."""

import errno
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# What a user's code may raise and only fail by itself: scripts turned into methods call sys.exit.
FAILURES = (Exception, SystemExit)


class InputError(ValueError):
    """A study, a file or an argument is wrong; the message names it and the cause."""


class NotApplicable(InputError):
    """This method has no meaning for this problem; a study marks the pair and goes on."""


class SimulationError(InputError):
    """A simulation left the range in which its numbers mean anything."""


@contextmanager
def naming(name: object) -> Iterator[None]:
    """Put the file, or whatever else was given, before the message of an error in it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def is_exhaustion(error: BaseException) -> bool:
    """A lack of memory or disk is no property of a method, and must not be stored as one."""
    codes = errno.ENOSPC, errno.EDQUOT, errno.ENOMEM, errno.EMFILE
    return isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno in codes)


def described(error: BaseException) -> str:
    """An unexpected error in one line, with the place in the user's own code that led to it."""
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not Path(frame.filename).is_relative_to(Path(__file__).parent)
        and not {"site-packages", "importlib"} & set(Path(frame.filename).parts)
        and not frame.filename.startswith("<")
    ]
    where = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
    return f"{kind}{error}{where}"
