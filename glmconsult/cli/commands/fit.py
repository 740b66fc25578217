"""`glmconsult fit`"""

from pathlib import Path
from typing import Any

import typer

from glmconsult.cli.destination import Destination, target_at, write_file
from glmconsult.cli.options import File, Options, takes
from glmconsult.cli.options.flags import FIT
from glmconsult.cli.reporting import A_CHECK_WARNS, plot_for, report_for, warnings_of
from glmconsult.cli.sources import load
from glmconsult.cli.spinner import spinner
from glmconsult.cli.terminal import say
from glmconsult.errors import UsageError
from glmconsult.numerals import listed
from glmconsult.progress import announce
from glmconsult.render.formats import PLOT_EXTENSIONS, write


def _plot_target(typed: str, source: str, destination: Destination) -> Path:
    if Path(typed).suffix.lower() not in PLOT_EXTENSIONS:
        raise UsageError(
            f"--plot cannot write {typed!r}.", f"End it in {listed(PLOT_EXTENSIONS, last='or')}."
        )
    path = target_at(typed, [source])
    if destination.path and destination.path.resolve() == path.resolve():
        raise UsageError(f"-o and --plot both name {typed!r}.", "Give each its own file.")
    return path


@takes(*FIT)
def fit(source: File, **given: Any) -> None:
    """Fit the model that the columns' scales call for, and explain it.

    Name the predicted column and its predictors. Each one's scale is guessed and shown, the scales pick
    the model, and every coefficient is put into words on the link scale and on the response scale. This
    command never asks a question.

    Examples:
      glmconsult fit sample:recovery -y recovered --focus treatment -x age
      glmconsult fit sample:houses --formula 'price ~ area_m2 * district'
      glmconsult fit sample:falls -y falls -x programme -x age --exposure days
      glmconsult fit sample:satisfaction -y rating -x wait_min -o report.docx
    """
    options = Options(given).checked()
    destination = Destination.of(options, [source])
    plot = _plot_target(typed, source, destination) if (typed := options.one("plot")) else None
    with spinner():
        table, spec = load(source, options)
        report = report_for(table, spec, options, is_screen=destination.format == "text" and not plot)
        announce("Writing the report")
        content = write(report, destination.format, *destination.screen)
        if plot:
            write_file(plot, plot_for(report, plot, options))
    destination.send(content)
    if options.is_set("strict") and (warnings := warnings_of(report)):
        say(f"--strict: a check warns ({', '.join(warnings)}).")
        raise typer.Exit(A_CHECK_WARNS)
