"""The default against outside peers, on the study `comparison`. `make peers` installs and runs it.

The whole report, peers included, is left in results/.peers.
"""

import json
import subprocess
import sys
from pathlib import Path

import regbench
from benchmarks.measure import table
from regbench.analysis.leaderboard import grouped, leaderboard, paired
from regbench.analysis.ratios import Entry, gather
from regbench.bundle import bundle_root
from regbench.io.text import read_yaml
from regbench.registry import is_users

FOLDER = Path("results/.peers")
PACKAGES = "regbench.peers.packages"
PEERS = [
    {"name": "regbench.peers.gaussian_process:matern", "label": "Gaussian process"},
    *(
        {"name": f"{PACKAGES}:pytikhonov", "order": order, "label": f"pytikhonov, order {order}"}
        for order in range(3)
    ),
    {"name": f"{PACKAGES}:mgcv", "label": "mgcv, thin plate"},
    {"name": f"{PACKAGES}:mgcv", "basis": "ad", "label": "mgcv, adaptive"},
    {"name": f"{PACKAGES}:deerlab", "label": "DeerLab"},
    {"name": f"{PACKAGES}:unsupervised_wiener", "label": "scikit-image"},
]


def against_best(default: Entry, rivals: list[Entry]) -> list[str]:
    ranked = leaderboard([default, *rivals]).dropna(subset="rank")["method"]
    [best] = [r for r in rivals if r.name == ranked[ranked != default.name].iloc[0]]
    ratio, low, high = paired(default, best)
    return [best.name.removesuffix(" / own tuning"), f"{ratio:.2f} [{low:.2f}, {high:.2f}]"]


def main() -> None:
    study = read_yaml(bundle_root() / "config/studies/comparison.yaml")
    study["regularizers"] += PEERS
    FOLDER.mkdir(parents=True, exist_ok=True)
    (path := FOLDER / "comparison.yaml").write_text(json.dumps(study).replace("Infinity", ".inf"))
    subprocess.run([sys.executable, "-m", "regbench", "run", path, "--results", FOLDER], check=True)
    entries, rows = gather([regbench.open_results(FOLDER, path.stem)]), []
    for kind, own in (grouped(entries, lambda case: case.kind) | {"all": entries}).items():
        [default] = [entry for entry in own if entry.is_reference]
        peers = [e for e in own if is_users(e.regularizer["parameters"]["name"])]
        # `pilot` steers by the default, and so is no rival.
        classical = [
            e
            for e in own
            if e.rule not in ("pilot", "own tuning") and e.regularizer != default.regularizer
        ]
        rows.append([kind, *against_best(default, peers), *against_best(default, classical)])
    headings = ("class", "best peer", "default over it", "best classical", "default over it")
    table("The default's error, with 95 % intervals over problems", headings, rows)


if __name__ == "__main__":
    main()
