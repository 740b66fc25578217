"""Asking by arrow keys and checkboxes, on a terminal."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import questionary
import typer
from prompt_toolkit.key_binding import KeyBindings, merge_key_bindings
from prompt_toolkit.layout import Dimension
from prompt_toolkit.output import create_output
from questionary.prompts.common import InquirerControl

from glmconsult.cli.layout import prose
from glmconsult.cli.wizard.question import Back, Choice, Question, page, tell, titles

HOW = "Arrow keys move, typing searches, and Enter accepts. Esc goes back, and Ctrl-C leaves."
MOST_SHOWN = 12
EMPTY = -1  # the place of the line that stands for an empty answer
STYLE = questionary.Style(
    [
        ("pointer", "fg:ansicyan bold"),
        ("highlighted", "fg:ansicyan bold"),
        ("selected", "fg:ansigreen noreverse"),
        ("instruction", "fg:ansibrightblack"),
        ("answer", "fg:ansicyan"),
    ]
)


class Title(str):
    """Questionary searches `title.lower()`. This keeps the search to the name, without its details."""

    name = ""

    def lower(self) -> str:
        return self.name.lower()


def _settings(question: Question) -> dict[str, Any]:
    return {
        "message": "\n  ".join(page().wrap(question.text, page().width - 4)),
        "style": STYLE,
        "erase_when_done": True,
        "output": create_output(stdout=sys.stderr),
    }


def _instruction(*texts: str) -> str:
    narrower = replace(page(), width=page().width - 3)
    return "".join(f"\n  {line}" for text in texts for line in prose(narrower, text)) or " "


def _entries(choices: Sequence[Choice], places: Sequence[int]) -> list[questionary.Choice]:
    entries = []
    for place, choice, line in zip(places, choices, titles(choices, page().width - 6), strict=True):
        title = Title(line)
        title.name = choice.label
        entries.append(questionary.Choice(title, place))
    return entries


def _answer(prompt: questionary.Question, keys: KeyBindings) -> Any:
    application = prompt.application
    keys.add("escape", eager=True)(lambda event: event.app.exit(exception=Back))
    keys.add("c-d", eager=True)(lambda event: event.app.exit(exception=typer.Abort))
    application.key_bindings = merge_key_bindings([application.key_bindings or KeyBindings(), keys])
    application.ttimeoutlen = 0.05  # how long Esc waits to see whether it starts an arrow key
    return prompt.unsafe_ask()


def _from_list(prompt: questionary.Question, several: bool) -> list[int]:
    """The places chosen. Questionary's own keys would accept a search that found nothing."""
    windows = prompt.application.layout.find_all_windows()
    window: Any = next(window for window in windows if isinstance(window.content, InquirerControl))
    window.height = Dimension(max=MOST_SHOWN)
    control, keys = window.content, KeyBindings()
    if not several:
        control.selected_options.clear()  # the suggestion would stay coloured after the pointer left it

    toggled: list[int] = []

    def pointed() -> list[int]:
        place = control.get_pointed_at().value
        return [] if control.search_filter and not control.found_in_search else [place]

    @keys.add("<any>")
    def search_beyond_ascii(event: Any) -> None:
        if event.data.isprintable():
            control.add_search_character(event.data)

    @keys.add(" ", eager=True, filter=several)
    def tick(_: object) -> None:
        for place in pointed():
            others = (
                [] if place == EMPTY else [p for p in control.selected_options if p not in (place, EMPTY)]
            )
            control.selected_options = others if place in control.selected_options else [*others, place]
            toggled.append(place)
            control.search_filter = None
            control.pointed_at = [choice.value for choice in control.choices].index(place)

    @keys.add("c-j", eager=True)
    @keys.add("enter", eager=True)
    def accept(event: Any) -> None:
        if not (here := pointed()):
            return
        if control.search_filter and several and here[0] not in control.selected_options:
            tick(event)
        elif here != [EMPTY] and (control.selected_options or toggled[-1:] == here):
            event.app.exit(result=sorted(control.selected_options))
        else:
            event.app.exit(result=here)  # pointing at one line is as good as ticking it

    keys.add("tab", eager=True)(lambda _: control.select_next())
    return _answer(prompt, keys)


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
    entries = _entries(question.choices, range(len(values)))
    suggested = entries[values.index(question.default)] if question.default in values else None
    [place] = _from_list(
        questionary.select(choices=entries, default=suggested, **_list_settings(question)), False
    )
    return values[place]


def _several(question: Question) -> tuple[Any, ...]:
    empty = [Choice(None, question.nothing)] if question.nothing else []
    choices = [*empty, *question.choices]
    entries = _entries(choices, range(-len(empty), len(question.choices)))
    for entry, choice in zip(entries, choices, strict=True):
        entry.checked = choice.value in (question.default or ())
    start = next(
        (entry for entry in entries if entry.checked), entries[0 if question.default == () else len(empty)]
    )
    settings = _list_settings(question, "Space ticks or unticks, and Enter goes on.")
    places = _from_list(questionary.checkbox(choices=entries, initial_choice=start, **settings), True)
    return tuple(question.choices[place].value for place in places if place != EMPTY)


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
        return _answer(questionary.path(**settings), KeyBindings()).strip() or question.default or ""
    return _answer(questionary.text(default=question.default or "", **settings), KeyBindings()).strip()


def ask(question: Question, again: bool = False) -> Any:
    answer = {"one": _one, "several": _several, "order": _order}.get(question.kind, _text)(question)
    if words := question.in_words(answer):
        tell(f"› {question.topic}: {words}", "accent")
    return answer
