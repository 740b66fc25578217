"""What a whole report says, and in which order: below the screen, on a page, and in a manuscript."""

import re
from collections.abc import Iterable, Iterator

from glmconsult.numerals import joined, when
from glmconsult.render.document import manuscript, notices
from glmconsult.render.document.blocks import Block, Bullets, Command, Equation, Grid, Paragraph, Section
from glmconsult.render.document.cells import table_of_tests
from glmconsult.render.document.pictures import main_picture, pictures
from glmconsult.render.document.screen import bullets, opened, paragraph, rows_read
from glmconsult.render.document.tables import Tables
from glmconsult.render.document.translation import translation
from glmconsult.render.formats import Origin
from glmconsult.report import Report

IN_WORDS = "What the coefficients mean"
MINUS = re.compile(r"(?<=[ (\[])-(?=\.?[0-9])")


def _captioned(section: Section) -> Section:
    """Its title becomes the caption of its tables."""
    return Section(
        "", [each._replace(title=section.title) for each in section.blocks if isinstance(each, Grid)]
    )


def _term_tests(report: Report) -> list[Grid]:
    # With one term, the test of the whole model is that term's test again.
    whole_model = [report.model_test] if report.model_test and len(report.tests) != 1 else []
    return table_of_tests([*report.tests, *whole_model], report.captions.get("tests", ""))


def _model(report: Report) -> Section:
    variables = bullets(variable.meaning for variable in report.variables)
    cell, priors = report.cell, bullets(report.estimation.priors)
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
    yield Section("Groups", [*paragraph(report.groups.meaning if report.groups else None), *tables.groups()])
    yield Section("Levels", tables.levels())
    if is_full or not report.effects_repeat_coefficients:
        sentences = bullets(effect.meaning for effect in report.effects if is_full)
        yield Section("Average effects", [*tables.effects(), *sentences])
    yield from comparisons
    yield Section("Simple slopes", tables.simple_slopes())
    yield Section("Cell means", tables.cell_means())
    yield Section("Landmarks", bullets(each.meaning for each in report.landmarks if each.headline or is_full))
    explained = [*report.classical_tests, *(report.tests if is_full else [])]
    sentences = bullets(test.meaning for test in explained if test.meaning not in report.findings)
    yield Section("Tests and fit", [*_term_tests(report), *sentences, *paragraph(report.fit.meaning)])


def _paragraphs(report: Report, results: str) -> Iterator[Section]:
    yield Section("Methods", paragraph(report.methods))
    yield Section("Results", paragraph(results))


def _provenance(report: Report) -> Section:
    digest = when(report.data.sha256, f", SHA-256 {report.data.sha256}")
    versions = ", ".join(f"{name} {version}" for name, version in report.versions.items())
    facts = Bullets([f"Input: {report.data.source}{digest}", f"Software: {versions}"])
    return Section("To repeat this analysis", [Command(report.command), facts])


def below_the_screen(report: Report) -> Iterator[Section]:
    tables = Tables(report)
    yield _model(report)
    yield Section(IN_WORDS, translation(report, in_words=True)[:1])
    by = report.description.by if report.description else None
    rows = paragraph(report.data.summary, when(by, f"The table splits them by {by}."))
    yield Section("The rows analysed", [*rows, *manuscript.description(report)])
    yield Section("Unadjusted and adjusted", manuscript.estimates(report) if report.unadjusted else ())
    yield from _further(report, tables, _comparisons(tables))
    yield Section("Checks", notices.checks(report, "repaired", "ok"))
    yield from _paragraphs(report, report.results)
    yield _provenance(report)


def _page(report: Report) -> Iterator[Section]:
    tables = Tables(report)
    yield Section(
        report.title, [*rows_read(report.data), *bullets(report.findings), *notices.cautions(report)]
    )
    yield _model(report)
    yield Section(IN_WORDS, translation(report, in_words=True))
    clean = (manuscript.description, manuscript.estimates, manuscript.coefficients)
    yield Section("Tables to copy", [table for tabled in clean for table in tabled(report)])
    yield from _further(report, tables, _comparisons(tables))
    undrawn = (figure.description for figure in report.figures if not figure.panels)
    yield Section("Plots", [*pictures(report), *paragraph(*undrawn, quiet=True)])
    passed = notices.checks(report, "ok") if report.detail == "full" else []
    yield Section("Checks", [*notices.checks(report, "warning", "repaired"), *passed])
    yield from _paragraphs(report, report.results)
    yield _provenance(report)


def _paper(report: Report) -> Iterator[Section]:
    tables, figure = Tables(report, most_across=1), main_picture(report)
    yield Section(report.title, [*paragraph(*report.data.notes, quiet=True), *notices.cautions(report)])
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


def _outline(report: Report, sections: Iterable[Section], origin: Origin | None) -> list[Section]:
    shown = opened(sections, origin)
    return [each._replace(blocks=[_with_clean_cells(report, b) for b in each.blocks]) for each in shown]


def page_outline(report: Report, origin: Origin | None) -> list[Section]:
    """To read and hand on."""
    return _outline(report, _page(report), origin)


def paper_outline(report: Report, origin: Origin | None) -> list[Section]:
    """To paste into a manuscript."""
    return _outline(report, _paper(report), origin)
