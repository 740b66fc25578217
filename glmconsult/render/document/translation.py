"""The translation table: every coefficient with a number, an interval and its meaning on both scales."""

from collections.abc import Iterator, Sequence

from glmconsult.numerals import degrees, joined, number, p_number, p_value, when
from glmconsult.render.document.blocks import Block, Entry, Paragraph, Side, Translation
from glmconsult.render.document.cells import (
    by_equation,
    evidence,
    grouped,
    numeral,
    parameter_groups,
    shown_coefficients,
)
from glmconsult.report import Coefficient, Parameter, Report, Test


def _statistic(test: Test | None) -> str:
    if test is None or test.statistic is None:
        return ""
    return f"{test.symbol}({degrees(test.df, test.df_residual)}) = {number(test.statistic)}"


def _coefficient(coefficient: Coefficient) -> Entry:
    link, response = coefficient.link_scale, coefficient.response_scale
    in_rope = when(link.share_in_rope is not None, f"{number(link.share_in_rope, 'share')} in ROPE")
    on_link = Side(number=numeral(link), gloss=joined(link.gloss, in_rope, by="; "), per=in_rope)
    if link.estimate is None:
        cause = when(coefficient.status != "ok", coefficient.status)
        on_link = Side(noun=cause, kind=cause, gloss=link.gloss)
    on_response = Side(gloss=response.gloss, meaning=response.meaning)
    if response.estimate is not None:
        noun = joined(response.noun, when(response.form == "ratio", "×"))
        on_response = on_response._replace(
            number=numeral(response), noun=noun, kind=response.kind, per=response.per or ""
        )
    return Entry(
        coefficient.full_label,
        on_link._replace(meaning=link.meaning),
        on_response,
        when(coefficient.term != "Intercept", evidence(link)),
        comparison=response if coefficient.is_comparison else None,
    )


def _parameter(parameter: Parameter) -> Entry:
    value = Side(number=None if parameter.estimate is None else numeral(parameter))
    said = Side(gloss=parameter.gloss, meaning=parameter.meaning)
    return Entry(parameter.label, value, said)


def _term(own: Sequence[Coefficient], test: Test | None, in_words: bool) -> Iterator[Entry]:
    """Several levels stand under their term, whose row holds the test of them all."""
    if len(own) == 1 or in_words or not all(each.level for each in own):
        yield from map(_coefficient, own)
        return
    tested = _statistic(test)
    yield Entry(own[0].label, Side(noun=tested), evidence=p_number(test.p if test else None))
    yield from (_coefficient(each)._replace(label=each.level or "", indented=True) for each in own)


def _entries(report: Report, shown: Sequence[Coefficient], in_words: bool) -> Iterator[Entry]:
    equations = by_equation(shown)
    # A term's test spans all the equations, so it belongs under none of them.
    tests = {test.term: test for test in report.tests if len(equations) == 1}
    for equation in equations:
        first = equation[0]
        if heading := first.equation:
            unit = first.link_scale.unit
            yield Entry(joined(heading, when(_has_two_units(report), unit), by=": "))
        for own in grouped(equation, lambda each: each.term):
            yield from _term(own, tests.get(own[0].term), in_words)
    for heading, records in parameter_groups(report):
        yield from (Entry(heading), *map(_parameter, records))


def _has_two_units(report: Report) -> bool:
    return len({each.link_scale.unit for each in report.coefficients if each.link_scale.unit}) > 1


def _whole_terms(report: Report) -> str:
    if len(by_equation(report.coefficients)) < 2:
        return ""
    tested = [f"{test.label or test.term} {p_value(test.p)}" for test in report.tests if test.p is not None]
    return when(tested, f"Each predictor as a whole: {'; '.join(tested)}.")


def translation(report: Report, in_words: bool) -> list[Block]:
    shown, cuts = shown_coefficients(report)
    entries, tested = list(_entries(report, shown, in_words)), report.estimation.evidence
    headings = (
        joined("Link scale", when(not _has_two_units(report), report.cell.link_unit), by=": "),
        joined("Response scale", when(not in_words, report.cell.held), by=", "),
        when(any(entry.evidence for entry in entries), tested),
    )
    note = joined(
        report.captions["coefficients"],
        when(headings[-1] and tested != "p", f"{tested} is the probability that the sign is right."),
        when(not in_words, _whole_terms(report)),
        cuts,
    )
    return [Translation(headings, entries, in_words), Paragraph(note, quiet=True)] if entries else []
