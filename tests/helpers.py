import json
import os
import re
import subprocess
import sys
from itertools import combinations
from pathlib import Path
from unittest.mock import patch

import numpy as np
import xarray as xr

import regbench
from regbench.registry import BUILT_IN
from regbench.workflow import compute as computing
from regbench.workflow import present
from regbench.workflow.run import REPORT, Run

ROOT = Path(__file__).parents[1]
TINY_STUDY = {
    "problem": {"family": "classic", "name": "shaw", "n": 16},
    "sweep": {"nsr": [0.1, 0.01, 0.001]},
    "replicates": 6,
    "regularizers": ["l2"],
    "selectors": ["gcv", "oracle"],
    "figures": [],
    "leaderboard": False,
}
# Parameters that make each family quick.
SMALL = {
    "fredholm": {"nodes": 20, "observations": 30},
    "deconvolution": {"n": 60},
    "operator": {"dx": 0.05},
    "particles": {"trajectories": 20},
    "mean_field": {"fine_intervals": 400, "intervals": 100, "duration": 0.1, "nsr": 1e-4},
    "random_design": {"samples": 200, "modes": 16},
    "wave": {"nodes": 32, "duration": 0.5},
    "image": {"n": 12},
    "matrix": {"operator": "A.npy", "truth": "x.npy"},
}


# `tamed` needs what only a family knows.
FOR_ANY_MATRIX = [name for name in BUILT_IN["regularizer"] if name != "tamed"]


def graded_matrix(rng, rows, unknowns, condition=1e4):
    """Random singular vectors, and singular values from 1 down to 1/condition."""
    rank = min(rows, unknowns)
    left, right = (np.linalg.qr(rng.standard_normal((n, rank))).Q for n in (rows, unknowns))
    return left * np.geomspace(1, 1 / condition, rank) @ right.T


def noisy_problem(seed=0, rows=40, unknowns=20, columns=3, sigma=1e-2):
    rng = np.random.default_rng(seed)
    t, x = np.linspace(0, 1, rows)[:, None], np.linspace(0, 1, unknowns)
    operator = np.exp(-np.abs(t - x) * 4) * (1 + x) / unknowns
    truth = np.sin(4 * x) + x
    data = (operator @ truth)[:, None] + sigma * rng.standard_normal((rows, columns))
    return operator, data, truth


def bell(u, centre, width):
    return np.exp(-0.5 * ((u - centre) / width) ** 2)


def blur_problem(shape, unknowns=70, rows=100, width=0.04, nsr=0.01, draws=None):
    """A, y, the truth's cell means and σ. The data come from a mesh seven times finer."""
    u = (np.arange(7 * unknowns) + 0.5) / (7 * unknowns)
    fine = bell(np.linspace(0, 1, rows)[:, None], u, width) / 7
    clean = fine @ shape(u)
    sigma = nsr * np.sqrt(np.mean(clean**2))
    data = (clean + sigma * np.random.default_rng(0).standard_normal((draws or 1, rows))).T
    operator, truth = fine.reshape(rows, -1, 7).sum(axis=2), shape(u).reshape(-1, 7).mean(axis=1)
    return operator, data if draws else data[:, 0], truth, sigma


def measure_of(operator):
    return np.abs(operator).sum(axis=0) / np.abs(operator).sum()


def relative(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


def write_study(path, **keys):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(TINY_STUDY | keys))
    return path


