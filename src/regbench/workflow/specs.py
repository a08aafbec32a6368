"""The small files from which jobs read what to do.

A spec's name ends in a digest of all that determines its job's result, and each output's path is
made of its specs' names. So a finished file is never stale, and jobs never read the study file,
which may be edited while they run.
"""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from regbench.errors import FAILURES, InputError
from regbench.io.atomic import checksum
from regbench.io.data_file import files_of
from regbench.registry import is_users
from regbench.regularizers.adaptive.regularizer import Adaptive
from regbench.regularizers.baseline import DEFAULT_REGULARIZER
from regbench.selectors.pilot import Pilot
from regbench.study import memory
from regbench.study.ledger import Ledger
from regbench.study.model import Method
from regbench.study.records import Failure
from regbench.study.shards import Block, Shard, block_count, make_shards
from regbench.study.stages.generate import generate
from regbench.study.stages.simulate import simulate
from regbench.study.validation import ValidStudy
from regbench.workflow.footprint import Checker, Footprint, recorded, signature
from regbench.workflow.identity import Scope, digest, source_digest

MAX_JOBS, MAX_BLOCKS = 50_000, 200_000

# One job a shard computes it for every regularizer's `pilot`, and for itself if the study has it.
GUIDE = Method(DEFAULT_REGULARIZER, DEFAULT_REGULARIZER, Adaptive())

Spec = dict[str, Any]


@dataclass
class Specs:
    """Specs by name. `software` stands for the libraries that jobs will run with."""

    software: dict[Scope, Any]
    by_name: dict[str, Spec] = field(default_factory=dict)

    def named(self, tag: str, content: Spec, scope: Scope = "numerical") -> tuple[str, Spec]:
        content = content | {"scope": scope, "code": source_digest(scope)}
        return f"{tag}-{digest(content, self.software[scope])}", content

    def add(self, tag: str, content: Spec, aside: Spec, scope: Scope = "numerical") -> str:
        """`aside` is for the job, but does not change its result: resources, and where it runs."""
        name, content = self.named(tag, content, scope)
        self.by_name[name] = content | aside
        return name


