"""Asking by arrow keys and checkboxes, on a terminal."""

import os
import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import questionary
import typer
from prompt_toolkit.filters import Condition
from prompt_toolkit.key_binding import KeyBindings, merge_key_bindings
from prompt_toolkit.output import create_output

from glmconsult.cli.terminal import prose
from glmconsult.cli.wizard.list_keys import MOST_SHOWN, NONE, SUGGESTED, ListKeys, Title
from glmconsult.cli.wizard.question import Back, Choice, Question, page, tell, titles

HOW = "Arrow keys move, typing searches, and Enter accepts. Esc goes back, and Ctrl-C leaves."
STYLE = questionary.Style(
    [
        ("pointer", "fg:ansicyan bold"),
        ("highlighted", "fg:ansicyan bold"),
        ("selected", "fg:ansigreen noreverse"),
        ("instruction", "fg:ansibrightblack"),
        ("answer", "fg:ansicyan"),
    ]
)


def _settings(question: Question) -> dict[str, Any]:
    return {
        "qmark": "\n?",
        "message": "\n  ".join(page().wrap(question.text, page().width - 4)),
        "style": STYLE,
        "erase_when_done": True,
        "output": create_output(stdout=sys.stderr),
    }


def _instruction(*texts: str) -> str:
    narrower = replace(page(), width=page().width - 3)
    return "".join(f"\n  {line}" for text in texts for line in prose(narrower, text)) or " "


def _entries(choices: Mapping[int, Choice]) -> list[questionary.Choice]:
    entries = []
    for (place, choice), line in zip(
        choices.items(), titles([*choices.values()], page().width - 6), strict=True
    ):
        title = Title(line)
        title.name = "" if place == SUGGESTED else choice.label
        entries.append(questionary.Choice(title, place))
    return entries


def _answer(prompt: questionary.Question, keys: KeyBindings) -> Any:
    application, leaving = prompt.application, KeyBindings()
    leaving.add("escape", eager=True)(lambda event: event.app.exit(exception=Back))
    leaving.add("c-d", eager=True)(lambda event: event.app.exit(exception=typer.Abort))
    # Of two bindings for one key, the later wins.
    application.key_bindings = merge_key_bindings([application.key_bindings or leaving, leaving, keys])
    application.ttimeoutlen = 0.05  # how long Esc waits to see whether it starts an arrow key
    return prompt.unsafe_ask()


def _from_list(prompt: questionary.Question, several: bool) -> list[int]:
    return _answer(prompt, ListKeys(prompt, several).bindings)


def _list_settings(question: Question, *how: str) -> dict[str, Any]:
    more = (
        f"There are {len(question.choices):,}: type to search." if len(question.choices) > MOST_SHOWN else ""
    )
    instruction = _instruction(question.note, " ".join(filter(None, [*how, more])))
    return {
        "instruction": instruction,
        "use_search_filter": True,
        "use_jk_keys": False,
        **_settings(question),
    }


def _one(question: Question) -> Any:
    values = [choice.value for choice in question.choices]
    entries = _entries(dict(enumerate(question.choices)))
    suggested = entries[values.index(question.default)] if question.default in values else None
    [place] = _from_list(
        questionary.select(choices=entries, default=suggested, **_list_settings(question)), False
    )
    return values[place]


def _several(question: Question) -> tuple[Any, ...]:
    """An earlier answer is ticked. A suggestion has its own line, so that ticking always adds."""
    earlier = question.default if question.answered else ()
    lines = {}
    if question.default and not earlier:
        lines[SUGGESTED] = Choice(question.default, f"as suggested: {question.in_words(question.default)}")
    if question.nothing:
        lines[NONE] = Choice((), question.nothing)
    lines |= {place: replace(choice, value=(choice.value,)) for place, choice in enumerate(question.choices)}
    entries = _entries(lines)
    for entry, line in zip(entries, lines.values(), strict=True):
        entry.checked = bool(line.value) and line.value[0] in earlier
    first = entries[-len(question.choices) if question.default is None else 0]
    start = next((entry for entry in entries if entry.checked), first)
    settings = _list_settings(question, "Space ticks or unticks, and Enter goes on.")
    places = _from_list(questionary.checkbox(choices=entries, initial_choice=start, **settings), True)
    return tuple(value for place in places for value in lines[place].value)


def _order(question: Question) -> tuple[Any, ...]:
    if question.default:
        orders = [
            Choice(order, question.in_words(order)) for order in (question.default, question.default[::-1])
        ]
        if order := _one(replace(question, choices=[*orders, Choice((), "another order")])):
            return order
    chosen: list[Any] = []
    while len(left := [choice for choice in question.choices if choice.value not in chosen]) > 1:
        note = (
            f"So far: {question.in_words(chosen)}. Choose the next." if chosen else "Choose the lowest first."
        )
        try:
            chosen.append(_one(replace(question, choices=left, note=note)))
        except Back:
            if not chosen:
                raise
            chosen.pop()
    return (*chosen, left[0].value)


def _text(question: Question) -> str:
    settings = _settings(question)
    suggestion = f"Enter alone: {question.default}" if question.default and question.kind == "path" else ""
    settings["message"] += _instruction(question.note, suggestion) + "\n  >"
    if question.kind == "path":
        prompt, keys = questionary.path(**settings), KeyBindings()
        typed = prompt.application.current_buffer
        # Questionary would take a first Enter to close the list of completions.
        is_file = Condition(lambda: not os.path.isdir(os.path.expanduser(typed.text)))
        keys.add("enter", eager=True, filter=is_file)(lambda _: typed.validate_and_handle())
        return _answer(prompt, keys).strip() or question.default or ""
    return _answer(questionary.text(default=question.default or "", **settings), KeyBindings()).strip()


def ask(question: Question, again: bool = False) -> Any:
    answer = {"one": _one, "several": _several, "order": _order}.get(question.kind, _text)(question)
    if words := question.in_words(answer):
        tell(f"› {question.topic}: {words}", "accent")
    return answer
