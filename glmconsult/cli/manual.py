"""Man pages, made from the commands. `python -m glmconsult.cli.manual man` writes them."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from glmconsult.cli.main import NAME, command_tree
from glmconsult.cli.options.help import help_of
from glmconsult.version import __version__

CLOSING_SECTIONS = {
    "Exit status": [
        ("0", "Done."),
        ("1", "The data cannot give a result."),
        ("2", "Wrong usage."),
        ("3", "A check warns, under --strict."),
        ("130", "Interrupted."),
    ],
    "Environment": [
        ("COLUMNS", "The width of text: the terminal's unless set, and 80 in a pipe."),
        ("NO_COLOR", "When set, text has no colour."),
        ("GLMCONSULT_TRACEBACK", "When set, an error shows Python's traceback."),
    ],
}


def _roff(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq").replace("~", r"\(ti")
    text = "".join(c if c.isascii() else rf"\[u{ord(c):04X}]" for c in text)
    return rf"\&{text}" if text.startswith(".") else text


def _lines(path: str, command: Any, others: list[str]) -> Iterator[str]:
    parts = help_of(path, command)
    title = _roff(path.replace(" ", "-"))
    summary, *paragraphs = parts.paragraphs
    yield f'.TH {title.upper()} 1 "" "{NAME} {__version__}" "User Commands"'
    yield from [".nh", ".ad l"]  # a hyphenated option could not be copied
    yield from [".SH NAME", rf"{title} \- {_roff(summary[0].lower() + summary[1:].removesuffix('.'))}"]
    yield from [".SH SYNOPSIS", ".nf", *map(_roff, parts.usages), ".fi"]
    yield from [".SH DESCRIPTION", "\n.PP\n".join(map(_roff, [summary, *paragraphs]))]
    for heading, rows in (parts.sections | CLOSING_SECTIONS).items():
        yield f".SH {heading.upper()}"
        yield from (f".TP\n\\fB{_roff(label)}\\fR\n{_roff(text)}" for label, text in rows)
    if parts.examples:
        yield from [".SH EXAMPLES", ".nf", *map(_roff, parts.examples), ".fi"]
    yield from [".SH SEE ALSO", ",\n".join(rf"\fB{_roff(other.replace(' ', '-'))}\fR(1)" for other in others)]


def pages() -> dict[str, str]:
    tree = command_tree()
    commands = {NAME: tree} | {f"{NAME} {name}": command for name, command in tree.commands.items()}
    lines = {path: _lines(path, each, [p for p in commands if p != path]) for path, each in commands.items()}
    return {f"{path.replace(' ', '-')}.1": "\n".join([*page, ""]) for path, page in lines.items()}


if __name__ == "__main__":
    for name, page in pages().items():
        Path(sys.argv[1], name).write_bytes(page.encode())
