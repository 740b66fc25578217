"""Options that join a column's name to something else. A name may hold ":" or "=" itself."""

import csv
import math
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TypeVar

from glmconsult.cli.flags import FLAGS
from glmconsult.errors import UsageError, suggest

Reading = TypeVar("Reading", bound=tuple[str, ...])


def malformed(option: str, text: str) -> UsageError:
    return UsageError(f"--{option} cannot be {text!r}.", f"Write it as --{option} {FLAGS[option].metavar}.")


def number(option: str, text: str) -> float:
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise UsageError(f"--{option} needs a number, not {text!r}.", "Write a plain number, such as 0.95.")


def whole_number(option: str, text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", text.strip()):
        raise UsageError(f"--{option} cannot be {text!r}.", "Give a whole number from 0 up.")
    return int(text)


def level_list(option: str, text: str) -> tuple[str, ...]:
    try:
        levels = tuple(
            level.strip() for level in next(csv.reader([text], skipinitialspace=True, strict=True))
        )
    except csv.Error:
        levels = ()
    if not levels or not all(levels):
        raise UsageError(
            f"--{option} needs a list of levels, not {text!r}.",
            'Separate them with commas, and put quotes around one that holds a comma: low,"high, rising".',
        )
    return levels


def new_and_old_levels(text: str) -> tuple[str, tuple[str, ...]]:
    # The new level may be called ">=65".
    found = re.fullmatch(r"(.*?[^<>])=(.*)", text, re.DOTALL) or re.fullmatch(r"(.+?)=(.*)", text, re.DOTALL)
    if not found or not found[1].strip():
        raise malformed("merge", text)
    return found[1].strip(), level_list("merge", found[2])


def _loose(name: str) -> str:
    return re.sub(r"[\s_.-]", "", name.casefold())


def _cuts(text: str, separator: str) -> Iterator[tuple[str, str]]:
    return ((text[:at], text[at + 1 :]) for at, character in enumerate(text) if character == separator)


class Splitter:
    """Cuts only where a real column's name matches. The columns in use settle a tie."""

    def __init__(self, names: Iterable[str], in_use: Iterable[str] = ()) -> None:
        self.names = dict.fromkeys(names)
        self.by_loose_name: dict[str, list[str]] = {}
        for name in self.names:
            self.by_loose_name.setdefault(_loose(name), []).append(name)
        self.in_use = {self.column(name) for name in in_use}

    def column(self, text: str) -> str | None:
        if text in self.names:
            return text
        alike = self.by_loose_name.get(_loose(text), [])
        return alike[0] if len(alike) == 1 else None

    def _unknown(self, option: str, name: str) -> UsageError:
        return UsageError(
            f"--{option} names {name!r}, but there is no such column.", suggest(name, self.names)
        )

    def _only(self, option: str, text: str, readings: Sequence[Reading], named: slice) -> Reading:
        """`named` picks the column names out of a reading."""
        likely = [reading for reading in readings if self.in_use.issuperset(reading[named])] or readings
        if len(likely) > 1:
            first, second = (" and ".join(map(repr, reading[named])) for reading in likely[:2])
            raise UsageError(
                f"--{option} {text!r} is ambiguous: it may name {first}, or {second}.",
                "Rename one of those columns in the file.",
            )
        return likely[0]

    def pair(self, option: str, text: str, separator: str = "=", alone: bool = False) -> tuple[str, str]:
        """The column, and the rest. With `alone` the text may be just a column, whose rest is empty."""
        cuts = [(head, rest) for head, rest in _cuts(text, separator) if rest.strip()]
        cuts += [(text, "")] * alone
        if not cuts:
            raise malformed(option, text)
        readings = [(column, rest) for head, rest in cuts if (column := self.column(head)) is not None]
        if not readings:
            raise self._unknown(option, cuts[0][0])
        return self._only(option, text, readings, slice(1))

    def _chains(self, text: str) -> Iterator[tuple[str, ...]]:
        if (whole := self.column(text)) is not None:
            yield (whole,)
        for head, rest in _cuts(text, ":"):
            if (column := self.column(head)) is not None:
                yield from ((column, *chain) for chain in self._chains(rest))

    def interaction(self, text: str) -> tuple[str, ...]:
        if readings := [chain for chain in self._chains(text) if len(chain) > 1]:
            return self._only("interaction", text, readings, slice(None))
        if ":" not in text or self.column(text) or not all(text.split(":")):
            raise malformed("interaction", text)
        raise self._unknown("interaction", next(part for part in text.split(":") if not self.column(part)))

    def mentioned(self, texts: Collection[str]) -> list[str]:
        """The columns whose names stand as words in formulas or conditions."""
        joined = " ".join(texts).casefold()
        return [
            name
            for name in self.names
            if name.casefold() in joined and re.search(rf"(?<!\w){re.escape(name.casefold())}(?!\w)", joined)
        ]
