"""Commands for studies."""

import inspect
import json
import shutil
import subprocess
import sys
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
    shutil.copyfile(bundle_root() / "config" / "starter.yaml", study)
    print(f"Wrote {study}. Edit it, then give it to `regbench check` and `regbench run`.")


def check(studies: Studies = None) -> None:
    """Validate studies, and estimate their jobs, memory and disk."""
    from regbench.study.workflow import Workflow

    workflow = Workflow({"studies": studies} if studies else {})
    width = max(len(name) for name in [*workflow.studies, "study"])
    print(f"{'study':{width}}  cases       fits  shards   jobs  memory a job      disk")
    for name, plan in workflow.studies.items():
        memory = max(job.memory_mb for job in plan.jobs.values())
        print(
            f"{name:{width}} {plan.study.case_count:6} {plan.fits:10,} {len(plan.shards):7} "
            f"{len(plan.jobs):6} {memory:10,} MB {plan.disk_bytes / 1e6:6,.0f} MB"
        )
    print("Valid. Memory and disk are generous estimates.")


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
) -> None:
    """Run studies. After an interruption, the same command resumes."""
    from filelock import FileLock, Timeout

    from regbench.io.atomic import write_text
    from regbench.study.plan import WORK
    from regbench.study.workflow import Workflow

    arguments = arguments or []
    passed = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []
    studies = arguments[: len(arguments) - len(passed)]
    # Snakemake works inside the results folder, so no path of the user's becomes a pattern.
    config: dict[str, Any] = {"studies": studies} if studies else {}
    Workflow(config | {"results": "."})
    config |= {"results": ".", "project": str(Path.cwd())}
    results = results.absolute()
    (results / WORK).mkdir(parents=True, exist_ok=True)

    command = [sys.executable, "-P", "-m", "snakemake", "--snakefile", _path("snakefile")]
    command += ["--directory", str(results), "--configfile", str(results / WORK / "config.json")]
    if profile is not None:
        command += ["--profile", _path("slurm") if profile == "slurm" else profile]
    if cores is not None or profile is None:
        command += ["--cores", str(cores or "all")]
    # The system frees this lock when its process dies; Snakemake's own would outlive a kill.
    lock = FileLock(results / WORK / "run.lock", blocking=False)
    try:
        with lock:
            write_text(results / WORK / "config.json", json.dumps(config))
            status = subprocess.run([*command, "--nolock", *passed], check=False).returncode
    except Timeout as error:
        raise InputError(f"{results}: another run is using this folder") from error
    if status:
        sys.exit(f"error: the run did not finish; see above, and the logs under {results / WORK}")


def path(of: Literal["snakefile", "slurm", "studies"]) -> None:
    """Print where the Snakefile, the Slurm profile or the default studies are."""
    print(_path(of))


def _path(of: str) -> str:
    places = {"snakefile": "Snakefile", "slurm": "profiles/slurm", "studies": "config/studies"}
    return str(bundle_root() / places[of])


def list_components(
    name: Annotated[str | None, typer.Argument(help="One component, in full.")] = None,
) -> None:
    """List the families, regularizers and selectors, with their parameters."""
    from regbench.parameters.validation import suggest
    from regbench.registry import BUILT_IN, component_class

    known = [found for names in BUILT_IN.values() for found in names]
    if name is not None and name not in known:
        raise InputError(f"unknown component '{name}'; {suggest(name, known)}")
    for kind, names in BUILT_IN.items():
        shown = [found for found in names if name in (None, found)]
        if shown:
            print(f"{kind}:")
        for found in shown:
            component = component_class(kind, found)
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
