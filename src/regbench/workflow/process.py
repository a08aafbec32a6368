"""Settings for a process that regbench starts for one command or job."""

import atexit
import gc
import os


def prepare_process() -> None:
    # Files are written under private names, and a lock is what some file systems refuse.
    os.environ.setdefault("HDF5_USE_FILE_LOCKING", "FALSE")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # Most of its life is imports, whose objects live to the end and need not be searched then.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
