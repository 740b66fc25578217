"""The JSON Schema of the JSON report, derived from its records. Run this module to rewrite the file."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import is_dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from glmconsult.render.json import stored_fields
from glmconsult.report import Comparison, Report, WhatIf

SCHEMA_FILE = Path(__file__).with_name("report.schema.json")
JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}
Schema = dict[str, Any]


def _record(record_type: Any, definitions: Schema) -> Schema:
    properties = {field.name: _schema(field.type, definitions) for field in stored_fields(record_type)}
    # A dataclass without a docstring is given its signature as one.
    documented = not record_type.__doc__.startswith(f"{record_type.__name__}(")
    description = {"description": record_type.__doc__} if documented else {}
    required = [field.name for field in stored_fields(record_type) if field.metadata.get("required", True)]
    return {**description, "type": "object", "required": required, "properties": properties}


def _schema(annotation: Any, definitions: Schema) -> Schema:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin in (UnionType, Union):
        if all(argument in JSON_TYPES for argument in arguments):
            return {"type": [JSON_TYPES[argument] for argument in arguments]}
        return {"anyOf": [_schema(argument, definitions) for argument in arguments]}
    if origin is Sequence:
        return {"type": "array", "items": _schema(arguments[0], definitions)}
    if origin is Mapping:
        return {"type": "object", "additionalProperties": _schema(arguments[1], definitions)}
    if isinstance(annotation, type) and is_dataclass(annotation):
        definitions[annotation.__name__] = _record(annotation, definitions)
        return {"$ref": f"#/$defs/{annotation.__name__}"}
    return {"type": JSON_TYPES[annotation]}


def schema_text() -> str:
    definitions: Schema = {}
    report = _record(Report, definitions)
    for other in (Comparison, WhatIf):
        _schema(other, definitions)
    header = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "glmconsult report"}
    return json.dumps({**header, **report, "$defs": definitions}, indent=2) + "\n"


if __name__ == "__main__":
    SCHEMA_FILE.write_text(schema_text(), encoding="utf-8")
