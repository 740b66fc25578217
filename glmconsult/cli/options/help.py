"""What a command says about itself: as parts for the man page, and laid out for --help."""

import inspect
import textwrap
from dataclasses import dataclass
from typing import Any

from glmconsult.cli.terminal import screen

WIDEST = 100
NARROW = 70  # below this, a description goes under its option
LABEL_WIDTH = 26


@dataclass(frozen=True)
class Help:
    usages: list[str]
    paragraphs: list[str]
    sections: dict[str, list[tuple[str, str]]]
    examples: list[str]


def _paragraphs(command: Any) -> list[str]:
    prose = inspect.cleandoc(command.help).partition("Examples:")[0]
    return [" ".join(paragraph.split()) for paragraph in prose.strip().split("\n\n")]


def help_of(path: str, command: Any) -> Help:
    sections: dict[str, list[tuple[str, str]]] = {}
    arguments = []
    if commands := getattr(command, "commands", None):
        sections["Commands"] = [(name, _paragraphs(each)[0]) for name, each in commands.items()]
    for param in command.params:
        metavar = param.metavar or param.name.upper()
        if param.param_type_name == "argument":
            arguments.append(metavar if param.required else f"[{metavar}]")
            section, label = "Arguments", metavar
        else:
            section = param.rich_help_panel or "Options"
            label = ", ".join(sorted(param.opts, key=len)) + ("" if param.is_flag else f" {metavar}")
        sections.setdefault(section, []).append((label, param.help or ""))
    usages = ["[FILE]", "COMMAND ..."] if commands else [" ".join([*arguments, "[OPTIONS]"])]
    examples = textwrap.dedent(command.help.partition("Examples:")[2]).strip().splitlines()
    return Help([f"{path} {usage}" for usage in usages], _paragraphs(command), sections, examples)


def _wrapped(text: str, width: int, first: str = "", rest: str = "") -> str:
    return textwrap.fill(text, width, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False)


def help_text(path: str, command: Any) -> str:
    parts = help_of(path, command)
    width = min(screen().width, WIDEST)
    longest = max((len(label) for rows in parts.sections.values() for label, _ in rows), default=0)
    indent = " " * (6 if width < NARROW else min(longest + 4, LABEL_WIDTH))

    def row(label: str, text: str) -> str:
        if len(label) + 4 > len(indent):
            return f"  {label}\n{_wrapped(text, width, indent, indent)}"
        return _wrapped(text, width, f"  {label}".ljust(len(indent)), indent)

    blocks = [
        "Usage: " + "\n       ".join(parts.usages),
        *(_wrapped(text, width) for text in parts.paragraphs),
    ]
    for title, rows in parts.sections.items():
        blocks.append("\n".join([f"{title}:", *(row(*each) for each in rows)]))
    if parts.examples:
        blocks.append("Examples:\n" + textwrap.indent("\n".join(parts.examples), "  "))
    return "\n\n".join(blocks)
