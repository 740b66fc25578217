"""The findings that open a report: a paragraph for each predictor that leads, and one for all the rest."""

import re
from collections.abc import Iterator, Sequence

from glmconsult.data.guessing.reference import CONTROLS
from glmconsult.design.terms import Term
from glmconsult.estimands.evidence import Evidence
from glmconsult.narrate.accounts import Accounts
from glmconsult.narrate.grammar import clauses, sentence
from glmconsult.narrate.vocabulary import PART_NAMES
from glmconsult.narrate.wording import OTHERS_EQUAL, Wording
from glmconsult.numerals import interval, listed, when
from glmconsult.report import Test

MOST_LEADS, MOST_NAMED = 2, 5


def findings(words: Wording, tests: Sequence[Test], classical: Sequence[Test]) -> list[str]:
    by_name = [test.meaning for test in classical]
    if words.coding.width == 1:
        return [_overall(words), *by_name]
    # In a table of counts the question is the association, which a model of the margins cannot show.
    if classical and len(words.coding.factors) == 2:
        return by_name
    accounts = Accounts(words, Evidence(words.results, tests))
    leads, told, said = _leads(words, accounts.evidence), set[frozenset[str]](), list[str]()
    for name in leads:
        # It is said once, so with several leads it must hold for each of them.
        alike = when(not said, words.alike(name, *words.results.steps.moderators(name)))
        if text := " ".join(_paragraph(accounts, name, OTHERS_EQUAL if alike and leads[1:] else alike, told)):
            said.append(text)
    return list(filter(None, [*said, *by_name, _the_rest(accounts, leads, told, not said)]))


def _overall(words: Wording) -> str:
    results = words.results
    if not results.has_means:
        return "With no predictors, cases and controls have nothing to be compared on."
    (means,), scope = results.means(results.averages.at([{}]).mean), words.over_groups or "over all rows"
    if words.model.pdf.categories:
        shares = (
            f"{each.outcome} {interval(mean)}" for each, mean in zip(results.outputs, means, strict=True)
        )
        return sentence(scope, f"the probabilities of {words.y} are {listed(shares)}")
    parts = [
        f"{PART_NAMES[o.part]}: {interval(mean)}."
        for o, mean in zip(results.outputs, means, strict=True)
        if o.part
    ]
    return " ".join([sentence(scope, f"{words.mean()} is {interval(means[results.main])}"), *parts])


def _is_planned(words: Wording, name: str) -> bool:
    """The focus; without one, a treatment, which its control gives away."""
    if words.spec.focus:
        return name in words.spec.focus
    factor = words.coding.factors.get(name)
    return bool(factor and re.fullmatch("|".join(CONTROLS), factor.labels[factor.reference].lower()))


def _leads(words: Wording, evidence: Evidence) -> list[str]:
    """Never by the size of p: a strong risk factor is seldom the question. The order is the user's."""
    names = [name for name in words.results.predictors if evidence.alone(name)]
    planned = [name for name in names if _is_planned(words, name)]
    if words.spec.focus:
        return planned
    crossed = [name for name in names if any(map(evidence.is_clear, evidence.products(name)))]
    curved = [name for name in names if words.results.steps.can_turn(name) and evidence.matters(name)]
    leads = dict.fromkeys([*planned, *crossed[:1], *names[:1], *curved, *filter(evidence.matters, names)])
    return [name for name in leads if name in planned or name not in crossed[1:]][:MOST_LEADS]


def _paragraph(accounts: Accounts, name: str, alike: str, told: set[frozenset[str]]) -> Iterator[str]:
    words, evidence = accounts.words, accounts.evidence
    is_planned, products = _is_planned(words, name), _products(evidence, evidence.products(name))
    clear = [term for term in products if evidence.is_clear(term)]
    texts = []
    # An average over an interaction answers a planned question, and otherwise only blurs it.
    if is_planned or not clear:
        texts.append(accounts.of(name, is_planned))
    for term in clear or products[: len(products) == 1]:
        if frozenset(term.columns) not in told and len(texts) < 3:
            told.add(frozenset(term.columns))
            texts.append(accounts.of_product(term, name if is_planned else _plainest(words, term)))
    for place, text in enumerate(texts):
        yield sentence(when(not place, alike), text)
        if is_planned and not place and (observed := accounts.observed(name)):
            yield observed


