"""The tables that a paper prints: who was studied, the estimates, and the model's coefficients."""

import math
from collections.abc import Iterator, Sequence

from glmconsult.narrate.grammar import capitalised
from glmconsult.numerals import NO_NUMBER, distinct, exact, joined, number, when
from glmconsult.render.document.blocks import Cell, Grid, Numeral, Row
from glmconsult.render.document.cells import (
    by_equation,
    cases_and_controls,
    count,
    evidence_cell,
    grid,
    grouped,
    numeral,
    parameter_groups,
    shown_coefficients,
)
from glmconsult.report import Coefficient, Described, Estimate, Level, Report

SUMMARIES = {"count": "n (%)", "mean": "mean (SD)", "median": "median (IQR)", "missing": "missing, n"}


def _mean_and_sd(mean: float, sd: float | None) -> Numeral:
    return Numeral(
        joined(number(mean, resolution=(sd or math.inf) / 10), when(sd is not None, f"({number(sd)})"))
    )


def _summary(entry: Described, values: Sequence[float | None]) -> Cell:
    first, *rest = values
    if first is None:
        return NO_NUMBER
    if entry.kind in ("count", "missing"):
        return Numeral(joined(str(count(first)), *(f"({number(share, 'share')})" for share in rest)))
    if entry.kind == "mean":
        return _mean_and_sd(first, rest[0])
    is_whole = all(value is not None and value % 0.25 == 0 for value in values)
    return Numeral("{} ({} to {})".format(*(exact(x or 0) for x in values) if is_whole else distinct(values)))


def _described(entries: Sequence[Described]) -> Iterator[Row]:
    """A variable's own row, with its standardised difference, and then its levels and missing values."""
    first, gap = entries[0], entries[0].standardised_difference
    below = entries if first.kind == "count" else entries[1:]
    own = ["" if first.kind == "count" else _summary(first, values) for values in first.values]
    yield Row(f"{first.label}, {SUMMARIES[first.kind]}", [*own, "" if gap is None else Numeral(f"{gap:.2f}")])
    for entry in below:
        cells = (_summary(entry, each) for each in entry.values)
        yield Row(entry.level or "missing, n", [*cells, ""], indented=True)


def description(report: Report) -> list[Grid]:
    if not (table := report.description):
        return []
    groups = [f"{name} (n = {count(rows)})" for name, rows in zip(table.groups, table.rows, strict=True)]
    rows = [
        row for entries in grouped(table.entries, lambda each: each.variable) for row in _described(entries)
    ]
    title, note = (
        f"The rows analysed{when(table.by, f', by {table.by}')}",
        report.captions.get("description", ""),
    )
    return grid("Variable", [*groups, "Standardised difference"], rows, title, note)


def comparison_label(coefficient: Coefficient, name: str, usual_kind: str) -> str:
    """With all that a comparison needs to be read without its sentence."""
    shown = coefficient.response_scale
    kind = when(shown.estimate is not None and shown.kind != usual_kind, f"({shown.kind})")
    return joined(joined(name, shown.per, coefficient.condition, by=", "), kind)


def _observed_headings(report: Report) -> list[str]:
    """Only a plain mean has an SD."""
    mean = "Rate" if report.spec.exposure else "Mean" + when(not report.spec.zeros, " (SD)")
    return ["n", mean + when(report.spec.zeros, ", if any"), "Events/n", "Cases", "Controls"]


def _observed(report: Report, level: Level | None) -> list[Cell]:
    """The cells under those headings."""
    if not level:
        return [""] * 5
    if report.spec.case_control:
        return ["", "", "", *cases_and_controls(level)]
    if level.events is not None:
        return ["", "", Numeral(f"{count(level.events)}/{count(level.trials or level.rows)}"), "", ""]
    mean = "" if level.observed is None else _mean_and_sd(level.observed, level.sd)
    # The amount is observed in only some of the rows.
    return ["" if level.part else count(level.rows), mean, "", "", ""]


def _number_or_cause(coefficient: Coefficient, estimate: Estimate) -> Cell:
    return (
        when(coefficient.status != "ok", coefficient.status)
        if estimate.estimate is None
        else numeral(estimate)
    )


