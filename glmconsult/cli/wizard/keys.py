"""Asking by arrow keys and checkboxes, on a terminal."""

import shutil
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import typer
from prompt_toolkit import ANSI, Application, PromptSession
from prompt_toolkit.completion import PathCompleter
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.key_binding.bindings.completion import display_completions_like_readline
from prompt_toolkit.layout import FormattedTextControl, Layout, Window
from prompt_toolkit.output import create_output

from glmconsult.cli.wizard.question import Back, Choice, Question, page, tell, titles

HOW = "Arrow keys move, typing searches, and Enter accepts. Esc goes back, and Ctrl-C leaves."
TICKING = "Space ticks or unticks, Ctrl-U unticks all, and Enter goes on."
ESCAPE_WAIT = 0.05  # seconds, to see whether Esc starts an arrow key


def _heading(question: Question, *notes: str) -> list[str]:
    sheet = page()
    first, *rest = sheet.wrap(question.text, sheet.width - 3, "strong")
    rest += (line for note in (question.note, *notes) for line in sheet.wrap(note, sheet.width - 3, "quiet"))
    return ["", f"? {first}", *(f"  {line}" for line in rest)]


def _leaving_keys() -> KeyBindings:
    def leave_by(exception: type[BaseException]) -> Callable[[KeyPressEvent], None]:
        return lambda event: event.app.exit(exception=exception)

    keys = KeyBindings()
    for key, exception in (("escape", Back), ("c-d", typer.Abort), ("c-c", KeyboardInterrupt)):
        keys.add(key, eager=True)(leave_by(exception))
    return keys


class _List:
    """Lines are known by their place among the choices. Where nothing is suggested, none is pointed at."""

    def __init__(self, question: Question) -> None:
        self.question, self.several = question, question.kind == "several"
        values = [choice.value for choice in question.choices]
        self.ticked = {values.index(value) for value in question.default or ()} if self.several else set()
        self.order = sorted(range(len(values)), key=lambda place: place not in self.ticked)
        self.shown, self.search, self.top = self.order, "", 0
        self.pointed = values.index(question.default) if question.default in values else None
        if self.several:
            self.pointed = self.order[0]
        self.titles = titles(question.choices, page().width - 6)

    def text(self) -> ANSI:
        sheet, lines = page(), _heading(self.question, TICKING * self.several)
        room = max(shutil.get_terminal_size().lines - len(lines) - 2, 3)
        at = 0 if self.pointed is None else self.shown.index(self.pointed)
        self.top = min(max(self.top, at - room + 1), at)
        for place in self.shown[self.top : self.top + room]:
            pointed, ticked = place == self.pointed, place in self.ticked
            line = (
                f" {'»' if pointed else ' '} {('● ' if ticked else '○ ') * self.several}{self.titles[place]}"
            )
            lines.append(sheet.paint(line, "accent" if pointed else "ok" if ticked else None))
        if self.search:
            lines.append(f"  Search: {sheet.clean(self.search)}{'' if self.shown else ' (no match)'}")
        elif len(self.shown) > room:
            lines.append(sheet.paint(f"  There are {len(self.shown):,}: scroll, or type to search.", "quiet"))
        return ANSI("\n".join(lines))

    def find(self, search: str) -> None:
        """Typing "age" points at age, though wage and agent stand before it."""
        word, choices = search.lower(), self.question.choices

        def rank(place: int) -> tuple[bool, ...]:
            label = choices[place].label
            return label != search, label.lower() != word, not label.lower().startswith(word)

        self.shown = [place for place in self.order if word in choices[place].label.lower()]
        self.search, self.top = search, 0
        if search:
            self.pointed = min(self.shown, key=rank, default=None)

    def move(self, by: int) -> None:
        if self.shown:
            at = -(by > 0) if self.pointed is None else self.shown.index(self.pointed)
            self.pointed = self.shown[(at + by) % len(self.shown)]

    def type(self, event: KeyPressEvent) -> None:
        if self.several and event.data == " ":
            self.ticked ^= {self.pointed} if self.pointed is not None else set()
            self.find("")
        elif event.data.isprintable():
            self.find(self.search + event.data)

    def enter(self, event: KeyPressEvent) -> None:
        choices = self.question.choices
        if self.several and not self.search:
            event.app.exit(result=tuple(choices[place].value for place in sorted(self.ticked)))
        elif not self.several and self.pointed is not None:
            event.app.exit(result=choices[self.pointed].value)
        else:
            self.ticked |= {self.pointed} if self.pointed is not None else set()
            self.find("")

    def answer(self) -> Any:
        keys = _leaving_keys()
        actions: dict[str, Callable[[KeyPressEvent], None]] = {
            **dict.fromkeys(("down", "tab", "c-n"), lambda _: self.move(1)),
            **dict.fromkeys(("up", "s-tab", "c-p"), lambda _: self.move(-1)),
            **dict.fromkeys(("enter", "c-j"), self.enter),
            **dict.fromkeys(("<any>", "<bracketed-paste>"), self.type),
            "backspace": lambda _: self.find(self.search[:-1]),
            "c-u": lambda _: self.ticked.clear(),
        }
        for key, action in actions.items():
            keys.add(key)(action)
        keys.add("escape", eager=True)(lambda e: self.find("") if self.search else e.app.exit(exception=Back))
        layout = Layout(Window(FormattedTextControl(self.text, show_cursor=False), dont_extend_height=True))
        application: Application[Any] = Application(
            layout, key_bindings=keys, erase_when_done=True, output=create_output(sys.stderr)
        )
        application.ttimeoutlen = ESCAPE_WAIT
        return application.run()


def _order(question: Question) -> tuple[Any, ...]:
    one = replace(question, kind="one")
    if question.default:
        orders = [
            Choice(order, question.in_words(order)) for order in (question.default, question.default[::-1])
        ]
        if order := _List(replace(one, choices=[*orders, Choice((), "another order")])).answer():
            return order
    chosen: list[Any] = []
    while len(left := [choice for choice in question.choices if choice.value not in chosen]) > 1:
        note = (
            f"So far: {question.in_words(chosen)}. Choose the next." if chosen else "Choose the lowest first."
        )
        try:
            chosen.append(_List(replace(one, choices=left, note=note)).answer())
        except Back:
            if not chosen:
                raise
            chosen.pop()
    return (*chosen, left[0].value)


def _text(question: Question) -> str:
    is_path, keys = question.kind == "path", _leaving_keys()
    suggestion = f"Enter alone: {question.default}" if is_path and question.default else ""
    keys.add("tab")(display_completions_like_readline)  # at once, so that a quick Enter cannot overtake it
    session: PromptSession[str] = PromptSession(
        ANSI("\n".join([*_heading(question, suggestion), "  > "])),
        completer=PathCompleter(expanduser=True) if is_path else None,
        complete_while_typing=False,
        key_bindings=keys,
        erase_when_done=True,
        output=create_output(sys.stderr),
    )
    session.app.ttimeoutlen = ESCAPE_WAIT
    typed = session.prompt(default="" if is_path else question.default).strip()
    return typed or (question.default if is_path else "")


def ask(question: Question, again: bool = False) -> Any:
    if question.kind == "order":
        answer: Any = _order(question)
    else:
        answer = _List(question).answer() if question.choices else _text(question)
    if question.topic:
        tell(f"› {question.topic}: {question.in_words(answer)}", "accent")
    return answer
