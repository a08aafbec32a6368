"""Snakemake, holding a results folder's lock, for as long as the process that started it lives.

`python -m regbench.workflow.supervised LOCK LOG ARGUMENTS...`, with a pipe as its input. It loads,
and then waits for a byte from that.
"""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

import psutil
from filelock import FileLock, Timeout

# A run that was just killed needs a moment to stop its jobs.
LOCK_SECONDS = 3


def _stop_when_closed(pipe: int) -> None:
    os.read(pipe, 1)
    jobs = psutil.Process().children(recursive=True)
    os.kill(os.getpid(), signal.SIGINT)  # as Ctrl-C, on which Snakemake cancels a cluster's jobs
    for job in jobs:
        with suppress(psutil.Error):
            job.terminate()


def _loaded(log: str) -> Callable[[], None]:
    gc.disable()  # what imports make lives to the end anyway
    try:
        from snakemake.cli import main
    finally:  # so that a failure, too, is told in the log
        gc.freeze()
        gc.enable()
        if not os.read(0, 1):
            sys.exit(1)
        os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), 2)
    return main


def main() -> None:
    path, log, *arguments = sys.argv[1:]
    snakemake = _loaded(log)
    lock = FileLock(path, timeout=LOCK_SECONDS)
    try:
        # The system frees this lock when its process dies; Snakemake's own would outlive a kill.
        lock.acquire()
        arguments.insert(0, "--nolock")
    except Timeout:
        sys.exit(
            f"error: {os.path.dirname(os.path.dirname(path))}: another run is using this folder"
        )
    except OSError, NotImplementedError:
        print("This file system has no flock, so Snakemake's own lock is used.", file=sys.stderr)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell ignores it
    threading.Thread(target=_stop_when_closed, args=[os.dup(0)], daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.argv = ["snakemake", *arguments]
    try:
        snakemake()
    finally:
        # Its scheduler leaves a timer that would keep the process for a second more.
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer):
                thread.cancel()
        gc.freeze()


if __name__ == "__main__":
    main()
