"""What a report says, and in which order. Text, Markdown and HTML all lay out this one outline."""

from collections.abc import Iterable, Iterator, Sequence

from glmconsult.numerals import exact, interval, listed, number, p_value
from glmconsult.render.document import tables
from glmconsult.render.document.blocks import (
    Block,
    Bullets,
    Cell,
    Command,
    Equation,
    Notice,
    Numeral,
    Paragraph,
    Section,
)
from glmconsult.report import Check, Comparison, Data, Parameter, Report, WhatIf

METHODS = "Methods"


def _sentences(*parts: str | None) -> str:
    return " ".join(filter(None, parts))


def _paragraph(*parts: str | None, quiet: bool = False) -> list[Block]:
    return [Paragraph(text, quiet)] if (text := _sentences(*parts)) else []


def _bullets(items: Iterable[str]) -> list[Block]:
    return [Bullets(said)] if (said := list(dict.fromkeys(filter(None, items)))) else []


def _captioned(report: Report, field: str, blocks: Sequence[Block]) -> list[Block]:
    return [*_paragraph(report.captions.get(field), quiet=True), *blocks] if blocks else []


def _rows_read(data: Data) -> list[Block]:
    return _paragraph(data.summary, *data.notes, quiet=True)


def _opening(report: Report) -> list[Block]:
    repairs = [Notice("repaired", repair) for repair in report.estimation.repairs]
    findings = () if report.detail == "brief" else report.findings
    warned = dict.fromkeys(check.name for check in report.checks if check.status == "warning")
    pointer = (
        [Notice("warning", f"Read the checks below before quoting this: {listed(warned)}.")] if warned else []
    )
    return [*_rows_read(report.data), *repairs, *pointer, *_bullets(findings)]


def _model(report: Report) -> list[Block]:
    return [
        Equation(report.cell.equation),
        *_paragraph(report.cell.why),
        *_bullets(variable.meaning for variable in report.variables),
        *_bullets(report.estimation.priors),
    ]


def _translation(report: Report) -> list[Block]:
    share = f"{exact(100 * report.estimation.confidence)}%"
    brackets = f"Brackets hold {share} {report.estimation.interval} intervals."
    table = tables.translation(report)
    return [*_paragraph(report.captions.get("coefficients", brackets), quiet=True), *table] if table else []


def _parameters(report: Report, field: str) -> list[Block]:
    records: Sequence[Parameter] = getattr(report, field)
    return _captioned(
        report,
        field,
        _bullets(
            f"{p.name}: {p.meaning}" if p.estimate is None else f"{p.name} {interval(p)}. {p.meaning}"
            for p in records
        ),
    )


def _thresholds(report: Report) -> list[Block]:
    if report.detail == "full" or not any(each.estimate is not None for each in report.thresholds):
        return _parameters(report, "thresholds")
    rows = [(threshold.name, tables.numeral(threshold)) for threshold in report.thresholds]
    return _captioned(report, "thresholds", [tables.grid(("Cut point", "Link scale"), rows)])


def _effects(report: Report) -> list[Block]:
    if report.detail == "full":
        sentences = _bullets(effect.meaning for effect in report.effects)
        return _captioned(report, "effects", [*tables.effects(report), *sentences])
    return [] if report.effects_repeat_coefficients else _captioned(report, "effects", tables.effects(report))


def _landmarks(report: Report) -> list[Block]:
    shown = (mark.meaning for mark in report.landmarks if mark.headline or report.detail == "full")
    return _captioned(report, "landmarks", _bullets(shown))


def _tests_repeat_coefficients(report: Report) -> bool:
    """Each test has the p of one coefficient. An ANOVA's table is wanted anyway."""
    slopes = [each.link_scale.p for each in report.coefficients if each.term != "Intercept"]
    shown = [p_value(test.p) for test in report.tests]
    is_anova = report.cell.predictors == "several-nominal"
    return report.detail != "full" and not is_anova and shown == list(map(p_value, slopes))


