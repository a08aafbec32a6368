"""The jobs that compute. Each is named after its rule, and takes that rule's files.

Each imports its own stage, since most jobs spend longer starting than computing.
"""

import json
import os
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from regbench.registry import is_users
from regbench.study.records import Batch, Failure, Part, longest
from regbench.workflow.context import Job, each_in, job_of, load, pickles
from regbench.workflow.footprint import Checker, Footprint, recorded, signature
from regbench.workflow.identity import changed_meanwhile, digest


def simulate(spec: Path, simulation: Path) -> None:
    from regbench.study.stages.simulate import simulate as run

    with job_of(simulation, spec) as job:
        job.save([run(job.build("family", job.specs[0]["case"]))])


def generate(shard: Path, data: Path) -> None:
    from regbench.study.stages.generate import generate as block

    with job_of(data, shard) as job:
        [spec], batches = job.specs, []
        seed, norm = spec["seed"], spec["error_norm"]
        simulations = lru_cache(maxsize=2)(lambda name: load(job.work / f"simulations/{name}.pkl"))
        for case, start, stop in spec["blocks"]:
            family, name = job.build("family", spec["cases"][case]), spec["simulations"].get(case)
            simulated = name and simulations(name)
            for own, problem in block(family, seed, range(start, stop), simulated, norm):
                batches.append(Batch(case, own.start, len(own), spec["shared"][case], problem))
                is_first = own.start == 0 and not isinstance(problem, Failure)
                if is_first and is_users(spec["cases"][case]["family"]):
                    job.footprint.returns[json.dumps([seed, norm, case])] = signature(problem)  # type: ignore[arg-type]
        job.save([batches])  # as one, so that batches go on sharing their operators


def describe(shard: Path, data: Path, description: Path) -> None:
    from regbench.study.stages.describe import describe as records_of

    with job_of(description, shard, builds=False) as job:
        part, with_baseline = Part(), description.parent.name == "with-baseline"
        for batch in each_in(data):
            part.records += records_of(batch, with_baseline)
        job.save([part.lengths, part])


def estimate(data: Path, regularizer: Path, candidates: Path, guides: Path) -> None:
    from regbench.study.stages.estimate import estimate as estimated

    with job_of(candidates, regularizer) as job:
        method = job.build("regularizer", job.specs[0]["methods"][0])
        lent = []

        def each() -> Iterator[Any]:
            for batch in each_in(data):
                yield (found := estimated(batch, method))
                lent.append(found.guide)

        job.save(each())
    with job_of(guides, regularizer, builds=False) as job:
        job.save(lent)


def select(
    data: Path,
    candidates: Path,
    regularizer: Path,
    selectors: Path,
    fits: Path,
    guides: Path | None = None,
) -> None:
    from regbench.study.stages.select import select_all

    with job_of(fits, regularizer, selectors) as job:
        method, part = job.build("regularizer", job.specs[0]["methods"][0]), Part()
        rules = [job.build("selector", rule) for rule in job.specs[1]["methods"]]
        lent = pickles(guides) if guides else iter(())
        for batch, estimated in zip(each_in(data), pickles(candidates), strict=True):
            if (guide := next(lent, None)) and not isinstance(batch.problem, Failure):
                batch.problem.freeze()
                guide.lend_to(batch.problem)
            select_all(batch, estimated, method, rules, part)
        job.save([part.lengths, part])


def aggregate(spec: Path, dataset: Path, sources: Path, footprint: Path) -> None:
    from regbench.io.atomic import checksum, write_text
    from regbench.study.sources import MAX_INPUT_BYTES, gather_sources, write_sources
    from regbench.study.stages.aggregate import write_dataset

    with job_of(dataset, spec, builds=False) as job:
        [whole], checker = job.specs, Checker(job.folder)
        each = [f for name in whole["editions"] for f in recorded(job.work / "footprints" / name)]
        for changed in (name for found in each for name in checker.changes(found)):
            raise changed_meanwhile(changed)
        used = Footprint.union(each)
        write_text(footprint, used.text())
        declared = {name: job.folder / Path(name).expanduser() for name in whole["files"]}
        for name, path in declared.items():
            if path.stat().st_size <= MAX_INPUT_BYTES and checksum(path) != whole["files"][name]:
                raise changed_meanwhile(path)
        study, own = json.loads(whole["study"]), _own_files(job, checker, used)
        write_sources(sources, gather_sources(whole["name"], study, declared, own))

        parts: list[tuple[int | None, Path]] = []
        for shard in whole["shards"]:
            parts.append((None, job.work / "descriptions" / whole["detail"] / f"{shard}.pkl"))
            for index, names in enumerate(whole["methods"]):
                parts.append((index, job.work.joinpath("fits", *names, f"{shard}.pkl")))
        provenance = {
            "code_hash": digest(whole["code"], used.modules),
            "input_checksums": json.dumps(
                whole["files"] | {k: v for k, v in used.files.items() if v}
            ),
        }
        lengths = longest(load(path) for _, path in parts)
        loaded = ((index, next(islice(pickles(path), 1, None))) for index, path in parts)
        write_dataset(job.partial, whole, provenance, lengths, loaded)


def _own_files(job: Job, checker: Checker, used: Footprint) -> dict[str, Path]:
    """The modules from the study's and the project's folders, and the files that they use."""
    homes = {job.folder, Path(job.specs[0]["project"])}
    found = {name: checker.module_file(name) for name in used.modules}
    own = {name: path for name, path in found.items() if path in {home / name for home in homes}}
    # A compiled reader opens its file unseen, but the file's name is written somewhere.
    texts = [job.specs[0]["study"], *(path.read_text(errors="replace") for path in own.values())]
    named = {
        word
        for text in texts
        for word in re.findall(r"""["']([\w ./+-]{1,200}\.\w+)(?=["'])""", text)
    }
    paths = [job.folder / name for name in used.files] + [
        home / name for home in homes for name in named
    ]
    files = {}
    for path in map(Path, sorted(map(os.path.abspath, filter(os.path.isfile, paths)))):
        # Run from the archive's folder, a path from the project's folder leads there too.
        home = job.folder if path.is_relative_to(job.folder) else Path(job.specs[0]["project"])
        files[os.path.relpath(path, home)] = path
    return files | own
