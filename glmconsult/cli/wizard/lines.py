"""Asking by numbered lines, for piped input and plain terminals."""

import re
import sys
from collections.abc import Sequence
from typing import Any

import typer

from glmconsult.cli.options.values import levels_in
from glmconsult.cli.terminal import show
from glmconsult.cli.wizard.question import Back, Choice, Question, page, tell, tell_lines, titles
from glmconsult.errors import UsageError, suggest
from glmconsult.numerals import listed, when

HOW = "Type a number or a name, then Enter. Enter alone accepts the [suggestion], and 'back' goes back."
MOST_LISTED = 30
NUMBERS = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9}))?")


def _numbered(choices: Sequence[Choice]) -> bool:
    """Levels such as 0 and 1 get no numbers, or else "1" could mean either of them."""
    return not any(
        choice.label.isdecimal() and 1 <= float(choice.label) <= len(choices) and choice.label != str(number)
        for number, choice in enumerate(choices, 1)
    )


def _list(question: Question, places: Sequence[int]) -> None:
    shown = places[:MOST_LISTED]
    digits = len(str(len(question.choices)))
    numbered = _numbered(question.choices)
    lines = titles([question.choices[place] for place in shown], page().width - digits - 4)
    marks = [f"{place + 1:>{digits}}." if numbered else "-" for place in shown]
    tell_lines(f"  {mark} {line}" for mark, line in zip(marks, lines, strict=True))
    if len(places) > len(shown):
        tell(f"... and {len(places) - len(shown):,} more. Type part of a name to search.")


def _called(question: Question, word: str) -> list[Choice]:
    exact = [choice for choice in question.choices if choice.label == word]
    return exact or [choice for choice in question.choices if choice.label.casefold() == word.casefold()]


def _meant(question: Question, word: str) -> list[Any]:
    """What a name, the start of a name, a number or a range of numbers stands for."""
    choices = question.choices
    if len(called := _called(question, word)) == 1:
        return [called[0].value]
    if (found := NUMBERS.fullmatch(word)) and _numbered(choices):
        first, last = int(found[1]), int(found[2] or found[1])
        if not 1 <= first <= last <= len(choices):
            raise UsageError(f"There is no choice {word}.", f"The numbers run from 1 to {len(choices)}.")
        return [choice.value for choice in choices[first - 1 : last]]
    places = [place for place, choice in enumerate(choices) if word.casefold() in choice.label.casefold()]
    if len(places) == 1 and not found and choices[places[0]].label.casefold().startswith(word.casefold()):
        return [choices[places[0]].value]
    if places:
        _list(question, places)
        raise UsageError(f"Those are the matches for {word!r}.", "Which do you mean?")
    raise UsageError(f"{word!r} is not one of the choices.", suggest(word, (each.label for each in choices)))


def _words(question: Question, line: str) -> Sequence[str]:
    if _called(question, line):
        return [line]
    spaced = line.split()
    if all(NUMBERS.fullmatch(word) or _called(question, word) for word in spaced):
        return spaced
    try:
        return levels_in("levels", line.strip(","))
    except UsageError as error:
        raise UsageError(f"{line!r} cannot be read as a list.", error.hint) from None


def _understood(question: Question, line: str) -> Any:
    if not _called(question, line):
        if line.lower() == "back":
            raise Back
        if question.kind in ("several", "text") and line.lower() == "none":
            return () if question.choices else ""
        if question.kind == "several" and line.lower() == "all":
            return tuple(choice.value for choice in question.choices)
    if not question.choices:
        return line
    words = [line] if question.kind == "one" else _words(question, line)
    values = tuple(dict.fromkeys(value for word in words for value in _meant(question, word)))
    if question.kind == "one":
        if len(values) > 1:
            raise UsageError("This question takes one answer.")
        return values[0]
    left_out = [choice.label for choice in question.choices if choice.value not in values]
    if question.kind == "order" and left_out:
        raise UsageError(f"That leaves out {listed(left_out)}.", "List every level, from lowest to highest.")
    return values


def _read(question: Question) -> str:
    suggestion = question.default or ""
    if question.choices and question.default is not None:
        suggestion = question.in_words(question.default)
    show(page().clean(f"[{suggestion}] > " if suggestion else "> "), sys.stderr, end="")
    line = sys.stdin.buffer.readline().decode(sys.stdin.encoding, "replace")
    if not line or not sys.stdin.isatty():
        tell_lines([page().clean(line.strip())])  # a terminal echoes what is typed, and a pipe does not
    if not line:
        raise typer.Abort
    return line.strip()


def ask(question: Question, again: bool = False) -> Any:
    if not again:
        tell_lines([""])
        tell(question.text, "strong")
        tell(question.note, "quiet")
        _list(question, range(len(question.choices)))
        if question.kind in ("several", "order"):
            or_none = when(question.kind == "several", ", or type 'none'")
            tell(f"Separate them with commas{or_none}.", "quiet")
    line = _read(question)
    if not line and question.default is None:
        raise UsageError("There is no suggestion here.", "Type an answer, or 'back'.")
    answer = _understood(question, line) if line else question.default
    if line and question.topic and question.choices and line != question.in_words(answer):
        tell(f"{question.topic}: {question.in_words(answer)}", "accent")
    return answer
