"""Every family, regularizer and selector at a tenth of the usual size, at it, and at tenfold."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import regbench
from benchmarks.measure import peak_megabytes, problem, seconds, table, text
from regbench.families import linear
from regbench.families.base import Family
from regbench.registry import BUILT_IN, build

SCALES = (0.1, 1, 10)
HEADINGS = ("small", "usual", "tenfold", "tenfold over usual")


def measured(name: str, work_at: Callable[[float], Callable[[], Any]]) -> list[Any]:
    works = [work_at(scale) for scale in SCALES]
    times = [seconds(work, 0.3) for work in works]
    cells = [
        f"{text(1e3 * time)} ms, {text(peak_megabytes(work))} MB"
        for time, work in zip(times, works, strict=True)
    ]
    return [name, *cells, times[2] / times[1]]


def generating(family: Family, replicates: int) -> Callable[[], Any]:
    simulation = family.simulation()
    draws = family.draws(0, range(replicates), None if simulation is None else simulation.run())

    def work() -> None:
        linear._recent.clear()
        for _ in family.problems(draws):
            pass

    return work


def families(folder: Path) -> list[list[Any]]:
    operator, _, truth, _ = problem(500, 100, 1, low_rank=True)
    np.save(folder / "A.npy", operator)
    np.save(folder / "x.npy", truth)
    # The parameter that grows, its usual value, and the other settings.
    sizes: dict[str, tuple[str, int, dict[str, Any]]] = {
        "spectral": ("modes", 2000, {"decay": "power", "theta": 4}),
        "fredholm": ("observations", 500, {}),
        "classic": ("replicates", 200, {}),
        "holdout": ("replicates", 200, {}),
        "toeplitz": ("inputs", 10, {}),
        "hankel": ("inputs", 10, {}),
        "wave": ("snapshots", 20, {}),
        "random_convolution": ("replicates", 50, {}),
        "relaxation": ("observations", 500, {}),
        "image": ("replicates", 20, {}),
        "deconvolution": ("n", 20_000, {"replicates": 1}),
        "operator": ("functions", 10, {}),
        "particles": ("trajectories", 1000, {"replicates": 1}),
        "mean_field": ("replicates", 10, {"nsr": 0.01}),
        "random_design": ("samples", 10_000, {"replicates": 1}),
        "matrix": ("replicates", 200, {"operator": "A.npy", "truth": "x.npy"}),
    }

    def work_at(name: str, scale: float) -> Callable[[], Any]:
        key, usual, others = sizes[name]
        settings = {"family": name, "replicates": 100, **others, key: round(usual * scale)}
        replicates = settings.pop("replicates")
        return generating(build("family", settings, "problem", folder), replicates)

    return [
        measured(f"{name}, {sizes[name][1]:,} {sizes[name][0]}", partial(work_at, name))
        for name in BUILT_IN["family"]
    ]


def solving(regularizer: str, selector: str | None, grow_rows: bool, scale: float) -> Any:
    columns = 10 if regularizer in ("idarr", "lsqr", "l1", "tv") else 200
    shape = (round(2000 * scale), 100, columns) if grow_rows else (500, 100, round(columns * scale))
    operator, data, truth, sigma = problem(*shape, low_rank=False)
    if selector == "apriori":
        [spectral] = build("family", "spectral", "problem").generate(shape[2])
        return partial(regbench.solve_problem, spectral, regularizer, selector)
    options = {"sigma": 1.3 * sigma, "truth": truth if "oracle" in (selector or "") else None}
    return partial(regbench.solve, operator, data, regularizer, selector, **options)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        table("Families", ("family, usual size", *HEADINGS), families(Path(folder)))
    rows = [
        measured(name, partial(solving, name, None, True))
        for name in BUILT_IN["regularizer"]
        if name != "tamed"
    ]
    title = "Regularizers: usually 2000 rows; 100 unknowns, 200 right-hand sides (10 if one by one)"
    table(title, ("regularizer", *HEADINGS), rows)
    rows = [measured(name, partial(solving, "dartr", name, False)) for name in BUILT_IN["selector"]]
    table(
        "Selectors with dartr on 500 × 100: usually 200 replicates", ("selector", *HEADINGS), rows
    )


if __name__ == "__main__":
    main()
