"""A batch plan: TOML whose keys are the long options of `fit`."""

import json
import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from glmconsult.cli.options import Options
from glmconsult.cli.options.flags import FIT, FLAGS
from glmconsult.cli.sources import PREFIX, resolve
from glmconsult.command import options as options_of
from glmconsult.command import pairs
from glmconsult.errors import UsageError, suggest
from glmconsult.render.formats import PLOT_EXTENSIONS
from glmconsult.spec import Reading, Spec, one_of

PLAN_KEYS = ("output", "defaults", "analysis")
FLAG_KEYS = tuple(name for name in FIT if name != "output")
KEYS = ("name", "file", *FLAG_KEYS)
# An analysis that gives one side of a pair sets the other side's defaults aside.
RIVALS = (({"formula"}, {"predicted", "predictor", "interaction"}), ({"brief"}, {"full"}))
MISTAKEN_KEYS = {"y": "predicted", "x": "predictor", "data": "file", "source": "file", "input": "file"}
Settings = Mapping[str, Any]


@dataclass(frozen=True)
class Analysis:
    name: str | None
    files: tuple[str, ...]  # as written: paths from the plan, patterns or samples
    outcomes: tuple[str, ...]  # as written: columns or patterns; none with a formula
    options: Options


@dataclass(frozen=True)
class Plan:
    path: Path
    output: str | None
    analyses: tuple[Analysis, ...]


def _check_keys(settings: Settings, keys: tuple[str, ...]) -> None:
    for key in settings:
        if key in keys:
            continue
        hint = suggest(MISTAKEN_KEYS.get(key, key), keys)
        if key in KEYS:
            hint = "Put it under [defaults] or under an [[analysis]]."
        elif key in PLAN_KEYS:
            hint = "Put it at the top of the plan, above [defaults]."
        raise UsageError(f"The key {key!r} is not known here.", hint)


def _text(key: str, value: Any) -> str:
    if isinstance(value, list | dict):
        raise UsageError(f"{key!r} takes one value here, not a list or a table.", "Give a text or a number.")
    return str(value).lower() if isinstance(value, bool) else str(value)


def _texts(key: str, value: Any) -> list[str]:
    return [_text(key, item) for item in (value if isinstance(value, list) else [value])]


def _keyed(key: str, value: Any) -> Any:
    """A table's values as texts, and None for a column that takes none."""
    if isinstance(value, list):
        return _texts(key, value)
    if isinstance(value, dict) and key == "merge":
        return {new: _keyed(key, olds) for new, olds in value.items() if olds is not False}
    return None if key == "center" and value is True else _text(key, value)


def _option(key: str, value: Any) -> bool | list[str]:
    flag = FLAGS[key]
    if not flag.form:
        if value is not True:
            raise UsageError(f"{key!r} cannot be {value!r}.", "Give true or false, without quotes.")
        return value
    if value is True:
        raise UsageError(f"{key!r} cannot be true.", f'Give it a value: {key} = "{flag.form}".')
    if isinstance(value, dict) and "=" in flag.form:
        # False sets a default aside, but a reference can be the level "false".
        given = {column: each for column, each in value.items() if each is not False or key == "reference"}
        return list(pairs({column: _keyed(key, each) for column, each in given.items()}))
    return _texts(key, value) if flag.repeats or key == "predicted" else [_text(key, value)]


def _over_defaults(own: Settings, defaults: Settings) -> dict[str, Any]:
    set_aside = {key for pair in RIVALS for a, b in (pair, pair[::-1]) if any(map(own.get, a)) for key in b}
    merged = {key: value for key, value in defaults.items() if key not in set_aside}
    for key, value in own.items():
        both_tables = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = merged[key] | value if both_tables else value
    return {key: value for key, value in merged.items() if value is not False}


def _analysis(own: Settings, defaults: Settings) -> Analysis:
    _check_keys(own, KEYS)
    settings = _over_defaults(own, defaults)
    files = _texts("file", settings.get("file", []))
    if not files or any(file in ("", "-") or "\0" in file for file in files):
        raise UsageError("No data file is named.", 'Add file = "data.csv", here or under [defaults].')
    for file in files:
        resolve(file)
    given = {key: _option(key, settings[key]) for key in FLAG_KEYS if key in settings}
    outcomes = Options(given).all("predicted")
    options = Options({**given, "predicted": outcomes[:1]}).checked()
    if plot := options.one("plot"):
        one_of("'plot'", plot, [extension.removeprefix(".") for extension in PLOT_EXTENSIONS])
    name = _text("name", settings["name"]) if "name" in settings else None
    return Analysis(name, tuple(files), outcomes, options)


def _document(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UsageError(
            f"The plan {str(path)!r} cannot be read: {error.strerror}.", "Check its path."
        ) from None
    except ValueError as error:
        raise UsageError(
            f"The plan {str(path)!r} is not valid TOML: {error}.",
            "A plan is UTF-8 text of key = value lines, with quotes around each text.",
        ) from None


def read_plan(path: Path) -> Plan:
    """Every fault that needs no data to be seen is reported here, all of them at once."""
    document = _document(path)
    _check_keys(document, PLAN_KEYS)
    defaults, entries = document.get("defaults", {}), document.get("analysis")
    if not isinstance(entries, list) or not entries or not all(isinstance(entry, dict) for entry in entries):
        raise UsageError("The plan lists no analyses.", "Start each with [[analysis]], in double brackets.")
    if not isinstance(defaults, dict):
        raise UsageError("The defaults are not one table.", "Start them with [defaults], in single brackets.")
    try:
        _check_keys(defaults, KEYS)
    except UsageError as error:
        raise UsageError(f"In [defaults]: {error.problem}", error.hint) from None
    analyses = []
    faults: dict[str, str] = {}
    for place, entry in enumerate(entries, 1):
        try:
            analyses.append(_analysis(entry, defaults))
        except UsageError as error:
            # A fault of the defaults shows in every analysis, and is told once.
            named = f" ({entry['name']})" if "name" in entry else ""
            faults.setdefault(str(error), f"In analysis {place}{named}: {error}")
    if faults:
        raise UsageError(" ".join(faults.values()), "Nothing was fitted.")
    output = _text("output", document["output"]) if "output" in document else None
    return Plan(path, output, tuple(analyses))


def _toml(text: str) -> str:
    # JSON's escapes are TOML's too, but JSON leaves DEL as it is.
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def plan_text(source: str, spec: Spec, reading: Reading, plan_path: str | Path) -> str:
    """A plan of this one analysis, to be saved at `plan_path`."""
    if not source.startswith(PREFIX):
        source = Path(
            os.path.relpath(Path(resolve(source)).resolve(), Path(plan_path).parent.resolve())
        ).as_posix()
    values: dict[str, list[str]] = {}
    for name, value in options_of(spec, reading):
        values.setdefault(name, []).append("true" if value is None else _toml(value))
    lines = [
        f"{name} = [{', '.join(texts)}]" if FLAGS[name].repeats else f"{name} = {texts[0]}"
        for name, texts in values.items()
    ]
    return "\n".join(
        ["[defaults]", f"file = {_toml(source)}", 'format = "html"', "", "[[analysis]]", *lines, ""]
    )
