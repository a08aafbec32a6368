"""One job of the workflow: `python job.py RULE --INPUT FILE ... --OUTPUT FILE`."""

import argparse
import resource
import sys
import time
from importlib import import_module
from pathlib import Path

MODULES = {
    **dict.fromkeys(
        ("simulate", "generate", "describe", "estimate", "select", "aggregate"), "compute"
    ),
    **dict.fromkeys(
        ("table", "figures", "overview", "page", "publish", "publish_page", "figure"), "present"
    ),
}


def run(arguments: list[str]) -> None:
    """Call the rule's function, with each option as a path."""
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("rule", choices=MODULES)
    for option in arguments:
        if option.startswith("--"):
            parser.add_argument(option.partition("=")[0], type=lambda path: Path(path).absolute())
    paths = vars(parser.parse_args(arguments))
    rule = paths.pop("rule")
    getattr(import_module(f"regbench.workflow.{MODULES[rule]}"), rule)(**paths)


def main() -> None:
    # Last, so that a conda environment lends regbench its libraries and takes nothing else.
    sys.path.append(str(Path(__file__).parents[2]))
    from regbench.errors import InputError
    from regbench.workflow.process import prepare_process

    prepare_process()
    started = time.perf_counter()
    try:
        run(sys.argv[1:])
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
    # Snakemake's own figure is sampled, and misses a short peak.
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )
    print(f"done in {time.perf_counter() - started:.2f} s and {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
