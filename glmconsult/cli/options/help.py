"""What a command says about itself: as parts for the man page, and laid out for --help."""

import inspect
import sys
import textwrap
from dataclasses import dataclass
from typing import Any

from glmconsult.cli.terminal import definitions, prose, screen_of


@dataclass(frozen=True)
class Help:
    usages: list[str]
    paragraphs: list[str]
    sections: dict[str, list[tuple[str, str]]]
    examples: list[str]


def _paragraphs(command: Any) -> list[str]:
    text = inspect.cleandoc(command.help).partition("Examples:")[0]
    return [" ".join(paragraph.split()) for paragraph in text.strip().split("\n\n")]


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


def help_text(path: str, command: Any) -> str:
    parts, screen = help_of(path, command), screen_of(sys.stdout)._replace(color=False)
    blocks = ["Usage: " + "\n       ".join(parts.usages)]
    blocks += ("\n".join(prose(screen, text)) for text in parts.paragraphs)
    blocks += ("\n".join([f"{title}:", *definitions(screen, rows)]) for title, rows in parts.sections.items())
    if parts.examples:
        blocks.append("Examples:\n" + textwrap.indent("\n".join(parts.examples), "  "))
    return "\n\n".join(blocks)