def compute(study, results, last_stage="aggregate"):
    """Run a study's jobs in this process; return the last output. For tests of the numbers."""
    run = Run({"studies": [str(study)], "results": str(results)}).plan()
    run.write()
    [(name, specs)] = run.studies.items()
    work, whole = run.work / name, specs.by_name[specs.assembly]

    def spec(name):
        return work / "specs" / f"{name}.json"

    for name in specs.by_name:
        if name.startswith("simulation-"):
            computing.simulate(spec(name), work / "simulations" / f"{name}.pkl")
    for shard in whole["shards"]:
        file, candidates = f"{shard}.pkl", work / "candidates.pkl"
        computing.generate(spec(shard), data := work / "data" / file)
        computing.describe(spec(shard), data, work / "descriptions" / whole["detail"] / file)
        for regularizer, rules in whole["methods"]:
            fits = work / "fits" / regularizer / rules / file
            computing.estimate(data, spec(regularizer), candidates, work / "guides.pkl")
            computing.select(data, candidates, spec(regularizer), spec(rules), fits)
    assembled = work / "assembled" / specs.assembly
    made = [assembled / name for name in ("results.nc", "sources.zip", "used.json")]
    computing.aggregate(spec(specs.assembly), *made)
    if last_stage == "aggregate":
        return made[0]
    drawn = work / "drawn" / specs.assembly / specs.drawing
    tables, figures = drawn / "tables", drawn / "figures"
    present.table(spec(specs.drawing), made[0], tables)
    present.figures(spec(specs.drawing), made[0], figures)
    present.publish(work / "outdated.txt", spec(specs.assembly), *made, tables, figures)
    if last_stage == "report":
        plan, drawn = run.work / REPORT / "specs" / f"{run.page}.json", run.work / REPORT / run.page
        present.overview(plan, drawn / "overview")
        present.page(plan, drawn / "overview", drawn / "index.html")
        present.publish_page(plan, drawn / "overview", drawn / "index.html")
    return run.results / "index.html"


def results_of(folder, **keys):
    return regbench.open_results(
        compute(write_study(folder / "s.yaml", **keys), folder / "results")
    )


def assert_same_bits(found, expected):
    xr.testing.assert_identical(found.drop_vars("seconds"), expected.drop_vars("seconds"))


def snakemake(project, *arguments, **options):
    """With the project's own Snakefile and source, if it has them."""
    environment = os.environ | {"PYTHONPATH": str(project / "src")} | options.pop("env", {})
    own = () if (project / "Snakefile").exists() else ("--snakefile", ROOT / "Snakefile")
    arguments = sys.executable, "-m", "snakemake", "-c2", "--scheduler=greedy", *own, *arguments
    return command(*arguments, cwd=project, env=environment, **options)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def command(*arguments, cwd, succeeds=True, **options):
    done = subprocess.run(
        [str(argument) for argument in arguments],
        cwd=cwd, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options,
    )  # fmt: skip
    assert (done.returncode == 0) == succeeds, done.stdout[-6000:]
    return done.stdout


def cli(*arguments, cwd, **options):
    return command(sys.executable, "-m", "regbench", *arguments, cwd=cwd, **options)


def planned_jobs(output):
    """The counts by rule in Snakemake's first table of jobs."""
    if "Nothing to be done" in output:
        return {}
    table = output.split("Job stats:")[1].split("total")[0]
    counts = {name: int(count) for name, count in re.findall(r"(?m)^(\w+) +(\d+)", table)}
    return {name: count for name, count in counts.items() if name != "all"}


def layout_faults(figure):
    """Of a figure that has been laid out: small, clipped and overlapping text."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.text import Text

    drawn, draw = [], Text.draw

    def noting(text, renderer):
        if text.get_visible() and text.get_text().strip():
            drawn.append((text, text.get_window_extent(renderer)))
        draw(text, renderer)

    with patch.object(Text, "draw", noting):
        FigureCanvasAgg(figure).draw()
    page = figure.bbox.padded(1)
    faults = [("small", text.get_text()) for text, _ in drawn if text.get_fontsize() < 7]
    faults += [
        ("clipped", text.get_text())
        for text, box in drawn
        if not (page.contains(*box.min) and page.contains(*box.max))
    ]
    # The box of slanted text is mostly empty.
    upright = [
        (text.get_text(), box.padded(-0.5)) for text, box in drawn if not text.get_rotation() % 90
    ]
    return faults + [(a, b) for (a, p), (b, q) in combinations(upright, 2) if p.overlaps(q)]


def latex_faults(tables, folder):
    """The overfull boxes of these tables in a plain article, which must compile."""
    preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (folder / "paper.tex").write_text("\n".join([preamble, *tables, r"\end{document}"]))
    output = command(
        "pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex", cwd=folder
    )
    assert "Output written on paper.pdf" in output
    return [line for line in output.splitlines() if line.startswith("Overfull")]
