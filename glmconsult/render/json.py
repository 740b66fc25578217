"""Any record as JSON: field for field, at full precision, with null for what is not a finite number."""

import json
import math
from collections.abc import Mapping
from dataclasses import Field, fields, is_dataclass
from functools import cache
from typing import Any


@cache
def stored_fields(record_type: Any) -> list[Field]:
    return [field for field in fields(record_type) if field.metadata.get("stored", True)]


def plain(value: Any) -> Any:
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in stored_fields(value.__class__)}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if hasattr(value, "tolist"):  # a NumPy array or scalar
        return plain(value.tolist())
    return [plain(item) for item in value]


def to_json(record: object) -> str:
    return json.dumps(plain(record), indent=2, allow_nan=False) + "\n"
