"""A study's jobs. Each output's name holds a hash of all that determines it.

So a job reruns exactly when its parameters, its inputs' content or its code change, whatever
Snakemake remembers and whatever the files' dates are.
"""

import hashlib
import json
import os
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from regbench.errors import InputError
from regbench.io.atomic import checksum, write_text
from regbench.io.data_file import DataFile
from regbench.registry import location
from regbench.study.code_hash import CodeHasher
from regbench.study.model import Method
from regbench.study.shards import Shard, block_count, make_shards
from regbench.study.validation import ValidStudy

WORK = ".work"
MAX_JOBS, MAX_BLOCKS = 50_000, 200_000
SUFFIXES = {"aggregate": ".nc", "table": "", "figures": ""}
PUBLISHED = ("results.nc", "rates.csv", "rates.tex", "summary.csv")


@dataclass
class Job:
    stage: str
    output: str
    inputs: list[str] = field(default_factory=list)
    arguments: dict[str, Any] = field(default_factory=dict)
    memory_mb: int = 1000
    minutes: int = 10


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


@cache
def _libraries() -> list[str]:
    return [version(name) for name in ("numpy", "scipy", "numba")]


class Plan:
    """Jobs by output, and the file from which a job reads what to do."""

    def __init__(self, results: Path, folder: Path) -> None:
        self.results, self.folder = results, folder
        self.jobs: dict[str, Job] = {}
        self.context: dict[str, Any] = {}
        self._hash_code = CodeHasher()

    def _identity(self, stage: str, inputs: list[str], modules: list[str], *parts: Any) -> str:
        code = self._hash_code([f"regbench.study.stages.{stage}", *modules])
        return digest(code, _libraries(), [Path(path).name for path in inputs], parts)

    @cached_property
    def path(self) -> str:
        """Written on first use. Jobs never read the study file, which may be edited meanwhile."""
        text = json.dumps(self.context | {"jobs": {k: vars(job) for k, job in self.jobs.items()}})
        path = self.folder / f"plan-{digest(text)}.json"
        if not path.exists():
            write_text(path, text)
        return str(path)


