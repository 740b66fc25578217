"""A request written back as the command that makes it."""

import csv
import io
import os
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import fields

from glmconsult.spec import Reading, Spec

PLAIN_OPTIONS = (
    "formula", "trials", "exposure", "frequency", "weights", "cluster", "group",
    "pdf", "link", "se", "method", "confidence", "null", "rope", "seed",
)  # fmt: skip


def level_list(levels: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(levels)
    return line.getvalue().removesuffix("\r\n")


def _text(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def options(spec: Spec, reading: Reading) -> Iterator[tuple[str, str | None]]:
    """Each option that departs from its default, as its long name and its value (None for a switch)."""
    if spec.predicted:
        yield "predicted", spec.predicted
    yield from (("predictor", name) for name in spec.predictors)
    yield from (("interaction", ":".join(names)) for names in spec.interactions)
    for name in PLAIN_OPTIONS:
        if (value := getattr(spec, name)) != getattr(Spec, name):
            yield name, _text(value)
    yield from (("where", condition) for condition in spec.where)
    for column, merges in spec.merges.items():
        yield from (("merge", f"{column}:{new}={level_list(old)}") for new, old in merges.items())
    yield from (("scale", f"{column}={scale}") for column, scale in spec.scales.items())
    yield from (("levels", f"{column}={level_list(levels)}") for column, levels in spec.levels.items())
    yield from (("reference", f"{column}={level}") for column, level in spec.references.items())
    yield from (("step", f"{column}={_text(step)}") for column, step in spec.steps.items())
    for column, center in spec.centers.items():
        yield "center", column if center is None else f"{column}={_text(center)}"
    yield from (("pairwise", column) for column in spec.pairwise)
    yield from (("prior", f"{name}={_text(mean)},{_text(sd)}") for name, (mean, sd) in spec.priors.items())
    for option in fields(reading):
        value = getattr(reading, option.name)
        for item in value if isinstance(value, tuple) else [] if value is None else [value]:
            yield option.name.replace("_", "-"), str(item)
    if spec.detail != "normal":
        yield spec.detail, None


def quoted(word: str) -> str:
    """One shell word. Control characters are spelt out, so that printing the command cannot act."""
    if word.isprintable():
        return shlex.quote(word)
    spelt = (
        c if c.isprintable() and c not in "\\'" else "".join(f"\\x{b:02x}" for b in os.fsencode(c))
        for c in word
    )
    return f"$'{''.join(spelt)}'"


def fit_command(source: str, spec: Spec, reading: Reading) -> str:
    words = ["glmconsult", "fit", f"./{source}" if source.startswith("-") and source != "-" else source]
    for name, value in options(spec, reading):
        flag = {"predicted": "-y", "predictor": "-x"}.get(name, f"--{name}")
        words += [flag] if value is None else [flag, value]
    return " ".join(map(quoted, words))
