"""The memory that `regbench check` forecasts, against the greatest that a job then takes."""

import json
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measure import problem, run, table
from regbench.workflow.run import Run

# Each family at a size where its arrays, and not Python, are the memory; and the replicates.
PROBLEMS: list[tuple[dict[str, Any], int]] = [
    ({"family": "classic"}, 20),
    ({"family": "classic", "name": "deriv2", "n": 2000}, 5),
    ({"family": "classic", "name": "shaw", "n": 3000}, 5),
    ({"family": "classic", "name": "gravity", "n": 4000}, 5),
    ({"family": "classic", "name": "wing", "n": 3500, "noise": "uneven"}, 5),
    ({"family": "fredholm", "observations": 6000, "nodes": 2000}, 5),
    ({"family": "fredholm", "kernel": "sine", "observations": 300, "nodes": 4000, "nsr": 1e-6}, 5),
    ({"family": "holdout", "name": "derivative", "n": 2000, "noise": "correlated", "nsr": 1e-4}, 3),
    ({"family": "holdout", "name": "derivative", "n": 2000, "nsr": 1e-4}, 3),
    ({"family": "holdout", "name": "chirp", "n": 1500, "noise": "correlated"}, 30),
    ({"family": "relaxation", "kernel": "impedance", "n": 2000, "observations": 4000}, 5),
    ({"family": "spectral", "decay": "power", "theta": 4, "modes": 20_000}, 50),
    ({"family": "fredholm", "observations": 50, "nodes": 100_000}, 5),
    ({"family": "fredholm", "kernel": "sine", "observations": 80, "nodes": 70_000}, 4),
    ({"family": "fredholm", "kernel": "sine", "observations": 120, "nodes": 30_000}, 3),
    ({"family": "fredholm", "kernel": "sine", "observations": 50_000}, 40),
    ({"family": "holdout", "n": 1000}, 100),
    ({"family": "toeplitz", "n": 700}, 5),
    ({"family": "hankel", "n": 300, "inputs": 40}, 5),
    ({"family": "deconvolution", "n": 50_000, "nsr": 0.1}, 1),
    ({"family": "operator", "functions": 100, "dx": 0.004}, 5),
    ({"family": "wave", "nodes": 512, "snapshots": 50}, 5),
    ({"family": "random_convolution", "modes": 200}, 50),
    ({"family": "particles", "model": "opinion", "intervals": 500}, 3),
    ({"family": "mean_field", "intervals": 600}, 1),
    ({"family": "random_design", "samples": 50_000, "modes": 256}, 2),
    ({"family": "relaxation", "n": 1000, "observations": 5000}, 5),
    ({"family": "image", "n": 512}, 2),
    ({"family": "image", "n": 64, "operator": "tomography"}, 1),
    ({"family": "holdout", "n": 1500, "noise": "uneven"}, 3),
    ({"family": "mean_field", "dimension": 2, "intervals": 80}, 1),
    ({"family": "holdout", "name": "steps", "n": 1300}, 6),
    ({"family": "deconvolution", "n": 2500, "kernel": "box"}, 1),
    ({"family": "operator", "functions": 300, "basis": "splines", "intervals": 40}, 3),
    ({"family": "particles", "model": "lennard_jones", "intervals": 1200}, 1),
    ({"family": "wave", "nodes": 1024, "snapshots": 40, "waves": 20}, 3),
    ({"family": "matrix", "operator": "A.npy", "truth": "x.npy"}, 250),
]
METHODS = {
    "the default": {},
    "`l2`, `dartr`, `h1`, `lsqr`": {
        "regularizers": ["l2", "dartr", "h1", "lsqr"],
        "selectors": ["gcv", "oracle"],
    },
    "`l2` with `cv`": {"regularizers": ["l2"], "selectors": ["cv"]},
}


def peaks(results: Path) -> dict[str, int]:
    """By rule, in MB, from the jobs' logs."""
    found: dict[str, int] = {}
    for log in results.glob(".work/*/logs/*.log"):
        for megabytes in re.findall(r"(\d+) MB$", log.read_text()):
            rule = re.split("[-.]", log.name)[0]
            found[rule] = max(found.get(rule, 0), int(megabytes))
    return found


def rows(folder: Path) -> Iterator[list[Any]]:
    operator, _, truth, _ = problem(4000, 800, 1, low_rank=False)
    np.save(folder / "A.npy", operator)
    np.save(folder / "x.npy", truth)
    for number, (settings, replicates) in enumerate(PROBLEMS):
        if sys.argv[1:] and settings["family"] not in sys.argv:
            continue
        row = [", ".join(map(str, settings.values()))]
        for index, methods in enumerate(METHODS.values()):
            study = folder / f"study{number}-{index}.yaml"
            study.write_text(json.dumps({"problem": settings, "replicates": replicates} | methods))
            [plan] = Run({"studies": [str(study)]}).plan(folder / study.stem).studies.values()
            run(sys.executable, "-m", "regbench", "run", study, "--results", folder / study.stem)
            rule, most = max(peaks(folder / study.stem).items(), key=lambda item: item[1])
            row += [f"{most} in {rule}", plan.megabytes / most]
        yield row


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        headings = [text for methods in METHODS for text in (f"{methods}: MB", "forecast over it")]
        table("The largest job of a study", ["problem", *headings], rows(Path(name)))
