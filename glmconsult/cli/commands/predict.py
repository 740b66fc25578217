"""`glmconsult predict`"""

from dataclasses import replace
from typing import Any

from glmconsult.cli.destination import Destination
from glmconsult.cli.options import File, Options, takes
from glmconsult.cli.options.flags import MODEL, READING, names_in
from glmconsult.cli.options.values import Splitter
from glmconsult.cli.sources import load, open_table
from glmconsult.cli.spinner import spinner
from glmconsult.cli.terminal import say
from glmconsult.errors import UsageError
from glmconsult.spec import Section

ROWS = names_in(Section.PREDICT)


def _what_if(source: str, options: Options) -> None:
    destination = Destination.of(options, [source], ("text", "json"))
    with spinner():
        table, spec = load(source, options)
        from glmconsult.render.text.report import what_if_text
        from glmconsult.what_if import what_if

        lists = options.pairs("at", Splitter(table.names, spec.predictors))
        answer = what_if(table, spec, {column: sum(values, ()) for column, values in lists.items()})
    destination.answer(answer, what_if_text)


def _append(source: str, new_source: str | None, options: Options) -> None:
    if source == new_source == "-":
        raise UsageError("FILE and --on cannot both be standard input.", "Name a file for one of them.")
    destination = Destination.of(options, [source, new_source or source], ("csv",))
    with spinner():
        table, spec = load(source, options)
        from glmconsult.predict import predict_rows
        from glmconsult.render.rows import appended_csv

        reading = options.reading()
        if new_source != source:
            # These say where the rows lie in the fitted file. What the cells mean holds for both files.
            reading = replace(reading, sheet=None, skip_rows=None)
        new = open_table(new_source, reading) if new_source else None
        predictions = predict_rows(table, spec, new)
        content = appended_csv(predictions.table, predictions.columns)
    for note in predictions.notes:
        say(note)
    destination.send(content)


@takes(*MODEL, *ROWS, *READING, "format", "output", formats=("text", "json", "csv"))
def predict(source: File, **given: Any) -> None:
    """Fit a model, and predict for new rows, for a what-if, or for the fitted rows.

    --on and --residuals write CSV that keeps every row and column as it came, with the predictions
    appended. --at answers in words, or in JSON. Notes, such as on extrapolation, go to standard error.

    Examples:
      glmconsult predict sample:recovery -y recovered -x age --at age=40,60
      glmconsult predict sample:houses -y price -x area_m2 --on new.csv
      glmconsult predict sample:houses -y price -x area_m2 --residuals
    """
    options = Options(given).checked()
    if sum(map(options.is_set, ROWS)) != 1:
        raise UsageError(
            "predict needs exactly one of --on, --at and --residuals.",
            "Use --on FILE for new rows, --at COL=VALUE for a what-if, or --residuals for the fitted rows.",
        )
    if options.is_set("at"):
        _what_if(source, options)
    else:
        _append(source, options.one("on"), options)
