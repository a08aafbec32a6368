"""Validating parameters, with the first fault in words."""

import difflib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from regbench.errors import InputError


def suggest(word: object, choices: Iterable[str]) -> str:
    choices = list(choices)
    if near := difflib.get_close_matches(str(word).lower(), choices, n=1, cutoff=0.5):
        return f"did you mean '{near[0]}'?"
    return "choose from " + ", ".join(choices) if choices else "there are none to give"


def validated[Model: BaseModel](
    model: type[Model], values: Any, key: str = "", folder: Path | None = None
) -> Model:
    """`values` as a model; the first fault is raised in words, under its dotted key."""
    try:
        return model.model_validate(values, context={"folder": folder or Path()})
    except ValidationError as failure:
        # A misspelt key also leaves the right one missing; the misspelling is the cause.
        error = min(failure.errors(), key=lambda found: found["type"] != "extra_forbidden")
    where = ".".join(str(part) for part in (key, *error["loc"]) if part != "")
    given = error["input"]
    if error["type"] == "extra_forbidden":
        owner: Any = model
        for part in error["loc"][:-1]:
            owner = getattr(getattr(owner, "model_fields", {}).get(part), "annotation", None)
        cause = "unknown key"
        if fields := getattr(owner, "model_fields", None):
            cause += f"; {suggest(error['loc'][-1], fields)}"
    elif error["type"] == "missing":
        cause = "is required"
    elif error["type"] == "literal_error":
        options = error["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        cause = f"unknown value {given!r}; {suggest(given, options)}"
    elif error["type"] == "value_error":
        cause = str(error["ctx"]["error"])
    else:
        cause = f"{error['msg'].removeprefix('Input ').lower()}, not {given!r:.60}"
    raise InputError(f"{where}: {cause}" if where else cause)
