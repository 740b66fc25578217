"""What the wizard asks, apart from how it is asked."""

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from glmconsult.cli.terminal import prose, screen, show
from glmconsult.numerals import listed
from glmconsult.render.text.screen import Screen, pad, width_of


class Back(Exception):
    """The person wants the question before this one."""


@dataclass(frozen=True)
class Choice:
    value: Any
    label: str
    detail: str = ""


def named(labels: Iterable[str]) -> list[Choice]:
    return [Choice(label, label) for label in labels]


@dataclass(frozen=True)
class Question:
    """The answer is a choice's value for "one", a tuple of them for "several" and "order", or else text."""

    topic: str  # names the question among the answers given
    text: str
    choices: Sequence[Choice] = ()
    default: Any = None  # what Enter accepts; None where nothing can be suggested
    kind: Literal["one", "several", "order", "text", "path"] = "one"
    note: str = ""
    nothing: str = ""  # the words for an empty answer, where one is allowed
    check: Callable[[Any], object] = bool  # raises ConsultError for a wrong answer
    optional: bool = False  # asked only when the person chooses to change it
    answered: bool = False  # the default is the person's earlier answer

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
                return listed(labels[value] for value in answer) or self.nothing
            case "order":
                return " < ".join(labels[value] for value in answer)
        return answer or self.nothing


def page() -> Screen:
    """The conversation is on standard error, so that standard output holds only reports."""
    return Screen(*screen(sys.stderr))


def tell_lines(lines: Iterable[str]) -> None:
    show("".join(f"{line}\n" for line in lines), sys.stderr, end="")


def tell(text: str, style: str | None = None) -> None:
    tell_lines(prose(page(), text, style))


def titles(choices: Sequence[Choice], width: int) -> list[str]:
    """One line for each choice, with the details in a column and shortened to fit."""
    clean = page().clean
    labels = [clean(choice.label) for choice in choices]
    detailed = (width_of(label) for label, choice in zip(labels, choices, strict=True) if choice.detail)
    left = min(max(detailed, default=0), width // 2) + 2
    lines = []
    for label, choice in zip(labels, choices, strict=True):
        start, detail = pad(f"{label}  ", left), clean(choice.detail)
        room = width - width_of(start)
        if width_of(detail) > room:
            detail = detail[: max(room - 4, 0)].rpartition(" ")[0]
            detail += " ..." if detail else ""
        lines.append((start + detail).rstrip())
    return lines
