"""The files that regbench wrote to a folder. It replaces and deletes no others."""

import json
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, get_args

from regbench.errors import InputError
from regbench.io.atomic import checksum, remove, replacing, write_text
from regbench.io.schema import DATASET

FigureName = Literal[
    "error", "parameter", "lambda", "estimates", "signal", "spectrum", "selectors", "lcurve",
    "data", "rate_map", "quantiles", "moments",
]  # fmt: skip

LEDGER = ".regbench.json"
SOURCES = "sources.zip"
TABLES = ("rates.csv", "rates.tex", "summary.csv")
STUDY_FILES = (DATASET, SOURCES, *TABLES, "errors.tex", "figures/captions.json")
STUDY_FIGURE = rf"(?:{'|'.join(get_args(FigureName))})(?:-\d+)?\.(?:png|pdf)"
BOARD_FILES = (
    "leaderboard.csv", "leaderboard.tex", "by_class.csv", "by_study.csv", "by_problem.csv",
    "captions.json",
)  # fmt: skip
BOARD_FIGURE = r"(?:heatmap|profiles|cost)\.(?:png|pdf)"
PAGE, PAGE_MARK = "index.html", b"<title>regbench report</title>"


@dataclass
class Ledger:
    """`names` and `figure` are what regbench may write: fixed files, and a pattern for the rest."""

    folder: Path
    names: tuple[str, ...]
    figure: str
    # Where release 0.1, which kept no checksums, marked the folder as its own.
    marked_in: Path

    @classmethod
    def of_study(cls, folder: Path) -> Ledger:
        return cls(folder, STUDY_FILES, f"figures/{STUDY_FIGURE}", folder)

    @classmethod
    def of_leaderboard(cls, results: Path) -> Ledger:
        return cls(results / "leaderboard", BOARD_FILES, BOARD_FIGURE, results)

    @cached_property
    def entry(self) -> dict[str, Any]:
        """`files`, with the checksums that each may have; and what they were made from."""
        try:
            return json.loads((self.folder / LEDGER).read_text(encoding="utf-8"))
        except FileNotFoundError, NotADirectoryError:
            # Release 0.1 wrote its mark last, so whatever is later than that is the user's.
            marked = max(
                (path.stat().st_mtime for path in self.marked_in.glob(".made-*")), default=0
            )
            return {
                "files": {
                    name: [found]
                    for name, found in self.present.items()
                    if name != SOURCES and (self.folder / name).stat().st_mtime < marked + 0.5
                }
            }
        except ValueError as error:
            raise InputError(f"{self.folder / LEDGER}: is damaged; remove its folder") from error

    @cached_property
    def present(self) -> dict[str, str]:
        """The checksum of whatever lies where regbench may write."""
        paths = [*self.folder.glob("*"), *self.folder.glob("figures/*")]
        names = {path.relative_to(self.folder).as_posix(): path for path in paths}
        return {
            name: checksum(path) if path.is_file() else ""
            for name, path in sorted(names.items())
            if name in self.names or re.fullmatch(self.figure, name)
        }

    def refuse_foreign_files(self) -> None:
        written = self.entry["files"]
        for name, found in self.present.items():
            if found not in written.get(name, ()):
                raise _refusal(self.folder / name, is_edited=name in written)

    def holds(self, identity: str) -> bool:
        return self.entry.get("identity") == identity and self.entry["files"].keys() == set(
            self.present
        )

    def publish(self, sources: Mapping[str, Path], **made_from: Any) -> None:
        """Copy these files in, and remove those of the last time that are not among them."""
        self.refuse_foreign_files()
        new = {name: [checksum(path)] for name, path in sources.items()}
        # Both versions are regbench's until the end, wherever a kill may fall.
        old = self.entry["files"]
        self._write({"files": {name: old.get(name, []) + new.get(name, []) for name in old | new}})
        for name, source in sources.items():
            copy_file(source, self.folder / name)
        for name in self.present.keys() - new.keys():
            remove(self.folder / name)
        for path in [*self.folder.glob("**/.partial-*"), *self.marked_in.glob(".made-*")]:
            remove(path)
        self._write({"files": new, **made_from})

    def _write(self, entry: dict[str, Any]) -> None:
        write_text(self.folder / LEDGER, json.dumps(entry, indent=1))


def refuse_foreign_page(results: Path) -> None:
    page = results / PAGE
    if page.exists() and not (page.is_file() and PAGE_MARK in page.read_bytes()):
        raise _refusal(page, is_edited=False)
    written = Ledger.of_leaderboard(results).entry.get("page")
    if page.exists() and written and checksum(page) != written:
        raise _refusal(page, is_edited=True)


def publish_report(board: Path, page: Path, results: Path, **made_from: Any) -> None:
    """The leaderboard's folder, and the page."""
    Ledger.of_leaderboard(results).publish(files_in(board), page=checksum(page), **made_from)
    copy_file(page, results / PAGE)


def _refusal(path: Path, is_edited: bool) -> InputError:
    cause = "has changed since regbench wrote it" if is_edited else "is not regbench's"
    return InputError(
        f"{path.absolute()}: {cause}, and a run would replace it; "
        "move it, or write the results elsewhere"
    )


def copy_file(source: Path, target: Path) -> None:
    with replacing(target) as partial:
        shutil.copyfile(source, partial)


def files_in(folder: Path, prefix: str = "") -> dict[str, Path]:
    return {prefix + path.name: path for path in sorted(folder.glob("[!.]*"))}