class StudyPlan(Plan):
    def __init__(
        self, valid: ValidStudy, results: Path, module_paths: list[str], opened: list[Path]
    ) -> None:
        """`opened`: the data files that were read while the study was validated."""
        self._opened = opened
        self.study = study = valid.study
        super().__init__(results, results / WORK / study.name)
        self.name, spec = study.name, study.spec
        if block_count(valid.sizes, spec.replicates) > MAX_BLOCKS:
            raise InputError(f"replicates: makes more than the limit of {MAX_BLOCKS:,} blocks")
        self.shards = make_shards(valid.sizes, spec.replicates, spec.shards)
        if len(self.shards) * (2 + 2 * len(study.regularizers)) > MAX_JOBS:
            raise InputError(f"shards: makes more than the limit of {MAX_JOBS:,} jobs")
        self.fits = (
            len(valid.sizes) * spec.replicates * len(spec.regularizers) * len(spec.selectors)
        )
        self._checksums: dict[Path, str] = {}
        self._inputs: dict[str, str] = {}
        self._modules: set[str] = set()
        resolved = valid.resolved()

        cases = [self._case(valid, case) for case in range(study.case_count)]
        regularizers = [self._method("regularizer", method) for method in study.regularizers]
        selectors = [self._method("selector", method) for method in study.selectors]
        parts = []
        for number, shard in enumerate(self.shards):
            parts += self._shard(number, shard, cases, regularizers, selectors)
        memory = (
            1000 + self.fits * 200 // 10**6 + len(cases) * len(regularizers) * len(selectors) // 20
        )
        whole: dict[str, Any] = {"memory_mb": memory, "minutes": 10 + self.fits // 100_000}
        dataset = self._add("aggregate", "results", parts, [], [study.name, resolved], **whole)
        table = self._add("table", "rates", [dataset], [], [], **whole)
        figures = self._add("figures", "figures", [dataset, table], [], [], **whole)

        published = results / study.name
        self.products = [dataset, table, figures]
        self.receipt = str(published / f".made-{self._identity('publish', self.products, [])}")
        self.published = [str(published / name) for name in PUBLISHED]
        self.figures = str(published / "figures")
        self.jobs[self.receipt] = Job("publish", self.receipt, self.products)
        self.context = {
            "name": study.name,
            "folder": str(study.folder.absolute()),
            "module_paths": module_paths,
            # As text, so that an axis keeps numbers among its labels.
            "spec": repr(spec.model_dump()),
            "resolved": resolved,
            "input_files": {str(path): found for path, found in self._checksums.items()},
            "input_checksums": self._inputs,
            "code_hash": self._hash_code(self._modules)[:16],
        }

    def _add(
        self,
        stage: str,
        tag: str,
        inputs: list[str],
        modules: list[str],
        identity: list[Any],
        arguments: dict[str, Any] | None = None,
        **resources: Any,
    ) -> str:
        name = f"{tag}-{self._identity(stage, inputs, modules, identity)}"
        output = str(self.folder / stage / name) + SUFFIXES.get(stage, ".pkl")
        self.jobs.setdefault(output, Job(stage, output, inputs, arguments or {}, **resources))
        if stage not in ("table", "figures"):
            self._modules |= {f"regbench.study.stages.{stage}", *modules}
        return output

    def _fingerprint(self, component: BaseModel) -> list[Any]:
        """A component's parameters, and the content of the files among them."""
        files = {file.path: file.location for file in _files(component)}
        if not type(component).__module__.startswith("regbench."):
            files |= {os.path.relpath(path, self.study.folder): path for path in self._opened}
        for name, path in files.items():
            if path not in self._checksums:
                self._checksums[path] = checksum(path)
            self._inputs[name] = self._checksums[path]
        sums = [self._inputs[name] for name in files]
        return [type(component).__qualname__, component.model_dump(mode="json"), sums]

    def _case(self, valid: ValidStudy, case: int) -> tuple[str, list[str], str | None]:
        """The case's identity, its code, and its simulation's output if it has one."""
        family, simulated = valid.families[case], None
        if (simulation := family.simulation()) is not None:
            simulated = self._add(
                "simulate", "shared", [], [type(simulation).__module__],
                self._fingerprint(simulation), {"case": case},
                memory_mb=2000, minutes=int(10 + simulation.seconds() / 10),
            )  # fmt: skip
        named = location("family", self.study.parameters(case)["family"])[0]
        return digest(self._fingerprint(family)), [named, type(family).__module__], simulated

    def _method(self, kind: Any, method: Method) -> tuple[str, list[str]]:
        modules = [location(kind, method.name)[0], type(method.component).__module__]
        return digest(self._fingerprint(method.component)), modules

    def _shard(
        self,
        number: int,
        shard: Shard,
        cases: list[tuple[str, list[str], str | None]],
        regularizers: list[tuple[str, list[str]]],
        selectors: list[tuple[str, list[str]]],
    ) -> list[str]:
        """Plan one shard; its description and then its selections are what aggregation reads."""
        spec = self.study.spec
        needs: dict[str, Any] = {"memory_mb": shard.memory_mb, "minutes": shard.minutes}
        own = {case: cases[case] for case, _, _ in shard.blocks}
        simulated = {case: output for case, (_, _, output) in own.items() if output}
        data = self._add(
            "generate", f"shard{number}", sorted(set(simulated.values())),
            [module for _, modules, _ in own.values() for module in modules],
            [spec.seed, shard.blocks, [identity for identity, _, _ in own.values()]],
            {"blocks": shard.blocks, "simulated": simulated}, **needs,
        )  # fmt: skip
        parts = [self._add("describe", f"shard{number}", [data], [], [spec.leaderboard], **needs)]
        rules = [identity for identity, _ in selectors]
        rule_modules = [module for _, modules in selectors for module in modules]
        for index, (identity, modules) in enumerate(regularizers):
            name = self.study.regularizers[index].name.rpartition(":")[2]
            tag, which = f"shard{number}-{name}", {"regularizer": index}
            paths = self._add("estimate", tag, [data], modules, [identity], which, **needs)
            parts.append(
                self._add("select", tag, [data, paths], rule_modules, rules, which, **needs)
            )
        return parts

    @property
    def disk_bytes(self) -> float:
        stored = sum(shard.stored_bytes for shard in self.shards)
        return stored * (1 + len(self.study.regularizers)) + 100 * self.fits + 3e6


class ReportPlan(Plan):
    """The leaderboard and the page, over all the studies of a run."""

    def __init__(self, studies: list[StudyPlan], results: Path) -> None:
        super().__init__(results, results / WORK / ".report")
        receipts = [study.receipt for study in studies]
        names = [study.name for study in studies]
        template = checksum(Path(__file__).parents[1] / "report" / "index.html.j2")
        self.receipt = str(results / f".made-{self._identity('report', receipts, [], template)}")
        self.page, self.leaderboard = str(results / "index.html"), str(results / "leaderboard")
        inputs = [path for study in studies for path in (study.receipt, *study.published)]
        memory = 1000 + sum(study.fits for study in studies) * 200 // 10**6
        self.job = Job("report", self.receipt, inputs, {"studies": names}, memory)
        self.jobs[self.receipt] = self.job


def _files(value: Any) -> Any:
    if isinstance(value, DataFile):
        yield value
    elif isinstance(value, BaseModel | dict):
        for item in dict(value).values():
            yield from _files(item)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _files(item)