def _tests(report: Report) -> list[Block]:
    whole_model = [report.model_test] if report.model_test else []
    # With one term, the test of the whole model is that term's test again.
    tabled = [*report.tests, *(whole_model if len(report.tests) != 1 else [])]
    table = _captioned(report, "tests", tables.tests(tabled))
    if report.tests and _tests_repeat_coefficients(report):
        table = tables.tests(tabled[len(report.tests) :])
    explained = [*report.classical_tests, *(tabled if report.detail == "full" else [])]
    return [
        *table,
        *_bullets(test.meaning for test in explained if test.meaning not in report.findings),
        *_paragraph(report.fit.meaning),
    ]


def _checks(report: Report) -> list[Block]:
    """Checks that advise the same command stand together, with that command after the last."""
    statuses = ("warning", "repaired", "ok") if report.detail == "full" else ("warning", "repaired")
    together: dict[object, list[Check]] = {}
    for place, check in enumerate(c for status in statuses for c in report.checks if c.status == status):
        together.setdefault(check.command or place, []).append(check)
    return [
        Notice(
            check.status,
            _sentences(check.finding, check.meaning, check.advice, check.second_fit),
            check.command if place == len(checks) else None,
        )
        for checks in together.values()
        for place, check in enumerate(checks, 1)
    ]


def _provenance(report: Report) -> list[Block]:
    digest = f", SHA-256 {report.data.sha256}" if report.data.sha256 else ""
    versions = ", ".join(f"{name} {version}" for name, version in report.versions.items())
    return _bullets([f"Input: {report.data.source}{digest}", f"Software: {versions}"])


def _sections(report: Report, to_hand_on: bool) -> Iterator[tuple[str, list[Block]]]:
    yield report.title, _opening(report)
    yield "The model", _model(report)
    yield "What the coefficients mean", _translation(report)
    yield "Thresholds", _thresholds(report)
    if report.detail != "brief":
        yield "Other parameters", _parameters(report, "parameters")
        yield "Groups", _captioned(report, "groups", tables.groups(report))
        yield "Levels", _captioned(report, "levels", tables.levels(report))
        yield "Average effects", _effects(report)
        yield "Pairs of levels", _captioned(report, "pairwise", tables.pairwise(report))
        yield "Simple slopes", _captioned(report, "simple_slopes", tables.simple_slopes(report))
        yield "Cell means", _captioned(report, "cell_means", tables.cell_means(report))
        yield "Landmarks", _landmarks(report)
        yield "Tests and fit", _tests(report)
    yield "Checks", _checks(report)
    if to_hand_on or report.detail == "full":
        yield METHODS, _paragraph(report.methods)
        yield "Provenance", _provenance(report)
    yield "To repeat this analysis", [Command(report.command)]


def outline(report: Report, to_hand_on: bool = False) -> list[Section]:
    """The first section is the title and what stands under it. A report to hand on says how it was made."""
    return [Section(title, blocks) for title, blocks in _sections(report, to_hand_on) if blocks]


def comparison_outline(comparison: Comparison) -> list[Section]:
    places = {model.formula: str(place) for place, model in enumerate(comparison.models, 1)}
    rows: list[list[Cell]] = [
        [
            f"{place}. {model.formula}",
            Numeral(str(model.parameters)),
            *(
                Numeral(number(value, resolution=0.1))
                for value in (model.log_likelihood, model.aic, model.bic)
            ),
        ]
        for place, model in enumerate(comparison.models, 1)
    ]
    tests: list[list[Cell]] = [
        [
            f"{places[model.formula]} against {places.get(model.against or '', model.against)}",
            model.test.kind,
            Numeral(number(model.test.statistic)),
            tables.degrees_of_freedom(model.test),
            p_value(model.test.p),
        ]
        for model in comparison.models
        if model.test
    ]
    blocks = [
        *_rows_read(comparison.data),
        tables.grid(["Model", "Parameters", "Log likelihood", "AIC", "BIC"], rows),
        *([tables.grid(["Nested models", "Test", "Statistic", "df", "p value"], tests)] if tests else []),
        *_bullets(comparison.notes),
    ]
    return [Section("Comparison of models", blocks), Section("Verdict", [Paragraph(comparison.verdict)])]


def what_if_outline(what_if: WhatIf) -> list[Section]:
    return [Section("Prediction", [*_bullets(what_if.meanings), *_paragraph(*what_if.notes)])]
