"""Digests of what determines a result."""

import hashlib
import json
from contextlib import chdir
from functools import cache
from pathlib import Path
from typing import Any, Literal

from regbench.errors import InputError

PACKAGE = Path(__file__).parents[1]
# Within the results: the folder of all that is named after a digest.
WORK = ".work"
# They only present results, so an edit to them computes nothing again.
PRESENTATION = ("analysis", "report", "cli")
LIBRARIES = {
    "numerical": ("numpy", "scipy", "numba"),
    "whole": ("pandas", "xarray", "matplotlib", "seaborn", "jinja2", "pylatexenc"),
}

Scope = Literal["numerical", "whole"]


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


@cache
def _source_files(scope: Scope) -> list[Path]:
    left_out = {"bundled", *(PRESENTATION if scope == "numerical" else ())}
    folders = [path for path in PACKAGE.iterdir() if path.name not in left_out]
    files = [file for folder in folders for file in (folder, *folder.rglob("*"))]
    return sorted(file for file in files if file.suffix in (".py", ".j2"))


@cache
def source_digest(scope: Scope) -> str:
    """Of regbench's own code, as it was when this process first looked."""
    total = hashlib.sha256()
    for file in _source_files(scope):
        total.update(file.relative_to(PACKAGE).as_posix().encode() + file.read_bytes())
    return total.hexdigest()[:16]


@cache
def library_versions(scope: Scope) -> list[str]:
    from importlib.metadata import version

    return [version(name) for name in LIBRARIES[scope]]


def matplotlibrc(project: Path) -> list[str]:
    """The user's own, if there is one. Jobs run in another folder, and would not find it."""
    import matplotlib as mpl

    with chdir(project):
        path = Path(mpl.matplotlib_fname()).absolute()
    return [] if path.is_relative_to(mpl.get_data_path()) else [str(path)]


def changed_meanwhile(name: object) -> InputError:
    return InputError(f"{name}: changed while the workflow was running; run it again")


def check_source(scope: Scope, planned: str, since_ns: int) -> None:
    is_touched = any(file.stat().st_ctime_ns > since_ns for file in _source_files(scope))
    if is_touched or source_digest(scope) != planned:
        raise changed_meanwhile(PACKAGE)
