"""The failures that regbench reports in words, without a traceback."""


class InputError(ValueError):
    """A study, a file or an argument is wrong; the message names it and the cause."""


class NotApplicable(InputError):
    """This method has no meaning for this problem; a study marks the pair and goes on."""


class SimulationError(InputError):
    """A simulation left the range in which its numbers mean anything."""
