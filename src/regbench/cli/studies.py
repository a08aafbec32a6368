"""Commands for studies."""

import inspect
import json
import os
import sys
import time
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from regbench.bundle import bundle_root
from regbench.errors import InputError

Studies = Annotated[
    list[str] | None,
    typer.Argument(
        help="Study files, or names of default studies. Without any: those of config/config.yaml.",
        show_default=False,
    ),
]


def init(study: Annotated[Path, typer.Argument()] = Path("study.yaml")) -> None:
    """Write a commented starter study."""
    study = study if study.suffix in (".yaml", ".yml") else Path(f"{study}.yaml")
    if study.exists():
        raise InputError(f"{study}: already exists; give another name")
    study.parent.mkdir(parents=True, exist_ok=True)
    starter = (bundle_root() / "config" / "starter.yaml").read_text(encoding="utf-8")
    schema = f"# yaml-language-server: $schema={Path(_path('schema')).as_uri()}\n"
    study.write_text(schema + starter, encoding="utf-8")
    print(f"Wrote {study}. Edit it, then give it to `regbench check` and `regbench run`.")


def check(studies: Studies = None) -> None:
    """Validate studies, and estimate their jobs, memory and disk."""
    from regbench.workflow.run import Run

    workflow = Run({"studies": studies} if studies else {}).plan()
    width = max(len(name) for name in [*workflow.studies, "study"])
    print(f"{'study':{width}}  cases       fits  shards   jobs  memory a job      disk")
    for name, plan in workflow.studies.items():
        print(
            f"{name:{width}} {plan.case_count:6} {plan.fits:10,} {len(plan.shards):7} "
            f"{plan.job_count:6} {plan.megabytes:10,} MB {plan.disk_bytes / 1e6:6,.0f} MB"
        )
    print("Valid. Memory and disk are upper estimates, for the built-in methods.")


def run(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[STUDY]... [-- SNAKEMAKE ARGS]",
            help="Study files, or names of default studies. Without any: all the default ones.",
        ),
    ] = None,
    results: Annotated[Path, typer.Option(help="The folder for the results.")] = Path("results"),
    cores: Annotated[int | None, typer.Option(min=1, help="[default: all]")] = None,
    profile: Annotated[str | None, typer.Option(help="`slurm`, or a profile's folder.")] = None,
    verbose: Annotated[bool, typer.Option("--verbose", help="Show Snakemake's log.")] = False,
) -> None:
    """Run studies. After an interruption, the same command resumes."""
    from regbench.workflow.launch import launch

    arguments = arguments or []
    passed = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []
    studies, results = arguments[: len(arguments) - len(passed)], results.absolute()
    config: dict[str, Any] = {"studies": studies} if studies else {}
    names: list[str] = []

    def plan() -> None:
        from regbench.workflow.run import Run

        planned = Run(config).plan(results)
        planned.refuse_foreign_files()
        names.extend(planned.studies)

    options, profile = [], profile or os.environ.get("SNAKEMAKE_PROFILE")
    if profile is not None:
        options += ["--profile", _path("slurm") if profile == "slurm" else profile]
    if cores is not None or profile is None:
        options += ["--cores", str(cores or "all")]
    started = time.perf_counter()
    try:
        here = config | {"project": str(Path.cwd())}
        outcome = launch(here, results, options + passed, verbose, plan)
    except KeyboardInterrupt:
        sys.exit("Stopped. The same command resumes the run.")
    if outcome.status:
        print(*outcome.causes(), sep="\n", file=sys.stderr)
        sys.exit(f"error: the run did not finish; Snakemake's log is {outcome.log}")
    if passed and not outcome.jobs:  # such as a dry run or a report
        print(outcome.log.read_text(errors="replace") * (not verbose), end="", file=sys.stderr)
        return
    from regbench.workflow.summary import closing_lines

    done = f"{outcome.jobs} jobs ran in {time.perf_counter() - started:.0f} s"
    print(f"{done if outcome.jobs else 'Nothing to be done'}. Snakemake's log is {outcome.log}")
    print(*closing_lines(results, names), sep="\n")


def export(
    study: Annotated[str, typer.Argument(help="A study file, or the name of a default study.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .mat, .npz or .nc file.")],
    case: Annotated[
        list[str] | None,
        typer.Option(metavar="AXIS=LABEL", help="Once for each axis of the sweep."),
    ] = None,
    replicate: Annotated[int, typer.Option(help="From 0.")] = 0,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing file.")] = False,
) -> None:
    """Write one draw of a study: A, y, the truth, and how its error is measured."""
    from regbench.io.arrays_out import check_suffix, write_arrays
    from regbench.study.draw import load_draw

    check_suffix(output)
    if output.is_dir() or (output.exists() and not force):
        raise InputError(f"{output}: already exists; give another name, or --force")
    if malformed := [text for text in case or [] if "=" not in text]:
        raise InputError(f"--case: write '{malformed[0]}' as AXIS=LABEL")
    labels = dict(text.split("=", 1) for text in case or [])
    arrays = load_draw(study, labels, replicate).arrays()
    write_arrays(output, arrays)
    print(f"Wrote {output} with {', '.join(sorted(arrays))}")


def path(of: Literal["snakefile", "slurm", "studies", "schema"]) -> None:
    """Print where the Snakefile, the Slurm profile, the default studies or their schema are."""
    print(_path(of))


def _path(of: str) -> str:
    places = {
        "snakefile": "Snakefile",
        "slurm": "profiles/slurm",
        "studies": "config/studies",
        "schema": "workflow/schemas/study.schema.json",
    }
    return str(bundle_root() / places[of])


def list_components(
    name: Annotated[str | None, typer.Argument(help="One component, in full.")] = None,
) -> None:
    """List the families, regularizers and selectors, with their parameters."""
    from regbench.parameters.validation import suggest
    from regbench.registry import BUILT_IN, resolve

    known = [found for names in BUILT_IN.values() for found in names]
    if name is not None and name not in known:
        raise InputError(f"unknown component '{name}'; {suggest(name, known)}")
    for kind, names in BUILT_IN.items():
        shown = [found for found in names if name in (None, found)]
        if shown:
            print(f"{kind}:")
        for found in shown:
            component = resolve(kind, found)
            text = inspect.cleandoc(component.__doc__ or "")
            summary = text.replace("\n", "\n    ") if name else text.splitlines()[0]
            print(f"  {found}: {summary}".replace("    \n", "\n"))
            if parameters := _parameters(component, in_full=name is not None):
                print("      " + ("\n      " if name else ", ").join(parameters))


def _parameters(component: Any, in_full: bool) -> list[str]:
    fields = component.model_fields
    try:
        defaults = component().model_dump()
    except ValueError:
        defaults = {key: field.default for key, field in fields.items() if not field.is_required()}
    lines = []
    for key, field in fields.items():
        default = json.dumps(defaults[key]) if key in defaults else "required"
        options = [o for o in getattr(field.annotation, "__args__", ()) if isinstance(o, str)]
        choices = f"  ({' | '.join(options)})" * bool(options)
        lines.append(f"{key}: {default}{choices}" if in_full else key)
    return lines