class StudySpecs(Specs):
    """All of one study's specs. Make it inside `beside_study`. `look` is for its figures."""

    def __init__(
        self,
        valid: ValidStudy,
        software: dict[Scope, Any],
        look: Spec,
        project: Path,
        work: Path,
        ledger: Ledger,
    ) -> None:
        super().__init__(software)
        self._valid, self._work, study, spec = valid, work, valid.study, valid.study.spec
        self._place = {"folder": str(study.folder), "project": str(project)}
        self._checksums: dict[str, str] = {}
        self._editions: dict[str, str] = {}
        self._checker = Checker(study.folder, self._probe)
        source = os.path.relpath(study.path, ledger.folder)
        cases = [self._identify(family) for family in valid.families]
        # Cases with the same parameters are computed once.
        self._cases = {case: index for index, case in reversed(list(enumerate(cases)))}
        self.shards = self._shards(list(dict.fromkeys(cases)))
        methods = [self._method(method) for method in study.regularizers]
        resolved, pairs = valid.resolved(), len(study.regularizers) * len(study.selectors)
        self.case_count = len(cases)
        self.fits = len(cases) * spec.replicates * pairs
        unknowns = max(size.unknowns for size in valid.sizes)
        self.resources = {
            "memory_mb": memory.presenting(self.fits, len(cases) * pairs, unknowns),
            "minutes": 10 + self.fits // 100_000,
        }
        whole = {
            "name": study.name,
            "study": json.dumps(resolved),
            "cases": cases,
            "axes": [[axis.name, axis.labels] for axis in study.axes],
            "declared": valid.declared(),
            "files": dict(self._checksums),
        }
        # What the published files depend on, whichever shards they were put together from.
        identity = self.named("study", whole)[0]
        self.assembly = self.add(
            "results",
            whole | {
                "shards": list(self.shards),
                "detail": "with-baseline" if spec.leaderboard else "no-baseline",
                "methods": methods,
                "editions": sorted(set(self._editions.values())),
            },
            {"identity": identity, "source": source} | self._place | self.resources,
        )  # fmt: skip
        self.drawing = self.add("drawing", {}, self.resources | look, "whole")
        footprint = Footprint(**ledger.entry.get("footprint", {}))
        self.is_published = ledger.holds(f"{identity} {self.drawing}") and self._checker.holds(
            footprint
        )

    def _files(self, *components: BaseModel) -> dict[str, str]:
        files = [file for component in components for file in files_of(component)]
        for file in files:
            if file.path not in self._checksums:
                self._checksums[file.path] = checksum(file.location)
        return {file.path: self._checksums[file.path] for file in files}

    def _identify(self, component: Any) -> str:
        kind = type(component)
        return digest(
            kind.__module__, kind.__qualname__, component.parameters(), self._files(component)
        )

    def _edition(self, *names: str) -> list[str]:
        """For jobs that run users' code: a name that changes when what they depended on does."""
        if not any(map(is_users, names)):
            return []
        if (key := digest(names)) not in self._editions:
            editions = (f"edition-{digest(key, number)}" for number in count())
            self._editions[key] = next(
                edition
                for edition in editions
                if all(map(self._checker.holds, recorded(self._work / "footprints" / edition)))
            )
        return [self._editions[key]]

    def _probe(self, key: str) -> Any:
        seed, norm, case = json.loads(key)
        spec = self._valid.study.spec
        if case not in self._cases or [seed, norm] != [spec.seed, spec.error_norm]:
            return None
        family = self._valid.families[self._cases[case]]
        try:
            [(_, problem)] = generate(family, seed, range(1), simulate(family), norm)
        except FAILURES:  # its job will say why
            return []
        return [] if isinstance(problem, Failure) else signature(problem)

    def _method(self, method: Method) -> list[str]:
        """The specs of a regularizer, and of the selectors as they apply to it."""
        rules = self._valid.study.selectors
        tag = re.sub(r"\W", "_", method.name.rpartition(":")[2], flags=re.ASCII)
        return [
            self._methods(tag, [method], self._edition(method.name)),
            self._methods("selectors", rules, self._edition(method.name, *(r.name for r in rules))),
        ]

    def _methods(self, tag: str, methods: list[Method], editions: list[str]) -> str:
        content: Spec = {
            "methods": [{"name": m.name, **m.component.parameters()} for m in methods],
            "files": self._files(*(method.component for method in methods)),
            "editions": editions,
        }
        if any(isinstance(method.component, Pilot) for method in methods):
            content["guide"] = self._methods(GUIDE.name, [GUIDE], [])
        return self.add(tag, content, self._place)

    def _shards(self, cases: list[str]) -> dict[str, Shard]:
        """The shards of earlier runs that still fit this study, and new ones for the rest."""
        spec = self._valid.study.spec
        sizes = {case: self._valid.sizes[self._cases[case]] for case in cases}
        if block_count(list(sizes.values()), spec.replicates) > MAX_BLOCKS:
            raise InputError(f"replicates: makes more than the limit of {MAX_BLOCKS:,} blocks")
        shards = make_shards(sizes, spec.replicates, spec.shards, self._earlier_shards())
        if len(shards) * (2 + 2 * len(self._valid.study.regularizers)) > MAX_JOBS:
            raise InputError(f"shards: makes more than the limit of {MAX_JOBS:,} jobs")
        study, named = self._valid.study, {}
        methods = [method.component for method in (*study.regularizers, *study.selectors)]
        for shard in shards:
            content, aside = self._shard(shard.blocks)
            resources = {"memory_mb": shard.megabytes(methods), "minutes": shard.minutes}
            named[self.add("shard", content, aside | resources)] = shard
        return named

    def _earlier_shards(self) -> Iterator[list[Block]]:
        fitted = {path.stem for path in self._work.glob("fits/*/*/shard-*.pkl")}
        for path in sorted(self._work.glob("specs/shard-*.json")):
            if path.stem in fitted:
                blocks = [tuple(block) for block in json.loads(path.read_bytes())["blocks"]]
                is_wanted = all(case in self._cases for case, _, _ in blocks)
                if is_wanted and self.named("shard", self._shard(blocks)[0])[0] == path.stem:
                    yield blocks

    def _shard(self, blocks: list[Block]) -> tuple[Spec, Spec]:
        """What determines the shard's data; and the cases as the study wrote them."""
        study, own = self._valid.study, {case: self._cases[case] for case, _, _ in blocks}
        written = {case: study.parameters(index) for case, index in own.items()}
        editions = {name for case in written.values() for name in self._edition(case["family"])}
        simulations = {case: self._simulation(index) for case, index in own.items()}
        content = {
            "blocks": blocks,
            "seed": study.spec.seed,
            "error_norm": study.spec.error_norm,
            "wanted": study.spec.shards,
            "simulations": {case: name for case, name in simulations.items() if name},
            "shared": {case: self._valid.sizes[index].shared for case, index in own.items()},
            "files": self._files(*(self._valid.families[index] for index in own.values())),
            "editions": sorted(editions),
        }
        return content, self._place | {"cases": written}

    def _simulation(self, case: int) -> str | None:
        if (simulation := self._valid.families[case].simulation()) is None:
            return None
        written = self._valid.study.parameters(case)
        content = {
            "simulation": self._identify(simulation),
            "files": self._files(simulation),
            "editions": self._edition(written["family"]),
        }
        megabytes = int(memory.COMPUTING + self._valid.sizes[case].workspace)
        resources = {"memory_mb": megabytes, "minutes": int(10 + simulation.seconds() / 10)}
        return self.add("simulation", content, {"case": written} | self._place | resources)

    @property
    def job_count(self) -> int:
        simulations = sum(name.startswith("simulation-") for name in self.by_name)
        methods = self.by_name[self.assembly]["methods"]
        guides = {self.by_name[rules].get("guide") for _, rules in methods} - {None}
        estimates = len(guides | {name for name, _ in methods})
        return simulations + len(self.shards) * (2 + estimates + len(methods)) + 4

    @property
    def megabytes(self) -> int:
        """The memory of the largest job."""
        return max(spec.get("memory_mb", 0) for spec in self.by_name.values())

    @property
    def disk_bytes(self) -> float:
        stored = [shard.stored_bytes for shard in self.shards.values()]
        return sum(stored) * (1 + len(self._valid.study.regularizers)) + 100 * self.fits + 3e6