def _compared(each: Coefficient | None) -> list[Cell]:
    return [_number_or_cause(each, each.response_scale), evidence_cell(each.link_scale)] if each else ["", ""]


def _term_rows(report: Report, own: Sequence[Coefficient], kind: str) -> Iterator[Row]:
    first = own[0]
    alone = {c.name: c for c in report.unadjusted if (c.outcome, c.part) == (first.outcome, first.part)}
    levels = {
        level.level: level
        for level in report.levels
        if (level.predictor, level.part) == (first.term, first.part)
        and (level.outcome == first.outcome or level.events is None)
        and not first.condition  # the levels' counts are of all the rows
    }

    def cells(each: Coefficient) -> list[Cell]:
        seen = _observed(report, levels.get(each.level or ""))
        return [*seen, *_compared(alone.get(each.name)), *_compared(each)]

    if first.level is None:
        yield from (Row(comparison_label(each, each.full_label, kind), cells(each)) for each in own)
        return
    yield Row(comparison_label(first, first.label, kind))
    rows = [Row(each.level or each.name, cells(each), indented=True) for each in own]
    factor = report.variable(first.term)
    if factor and factor.levels and factor.reference is not None:
        unadjusted = when(first.name in alone, "reference")
        baseline = [*_observed(report, levels.get(factor.reference)), unadjusted, "", "reference", ""]
        # The reference leads, unless the levels have an order of their own.
        order = list(factor.levels) if factor.scale == "ordinal" else [factor.reference]
        rows.append(Row(factor.reference, baseline, indented=True))
        rows.sort(key=lambda row: order.index(row.label) if row.label in order else len(order))
    yield from rows


def estimates(report: Report) -> list[Grid]:
    """The comparisons on the response scale. The focus leads, with its unadjusted estimates."""
    shown, cuts = shown_coefficients(report)
    equations = by_equation(each for each in shown if each.term != "Intercept")
    usual = [next((each.response_scale.kind for each in own if each.is_comparison), "") for own in equations]
    if not any(usual):
        return []
    shared = usual[0] if len(set(usual)) == 1 else "estimate"
    rows = []
    for equation, kind in zip(equations, usual, strict=True):
        if heading := equation[0].equation:
            rows.append(Row(joined(heading, when(kind != shared, kind), by=": "), is_major=True))
        terms = grouped(equation, lambda each: each.term)
        for own in sorted(terms, key=lambda own: own[0].term not in report.focus):
            rows += _term_rows(report, own, kind)
    p, adjusted = report.estimation.evidence, when(report.unadjusted, "adjusted")
    headings = [
        *_observed_headings(report),
        f"Unadjusted {shared}",
        p,
        capitalised(joined(adjusted, shared)),
        p,
    ]
    bends = [each for each in shown if each.is_bend]
    # A product's sentence tells each level's curve, the reference's too.
    curves = (b.response_scale.meaning for b in bends if not any(b.term in c.term != b.term for c in bends))
    note = joined(report.captions.get("unadjusted"), *curves, cuts)
    return grid("Predictor", headings, rows, report.short_title, note)


def coefficients(report: Report) -> list[Grid]:
    """Every parameter as it was fitted."""
    shown, cuts = shown_coefficients(report)
    rows = []
    for equation in by_equation(shown):
        if heading := equation[0].equation:
            rows.append(Row(joined(heading, equation[0].link_scale.unit, by=": ")))
        for each in equation:
            link, label = each.link_scale, joined(each.full_label, each.condition, by=", ")
            se = "" if link.estimate is None else Numeral(number(link.se))
            rows.append(Row(label, [_number_or_cause(each, link), se, evidence_cell(link)], bool(heading)))
    for heading, records in parameter_groups(report):
        rows.append(Row(heading))
        rows += (Row(p.label, [numeral(p), Numeral(when(p.se, number(p.se))), ""], True) for p in records)
    unit = when(not any(each.part for each in shown), f" ({report.cell.link_unit})")
    title, note = f"Coefficients on the link scale{unit}", joined(report.estimation.summary, cuts)
    return grid("Coefficient", ["Estimate", "SE", report.estimation.evidence], rows, title, note)