def _products(evidence: Evidence, terms: Sequence[Term]) -> list[Term]:
    """One for each set of predictors: a clear one, if there is any."""
    by_columns: dict[frozenset[str], list[Term]] = {}
    for term in terms:
        by_columns.setdefault(frozenset(term.columns), []).append(term)
    return [max(own, key=evidence.is_clear) for own in by_columns.values()]


def _plainest(words: Wording, term: Term) -> str:
    """The predictor whose relation is easiest to tell at each value of the others: a slope, or two levels."""
    factors = words.coding.factors
    return min(term.columns, key=lambda name: len(factors[name].labels) if name in factors else 0)


def _the_rest(accounts: Accounts, leads: Sequence[str], told: set[frozenset[str]], is_first: bool) -> str:
    """Every other predictor, with its direction where it has one."""
    words, evidence, results = accounts.words, accounts.evidence, accounts.results
    products = _products(evidence, [term for term in words.coding.terms if term.columns[1:]])
    clear = [term for term in products if evidence.is_clear(term)]
    crossed = {name for term in clear for name in term.columns}
    ways: dict[int | None, list[str]] = {1: [], -1: [], 0: [], None: []}
    for name in words.results.predictors:
        if name in leads or name in crossed:
            continue
        if evidence.matters(name):
            ways[way := _direction(evidence, name)].append(_more_of(words, name) if way else words.name(name))
        elif not evidence.lacks_estimates(name):
            ways[None].append(words.name(name))
    subject, reading = accounts.subject()
    if not results.moves_one_way:
        subject = f"the outcome {words.y}"
    elif not is_first and not words.model.pdf.categories:
        subject = f"the {words.vocabulary.mean_kind if results.has_means else words.vocabulary.noun}"
    verb = reading.verb("is")
    goes = [when(ways[1], f"{verb} higher {listed(ways[1], MOST_NAMED)}")]
    goes += [when(ways[-1], f"{when(not ways[1], f'{verb} ')}lower {listed(ways[-1], MOST_NAMED)}")]
    goes += [when(ways[0], f"{reading.verb('differs')} by {listed(ways[0], MOST_NAMED)}")]
    opening = (
        "among the adjustments"
        if words.spec.focus
        else OTHERS_EQUAL
        if is_first
        else "among the other predictors"
    )
    said = [when(any(goes), sentence(opening, f"{subject} {'; '.join(filter(None, goes))}"))]
    untold = [term for term in clear if frozenset(term.columns) not in told]
    pairs = [
        f"with {words.name(t.columns[0])} depends on {listed(map(words.name, t.columns[1:]))}" for t in untold
    ]
    said.append(when(pairs, f"The relation {listed(pairs, 3, 'and that')}."))
    if unclear := listed(ways[None], MOST_NAMED):
        among = when(words.spec.focus and not any(goes), opening)
        said.append(sentence(among, f"the relation with {unclear} is unclear"))
    return clauses(*said, by=" ")


def _direction(evidence: Evidence, name: str) -> int:
    (term, *more), results = evidence.alone(name), evidence.results
    lone = (
        evidence.lone(term) if results.moves_one_way and not (more or results.steps.can_turn(name)) else None
    )
    if not lone or not lone.given:
        return lone.link.direction if lone else 0
    typical = {other: results.steps.typical(other) for other in lone.given}
    return lone.size_of(lone.steps, typical).direction


def _more_of(words: Wording, name: str) -> str:
    factor = words.coding.factors.get(name)
    return f"for {words.value(name, factor.others[0])}" if factor else f"with greater {words.name(name)}"
