"""Run each part in a fresh process on one BLAS thread, printing Markdown tables."""

import os
import subprocess
import sys

PARTS = (
    "peers", "factorisation", "simulators", "memory", "components", "iterative", "workflow",
    "overhead", "forecast", "accuracy", "default_rule", "noise", "operator_noise", "size_limit",
    "prediction", "sharp", "bounded", "images", "verdicts", "ablation",
)  # fmt: skip

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"unknown part {unknown.pop()}; choose from {', '.join(PARTS)}")
for part in sys.argv[1:] or PARTS:
    environment = {"OPENBLAS_NUM_THREADS": "1"} | os.environ
    subprocess.run([sys.executable, "-m", f"benchmarks.{part}"], env=environment, check=True)
