"""The findings that open a report: a paragraph for each predictor that leads, and one for all the rest."""

import re
from collections.abc import Iterator, Sequence

from glmconsult.checks.influence import Deciding
from glmconsult.data.guessing.reference import CONTROLS
from glmconsult.design.terms import Term
from glmconsult.estimands.contingency import CHI_SQUARED
from glmconsult.estimands.evidence import Evidence
from glmconsult.narrate.accounts import Accounts
from glmconsult.narrate.classical import is_of_counts
from glmconsult.narrate.grammar import clauses, sentence
from glmconsult.narrate.observed import observed
from glmconsult.narrate.vocabulary import PART_NAMES
from glmconsult.narrate.wording import OTHERS_EQUAL, Wording
from glmconsult.numerals import interval, listed, parts, when
from glmconsult.report import Test

MOST_LEADS, MOST_NAMED = 2, 5


def findings(
    words: Wording, evidence: Evidence, classical: Sequence[Test], deciding: Deciding | None
) -> list[str]:
    by_name = [test.meaning for test in classical]
    if words.coding.width == 1:
        return [clauses(sentence(_overall(words)), _without(words, deciding, None), by=" "), *by_name]
    # In a table of counts the question is the association, which a model of the margins cannot show.
    if is_of_counts(words) and any(test.kind == CHI_SQUARED for test in classical):
        return by_name
    accounts, told, said = Accounts(words, evidence), set[frozenset[str]](), list[str]()
    decided = [name for term in deciding.terms for name in term.columns] if deciding else []
    leads = _leads(words, evidence, decided)
    for name in leads:
        # It is said once, so with several leads it must hold for each of them.
        alike = when(not said, words.alike(name, *words.results.steps.moderators(name)))
        first, *rest = _paragraph(accounts, name, told)
        texts = [sentence(OTHERS_EQUAL if alike and leads[1:] else alike, first)]
        texts += [_without(words, deciding, name) if name in decided else ""]
        texts += [observed(words, name) if _is_planned(words, name) else "", *map(sentence, rest)]
        said.append(clauses(*texts, by=" "))
    return list(filter(None, [*said, *by_name, _the_rest(accounts, leads, told, not said)]))


def _overall(words: Wording) -> str:
    results = words.results
    if not results.has_means:
        return "with no predictors, cases and controls have nothing to be compared on"
    (means,), scope = results.means(results.averages.at([{}]).mean), words.over_groups or "over all rows"
    if words.model.pdf.categories:
        shares = (
            f"{each.outcome} {interval(mean)}" for each, mean in zip(results.outputs, means, strict=True)
        )
        return clauses(scope, f"the probabilities of {words.y} are {listed(shares)}")
    parts = [
        f"{PART_NAMES[o.part]}: {interval(mean)}"
        for o, mean in zip(results.outputs, means, strict=True)
        if o.part
    ]
    return ". ".join([clauses(scope, f"{words.mean()} is {interval(means[results.main])}"), *parts])


def _without(words: Wording, deciding: Deciding | None, name: str | None) -> str:
    """The rows that decide a finding, and the finding without them."""
    if not deciding:
        return ""
    rest = Wording(words.results.beside(deciding.without))
    accounts, them = Accounts(rest, Evidence(rest.results)), "them" if deciding.places[1:] else "it"
    if name and not accounts.evidence.alone(name):
        return sentence(f"but that rests on {listed(deciding.places)}")
    result = next(_paragraph(accounts, name, set())) if name else _overall(rest)
    text = sentence(f"but that rests on {listed(deciding.places)}: without {them}", result)
    term = accounts.evidence.alone(name)[0] if name else None
    if term and (lone := accounts.evidence.lone(term)) and (ours := Evidence(words.results).lone(term)):
        text += f" The coefficient is then {interval(lone.link)}, not {parts(ours.link)[0]}."
    return text


def _is_planned(words: Wording, name: str) -> bool:
    """The focus; without one, a treatment, which its control gives away."""
    if words.spec.focus:
        return name in words.spec.focus
    factor = words.coding.factors.get(name)
    return bool(factor and re.fullmatch("|".join(CONTROLS), factor.labels[factor.reference].lower()))


