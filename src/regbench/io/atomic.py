"""Writes that leave the whole new file or the old one, never a part."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path beside `target` to write a file or a folder to; it replaces `target` on success.

    A reader that holds the old file open keeps the old content.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".partial-{os.urandom(6).hex()}-{target.name}")
    try:
        yield partial
        for file in filter(Path.is_file, [partial, *partial.rglob("*")]):
            with file.open("rb+") as stream:
                os.fsync(stream.fileno())  # also where a network file system reports a full disk
        if partial.is_dir():
            remove(target)
        os.replace(partial, target)
    except (OSError, RuntimeError) as error:
        # netCDF reports a full disk as a RuntimeError that names neither the file nor the cause.
        if isinstance(error, RuntimeError) and not str(error).startswith("NetCDF: HDF error"):
            raise
        cause = getattr(error, "strerror", None) or f"{error}; the disk may be full"
        raise OSError(f"cannot write {target}: {cause}") from error
    finally:
        remove(partial)


def write_text(target: Path, text: str) -> None:
    with replacing(target) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
