"""The two or three sentences that open a report."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from glmconsult.design.terms import Term
from glmconsult.estimands.contrast import Contrast
from glmconsult.narrate.contrast import claim
from glmconsult.narrate.grammar import comparison, sentence
from glmconsult.narrate.landmarks import turning_point
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import distinct, interval, listed, p_value, when
from glmconsult.report import Estimate, Test

MOST = 3


def findings(words: Wording, tests: Sequence[Test], classical: Sequence[Test]) -> list[str]:
    if words.coding.width == 1:
        return [_overall(words), *(test.meaning for test in classical if words.spec.null is not None)]
    # In a table of counts the question is the association, which a model of the margins cannot show.
    association = [test.meaning for test in classical if len(words.coding.factors) == 2]
    tested = dict(zip(words.coding.terms[1:], tests, strict=False))
    ranks = {term: _rank(words, term, tested.get(term)) for term in words.coding.terms[1:]}
    clear = sorted((term for term, rank in ranks.items() if rank), key=lambda term: -ranks[term])
    mentioned = {name for term in clear for name in term.columns}
    unclear = [
        name for name in words.coding.variables if name not in mentioned and not _is_marked(words, name)
    ]
    # One sentence for each set of predictors: a curve's speaks for its line too.
    clear = [t for t in clear if not any(other.contains(t) and other.columns == t.columns for other in clear)]
    told = [t for t in clear if t is next(other for other in clear if other.columns == t.columns)]
    doubts = _open_interaction(words, ranks, tested) + ([_unclear(words, unclear, tested)] if unclear else [])
    room = MOST - len(association)
    first = _strongest(told, room - (len(told) > room or bool(doubts)))
    # The last finding accounts for every predictor that the others leave out.
    rest = [":".join(map(words.name, term.columns)) for term in told if term not in first]
    also = [f"The data also show a clear relation with {listed(rest, 5)}."] if rest else []
    said = [*association, *(_finding(words, term, tested.get(term)) for term in first)]
    return [*said, " ".join([*also, *doubts])] if also or doubts else said


def _open_interaction(words: Wording, ranks: Mapping[Term, float], tested: Mapping[Term, Test]) -> list[str]:
    """A lone interaction is usually the user's question, so an unclear one is mentioned too."""
    products = [term for term in ranks if len(term.columns) > 1]
    if len(products) != 1 or ranks[products[0]] or words.results.fit.is_separated:
        return []
    first, *others = map(words.name, products[0].columns)
    depends = f"the relation of {words.y} with {first} depends on {listed(others)}"
    return [f"It is unclear whether {depends}{_evidence(tested.get(products[0]))}."]


def _strongest(terms: list[Term], limit: int) -> list[Term]:
    """An interaction that qualifies one of them takes the last place."""
    first, rest = terms[:limit], terms[limit:]
    qualifying = [term for term in rest if any(term.contains(each) for each in first[:-1])]
    has_one = any(len(term.columns) > 1 for term in first)
    return first if has_one or not qualifying else [*first[:-1], qualifying[0]]


def _overall(words: Wording) -> str:
    means = words.results.means(words.results.averages.at([{}]).mean)[0]
    scope = "in a typical group" if words.model.grouping.terms else "over all rows"
    if len(means) == 1:
        return sentence(f"{scope}, {words.mean()} is {interval(means[0])}")
    shares = (
        f"{each.outcome} {interval(mean)}" for each, mean in zip(words.results.outputs, means, strict=True)
    )
    return sentence(f"{scope}, the probabilities of {words.y} are {listed(shares)}")


def _own(words: Wording, term: Term) -> list[Estimate]:
    return [
        each for column in words.results.inference.coefficients[words.coding.slices[term]] for each in column
    ]


def _lone_contrast(words: Wording, term: Term) -> Contrast | None:
    """A term's one coefficient, if it has just one and that has an interval."""
    own = _own(words, term)
    return (
        Contrast(words.results, words.coding.slices[term].start, 0)
        if len(own) == 1 and own[0].low is not None
        else None
    )


def _is_marked(words: Wording, name: str) -> bool:
    terms = words.coding.terms_with(name)
    return words.results.fit.is_separated and any(
        each.estimate is None for term in terms for each in _own(words, term)
    )


def _rank(words: Wording, term: Term, test: Test | None) -> float:
    """Larger for stronger evidence; zero when the term is unclear."""
    if test is None or test.p is None:
        clear = (each for each in _own(words, term) if each.direction)
        return max((abs(each.estimate / each.se) for each in clear if each.estimate and each.se), default=0)
    is_clear = test.p < 1 - words.spec.confidence
    # Where one interval tells the whole story, the finding follows it, so that the two cannot disagree.
    if not any(other.contains(term) for other in words.coding.terms) and (
        lone := _lone_contrast(words, term)
    ):
        is_clear = bool(lone.link.direction)
    return is_clear * math.sqrt(-2 * math.log(test.p) if test.p else (test.statistic or 0) + 1500)


