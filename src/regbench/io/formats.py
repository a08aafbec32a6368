"""Which reader a file needs. What it starts with outweighs its name."""

import bz2
import gzip
import lzma
import re
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from regbench.errors import InputError
from regbench.io.binary import READERS
from regbench.io.delimited import parse_table
from regbench.io.dialect import Layout
from regbench.io.text import read_text
from regbench.io.workbook import read_workbook

MAX_TEXT_BYTES = 250_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
PACKED: dict[str, Callable[[Path], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
SIGNATURES = {
    rb"(?i)(\xef\xbb\xbf)?\s*%+ *MatrixMarket": ".mtx",
    rb"\x80[\x02-\x05]": ".pkl",
    rb"Octave-1-": ".octave",
}
OCTAVE = "is in a format of Octave's own; save it there with save -v7"
REFUSED = {
    **dict.fromkeys(
        (".pkl", ".pickle", ".joblib", ".pt"),
        "is a pickle, which can run code; save the numbers as .npy or .csv",
    ),
    **dict.fromkeys((".xls", ".ods"), "is a workbook of another kind; save it as .xlsx or .csv"),
    ".octave": OCTAVE,
}


def read_array(path: Path, layout: Layout) -> Any:
    if unpack := PACKED.get(path.suffix.lower()):
        with TemporaryDirectory() as folder, unpack(path) as source:
            with (plain := Path(folder, path.stem)).open("wb") as target:
                while block := source.read(2**24):
                    if target.tell() + target.write(block) > MAX_UNPACKED_BYTES:
                        raise InputError(f"unpacks to over {MAX_UNPACKED_BYTES:,} bytes, the limit")
            return _read_plain(plain, layout)
    return _read_plain(path, layout)


def _read_plain(path: Path, layout: Layout) -> Any:
    with path.open("rb") as stream:
        start = stream.read(128)
    suffix = next(
        (s for mark, s in SIGNATURES.items() if re.match(mark, start)), path.suffix.lower()
    )
    if suffix in REFUSED:
        raise InputError(REFUSED[suffix])
    if suffix in (".xlsx", ".xlsm"):
        return read_workbook(path, layout)
    # `save -ascii` and Octave write text under this suffix too.
    is_text = suffix == ".mat" and b"\0" not in start and not start.startswith(b"MATLAB")
    if suffix in READERS and not is_text:
        return READERS[suffix](path, layout.column)
    text = read_text(path, MAX_TEXT_BYTES)
    # Of Octave's text, only one plain matrix is a table.
    kinds = re.findall(r"(?m)^# name: .*\n# type: (.*?)\r?\n(# \w+)?", text[:4096])
    if kinds and (kinds[0] != ("matrix", "# rows") or text.count("# name: ") > 1):
        raise InputError(OCTAVE)
    return parse_table(text, layout)
