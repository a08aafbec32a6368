"""A run as the Snakefile sees it: its studies' specs, and what its rules look up in them."""

import json
import os
import re
import shlex
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from regbench.bundle import bundle_root
from regbench.errors import InputError, naming
from regbench.io.atomic import checksum, write_text
from regbench.io.schema import DATASET
from regbench.study import memory
from regbench.study.ledger import BOARD_FILES, PAGE, STUDY_FILES, Ledger, refuse_foreign_page
from regbench.study.modules import beside_study
from regbench.study.settings import read_settings, study_path
from regbench.study.validation import read_study, validate
from regbench.workflow.identity import PACKAGE, WORK, Scope, library_versions, matplotlibrc
from regbench.workflow.specs import Specs, StudySpecs

# The page's own folder of work; no study can have this name.
REPORT = ".report"
STAMP = "outdated.txt"


class Run:
    """Before `plan`, as in a cluster's job, it knows only the specs that are on disk."""

    def __init__(self, config: Mapping[str, Any], conda: bool = False) -> None:
        self._config, self._conda = config, conda
        self.results = Path(str(config.get("results", "results")))
        self.work = self.results / WORK
        self.studies: dict[str, StudySpecs] = {}
        self._ledgers: dict[str, Ledger] = {}
        self.page = ""

    def plan(self, results: Path | None = None) -> Run:
        """Validate the studies and make their specs. Nothing is written.

        `results` stands for the configured folder, and may hold what Snakemake could not take.
        """
        settings = read_settings(self._config)
        self.results, project = results or Path(settings.results), Path(settings.project)
        self.work, results = self.results / WORK, self.results.absolute()
        look = {"matplotlibrc": matplotlibrc(project)}
        software: dict[Scope, Any] = {
            "numerical": self._libraries("numerical"),
            "whole": (self._libraries("whole"), [checksum(Path(p)) for p in look["matplotlibrc"]]),
        }
        for entry in settings.studies:
            path = study_path(entry, project)
            if path.stem.casefold() in map(str.casefold, self.studies):
                raise InputError(f"studies: two are named '{path.stem}', and would share a folder")
            study, home = read_study(path), project.absolute()
            self._ledgers[study.name] = ledger = Ledger.of_study(results / study.name)
            with naming(path), beside_study(study.folder, home):
                work, valid = results / WORK / study.name, validate(study)
                self.studies[study.name] = StudySpecs(valid, software, look, home, work, ledger)
        self._ledgers[REPORT], self._report = Ledger.of_leaderboard(results), Specs(software)
        # The page holds every study's results.
        beyond = (s.resources["memory_mb"] - memory.PRESENTING for s in self.studies.values())
        assemblies = [[name, study.assembly] for name, study in self.studies.items()]
        tabled = {name: self._tabled(name) for name in self.studies}
        aside = {
            "memory_mb": memory.PRESENTING + sum(beyond),
            "minutes": 10,
            "tabled": tabled,
        } | look
        self.page = self._report.add("page", {"studies": assemblies}, aside, "whole")
        return self

    def _tabled(self, name: str) -> dict[str, str]:
        """From the results folder: a study's dataset, its rates, and the output that holds those.

        The ones among the work are ready before the figures; the published ones outlive the work.
        """
        study = self.studies[name]
        dataset = f"{WORK}/{name}/assembled/{study.assembly}/{DATASET}"
        tables = f"{WORK}/{name}/drawn/{study.assembly}/{study.drawing}/tables"
        if not study.is_published or all((self.results / p).exists() for p in (dataset, tables)):
            return {"dataset": dataset, "rates": f"{tables}/rates.csv", "tables": tables}
        rates = f"{name}/rates.csv"
        return {"dataset": f"{name}/{DATASET}", "rates": rates, "tables": rates}

    def _libraries(self, scope: Scope) -> Any:
        environment = bundle_root() / "workflow" / "envs" / "regbench.yaml"
        return checksum(environment) if self._conda else library_versions(scope)

    def refuse_foreign_files(self) -> None:
        """Snakemake deletes an output before its job, so this cannot wait for the job."""
        for ledger in self._ledgers.values():
            ledger.refuse_foreign_files()
        refuse_foreign_page(self.results)

    def write(self) -> None:
        """Write the specs, and tell Snakemake which published files are out of date."""
        self.refuse_foreign_files()
        for name, specs in {**self.studies, REPORT: self._report}.items():
            for spec, content in specs.by_name.items():
                path, text = self.work / name / "specs" / f"{spec}.json", json.dumps(content)
                if not path.exists() or path.read_text(encoding="utf-8") != text:
                    write_text(path, text)
        for name, study in self.studies.items():
            files = [self.results / name / file for file in STUDY_FILES]
            self._stamp(name, study.is_published, files)
        files = [
            self.results / PAGE,
            *(self.results / "leaderboard" / file for file in BOARD_FILES),
        ]
        self._stamp(REPORT, self._ledgers[REPORT].holds(self.page), files)

    def _stamp(self, name: str, is_current: bool, published: Iterable[Path]) -> None:
        """The published files' names hold no digest, so they depend on a stamp.

        It is older than they are if their ledger matches the specs, and else newer, with new
        content. So Snakemake decides rightly by dates alone, whatever it remembers.
        """
        stamp = self.work / name / STAMP
        if not (is_current and stamp.exists()):
            write_text(stamp, f"{time.time()}\n")
        if is_current:
            os.utime(stamp, (1, 1))
            return
        earlier = stamp.stat().st_mtime - 2
        for path in published:
            if path.exists() and path.stat().st_mtime > earlier:
                os.utime(path, (earlier, earlier))

    @property
    def study_pattern(self) -> str:
        return "|".join(map(re.escape, self.studies)) or "[^/]+"

    def spec(self, study: str, name: str) -> dict[str, Any]:
        return _read_spec((self.work / study / "specs" / f"{name}.json").absolute())

    def resource(self, kind: str, wildcard: str) -> Callable[..., int]:
        """The memory or time in the spec that this wildcard names, doubled at each retry."""
        more = memory.HEADROOM * (kind == "memory_mb")
        return lambda wildcards, attempt: (
            (self.spec(wildcards.get("study", REPORT), wildcards[wildcard])[kind] + more)
            << attempt - 1
        )

    def job(self, wildcards: Any, output: Any) -> str:
        """The command that runs a job.

        Snakemake leaves a parameter that takes `output` out of its rerun triggers, and the
        interpreter's path must not be one.
        """
        python = "python" if self._conda else sys.executable
        return shlex.join([python, "-P", str(PACKAGE / "workflow" / "job.py")])


@lru_cache(maxsize=4096)
def _read_spec(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes())