def _evidence(test: Test | None) -> str:
    return f" ({p_value(test.p)})" if test and test.p is not None else ""


def _unclear(words: Wording, names: Sequence[str], tested: Mapping[Term, Test]) -> str:
    terms = words.coding.terms_with(*names)
    if len(terms) == 1 and (lone := _lone_contrast(words, terms[0])):
        return sentence(claim(words, lone))
    alike = when(len(words.coding.variables) > 1, ", other predictors equal")
    evidence = when(len(terms) == 1, _evidence(tested.get(terms[0])))
    text = f"how {words.y} goes with {listed(map(words.name, names), 5, 'or')}{alike}{evidence}"
    if any(each.direction for term in terms for each in _own(words, term)):
        return (
            f"Taken as a whole, the data leave it unclear {text}, though at least one "
            "coefficient looks clear."
        )
    return f"The data leave it unclear {text}; the intervals show what is still possible."


def _finding(words: Wording, term: Term, test: Test | None) -> str:
    (name, *others), lone = term.columns, _lone_contrast(words, term)
    alike = when(words.results.has_others(*term.columns), "other predictors equal, ")
    moderated = words.results.steps.condition(term)
    by_coefficient = (
        sentence(claim(words, lone, words.interval_name))
        if lone and lone.size.direction and not moderated
        else ""
    )
    if others:
        depends = (
            f"the relation of {words.y} with {words.name(name)} depends on {listed(map(words.name, others))}"
        )
        return by_coefficient or sentence(f"{alike}{depends}{_evidence(test)}")
    if term.atoms[0].power > 1:
        turn = turning_point(words, lone) if lone and not moderated else ""
        curved = sentence(
            f"{alike}the relation of {words.y} with {words.name(name)} is curved{_evidence(test)}"
        )
        return f"{curved} {turn}".rstrip()
    # A slope is the plainest account of a line, and a ratio of a rate, whose own numbers can be tiny.
    is_plainest = words.spec.exposure or (words.results.is_linear and name in words.coding.metrics)
    if by_coefficient and is_plainest and not words.results.steps.is_curved(name):
        return by_coefficient
    scope = (
        when(words.model.grouping.terms, "in a typical group, ")
        + alike
        + when(moderated, f"averaged over {listed(map(words.name, moderated))}, ")
    )
    if by_predictions := _by_predictions(words, name, test):
        return sentence(scope + by_predictions)
    return by_coefficient or f"The data show that {words.y} differs with {words.name(name)}{_evidence(test)}."


def _by_predictions(words: Wording, name: str, test: Test | None) -> str:
    """The average predictions for a factor's extreme levels, or at a low and a high value."""
    factor = words.coding.factors.get(name)
    if factor:
        step, means = (
            words.results.steps.to_level(name, factor.others[0]),
            words.results.averages.levels(name).mean,
        )
        means = means[[factor.reference, *factor.others]] if len(factor.labels) == 2 else means
    else:
        step = words.results.steps.across(name)
        means = words.results.averages.at([{name: step.before}, {name: step.after}]).mean
    values = words.results.inference.bounds(means)["estimate"]
    if np.isfinite(values).sum(axis=0).min() < 2:
        return ""
    spans = np.nanmax(values, axis=0) - np.nanmin(values, axis=0)
    if words.model.pdf.thresholds:
        # Only an end of the order shows its direction, and the top reads best.
        spans[1:-1], spans[-1] = 0, 2 * spans[-1]
    category, average = int(spans.argmax()), when(words.results.has_others(name), " on average")
    subject, own = words.mean(category), values[:, category]
    if len(own) > 2:
        lowest, highest = int(np.nanargmin(own)), int(np.nanargmax(own))
        low, high = distinct([own[lowest], own[highest]], words.results.mean_form(category))
        span = (
            f"from {low} for {words.level(name, lowest)} to {high} for {words.level(name, highest)}{average}"
        )
        return f"{subject} differs by {words.name(name)}{_evidence(test)}, {span}"
    size = words.results.differences(means[1:] - means[:1])[0][category]
    before, after = distinct(own.tolist(), words.results.mean_form(category))
    said = f"{comparison(subject, words.versus(step), size, interval=words.interval_name)}: "
    said += f"{after} against {before}{average}"
    return said if size.direction else ""
