"""Places worth knowing on the fitted surface, in words."""

from collections.abc import Iterator
from typing import Any

from glmconsult.estimands import landmarks as numbers
from glmconsult.inference.uncertain import numbers_of
from glmconsult.narrate.curves import turns
from glmconsult.narrate.grammar import sentence
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import interval, when
from glmconsult.report import Estimate, Landmark

OUTSIDE = ", which is outside the data"


def _mark(found: Estimate, text: str, **facts: Any) -> Landmark:
    return Landmark(**numbers_of(found), meaning=sentence(text), **facts)


def landmarks(words: Wording) -> Iterator[Landmark]:
    results, terms = words.results, words.coding.terms[1:]
    yield from turns(words)
    passes = (
        f"{when(words.over_groups, 'in a typical group, ')}{words.mean()} passes "
        f"{'50%' if results.is_event else 'zero'}"
    )
    if place := numbers.crossing(results):
        (name,), gain = terms[0].columns, results.inference.coefficients[1][0]
        inside = numbers.is_inside(results, name, place)
        text = f"{passes} at {words.place(name, place)}{when(not inside, OUTSIDE)}"
        headline = inside and results.is_event
        yield _mark(place, text, kind="threshold", predictor=name, inside_data=inside, headline=headline)
        text = (
            f"the gain, or steepness there on the link scale, is {interval(gain)} per unit of "
            f"{words.term_name(terms[0])}"
        )
        yield _mark(gain, text, kind="gain", predictor=name, headline=False)
    if cliff := numbers.cliff(results):
        gain, place, weights, inside = cliff
        text = f"the gain, or steepest slope on the link scale, is {interval(gain)}"
        yield _mark(
            gain, f"{text}; it depends on the columns' units", kind="gain", predictor=None, headline=False
        )
        text = f"{passes} where the weighted sum of the predictors is {interval(place)}"
        text += when(not inside, OUTSIDE)
        yield _mark(place, text, kind="threshold", predictor=None, inside_data=inside, headline=False)
        for term, weight in zip(terms, weights, strict=True):
            text = f"the weight of {words.term_name(term)} in that sum is {interval(weight)}"
            yield _mark(weight, text, kind="weight", predictor=term.columns[0], headline=False)
    for step, moderator, place, given, rises in numbers.sign_changes(results):
        is_level = step.kind == "levels"
        subject = (
            f"difference for {words.subject(step)}" if is_level else f"slope of {words.name(step.column)}"
        )
        turn = "negative to positive" if rises else "positive to negative"
        text = f"the estimated {subject} changes from {turn} at {words.place(moderator, place)}"
        text = when(given, f"where {words.setting(given)}, ") + text
        yield _mark(place, text, kind="sign change", predictor=step.column, inside_data=True, headline=False)
