"""Running the workflow behind a progress bar."""

import json
import os
import re
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path
from tqdm import tqdm

from regbench.bundle import bundle_root
from regbench.io.atomic import write_text
from regbench.workflow.identity import WORK, digest

TOTAL = re.compile(r"total +(\d+)")
STEP = re.compile(r"(\d+) of (\d+) steps")
FAILED_LOG = re.compile(r"(?ms)^Logfile ([^\n]*?):\n=+\n(.*?)^=+$")
MAX_LOGS, MAX_LINES = 3, 25


@dataclass
class Outcome:
    status: int
    jobs: int
    log: Path

    def causes(self) -> Iterator[str]:
        """The ends of the first failed jobs' logs, or else of Snakemake's own."""
        text = self.log.read_text(errors="replace")
        failed = {name: body for name, body in FAILED_LOG.findall(text) if "done in" not in body}
        # Many jobs tend to fail for one cause.
        distinct = {body.strip(): name for name, body in reversed(failed.items()) if body.strip()}
        for body, name in list(distinct.items())[:MAX_LOGS]:
            yield f"{self.log.parents[1] / name}:"
            yield from (f"  {line}" for line in body.splitlines()[-MAX_LINES:])
        if not distinct:
            yield from text.splitlines()[-MAX_LINES:]


def launch(
    config: dict[str, Any],
    results: Path,
    arguments: list[str],
    verbose: bool,
    check: Callable[[], None],
) -> Outcome:
    """Snakemake works inside the results folder, so no path of the user's becomes a pattern.

    `check` runs while Snakemake loads, and nothing is written unless it returns.
    """
    work, root = results / WORK, bundle_root()
    # Names of their own, since another run may hold the folder, and a cluster's jobs read these.
    settings, log = work / f"config-{digest(config)}.json", work / f"snakemake-{os.getpid()}.log"
    command = [sys.executable, "-P", "-m", "regbench.workflow.supervised"]
    command += [str(work / "run.lock"), str(log)]
    command += ["--snakefile", str(root / "Snakefile"), "--directory", str(results)]
    command += ["--configfile", str(settings), "--workflow-profile", "none"]
    command += ["--profile", str(root / "profiles" / "regbench"), *arguments]
    environment, cache = dict(os.environ), user_cache_path()
    nearest = next(path for path in (cache, *cache.parents) if os.path.exists(path))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):  # Snakemake cannot do without
        environment["XDG_CACHE_HOME"] = str(work / ".cache")

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    pipes: Any = {"stdin": subprocess.PIPE, "stderr": subprocess.DEVNULL, "bufsize": 0}
    with subprocess.Popen(command, env=environment, **pipes) as process:
        assert process.stdin is not None
        try:
            check()
            write_text(settings, json.dumps(config | {"results": "."}))
            log.write_bytes(b"")
        except BaseException:
            process.kill()
            raise
        try:
            process.stdin.write(b"\n")
            jobs = _follow(process, log, verbose)
        finally:
            process.stdin.close()  # which stops Snakemake, as this process's death would
            process.wait()
            log = log.replace(work / "snakemake.log")
    return Outcome(process.returncode, jobs, log)


def _follow(process: subprocess.Popen[bytes], log: Path, verbose: bool) -> int:
    """Show the log's progress until the process ends; return the number of jobs that finished."""
    done, is_running = 0, True
    bar = tqdm(unit="job", leave=False, disable=verbose or None, smoothing=0)
    with bar, log.open(errors="replace") as lines:
        while is_running:
            try:
                process.wait(0.2)
                is_running = False
            except subprocess.TimeoutExpired:
                bar.refresh()
            for line in lines:
                if verbose:
                    print(line, end="", file=sys.stderr)
                if found := TOTAL.match(line):
                    bar.total = int(found[1])
                elif found := STEP.match(line):
                    bar.update(int(found[1]) - done)
                    done = int(found[1])
    return done
