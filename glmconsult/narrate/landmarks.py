"""Places worth knowing on the fitted surface, in words."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from glmconsult.estimands import landmarks as numbers
from glmconsult.inference.uncertain import numbers_of
from glmconsult.narrate import curves
from glmconsult.narrate.grammar import clauses, sentence
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import interval, when
from glmconsult.report import Estimate, Landmark

OUTSIDE = ", which is outside the data"


def _mark(found: Estimate, text: str, headline: bool = False, **facts: Any) -> Landmark:
    return Landmark(**numbers_of(found), meaning=sentence(text), headline=headline, **facts)


def _turns(words: Wording) -> Iterator[Landmark]:
    """Every clear peak and low. The findings and the translation table already tell of them."""
    results, names = words.results, filter(words.results.steps.can_turn, words.coding.metrics)
    for name, equation in product(names, range(len(results.equations))):
        widest = max(words.coding.terms_with(name), key=lambda term: len(term.columns))
        for found in curves.shapes(words, widest, equation):
            subject, manner = curves.subject_of(words, found)
            for kind, place in found.clear_turns if found.column == name else ():
                text = f"{subject} {manner.verb('comes')} to a {kind} at {words.place(name, place)}"
                text = clauses(words.where(found.given), text)
                yield _mark(place, text, kind=kind, predictor=name, inside_data=True)


def _passes(words: Wording) -> str:
    level = "50%" if words.results.is_event else "zero"
    return clauses(when(words.over_groups, "in a typical group"), f"{words.mean()} passes {level}")


def crossing(words: Wording) -> Iterator[Landmark]:
    """Of a lone line. It is the only landmark that can be a headline."""
    results = words.results
    if place := numbers.crossing(results):
        term, gain = words.coding.terms[1], results.inference.coefficients[1][0]
        inside = numbers.is_inside(results, name := term.columns[0], place)
        text = f"{_passes(words)} at {words.place(name, place)}{when(not inside, OUTSIDE)}"
        headline = inside and results.is_event
        yield _mark(place, text, kind="threshold", predictor=name, inside_data=inside, headline=headline)
        text = f"the gain, or steepness there on the link scale, is {interval(gain)}"
        yield _mark(gain, f"{text} per unit of {words.term_name(term)}", kind="gain", predictor=name)


def landmarks(words: Wording) -> Iterator[Landmark]:
    results, terms = words.results, words.coding.terms[1:]
    yield from _turns(words)
    yield from crossing(words)
    if cliff := numbers.cliff(results):
        gain, place, weights, inside = cliff
        text = f"the gain, or steepest slope on the link scale, is {interval(gain)}"
        yield _mark(gain, f"{text}; it depends on the columns' units", kind="gain", predictor=None)
        text = f"{_passes(words)} where the weighted sum of the predictors is {interval(place)}"
        text += when(not inside, OUTSIDE)
        yield _mark(place, text, kind="threshold", predictor=None, inside_data=inside)
        for term, weight in zip(terms, weights, strict=True):
            text = f"the weight of {words.term_name(term)} in that sum is {interval(weight)}"
            yield _mark(weight, text, kind="weight", predictor=term.columns[0])
    for step, moderator, place, given, rises in numbers.sign_changes(results):
        subject = f"slope of {words.name(step.column)}"
        subject = f"difference for {words.subject(step)}" if step.kind == "levels" else subject
        turn = "negative to positive" if rises else "positive to negative"
        text = f"the estimated {subject} changes from {turn} at {words.place(moderator, place)}"
        text = clauses(words.where(given), text)
        yield _mark(place, text, kind="sign change", predictor=step.column, inside_data=True)
