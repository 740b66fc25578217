"""What a report says, and in which order. Every format for people lays out this one outline."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto

from glmconsult.numerals import number, when
from glmconsult.render.document import manuscript
from glmconsult.render.document.blocks import (
    Block,
    Bullets,
    Command,
    Equation,
    Grid,
    Notice,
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
from glmconsult.report import Check, Comparison, Data, Report, WhatIf

CATEGORIES_ACROSS = 5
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


def _once_each(notices: Iterable[Notice]) -> list[Block]:
    """Notices that advise the same command stand together, with that command after the last."""
    together: dict[object, list[Notice]] = {}
    for place, notice in enumerate(notices):
        together.setdefault(notice.command or place, []).append(notice)
    return [
        each if each is own[-1] else replace(each, command=None) for own in together.values() for each in own
    ]


def _with_status(report: Report, *statuses: str) -> list[tuple[str, Check]]:
    """Checks after their anchors."""
    numbered = list(enumerate(report.checks, 1))
    return [
        (f"check-{place}", check)
        for status in statuses
        for place, check in numbered
        if check.status == status
    ]


def _whole(check: Check, anchor: str) -> Notice:
    text = joined(check.finding, check.meaning, check.advice, check.second_fit)
    return Notice(check.status, text, check.command, anchor)


def _checks(report: Report, *statuses: str) -> list[Block]:
    return _once_each(_whole(check, anchor) for anchor, check in _with_status(report, *statuses))


def _cautions(report: Report) -> list[Block]:
    """What a reader must know before quoting a page, each with a link to its check."""
    told = [(anchor, check) for anchor, check in _with_status(report, "repaired", "warning")]
    untied = [repair for repair in report.estimation.repairs if all(c.repair != repair for _, c in told)]
    return [
        *(Notice("repaired", repair) for repair in untied),
        *(
            Notice(
                check.status,
                joined(check.repair or check.finding, check.advice, check.second_fit),
                details=anchor,
            )
            for anchor, check in told
            if check.repair or check.command or check.status == "warning"
        ),
    ]


def _tally(report: Report) -> str:
    passed, warnings = (len(_with_status(report, status)) for status in ("ok", "warning"))
    if warnings:
        return f"Mind the warning{'s' * (warnings > 1)} above."
    return when(passed, "All checks passed." if passed == len(report.checks) else "The other checks passed.")


def _screen(report: Report) -> Iterator[Section]:
    """The answer, then the translation table, then what was assumed."""
    cell, is_full, tables = report.cell, report.detail == "full", Tables(report, CATEGORIES_ACROSS)
    if not is_full:
        report = replace(
            report,
            checks=[replace(c, command=c.command and (c.short_command or c.command)) for c in report.checks],
        )
    heading = [Equation([cell.lookup, *cell.equation[1:]]), *_paragraph(*report.data.notes, quiet=True)]
    yield Section(report.short_title or report.title, heading, report.data.brief)
    answers = [
        *report.findings,
        *(mark.meaning for mark in report.landmarks if mark.headline and not is_full),
    ]
    repairs = [Notice("repaired", repair) for repair in report.estimation.repairs]
    yield Section("", [*map(Paragraph, dict.fromkeys(answers)), *repairs, *_checks(report, "warning")])
    yield Section("", translation(report, in_words=False))
    if is_full:
        return
    yield Section("", tables.pairwise())
    asked = [each for each in report.simple_effects if each.predictor in report.focus]
    yield Section("", Tables(replace(report, simple_effects=asked), CATEGORIES_ACROSS).simple_effects())
    # A repaired model gets one piece of advice, unless a warning has given some.
    advised = next((check for _, check in _with_status(report, "warning", "repaired") if check.command), None)
    advice = []
    if advised and advised.status == "repaired":
        advice = [
            Notice("advice", joined(advised.finding, advised.advice, advised.second_fit), advised.command)
        ]
    more = "--full adds levels, effects, tests and every sentence."
    closing = [*_paragraph(report.guesses, quiet=True), *_paragraph(_tally(report), more, quiet=True)]
    yield Section("", [*advice, *closing, Command(report.short_command or report.command)])


def _titled(title: str, grids: Sequence[Grid]) -> list[Grid]:
    return [replace(each, title=title) for each in grids]


def _term_tests(report: Report) -> list[Grid]:
    # With one term, the test of the whole model is that term's test again.
    whole_model = [report.model_test] if report.model_test and len(report.tests) != 1 else []
    return table_of_tests([*report.tests, *whole_model], report.captions.get("tests", ""))


def _paper(report: Report) -> Iterator[Section]:
    yield Section("Methods", _paragraph(report.methods))
    yield Section("Results", _paragraph(MINUS.sub("−", report.results)))
    tables = Tables(report, most_across=1)
    # A term's test is news where it has an effect size, or more coefficients than one.
    is_tested = any(test.effect_size is not None or test.df > 1 for test in report.tests)
    exhibits: list[Block] = [
        *manuscript.description(report),
        *manuscript.estimates(report),
        *_titled("Effect sizes", tables.effect_sizes()),
        *_titled("Comparisons within each level", tables.simple_effects()),
        *_titled("Differences between pairs of levels", tables.pairwise()),
        *_titled("Tests of the terms", _term_tests(report) if is_tested else []),
        *manuscript.coefficients(report),
        *([main] if (main := main_picture(report)) else []),
    ]
    yield Section("", exhibits)


def _explanation(report: Report, edition: Edition) -> Iterator[Section]:
    is_full, tables = (
        report.detail == "full",
        Tables(report, 1 if edition is Edition.PAPER else CATEGORIES_ACROSS),
    )
    variables = (variable.meaning for variable in report.variables)
    model = [Equation(report.cell.equation), Paragraph(report.cell.why), *_bullets(variables)]
    rows = _paragraph(report.data.summary) if edition is Edition.SCREEN else []
    yield Section("The model", [*model, *_bullets(report.estimation.priors), *rows])
    in_words = translation(report, in_words=True)
    yield Section("What the coefficients mean", in_words if edition is Edition.PAGE else in_words[:1])
    if edition is Edition.PAGE:
        clean = [
            *manuscript.description(report),
            *manuscript.estimates(report),
            *manuscript.coefficients(report),
        ]
        yield Section("Tables to copy", clean)
    elif edition is Edition.SCREEN:
        yield Section("The rows analysed", _titled("", manuscript.description(report)))
        yield Section(
            "Unadjusted and adjusted", _titled("", manuscript.estimates(report) if report.unadjusted else [])
        )
    if report.detail == "brief":
        return
    yield Section("Groups", [*_paragraph(report.groups.meaning if report.groups else None), *tables.groups()])
    yield Section("Levels", tables.levels())
    if is_full or not report.effects_repeat_coefficients:
        sentences = _bullets(effect.meaning for effect in report.effects if is_full)
        yield Section("Average effects", [*tables.effects(), *sentences])
    if edition is not Edition.PAPER:
        yield Section("Effect sizes", tables.effect_sizes())
        yield Section("Pairs of levels", tables.pairwise())
        yield Section("Simple effects", tables.simple_effects())
    yield Section("Simple slopes", tables.simple_slopes())
    yield Section("Cell means", tables.cell_means())
    yield Section(
        "Landmarks", _bullets(mark.meaning for mark in report.landmarks if mark.headline or is_full)
    )
    explained = [*report.classical_tests, *(report.tests if is_full else [])]
    sentences = _bullets(test.meaning for test in explained if test.meaning not in report.findings)
    yield Section("Tests and fit", [*_term_tests(report), *sentences, *_paragraph(report.fit.meaning)])


def _provenance(report: Report) -> list[Block]:
    digest = when(report.data.sha256, f", SHA-256 {report.data.sha256}")
    versions = ", ".join(f"{name} {version}" for name, version in report.versions.items())
    return _bullets([f"Input: {report.data.source}{digest}", f"Software: {versions}"])


def _sections(report: Report, edition: Edition, origin: Origin | None) -> Iterator[Section]:
    is_full = report.detail == "full"
    whence = [Paragraph(f"{origin.name}, from {origin.file}", quiet=True)] if origin else []
    if edition is Edition.SCREEN:
        first, *rest = _screen(report)
        yield from (replace(first, blocks=[*whence, *first.blocks]), *rest)
        if not is_full:
            return
    else:
        # A paper's two paragraphs hold the rows and the findings.
        lead = (
            [*_rows_read(report.data), *_bullets(report.findings)]
            if edition is Edition.PAGE
            else _paragraph(*report.data.notes, quiet=True)
        )
        yield Section(report.title, [*whence, *lead, *_cautions(report)])
    if edition is Edition.PAPER:
        yield from _paper(report)
    if edition is Edition.PAGE or is_full:
        yield from _explanation(report, edition)
        if edition is Edition.PAGE:
            undrawn = _paragraph(
                *(each.description for each in report.figures if not each.panels), quiet=True
            )
            yield Section("Plots", [*pictures(report), *undrawn])
        warned = ["warning"] * (edition is not Edition.SCREEN)
        yield Section("Checks", _checks(report, *warned, "repaired", *["ok"] * is_full))
    if edition is not Edition.PAPER:
        yield Section("Methods", _paragraph(report.methods))
        yield Section("Results", _paragraph(report.results))
    yield Section("To repeat this analysis", [Command(report.command), *_provenance(report)])


def _with_clean_cells(report: Report, block: Block) -> Block:
    """Outside a terminal an interval gets its own column, unless a row holds many."""
    if not isinstance(block, Grid):
        return block
    short = "CI" if report.estimation.interval == "confidence" else "CrI"
    apart = block.intervals_apart(f"{100 * report.estimation.confidence:g}% {short}")
    return apart if len(apart.headings) <= len(block.headings) + 2 else block


def outline(report: Report, edition: Edition, origin: Origin | None = None) -> list[Section]:
    """The first section is the title and what stands under it."""
    opening, *rest = _sections(report, edition, origin)
    sections = [opening, *(section for section in rest if section.blocks)]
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
