"""Content hashes of the code that a job runs: a module, and all that it imports."""

import ast
import hashlib
import sys
from collections.abc import Iterable
from functools import lru_cache
from importlib.machinery import PathFinder
from importlib.util import resolve_name
from pathlib import Path

import regbench

_INSTALLED = {"site-packages", "dist-packages"}


class CodeHasher:
    """Follows imports in the source text, without running it.

    It enters regbench, the packages of the modules asked for, and what those import that is not
    installed. NumPy, SciPy and numba count by their versions, elsewhere.
    """

    def __init__(self) -> None:
        self._sources: dict[str, Path | None] = {}
        self._hashes: dict[frozenset[str], str] = {}

    def __call__(self, modules: Iterable[str]) -> str:
        roots = frozenset(modules)
        if roots not in self._hashes:
            digest = hashlib.sha256()
            for name, content in sorted(self._closure(roots).items()):
                digest.update(name.encode() + hashlib.sha256(content).digest())
            self._hashes[roots] = digest.hexdigest()
        return self._hashes[roots]

    def _closure(self, roots: frozenset[str]) -> dict[str, bytes]:
        own = {name.partition(".")[0] for name in roots} | {"regbench"}
        found: dict[str, bytes] = {}
        pending, seen = list(roots), set(roots)
        while pending:
            name = pending.pop()
            top = name.partition(".")[0]
            if top not in own and top in sys.stdlib_module_names:
                continue
            source = self._source(name)
            if source is None or (top not in own and _INSTALLED & set(source.parts)):
                continue
            found[name] = source.read_bytes()
            if source.suffix == ".py":
                package = name if source.stem == "__init__" else name.rpartition(".")[0]
                new = (_imports(found[name], package) | {package}) - seen - {""}
                pending += new
                seen |= new
        return found

    def _source(self, name: str) -> Path | None:
        if name not in self._sources:
            parts = name.split(".")
            search = [str(Path(regbench.__file__).parents[1])] if parts[0] == "regbench" else None
            origin = getattr(sys.modules.get(name), "__file__", None)
            for part in [] if origin else parts:
                spec = PathFinder.find_spec(part, search)
                origin = spec.origin if spec else None
                search = list(spec.submodule_search_locations or []) if spec else []
            self._sources[name] = Path(origin) if origin else None
        return self._sources[name]


@lru_cache(maxsize=1024)
def _imports(source: bytes, package: str) -> frozenset[str]:
    """Every module that the source may import, at any depth of its functions."""
    names = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            base = resolve_name("." * node.level + (node.module or ""), package)
            names |= {base, *(f"{base}.{alias.name}" for alias in node.names)}
        elif isinstance(node, ast.Attribute) and package.partition(".")[0] != "regbench":
            names.add(f"regbench.{node.attr}")
    # regbench's public names load lazily from their own modules.
    lazy = {f"regbench.{name}": f"regbench.{home}" for name, home in regbench._MODULES.items()}
    if package.partition(".")[0] == "regbench":
        names = {name for name in names if name.partition(".")[0] == "regbench"}
    return frozenset(lazy.get(name, name) for name in names)
