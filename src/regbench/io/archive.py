"""The archive's container: a zip file with a manifest, sealed by a checksum of all its bytes."""

import hashlib
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from regbench.errors import InputError
from regbench.io.atomic import replacing
from regbench.io.data_file import reading
from regbench.io.schema import DATASET, FORMAT_VERSION, check_format

MANIFEST = "manifest.json"
# The zip comment ends the file: this mark, then the SHA-256 of every byte before that digest.
SEAL, DIGEST_LENGTH = b"regbench sha256 ", 64
MAX_UNPACKED_BYTES = 16_000_000_000


def write_archive(path: Path, members: Mapping[str, bytes], manifest: dict[str, Any]) -> None:
    sums = {name: hashlib.sha256(content).hexdigest() for name, content in members.items()}
    listing = json.dumps({"format_version": FORMAT_VERSION, **manifest, "files": sums}, indent=1)
    with replacing(path) as partial:
        with zipfile.ZipFile(partial, "w") as archive:
            for name, content in {MANIFEST: listing.encode(), **members}.items():
                add_member(archive, name, content)
            archive.comment = SEAL + b"0" * DIGEST_LENGTH
        digest = _digest(partial)
        with partial.open("rb+") as stream:
            stream.seek(-DIGEST_LENGTH, 2)
            stream.write(digest)


def add_member(archive: zipfile.ZipFile, name: str, content: bytes) -> None:
    entry = zipfile.ZipInfo(name)  # undated, so that equal results give equal bytes
    entry.external_attr = 0o644 << 16
    archive.writestr(entry, content, zipfile.ZIP_DEFLATED)


def _digest(path: Path) -> bytes:
    digest, remaining = hashlib.sha256(), path.stat().st_size - DIGEST_LENGTH
    with path.open("rb") as stream:
        while remaining > 0 and (block := stream.read(min(remaining, 1 << 20))):
            digest.update(block)
            remaining -= len(block)
    return digest.hexdigest().encode()


def read_archive(path: Path) -> tuple[dict[str, Any], dict[str, bytes]]:
    """The manifest and the members, after every check; member names are safe relative paths."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    with reading(path), zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes")
        if MANIFEST not in archive.namelist():
            raise InputError("is damaged, or is no regbench archive: it has no manifest")
        manifest = json.loads(archive.read(MANIFEST))
        check_format(manifest.get("format_version"), MANIFEST)
        if archive.comment != SEAL + _digest(path):
            raise InputError("is damaged: its bytes do not match its checksum")
        if sorted(archive.namelist()) != sorted([MANIFEST, *manifest["files"]]):
            raise InputError("is damaged: its files are not those that its manifest lists")
        members = {}
        for name, expected in manifest["files"].items():
            parts = PurePosixPath(name).parts
            if name.startswith("/") or ".." in parts or "\\" in name or ":" in name:
                raise InputError(f"has a member that would lie outside its folder: {name}")
            members[name] = archive.read(name)
            if hashlib.sha256(members[name]).hexdigest() != expected:
                raise InputError(f"is damaged: {name} does not match its checksum")
    return manifest, members


def archived_datasets(path: Path) -> dict[str, bytes]:
    _, members = read_archive(path)
    paths = {PurePosixPath(name): content for name, content in members.items()}
    return {
        name.parent.name: content for name, content in paths.items() if name.parts[1:] == (DATASET,)
    }
