"""The entry point: which command runs, and what becomes of its errors."""

import gc
import io
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cache
from typing import Annotated, Any

import typer

from glmconsult.cli.commands.batch import batch
from glmconsult.cli.commands.columns import columns
from glmconsult.cli.commands.compare import compare
from glmconsult.cli.commands.fit import fit
from glmconsult.cli.commands.lookup import lookup
from glmconsult.cli.commands.predict import predict
from glmconsult.cli.commands.samples import samples
from glmconsult.cli.commands.wizard import wizard
from glmconsult.cli.faults import explained
from glmconsult.cli.options.parsing import Command, FlagCommand, Group
from glmconsult.cli.spinner import CLEAR_LINE
from glmconsult.cli.terminal import is_capable_terminal, say, show
from glmconsult.errors import UsageError
from glmconsult.render.safe import printable
from glmconsult.version import __version__

NAME = "glmconsult"
COMMANDS = (wizard, fit, columns, lookup, predict, compare, batch, samples)
OWN_OPTIONS = ("-h", "--help", "--version", "--install-completion", "--show-completion")
INTERRUPTED = 130


def _show_version(asked: bool) -> None:
    if asked:
        show(f"{NAME} {__version__}")
        raise typer.Exit


def program(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """A statistical consultant: from a table to a generalised linear model, explained in words.

    With no command, a wizard asks which column is predicted, which are its predictors and what scale each
    is on. It looks up the model, fits it, checks it and says what each number means. The commands do the
    same for scripts; COMMAND --help describes each.

    Examples:
      glmconsult
      glmconsult sample:recovery
      glmconsult fit sample:recovery -y recovered -x treatment -x age
      glmconsult lookup --predicted count --predictor nominal
    """


@cache
def command_tree() -> Any:
    app = typer.Typer(cls=Group, rich_markup_mode=None)
    app.callback()(program)
    settings = {"help_option_names": ["-h", "--help"]}
    for command in COMMANDS:
        kind = FlagCommand if hasattr(command, "__signature__") else Command
        app.command(cls=kind, context_settings=settings)(command)
    tree = typer.main.get_command(app)
    tree.context_settings.update(settings)
    return tree


def _dispatch(argv: list[str]) -> Any:
    tree = command_tree()
    first = argv[0] if argv else ""
    if first in OWN_OPTIONS or f"_{NAME.upper()}_COMPLETE" in os.environ:
        return tree.main(argv, NAME, standalone_mode=False)
    if first == "help":
        return _dispatch([*argv[1:2], "--help"])
    if first in tree.commands:
        return tree.commands[first].main(argv[1:], f"{NAME} {first}", standalone_mode=False)
    if first.isalpha() and not os.path.exists(first):
        near = get_close_matches(first.lower(), tree.commands, n=1)
        hint = f"Did you mean {near[0]!r}?" if near else f"See {NAME} --help."
        raise UsageError(f"{first!r} is neither a command nor a file.", hint)
    if {"-y", "--predicted", "--formula"}.intersection(argv):
        raise UsageError(
            "The wizard asks for the model, and takes no options for it.", f"Use {NAME} fit FILE ..."
        )
    return _dispatch(["wizard", *argv])


def run(argv: Sequence[str]) -> int:
    """Run one command line and give its exit status."""
    try:
        return _dispatch(list(argv)) or 0
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        if os.environ.get("GLMCONSULT_TRACEBACK"):
            raise
        fault = explained(error)
        say(f"Error: {printable(fault.problem)}\n{printable(fault.hint)}")
        return fault.exit_status


def _leave_at_once(*_: object) -> None:
    """Unwinding would wait for the threads of a fit, and a library may swallow KeyboardInterrupt."""
    if is_capable_terminal(sys.stderr):
        os.write(sys.stderr.fileno(), CLEAR_LINE.encode())
    os._exit(INTERRUPTED)


def main() -> None:
    for stream in ("stdin", "stdout", "stderr"):
        if getattr(sys, stream) is None:  # the shell closed it
            setattr(sys, stream, open(os.devnull, "r+", encoding="utf-8"))  # noqa: SIM115
    if isinstance(sys.stdout.buffer, io.RawIOBase):  # under PYTHONUNBUFFERED, a short write would go unseen
        sys.stdout = open(sys.stdout.fileno(), "w", encoding=sys.stdout.encoding, closefd=False)  # noqa: SIM115
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:  # as it is in a script's background job
        signal.signal(signal.SIGINT, _leave_at_once)
    warnings.simplefilter("ignore")
    # The libraries make a great many objects that live to the end. Searching them for garbage, while they
    # load and again on exit, would cost a quarter of a small run.
    gc.set_threshold(2_000_000)
    # The file is read while the models are imported, and each step of the reader would wait 5 ms its turn.
    sys.setswitchinterval(1e-4)
    # Fits give BLAS one thread anyway, and idle ones would spin while the file is read.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
