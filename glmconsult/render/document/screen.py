"""What one screen says, and in which order: each fact once, with the answer first."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from glmconsult.numerals import joined, number
from glmconsult.render.document import notices
from glmconsult.render.document.blocks import (
    Block,
    Bullets,
    Command,
    Equation,
    Numeral,
    Paragraph,
    Row,
    Section,
)
from glmconsult.render.document.cells import grid, table_of_tests
from glmconsult.render.document.translation import translation
from glmconsult.render.formats import Origin
from glmconsult.report import Comparison, Data, Report, WhatIf

MORE = "--full adds levels, effects, tests and every sentence."


def paragraph(*parts: str | None, quiet: bool = False) -> list[Block]:
    return [Paragraph(text, quiet)] if (text := joined(*parts)) else []


def bullets(items: Iterable[str]) -> list[Block]:
    return [Bullets(said)] if (said := list(dict.fromkeys(filter(None, items)))) else []


def rows_read(data: Data) -> list[Block]:
    return paragraph(data.summary, *data.notes, quiet=True)


def opened(sections: Iterable[Section], origin: Origin | None) -> list[Section]:
    """The title and what stands under it, and then the sections that hold anything."""
    opening, *rest = sections
    whence = [Paragraph(f"{origin.name}, from {origin.file}", quiet=True)] if origin else []
    return [opening._replace(blocks=[*whence, *opening.blocks]), *(each for each in rest if each.blocks)]


def screen_sections(report: Report) -> Iterator[Section]:
    """The answer, then the translation table, then what was assumed."""
    cell, is_full = report.cell, report.detail == "full"
    heading = [Equation([cell.lookup, *cell.equation[1:]]), *paragraph(*report.data.notes, quiet=True)]
    yield Section(report.short_title, heading, report.data.brief)
    landmarks = (mark.meaning for mark in report.landmarks if mark.headline and not is_full)
    answers = map(Paragraph, dict.fromkeys([*report.findings, *landmarks]))
    yield Section(
        "", [*answers, *notices.repairs(report), *notices.checks(report, "warning", pinned=is_full)]
    )
    yield Section("", translation(report, in_words=False))
    if is_full:
        from glmconsult.render.document.outline import below_the_screen

        yield from below_the_screen(report)
        return
    if (
        asked := [each for each in report.simple_effects if each.predictor in report.focus]
    ) or report.pairwise:
        from glmconsult.render.document.tables import Tables

        tables = Tables(replace(report, simple_effects=asked))
        yield Section("", [*tables.simple_effects(), *tables.pairwise()])
    closing = [*paragraph(report.guesses, quiet=True), *paragraph(notices.tally(report), MORE, quiet=True)]
    yield Section("", [*notices.advice(report), *closing, Command(report.short_command)])


def comparison_outline(comparison: Comparison) -> list[Section]:
    places = {model.formula: str(place) for place, model in enumerate(comparison.models, 1)}
    rows, nested = [], []
    for place, model in enumerate(comparison.models, 1):
        measures = (number(value, resolution=0.1) for value in (model.log_likelihood, model.aic, model.bic))
        rows.append(Row(f"{place}. {model.formula}", [*map(Numeral, (str(model.parameters), *measures))]))
        if model.test:
            against = places.get(model.against or "", model.against)
            nested.append(replace(model.test, label=f"{places[model.formula]} against {against}"))
    tests = [each._replace(corner="Nested models") for each in table_of_tests(nested)]
    return [
        Section("Comparison of models", rows_read(comparison.data)),
        Section("", grid("Model", ["Parameters", "Log likelihood", "AIC", "BIC"], rows)),
        Section("", [*tests, *bullets(comparison.notes)]),
        Section("Verdict", [Paragraph(comparison.verdict)]),
    ]


def what_if_outline(what_if: WhatIf) -> list[Section]:
    return [Section("Prediction", bullets(what_if.meanings)), Section("", paragraph(*what_if.notes))]
