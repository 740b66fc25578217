"""How the table of flags and the layout of help plug into typer."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from glmconsult.cli.options.flags import FIT, FLAGS, description
from glmconsult.cli.options.given import Options
from glmconsult.cli.options.help import help_text
from glmconsult.errors import UsageError
from glmconsult.render.formats import FORMATS
from glmconsult.spec import Option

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
        ctx.params = {name.replace("_", "-"): value for name, value in given.items()}
        return []


def _parameter(flag: Option) -> inspect.Parameter:
    option = typer.Option(
        *([f"-{flag.short}"] if flag.short else []),
        f"--{flag.name}",
        metavar=flag.form or None,
        help=description(flag),
        rich_help_panel=flag.section,
        autocompletion=(lambda: list(flag.choices)) if flag.choices else None,
    )
    # Every value is gathered into a list, so that an option given twice can be refused.
    kind, default = (list[str] | None, None) if flag.form else (bool, False)
    name = flag.name.replace("-", "_")
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option]
    )


def takes(*wanted: str | Option, formats: Sequence[str] = (*FORMATS,)) -> Callable[[Any], Any]:
    """Show typer these flags, named or a command's own, in place of a command's `**given`."""
    flags = FLAGS | {"format": replace(FLAGS["format"], choices=formats)}
    shared = [_parameter(flags[each] if isinstance(each, str) else each) for each in wanted]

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


@cache
def _fit_parser() -> Any:
    app = typer.Typer(add_completion=False)
    app.command("fit", cls=FlagCommand)(takes(*FIT)(lambda: None))
    return typer.main.get_command(app)


def parse_fit_arguments(argv: Sequence[str]) -> Options:
    """The options of `fit`, without its FILE."""
    try:
        return Options(_fit_parser().make_context("glmconsult fit", list(argv)).params)
    except typer.TyperException as error:
        raise usage_error(error) from None
