"""Which studies to run, and where their files are."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from regbench.bundle import bundle_root
from regbench.errors import InputError
from regbench.io.text import read_yaml
from regbench.parameters.component import Component
from regbench.parameters.validation import suggest, validated
from regbench.study.spec import Listed

CONFIG = Path("config/config.yaml")


class Settings(Component):
    """studies: names in config/studies, or paths. project: where those and users' modules are."""

    studies: Annotated[list[str], Field(min_length=1), Listed]
    results: str = "results"
    project: str = "."


def read_settings(config: Mapping[str, Any]) -> Settings:
    """Snakemake's `config` over config/config.yaml: the project's own, or else regbench's."""
    values, source = dict(config), "config"
    try:
        if "studies" not in values:
            path = Path(values.get("project", ".")) / CONFIG
            path = path if path.exists() else bundle_root() / CONFIG
            source, listed = str(path), read_yaml(path)
            values = (listed if isinstance(listed, dict) else {}) | values
        settings = validated(Settings, values)
        if set("{}") & set(settings.results):
            raise InputError("results: Snakemake reads braces in a path as wildcards")
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
    return settings


def study_path(entry: str, project: Path) -> Path:
    if entry.lower().endswith((".yaml", ".yml")):
        return project / entry
    folders = [root / "config" / "studies" for root in (project, bundle_root())]
    for folder in folders:
        if (path := folder / f"{entry}.yaml").exists():
            return path
    known = {
        path.relative_to(folder).with_suffix("").as_posix()
        for folder in folders
        for path in folder.rglob("*.yaml")
    }
    if (beside := project / f"{entry}.yaml").exists():
        return beside
    raise InputError(
        f"studies: there is no config/studies/{entry}.yaml; {suggest(entry, sorted(known))}"
    )
