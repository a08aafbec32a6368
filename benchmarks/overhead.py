"""What the default studies cost."""

import tempfile
from pathlib import Path

from benchmarks.measure import run, table
from benchmarks.workflow import REGBENCH, stage_seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        results, cores = Path(name) / "results", 2
        default = run(*REGBENCH, "run", "--cores", cores, cwd=name)
        cache = sum(path.stat().st_size for path in results.glob(".work/**/*") if path.is_file())
        again = run(*REGBENCH, "run", "--cores", cores, cwd=name)
        stages = stage_seconds(results)
        headings = ("wall, s", "CPU, s", "cache, MB", "with nothing to do, s", *stages)
        row = [default.wall, default.cpu, cache / 1e6, again.wall, *stages.values()]
        table(f"The default studies on {cores} cores; seconds by stage", headings, [row])


if __name__ == "__main__":
    main()
