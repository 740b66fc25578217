"""What a report says, and in which order. Every format for people lays out this one outline."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import Enum, auto

from glmconsult.numerals import number, when
from glmconsult.render.document import manuscript, notices
from glmconsult.render.document.blocks import (
    Block,
    Bullets,
    Command,
    Equation,
    Grid,
    Numeral,
    Paragraph,
    Row,
    Section,
)
from glmconsult.render.document.cells import grid, joined
from glmconsult.render.document.pictures import main_picture, pictures
from glmconsult.render.document.tables import Tables, table_of_tests
from glmconsult.render.document.translation import translation
from glmconsult.render.formats import Origin
from glmconsult.report import Comparison, Data, Report, WhatIf

CATEGORIES_ACROSS = 5
IN_WORDS = "What the coefficients mean"
MORE = "--full adds levels, effects, tests and every sentence."
MINUS = re.compile(r"(?<=[ (\[])-(?=\.?[0-9])")


class Edition(Enum):
    SCREEN = auto()  # each fact once, in a terminal
    PAGE = auto()  # to read and hand on
    PAPER = auto()  # to paste into a manuscript


def _paragraph(*parts: str | None, quiet: bool = False) -> list[Block]:
    return [Paragraph(text, quiet)] if (text := joined(*parts)) else []


def _bullets(items: Iterable[str]) -> list[Block]:
    return [Bullets(said)] if (said := list(dict.fromkeys(filter(None, items)))) else []


def _rows_read(data: Data) -> list[Block]:
    return _paragraph(data.summary, *data.notes, quiet=True)


def _captioned(section: Section) -> Section:
    """Its title becomes the caption of its tables."""
    return Section(
        "", [replace(each, title=section.title) for each in section.blocks if isinstance(each, Grid)]
    )


def _term_tests(report: Report) -> list[Grid]:
    # With one term, the test of the whole model is that term's test again.
    whole_model = [report.model_test] if report.model_test and len(report.tests) != 1 else []
    return table_of_tests([*report.tests, *whole_model], report.captions.get("tests", ""))


def _model(report: Report) -> Section:
    variables = _bullets(variable.meaning for variable in report.variables)
    cell, priors = report.cell, _bullets(report.estimation.priors)
    return Section("The model", [Equation(cell.equation), Paragraph(cell.why), *variables, *priors])


def _comparisons(tables: Tables) -> Iterator[Section]:
    yield Section("Effect sizes", tables.effect_sizes())
    yield Section("Comparisons within each level", tables.simple_effects())
    yield Section("Differences between pairs of levels", tables.pairwise())


def _further(report: Report, tables: Tables, comparisons: Iterable[Section] = ()) -> Iterator[Section]:
    """The results that rest on averaged predictions, and the tests."""
    if report.detail == "brief":
        return
    is_full = report.detail == "full"
    yield Section("Groups", [*_paragraph(report.groups.meaning if report.groups else None), *tables.groups()])
    yield Section("Levels", tables.levels())
    if is_full or not report.effects_repeat_coefficients:
        sentences = _bullets(effect.meaning for effect in report.effects if is_full)
        yield Section("Average effects", [*tables.effects(), *sentences])
    yield from comparisons
    yield Section("Simple slopes", tables.simple_slopes())
    yield Section("Cell means", tables.cell_means())
    yield Section(
        "Landmarks", _bullets(each.meaning for each in report.landmarks if each.headline or is_full)
    )
    explained = [*report.classical_tests, *(report.tests if is_full else [])]
    sentences = _bullets(test.meaning for test in explained if test.meaning not in report.findings)
    yield Section("Tests and fit", [*_term_tests(report), *sentences, *_paragraph(report.fit.meaning)])


def _paragraphs(report: Report, results: str) -> Iterator[Section]:
    yield Section("Methods", _paragraph(report.methods))
    yield Section("Results", _paragraph(results))


def _provenance(report: Report) -> Section:
    digest = when(report.data.sha256, f", SHA-256 {report.data.sha256}")
    versions = ", ".join(f"{name} {version}" for name, version in report.versions.items())
    facts = Bullets([f"Input: {report.data.source}{digest}", f"Software: {versions}"])
    return Section("To repeat this analysis", [Command(report.command), facts])


def _screen(report: Report) -> Iterator[Section]:
    """The answer, then the translation table, then what was assumed."""
    cell, is_full = report.cell, report.detail == "full"
    heading = [Equation([cell.lookup, *cell.equation[1:]]), *_paragraph(*report.data.notes, quiet=True)]
    yield Section(report.short_title, heading, report.data.brief)
    landmarks = (mark.meaning for mark in report.landmarks if mark.headline and not is_full)
    answers = map(Paragraph, dict.fromkeys([*report.findings, *landmarks]))
    yield Section(
        "", [*answers, *notices.repairs(report), *notices.checks(report, "warning", pinned=is_full)]
    )
    yield Section("", translation(report, in_words=False))
    if is_full:
        yield from _below_the_screen(report)
        return
    asked = [each for each in report.simple_effects if each.predictor in report.focus]
    tables = Tables(replace(report, simple_effects=asked), CATEGORIES_ACROSS)
    yield Section("", [*tables.simple_effects(), *tables.pairwise()])
    closing = [*_paragraph(report.guesses, quiet=True), *_paragraph(notices.tally(report), MORE, quiet=True)]
    yield Section("", [*notices.advice(report), *closing, Command(report.short_command)])


def _below_the_screen(report: Report) -> Iterator[Section]:
    tables = Tables(report, CATEGORIES_ACROSS)
    yield _model(report)
    yield Section(IN_WORDS, translation(report, in_words=True)[:1])
    yield Section("The rows analysed", [Paragraph(report.data.summary), *manuscript.description(report)])
    yield Section("Unadjusted and adjusted", manuscript.estimates(report) if report.unadjusted else ())
    yield from _further(report, tables, _comparisons(tables))
    yield Section("Checks", notices.checks(report, "repaired", "ok"))
    yield from _paragraphs(report, report.results)
    yield _provenance(report)


def _page(report: Report) -> Iterator[Section]:
    tables = Tables(report, CATEGORIES_ACROSS)
    yield Section(
        report.title, [*_rows_read(report.data), *_bullets(report.findings), *notices.cautions(report)]
    )
    yield _model(report)
    yield Section(IN_WORDS, translation(report, in_words=True))
    clean = (manuscript.description, manuscript.estimates, manuscript.coefficients)
    yield Section("Tables to copy", [table for tabled in clean for table in tabled(report)])
    yield from _further(report, tables, _comparisons(tables))
    undrawn = (figure.description for figure in report.figures if not figure.panels)
    yield Section("Plots", [*pictures(report), *_paragraph(*undrawn, quiet=True)])
    passed = notices.checks(report, "ok") if report.detail == "full" else []
    yield Section("Checks", [*notices.checks(report, "warning", "repaired"), *passed])
    yield from _paragraphs(report, report.results)
    yield _provenance(report)


def _paper(report: Report) -> Iterator[Section]:
    tables, figure = Tables(report, most_across=1), main_picture(report)
    yield Section(report.title, [*_paragraph(*report.data.notes, quiet=True), *notices.cautions(report)])
    yield from _paragraphs(report, MINUS.sub("−", report.results or joined(*report.findings)))
    yield Section("", [*manuscript.description(report), *manuscript.estimates(report)])
    yield from map(_captioned, _comparisons(tables))
    # A term's test is news where it has an effect size, or more coefficients than one.
    if any(test.effect_size is not None or test.df > 1 for test in report.tests):
        yield _captioned(Section("Tests of the terms", _term_tests(report)))
    yield Section("", [*manuscript.coefficients(report), *([figure] if figure else [])])
    if report.detail == "full":
        yield _model(report)
        yield Section(IN_WORDS, translation(report, in_words=True)[:1])
        yield from _further(report, tables)
        yield Section("Checks", notices.checks(report, "warning", "repaired", "ok"))
    yield _provenance(report)


def _with_clean_cells(report: Report, block: Block) -> Block:
    """Outside a terminal an interval gets its own column, unless a row holds many."""
    if not isinstance(block, Grid):
        return block
    short = "CI" if report.estimation.interval == "confidence" else "CrI"
    apart = block.intervals_apart(f"{100 * report.estimation.confidence:g}% {short}")
    return apart if len(apart.headings) <= len(block.headings) + 2 else block


def outline(report: Report, edition: Edition, origin: Origin | None = None) -> list[Section]:
    """The first section is the title and what stands under it."""
    opening, *rest = {Edition.SCREEN: _screen, Edition.PAGE: _page, Edition.PAPER: _paper}[edition](report)
    whence = [Paragraph(f"{origin.name}, from {origin.file}", quiet=True)] if origin else []
    sections = [replace(opening, blocks=[*whence, *opening.blocks]), *(each for each in rest if each.blocks)]
    if edition is Edition.SCREEN:
        return sections
    return [replace(each, blocks=[_with_clean_cells(report, b) for b in each.blocks]) for each in sections]


def comparison_outline(comparison: Comparison) -> list[Section]:
    places = {model.formula: str(place) for place, model in enumerate(comparison.models, 1)}
    rows, nested = [], []
    for place, model in enumerate(comparison.models, 1):
        measures = (number(value, resolution=0.1) for value in (model.log_likelihood, model.aic, model.bic))
        rows.append(Row(f"{place}. {model.formula}", [*map(Numeral, (str(model.parameters), *measures))]))
        if model.test:
            against = places.get(model.against or "", model.against)
            nested.append(replace(model.test, label=f"{places[model.formula]} against {against}"))
    return [
        Section("Comparison of models", _rows_read(comparison.data)),
        Section("", grid("Model", ["Parameters", "Log likelihood", "AIC", "BIC"], rows)),
        Section(
            "",
            [
                *(replace(each, corner="Nested models") for each in table_of_tests(nested)),
                *_bullets(comparison.notes),
            ],
        ),
        Section("Verdict", [Paragraph(comparison.verdict)]),
    ]


def what_if_outline(what_if: WhatIf) -> list[Section]:
    return [Section("Prediction", _bullets(what_if.meanings)), Section("", _paragraph(*what_if.notes))]
