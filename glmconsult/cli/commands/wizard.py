"""`glmconsult [FILE]`"""

import sys
from typing import Annotated, Any

import typer

from glmconsult.cli.options import Options, takes
from glmconsult.cli.options.flags import READING
from glmconsult.cli.sources import in_background
from glmconsult.cli.terminal import is_capable_terminal
from glmconsult.errors import ConsultError, UsageError

FOR_SCRIPTS = "In a script or a pipe, use glmconsult fit."
Source = typer.Argument(metavar="FILE", help="A data file or sample:NAME. Without one, the wizard asks.")


def _import_the_session() -> None:
    import glmconsult.cli.wizard.session  # noqa: F401


@takes(*READING)
def wizard(source: Annotated[str | None, Source] = None, **given: Any) -> None:
    """Answer a few questions and get a report. This is what runs when no command is named.

    On a terminal it asks with arrow keys and checkboxes. When input is piped or TERM is dumb, it asks with
    numbered lines that take a number or a name. Questions go to standard error, reports to standard output.

    Examples:
      glmconsult
      glmconsult sample:recovery
      glmconsult survey.xlsx --sheet 2024
    """
    from glmconsult.cli.wizard import keys, lines
    from glmconsult.cli.wizard.files import ask_source
    from glmconsult.cli.wizard.interview import GaveUp
    from glmconsult.cli.wizard.question import Back, page, tell

    if source == "-":
        raise UsageError("The wizard needs standard input for your answers.", FOR_SCRIPTS)
    options = Options(given)
    options.reading()
    on_a_terminal = sys.stdin.isatty() and is_capable_terminal(sys.stderr) and not page().ascii_only
    manner = keys if on_a_terminal else lines
    tell("glmconsult asks a few questions, picks a model for your data, and explains the result.", "strong")
    tell(manner.HOW, "quiet")
    importing = in_background(_import_the_session)
    while True:
        try:
            chosen = source or ask_source(manner.ask)
            importing.join()
            from glmconsult.cli.wizard.session import Session

            raise typer.Exit(Session(chosen, options, manner.ask).run())
        except Back:
            source = None
        except ConsultError as error:
            if source:
                raise
            tell(str(error), "warning")
        except GaveUp:
            raise UsageError("Too many answers in a row could not be used.", FOR_SCRIPTS) from None
