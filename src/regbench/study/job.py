"""One job of the workflow: `python -m regbench.study.job PLAN OUTPUT THREADS`."""

import gc
import json
import os
import sys
import time
from importlib import import_module
from pathlib import Path

from regbench.errors import InputError

THREAD_VARIABLES = ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA")


def run(plan_path: str, output: str) -> None:
    from regbench.study.task import Task

    plan = json.loads(Path(plan_path).read_text(encoding="utf-8"))
    job = plan["jobs"][os.path.normpath(output)]
    sys.path[:0] = plan.get("module_paths", [])
    task = Task(plan, Path(plan_path), job["inputs"], Path(job["output"]), job["arguments"])
    import_module(f"regbench.study.stages.{job['stage']}").run(task)


def main() -> None:
    plan_path, output, threads = sys.argv[1:]
    # Before NumPy loads, since BLAS reads these once and would else take every core.
    os.environ |= {f"{library}_NUM_THREADS": threads for library in THREAD_VARIABLES}
    os.environ["VECLIB_MAXIMUM_THREADS"] = threads
    # Most of a job's life is imports: spare it pydantic's search for plug-ins, and collections
    # over objects that live to the end anyway.
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"
    gc.set_threshold(200_000)
    if Path(output).parent.name == "figures":
        # seaborn treats these as optional, no figure needs them, and they are a third of its load.
        sys.modules.update(dict.fromkeys(("scipy.stats", "scipy.cluster")))  # type: ignore[arg-type]
    started = time.perf_counter()
    try:
        run(plan_path, output)
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
    print(f"wrote {output} in {time.perf_counter() - started:.2f} s on {threads} thread(s)")
    gc.freeze()


if __name__ == "__main__":
    main()
