"""The JSON Schema of a study file, for editors: `python -m regbench.study.schema`."""

import inspect
import json
from typing import Any

from regbench.registry import BUILT_IN, Kind, resolve
from regbench.study.spec import StudySpec

OWN_NAME = {"type": "string", "pattern": ":", "description": "module:object"}


def _one_or_several(schema: dict[str, Any]) -> dict[str, Any]:
    return {"anyOf": [schema, {"type": "array", "items": schema, "minItems": 1}]}


def _lenient(schema: Any) -> Any:
    """As a study is read: a formula may be a number, and a file a plain path."""
    if isinstance(schema, list):
        return [_lenient(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if schema.get("$ref", "").endswith("/DataFile"):
        return {"anyOf": [{"type": "string"}, schema]}
    if schema.get("type") == "string" and "enum" not in schema:
        return schema | {"type": ["string", "number"]}
    # pydantic leaves a bound under its own name where a validator stands before it.
    bounds = {"ge": "minimum", "le": "maximum", "gt": "exclusiveMinimum", "lt": "exclusiveMaximum"}
    plain = {key: _lenient(value) for key, value in schema.items() if key not in bounds}
    return plain | {name: schema[key] for key, name in bounds.items() if key in schema}


def _component(kind: Kind, definitions: dict[str, Any]) -> dict[str, Any]:
    key, cases = "family" if kind == "family" else "name", []
    for name in BUILT_IN[kind]:
        found = resolve(kind, name)
        own = _lenient(found.model_json_schema())
        definitions |= own.get("$defs", {})
        properties = {key: {"description": inspect.cleandoc(found.__doc__).splitlines()[0]}}
        for field, schema in own["properties"].items():
            schema.pop("title", None)
            properties[field] = schema if kind == "family" else _one_or_several(schema)
        properties |= {} if kind == "family" else {"label": {}}
        cases.append(
            {
                "if": {"properties": {key: {"const": name}}, "required": [key]},
                "then": {"properties": properties, "additionalProperties": False},
            }
        )
    names = {"anyOf": [{"enum": list(BUILT_IN[kind])}, OWN_NAME]}
    mapping = {"type": "object", "properties": {key: names}, "allOf": cases}
    return mapping if kind == "family" else {"anyOf": [names, mapping | {"required": [key]}]}


def study_schema() -> str:
    schema = _lenient(StudySpec.model_json_schema())
    definitions, keys = schema["$defs"], schema["properties"]
    keys["problem"] |= _component("family", definitions)
    for kind in ("regularizer", "selector"):
        definitions[kind] = _component(kind, definitions)
        keys[f"{kind}s"] |= {"items": {"$ref": f"#/$defs/{kind}"}}
    rates = definitions["RateSettings"]["properties"]
    for owner, names in ((keys, ("regularizers", "selectors", "figures")), (rates, ("axes", "p"))):
        for name in names:
            listed = owner[name].get("anyOf", [owner[name]])[0]
            described = {k: v for k, v in owner[name].items() if k in ("description", "default")}
            owner[name] = described | {
                "anyOf": [*owner[name].get("anyOf", [listed]), listed["items"]]
            }
    header = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "A regbench study",
    }
    return json.dumps(schema | header, ensure_ascii=False, separators=(",", ":")).replace(
        '{"if"', '\n{"if"'
    )


if __name__ == "__main__":
    print(study_schema())
