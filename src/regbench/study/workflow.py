"""What the Snakefile needs: the configuration, validated and turned into plans."""

import json
import os
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib import invalidate_caches
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from regbench.bundle import bundle_root
from regbench.errors import InputError
from regbench.io.text import read_yaml
from regbench.parameters.component import Component
from regbench.parameters.validation import suggest, validated
from regbench.study.file_watch import files_read
from regbench.study.ownership import protect_folder, protect_page
from regbench.study.plan import SUFFIXES, WORK, Job, ReportPlan, StudyPlan
from regbench.study.spec import Listed
from regbench.study.validation import load_study

CONFIG = Path("config/config.yaml")


class Settings(Component):
    """studies: names in config/studies, or paths. project: where those and users' modules are."""

    studies: Annotated[list[str], Field(min_length=1), Listed]
    results: str = "results"
    project: str = "."


def read_settings(config: Mapping[str, Any]) -> Settings:
    """Snakemake's `config` over config/config.yaml: the project's own, or else regbench's."""
    values, source = dict(config), "config"
    try:
        if "studies" not in values:
            path = Path(values.get("project", ".")) / CONFIG
            path = path if path.exists() else bundle_root() / CONFIG
            source, listed = str(path), read_yaml(path)
            values = (listed if isinstance(listed, dict) else {}) | values
        settings = validated(Settings, values)
        if set("{}") & set(settings.results):
            raise InputError("results: Snakemake reads braces in a path as wildcards")
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
    return settings


def study_path(entry: str, project: Path) -> Path:
    if entry.lower().endswith((".yaml", ".yml")):
        return project / entry
    folders = [root / "config" / "studies" for root in (project, bundle_root())]
    for folder in folders:
        if (path := folder / f"{entry}.yaml").exists():
            return path
    known = {
        path.relative_to(folder).with_suffix("").as_posix()
        for folder in folders
        for path in folder.rglob("*.yaml")
    }
    if (beside := project / f"{entry}.yaml").exists():
        return beside
    raise InputError(
        f"studies: there is no config/studies/{entry}.yaml; {suggest(entry, sorted(known))}"
    )


@contextmanager
def importing_from(folders: list[str]) -> Iterator[None]:
    """Find a study's own modules, and forget them after: the next study's may share a name."""
    known, search = set(sys.modules), list(sys.path)
    sys.path[:0] = folders
    invalidate_caches()
    try:
        yield
    finally:
        sys.path[:] = search
        for name in set(sys.modules) - known:
            top = name.partition(".")[0]
            homes = [Path(folder) / home for folder in folders for home in (top, f"{top}.py")]
            origin = Path(getattr(sys.modules[name], "__file__", None) or homes[0])
            if top != "regbench" and any(h.exists() and origin.is_relative_to(h) for h in homes):
                del sys.modules[name]


def plan_study(path: Path, results: Path, project: Path) -> StudyPlan:
    folders = list(dict.fromkeys(str(folder.absolute()) for folder in (path.parent, project)))
    with importing_from(folders):
        with files_read(folders) as opened:
            valid = load_study(path)
        try:
            return StudyPlan(valid, results, folders, [f for f in opened if not f.samefile(path)])
        except InputError as error:
            raise InputError(f"{path}: {error}") from error


class Workflow:
    """The plans of a run, and the pieces of the rules that carry them out."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        settings = read_settings(config)
        project, self.results = Path(settings.project), Path(settings.results)
        self.studies: dict[str, StudyPlan] = {}
        for entry in settings.studies:
            path = study_path(entry, project)
            if path.stem.casefold() in map(str.casefold, self.studies):
                raise InputError(f"studies: two are named '{path.stem}', and would share a folder")
            self.studies[path.stem] = plan_study(path, self.results, project)
        self.report = ReportPlan(list(self.studies.values()), self.results)
        self.command = shlex.join([sys.executable, "-P", "-m", "regbench.study.job"])

    def protect_foreign_files(self) -> None:
        for plan in self.studies.values():
            if not all(map(os.path.exists, (plan.receipt, *plan.published))):
                protect_folder(Path(plan.figures))
                protect_folder(Path(self.report.leaderboard))
        if not all(map(os.path.exists, (self.report.receipt, self.report.page))):
            protect_folder(Path(self.report.leaderboard))
            protect_page(Path(self.report.page))

    def closing_words(self) -> str:
        """The fits that failed, and where the results are."""
        from netCDF4 import Dataset

        lines = []
        for name, plan in self.studies.items():
            if os.path.exists(plan.receipt):
                with Dataset(plan.published[0]) as results:
                    notes = json.loads(results.messages)
                lines += [
                    "{name}: {fits} fits of {regularizer} with {selector} failed: {message}".format(
                        name=name, **note
                    )
                    for note in notes
                    if note["status"] == "failed"
                ]
        lines.append(f"The results are in {self.results.absolute()}")
        if os.path.exists(self.report.receipt):
            lines.append(f"The report is {os.path.abspath(self.report.page)}")
        return "\n".join(lines)

    @property
    def targets(self) -> list[str]:
        plans, report = self.studies.values(), self.report
        each = [path for plan in plans for path in (plan.receipt, *plan.published, plan.figures)]
        return [*each, report.receipt, report.page, report.leaderboard]

    def output(self, stage: str) -> str:
        return str(self.results / WORK / "{study}" / stage / "{job}") + SUFFIXES.get(stage, ".pkl")

    def log(self, stage: str, study: str = "{study}", job: str = "{job}") -> str:
        return str(self.results / WORK / study / "logs" / f"{stage}-{job}.log")

    def _job(self, stage: str, wildcards: Any) -> Job:
        output = self.output(stage).format(study=wildcards.study, job=wildcards.job)
        return self.studies[wildcards.study].jobs[output]

    def inputs(self, stage: str) -> Callable[..., list[str]]:
        return lambda wildcards: list(dict.fromkeys(self._job(stage, wildcards).inputs))

    def memory(self, stage: str) -> Callable[..., int]:
        return lambda wildcards, attempt: self._job(stage, wildcards).memory_mb * 2 ** (attempt - 1)

    def runtime(self, stage: str) -> Callable[..., int]:
        return lambda wildcards, attempt: self._job(stage, wildcards).minutes * 2 ** (attempt - 1)

    def plan_file(self, plan: StudyPlan | ReportPlan | None = None) -> Callable[..., str]:
        # Snakemake leaves a parameter that is derived from `output` out of its rerun triggers.
        # That matters: the plan changes with any edit, and most jobs do not.
        return lambda wildcards, output: (plan or self.studies[wildcards.study]).path
