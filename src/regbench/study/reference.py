"""The manual's reference page, from the code: `python -m regbench.study.reference`."""

import inspect
import json
from collections.abc import Iterator
from typing import Any, get_args

from pydantic import BaseModel

import regbench
from regbench.registry import BUILT_IN, resolve
from regbench.study.spec import StudySpec


def _summary(found: Any) -> str:
    return " ".join(inspect.cleandoc(found.__doc__).split("\n\n")[0].split()).replace("|", "\\|")


def _default(field: Any) -> str:
    if field.is_required():
        return "required"
    return json.dumps(field.default, ensure_ascii=False).replace("|", "\\|")


def _keys(model: type[BaseModel], prefix: str = "") -> Iterator[str]:
    for name, field in model.model_fields.items():
        if field.description:
            yield f"| `{prefix}{name}` | `{_default(field)}` | {field.description} |"
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                yield from _keys(kind, f"{name}.")


def reference() -> Iterator[str]:
    yield "# Reference\n\n`make format` writes this page from the code.\n\n## The keys of a study\n"
    yield "| key | default | meaning |\n| --- | --- | --- |"
    yield from _keys(StudySpec)
    for kind, names in BUILT_IN.items():
        yield f"\n## Each {kind}\n\n| name | what it is | parameters |\n| --- | --- | --- |"
        for name in names:
            found = resolve(kind, name)
            fields = ", ".join(f"`{key}`" for key in found.model_fields)
            yield f"| `{name}` | {_summary(found)} | {fields} |"
    yield "\n`regbench list NAME` gives the defaults.\n\n## Python"
    for name in regbench.__all__:
        found = getattr(regbench, name)
        call = ""
        if inspect.isfunction(found):
            signature = inspect.signature(found)
            bare = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
            call = str(inspect.Signature(bare))
        yield f"\n### `{name}{call}`\n\n```rst\n{inspect.cleandoc(found.__doc__)}\n```"


if __name__ == "__main__":
    print("\n".join(reference()))
