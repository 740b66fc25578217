"""A request written back as the command that makes it."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from glmconsult.shells import quoted
from glmconsult.spec import Option, Reading, Spec, declared


def level_list(levels: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(levels)
    return line.getvalue().removesuffix("\r\n")


def _text(value: Any) -> str:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return level_list(map(_text, value))
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def pairs(table: Mapping[str, Any]) -> Iterator[str]:
    """{"a": ["x", "y"]} as a=x,y; {"a": {"b": "x"}} as a:b=x; and {"a": None} as a."""
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from (f"{key}:{pair}" for pair in pairs(value))
        else:
            yield key if value is None else f"{key}={_text(value)}"


def _values(option: Option, value: Any) -> Iterable[str | None]:
    if option.is_keyed:
        return pairs(value)
    if option.repeats:
        return (each if isinstance(each, str) else ":".join(each) for each in value)
    return [_text(value) if option.form else None]


def options(*records: Spec | Reading) -> list[tuple[str, str | None]]:
    """Each option that departs from its default, as its long name and its value (None for a switch)."""
    found = [
        (option.name, text)
        for record in records
        for name, option in declared(type(record)).items()
        if (value := getattr(record, name)) != getattr(type(record), name, None)
        for text in _values(option, value)
    ]
    found += [(each.detail, None) for each in records if isinstance(each, Spec) and each.detail != "normal"]
    return list(dict.fromkeys(found))


def fit_command(source: str, spec: Spec, reading: Reading) -> str:
    short = {option.name: f"-{option.short}" for option in declared(Spec).values() if option.short}
    words = ["glmconsult", "fit", f"./{source}" if source.startswith("-") and source != "-" else source]
    for name, value in options(spec, reading):
        words += [short.get(name, f"--{name}"), *([] if value is None else [value])]
    return " ".join(map(quoted, words))


def advised(asked: Spec, pinned: Spec, advice: Spec) -> Spec:
    """The request as it was asked, with only what the advice changes in its pinned form."""
    changes: dict[str, Any] = {}
    for name, option in declared(Spec).items():
        own, old, new = (getattr(spec, name) for spec in (asked, pinned, advice))
        if option.is_keyed:
            changes[name] = {key: new[key] for key in new if key in own or new[key] != old.get(key, ...)}
        elif new != old:
            changes[name] = new
    return replace(asked, **changes)
