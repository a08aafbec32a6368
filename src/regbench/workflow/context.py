"""Running a job under its specs, so that its output is made from what its name says."""

import json
import pickle
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from regbench.io.atomic import checksum, replacing, write_text
from regbench.registry import Kind, build
from regbench.study.modules import beside_study
from regbench.workflow.footprint import Footprint
from regbench.workflow.identity import changed_meanwhile, check_source, digest, source_digest
from regbench.workflow.recording import recording


@dataclass
class Job:
    specs: list[dict[str, Any]]
    work: Path
    partial: Path
    footprint: Footprint = field(default_factory=Footprint)

    @property
    def folder(self) -> Path:
        return Path(self.specs[0]["folder"])

    def build(self, kind: Kind, spec: Any) -> Any:
        return build(kind, spec, kind, self.folder)

    def save(self, objects: Iterable[Any]) -> None:
        """As pickles, which are a cache and no format: results and archives never hold one."""
        with self.partial.open("wb") as stream:
            for item in objects:
                pickle.dump(item, stream, protocol=5)


@contextmanager
def job_of(output: Path, *spec_files: Path, builds: bool = True) -> Iterator[Job]:
    """The output appears only if no code or input changed meanwhile.

    The last spec is the job's own. `builds`: whether it builds the components that they name.
    """
    specs, work = [json.loads(path.read_bytes()) for path in spec_files], spec_files[0].parents[1]
    own = specs[-1]
    source_digest(own["scope"])
    with replacing(output) as partial, ExitStack() as stack:
        # By the file system's clock, which on a cluster is not this machine's.
        partial.touch()
        started, job = partial.stat().st_ctime_ns, Job(specs, work, partial)
        partial.unlink()
        if "folder" in own:
            stack.enter_context(beside_study(job.folder, Path(own["project"])))
        editions = own.get("editions", []) if builds else []
        with recording(job.folder, work, started) if editions else nullcontext() as footprint:
            job.footprint = footprint or job.footprint
            yield job
        check_source(own["scope"], own["code"], started)
        for spec in specs if builds else []:
            for name, planned in spec.get("files", {}).items():
                path = job.folder / Path(name).expanduser()
                if path.stat().st_ctime_ns > started or checksum(path) != planned:
                    raise changed_meanwhile(path)
        for edition in editions:
            text = job.footprint.text()
            write_text(work / "footprints" / edition / f"{digest(text)}.json", text)


def pickles(path: Path) -> Iterator[Any]:
    with path.open("rb") as stream:
        while stream.peek(1):
            yield pickle.load(stream)


def load(path: Path) -> Any:
    with path.open("rb") as stream:
        return pickle.load(stream)


def each_in(path: Path) -> Iterator[Any]:
    """A pickled list's items one by one, so that each is freed with its factorisations."""
    items = load(path)[::-1]
    while items:
        yield items.pop()
