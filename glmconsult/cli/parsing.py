"""How the table of flags and the layout of help plug into typer."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from glmconsult.cli.flags import SECTIONS, Flag
from glmconsult.cli.help import help_text
from glmconsult.errors import UsageError
from glmconsult.render.formats import FORMATS

File = Annotated[
    str, typer.Argument(metavar="FILE", help="A data file, - for standard input, or sample:NAME.")
]


class Command(TyperCommand):
    def get_help(self, ctx: Any) -> str:
        return help_text(ctx.command_path, self)


class Group(TyperGroup):
    def get_help(self, ctx: Any) -> str:
        return help_text(ctx.command_path, self)


class FlagCommand(Command):
    """A command whose values stay text. Typer's conversion would spend 0.1 s on importing pydantic."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        given, extra, _ = self.make_parser(ctx).parse_args(list(args))
        lacking = any(param.required and not given.get(param.name) for param in self.params)
        if ctx.resilient_parsing or "help" in given or (lacking and not extra):
            return super().parse_args(ctx, args)
        if extra:
            raise UsageError(
                f"{extra[0]!r} belongs to no option.",
                "Each option takes one value, as in -x age -x sex. Put quotes around a value with spaces.",
            )
        ctx.params = given
        return []


def _parameter(flag: Flag, section: str) -> inspect.Parameter:
    option = typer.Option(
        *([f"-{flag.short}"] if flag.short else []),
        f"--{flag.name}",
        metavar=flag.metavar,
        help=flag.description,
        rich_help_panel=section,
        autocompletion=(lambda: list(flag.choices)) if flag.choices else None,
    )
    # Every value is gathered into a list, so that an option given twice can be refused.
    kind, default = (list[str] | None, None) if flag.metavar else (bool, False)
    name = flag.name.replace("-", "_")
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option]
    )


def takes(*names: str, formats: Sequence[str] = (*FORMATS,)) -> Callable[[Any], Any]:
    """Show typer these flags in place of a command's `**given`."""
    shared = [
        _parameter(replace(flag, choices=formats) if flag.name == "format" else flag, section)
        for section, flags in SECTIONS.items()
        for flag in flags
        if flag.name in names
    ]

    def declare(command: Any) -> Any:
        own = [
            one for one in inspect.signature(command).parameters.values() if one.kind is not one.VAR_KEYWORD
        ]
        command.__signature__ = inspect.Signature([*own, *shared])
        return command

    return declare


def usage_error(error: typer.TyperException) -> UsageError:
    context = getattr(error, "ctx", None)
    return UsageError(
        error.format_message(), f"See {context.command_path if context else 'glmconsult'} --help."
    )