def _leads(words: Wording, evidence: Evidence, decided: Sequence[str]) -> list[str]:
    """Never by the size of p, since a strong risk factor is seldom the question."""
    names, factors = [name for name in words.results.predictors if evidence.alone(name)], words.coding.factors
    planned = [name for name in names if _is_planned(words, name)]
    if words.spec.focus:
        return planned
    products = [term for term in words.coding.terms if term.columns[1:] and evidence.is_clear(term)]
    clear = list(filter(evidence.matters, names))
    # What was named first may be an arm, and a factor of two levels may be an exposure.
    first = [name for name in names[:1] if name in factors or name in clear or not clear[1:]]
    curved = filter(words.results.steps.can_turn, clear)
    binary = [name for name in clear if name in factors and not factors[name].others[1:]]
    likely = [*planned, *(plainest(words, term) for term in products[:1]), *first, *curved, *binary, *clear]
    leads = [name for name in dict.fromkeys(likely) if name in names][:MOST_LEADS]
    return list(dict.fromkeys([*leads, *(name for name in decided[:MOST_LEADS] if name in names)]))


def _paragraph(accounts: Accounts, name: str, told: set[frozenset[str]]) -> Iterator[str]:
    """A predictor's own account, and those of its interactions that have not been `told`."""
    words, evidence = accounts.words, accounts.evidence
    is_planned, products = _is_planned(words, name), one_for_each_set(evidence, evidence.products(name))
    # A lone interaction is usually the user's question, so an unclear one is mentioned too.
    terms = list(filter(evidence.is_clear, products)) or products[: len(products) == 1]
    terms = [term for term in terms if frozenset(term.columns) not in told][:MOST_LEADS]
    told.update(frozenset(term.columns) for term in terms)
    sizes = [accounts.by_moderator(term, name) for term in terms]
    # An average over an interaction answers a planned question, and otherwise only blurs the sizes.
    if is_planned or not any(sizes):
        yield accounts.of(name, is_planned)
    for term, text in zip(terms, sizes, strict=True):
        yield text or accounts.by_moderator(term, plainest(words, term)) or accounts.depends(term, name)


def one_for_each_set(evidence: Evidence, terms: Sequence[Term]) -> list[Term]:
    """One for each set of predictors: a clear one, if there is any."""
    by_columns: dict[frozenset[str], list[Term]] = {}
    for term in terms:
        by_columns.setdefault(frozenset(term.columns), []).append(term)
    return [max(own, key=evidence.is_clear) for own in by_columns.values()]


def plainest(words: Wording, term: Term) -> str:
    """The predictor whose relation is easiest to tell at each value of the others: a slope, or two levels."""
    factors = words.coding.factors
    return min(term.columns, key=lambda name: len(factors[name].labels) if name in factors else 0)


def _the_rest(accounts: Accounts, leads: Sequence[str], told: set[frozenset[str]], is_first: bool) -> str:
    """Every other predictor, with its direction where it has one."""
    words, evidence, results = accounts.words, accounts.evidence, accounts.results
    products = one_for_each_set(evidence, [term for term in words.coding.terms if term.columns[1:]])
    clear = [term for term in products if evidence.is_clear(term)]
    crossed = {name for term in clear for name in term.columns}
    ways: dict[int | None, list[str]] = {1: [], -1: [], 0: [], None: []}
    for name in words.results.predictors:
        if name in leads:
            continue
        if evidence.matters(name):
            way = 0 if name in crossed else _direction(evidence, name)
            ways[way].append(_more_of(words, name) if way else words.name(name))
        elif name not in crossed and not evidence.lacks_estimates(name):
            ways[None].append(words.name(name))
    subject, reading = accounts.subject()
    if results.moves_one_way and not is_first and not words.model.pdf.categories:
        subject = f"the {words.vocabulary.mean_kind if results.has_means else words.vocabulary.noun}"
    verb = reading.verb("is")
    verbs = {1: f"{verb} higher", -1: f"{verb} lower", 0: f"{reading.verb('differs')} by"}
    goes = [f"{text} {listed(ways[way], MOST_NAMED)}" for way, text in verbs.items() if ways[way]]
    opening = "among the adjustments" if words.spec.focus else OTHERS_EQUAL if is_first else "among the rest"
    said = [when(goes, sentence(opening, f"{subject} {f'; {reading.pronoun} '.join(goes)}"))]
    untold = [term for term in clear if frozenset(term.columns) not in told]
    pairs = [
        f"with {words.name(t.columns[0])} depends on {listed(map(words.name, t.columns[1:]))}" for t in untold
    ]
    said.append(when(pairs, f"The relation {listed(pairs, 3, 'and that')}."))
    if unclear := listed(ways[None], MOST_NAMED):
        among, is_many = when(words.spec.focus and not goes, opening), len(ways[None]) > 1
        said.append(
            sentence(
                among, f"the relation{'s' * is_many} with {unclear} {'are' if is_many else 'is'} unclear"
            )
        )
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
