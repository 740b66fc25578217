"""An option's text as a value, by the option's form. A column's name may hold ":" or "=" itself."""

import csv
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from glmconsult.cli.options.flags import FLAGS
from glmconsult.errors import UsageError
from glmconsult.names import column_named
from glmconsult.spec import scale_named

Cut = TypeVar("Cut", bound=tuple[str, ...])


def malformed(option: str, text: str) -> UsageError:
    return UsageError(f"--{option} cannot be {text!r}.", f"Write it as --{option} {FLAGS[option].form}.")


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


def levels_in(option: str, text: str) -> tuple[str, ...]:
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


def _merge(option: str, text: str) -> tuple[str, tuple[str, ...]]:
    # The new level may be called ">=65".
    found = re.fullmatch(r"(.*?[^<>])=(.*)", text, re.DOTALL) or re.fullmatch(r"(.+?)=(.*)", text, re.DOTALL)
    if not found or not found[1].strip():
        raise malformed(option, text)
    return found[1].strip(), levels_in(option, found[2])


def _mean_and_sd(option: str, text: str) -> tuple[float, ...]:
    if text.count(",") != 1:
        raise malformed(option, text)
    return tuple(number(option, part) for part in text.split(","))


# For a form with a key, what reads the part after it. Any other form stays text.
READERS: dict[str, Callable[[str, str], Any]] = {
    "N": whole_number,
    **dict.fromkeys(("SHARE", "SIZE", "VALUE", "COL=SIZE"), number),
    **dict.fromkeys(("COL=A,B,C", "COL=VALUE"), levels_in),
    "COL[=VALUE]": lambda option, text: number(option, text) if text else None,
    "COL=SCALE": lambda _, text: scale_named(text),
    "COL=LEVEL": lambda _, text: text.strip(),
    "COL:NEW=A,B": _merge,
    "NAME=MEAN,SD": _mean_and_sd,
}


def value_of(option: str, text: str) -> Any:
    read = READERS.get(FLAGS[option].form)
    return read(option, text) if read else text


def _cuts(text: str, separator: str) -> Iterator[tuple[str, str]]:
    return ((text[:at], text[at + 1 :]) for at, character in enumerate(text) if character == separator)


@dataclass(frozen=True)
class Splitter:
    """Cuts where a column's name matches, and the columns in use settle a tie.

    A name that matches none is passed on: it may be a computed column's, and the analysis refuses it if not.
    """

    names: Sequence[str]
    in_use: Iterable[str] = ()

    def _only(self, option: str, text: str, cuts: Sequence[Cut], named: slice) -> Cut:
        """`named` picks the column names out of a cut."""
        in_use = {column_named(name, self.names) for name in self.in_use}
        likely = [cut for cut in cuts if in_use.issuperset(cut[named])] or cuts
        if len(likely) > 1:
            first, second = (" and ".join(map(repr, cut[named])) for cut in likely[:2])
            raise UsageError(
                f"--{option} {text!r} is ambiguous: it may name {first}, or {second}.",
                "Rename one of those columns in the file.",
            )
        return likely[0]

    def pair(self, option: str, text: str) -> tuple[str, Any]:
        """The key, and the value after it."""
        flag = FLAGS[option]
        cuts = [cut for cut in _cuts(text, ":" if ":" in flag.form else "=") if all(map(str.strip, cut))]
        cuts += [(text, "")] * ("[" in flag.form)
        names = self.names if flag.form.startswith("COL") else ()
        if matching := [(column, rest) for head, rest in cuts if (column := column_named(head, names))]:
            cuts = [self._only(option, text, matching, slice(1))]
        refusal = malformed(option, text)
        for key, rest in cuts:
            try:
                return key, value_of(option, rest)
            except UsageError as error:
                refusal = error
        raise refusal

    def _chains(self, text: str) -> Iterator[tuple[str, ...]]:
        if whole := column_named(text, self.names):
            yield (whole,)
        for head, rest in _cuts(text, ":"):
            if column := column_named(head, self.names):
                yield from ((column, *chain) for chain in self._chains(rest))

    def chain(self, option: str, text: str) -> tuple[str, ...]:
        if chains := [chain for chain in self._chains(text) if len(chain) > 1]:
            return self._only(option, text, chains, slice(None))
        if ":" not in text or column_named(text, self.names) or not all(text.split(":")):
            raise malformed(option, text)
        return tuple(text.split(":"))
