"""Text files and YAML, as editors and spreadsheets save them."""

from pathlib import Path
from typing import Any

from regbench.errors import InputError

MAX_YAML_BYTES = 256_000
MAX_YAML_NODES = 50_000
MAX_YAML_DEPTH = 12


def read_text(path: Path, max_bytes: int) -> str:
    from charset_normalizer import from_bytes

    if not path.is_file():
        raise InputError("is a folder, not a file" if path.is_dir() else "no such file")
    if path.stat().st_size > max_bytes:
        raise InputError(f"is larger than the limit of {max_bytes:,} bytes for this kind of file")
    encodings = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
    decoded = from_bytes(path.read_bytes(), cp_isolation=encodings, threshold=1.0).best()
    if decoded is None or "\0" in (text := str(decoded)):
        raise InputError("is not text")
    return text.lstrip("\ufeff")


def read_yaml(path: Path) -> Any:
    return parse_yaml(read_text(path, MAX_YAML_BYTES))


def parse_yaml(text: str) -> Any:
    """YAML 1.2, in which 1e-3 is a number, `no` and dates are text, and no key repeats."""
    from ruamel.yaml import YAML, YAMLError
    from ruamel.yaml.error import MarkedYAMLError

    try:
        _check_extent(YAML(typ="safe", pure=True).parse(text))
        return _loader().load(text)
    except MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        problem = str(error.problem).split(" with value")[0]
        hint = "; indent with spaces, not tabs" if "\\t" in problem else ""
        raise InputError(f"{line}{problem}{hint}") from error
    except InputError:
        raise
    except (YAMLError, ValueError, TypeError, KeyError, AssertionError) as error:
        raise InputError(f"is not valid YAML: {str(error).splitlines()[0]}") from error


def _loader() -> Any:
    from ruamel.yaml import YAML, SafeConstructor

    class DatesAsText(SafeConstructor):
        pass

    DatesAsText.add_constructor("tag:yaml.org,2002:timestamp", SafeConstructor.construct_scalar)
    # Nothing in a study can be bytes, a set or the like.
    for tag in ("binary", "set", "omap", "pairs"):
        DatesAsText.add_constructor(f"tag:yaml.org,2002:{tag}", SafeConstructor.construct_undefined)
    loader = YAML(typ="safe", pure=True)
    loader.Constructor = DatesAsText
    return loader


def _check_extent(events: Any) -> None:
    """Count nodes with aliases expanded, before anything is built from them."""
    from ruamel.yaml import events as kinds

    count = 0
    anchored: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in events:
        if isinstance(event, kinds.AliasEvent):
            if any(anchor == event.anchor for anchor, _ in opened):
                raise InputError(f"the alias *{event.anchor} refers to itself")
            count += anchored.get(event.anchor, 1)
        elif isinstance(event, kinds.CollectionStartEvent):
            opened.append((event.anchor, count))
            count += 1
        elif isinstance(event, kinds.CollectionEndEvent):
            anchor, before = opened.pop()
            anchored[anchor] = count - before
        else:
            count += 1
        if len(opened) > MAX_YAML_DEPTH or count > MAX_YAML_NODES:
            raise InputError(
                f"is past the limits of {MAX_YAML_DEPTH} levels and {MAX_YAML_NODES:,} values"
            )
