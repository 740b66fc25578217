"""What the wizard asks, apart from how it is asked."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from glmconsult.cli.terminal import prose, screen_of, show
from glmconsult.numerals import listed
from glmconsult.render.text.screen import Screen, pad, width_of

LONG_NAME = 32


class Back(Exception):
    """The person wants the question before this one."""


@dataclass(frozen=True)
class Choice:
    value: Any
    label: str
    detail: str = ""


@dataclass(frozen=True)
class Question:
    """The answer is a choice's value for "one", a tuple of them for "several" and "order", or else text."""

    topic: str  # names the question among the answers given
    text: str
    choices: Sequence[Choice] = ()
    default: Any = None  # what Enter accepts; None where nothing can be suggested
    kind: Literal["one", "several", "order", "text", "path"] = "one"
    note: str = ""
    check: Callable[[Any], object] = bool  # raises ConsultError for a wrong answer
    optional: bool = False  # asked only when the person chooses to change it

    def offers(self, answer: Any) -> bool:
        values = {choice.value for choice in self.choices}
        match self.kind:
            case "one":
                return answer in values
            case "several":
                return values.issuperset(answer)
            case "order":
                return values == set(answer)
        return True

    def in_words(self, answer: Any) -> str:
        labels = {choice.value: choice.label for choice in self.choices}
        match self.kind:
            case "one":
                return labels[answer]
            case "several":
                return listed(labels[value] for value in answer) or "none"
            case "order":
                return " < ".join(labels[value] for value in answer)
        return answer or "none"


def page() -> Screen:
    """The conversation is on standard error, so that standard output holds only reports."""
    return screen_of(sys.stderr)


def tell_lines(lines: Iterable[str]) -> None:
    show("".join(f"{line}\n" for line in lines), sys.stderr, end="")


def tell(text: str, style: str | None = None) -> None:
    tell_lines(prose(page(), text, style))


def short_names(names: Sequence[str]) -> dict[str, str]:
    """A long name loses the opening words that it shares with another, never what tells them apart."""

    def cuts(name: str) -> list[int]:
        spaces = [found.end() for found in re.finditer(" ", name.partition("[")[0])]
        return [cut for cut in spaces if LONG_NAME // 2 < cut < len(name)] if len(name) > LONG_NAME else []

    uses = Counter(name[:cut] for name in names for cut in cuts(name))
    shared = {name: max((cut for cut in cuts(name) if uses[name[:cut]] > 1), default=0) for name in names}
    short = {name: f"…{name[cut:]}" if cut else name for name, cut in shared.items()}
    return short if len(set(short.values())) == len(short) else {name: name for name in names}


def _cut(text: str, width: int, keep_the_end: bool = False) -> str:
    if width_of(text) <= width:
        return text
    end = text[-(width // 4) :] if keep_the_end else ""
    start = text[: max(width - 3 - width_of(end), 0)]
    while start and width_of(start + end) > width - 3:
        start = start[:-1]
    if not keep_the_end:
        start = start.rpartition(" ")[0] + " "  # a number cut short would be another number
    return f"{start}...{end}" if start.strip() else ""


def titles(choices: Sequence[Choice], width: int) -> list[str]:
    """One line for each choice, with the details in a column and shortened to fit."""
    clean = page().clean
    labels = [_cut(clean(choice.label), width, keep_the_end=True) for choice in choices]
    detailed = (width_of(label) for label, choice in zip(labels, choices, strict=True) if choice.detail)
    left = min(max(detailed, default=0), width * 3 // 5) + 2
    starts = (pad(f"{label}  ", left) for label in labels)
    return [
        (start + _cut(clean(choice.detail), width - width_of(start))).rstrip()
        for start, choice in zip(starts, choices, strict=True)
    ]
