"""A study file with its own modules and small inputs: all that runs it again elsewhere."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import Any

from regbench.io.archive import add_member
from regbench.io.atomic import replacing
from regbench.io.data_file import with_paths
from regbench.study.ledger import STUDY_FILES

MAX_INPUT_BYTES = 10_000_000


def study_text(study: dict[str, Any]) -> bytes:
    from ruamel.yaml import YAML

    writer, text = YAML(typ="safe", pure=True), io.BytesIO()
    writer.representer.sort_base_mapping_type_on_output = False  # the sweep's order matters
    writer.dump(study, text)
    return text.getvalue()


def _stays(name: str) -> bool:
    """Whether a file can keep its relative path in a folder of results."""
    parts = PurePath(name).parts
    is_inside = not PurePath(name).is_absolute() and not {"..", "~"} & set(parts)
    return is_inside and name not in STUDY_FILES and not set(name) & set(":\\")


def gather_sources(
    name: str, study: dict[str, Any], declared: Mapping[str, Path], own: Mapping[str, Path]
) -> dict[str, bytes]:
    """`declared`: the study's inputs, by the path that it gives. `own`: modules and their files."""
    members, moved = {}, {}
    for number, (given, path) in enumerate([*declared.items(), *own.items()]):
        if path.stat().st_size > MAX_INPUT_BYTES:
            continue
        if _stays(given):
            members[PurePath(given).as_posix()] = path.read_bytes()
        elif given in declared:
            moved[given] = f"inputs/{number}{path.suffix}"
            members[moved[given]] = path.read_bytes()
    return members | {f"{name}.yaml": study_text(with_paths(study, moved))}


def write_sources(path: Path, members: Mapping[str, bytes]) -> None:
    with replacing(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        for name, content in sorted(members.items()):
            add_member(archive, name, content)


def read_sources(path: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
