"""The findings that open a report: a paragraph for each predictor that leads, and one for all the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from glmconsult.checks.influence import Deciding
from glmconsult.design.terms import INTERCEPT, Term
from glmconsult.estimands.classical import Classical
from glmconsult.estimands.evidence import Evidence
from glmconsult.narrate.accounts import Accounts
from glmconsult.narrate.grammar import capitalised, clauses, sentence
from glmconsult.narrate.notation import explained, on_every_row, result
from glmconsult.narrate.observed import seen
from glmconsult.narrate.vocabulary import PART_NAMES
from glmconsult.narrate.wording import OTHERS_EQUAL, Wording
from glmconsult.numerals import interval, joined, listed, parts, when

MOST_LEADS, MOST_NAMED, MOST_FACTORS = 2, 5, 3
HIGHER_OR_LOWER = ((1, "higher"), (-1, "lower"))


def findings(
    words: Wording, evidence: Evidence, classical: Sequence[Classical], deciding: Deciding | None
) -> list[str]:
    by_name = [explained(words, each, deciding).meaning for each in classical]
    if any(each.is_of_counts for each in classical):
        return by_name
    by_name += _factorial(words, evidence, deciding)
    accounts = Accounts(words, evidence, deciding, with_p=not by_name)
    if words.coding.width == 1:
        overall = _sentences(_overall(words), accounts.without(INTERCEPT, lambda rest: _overall(rest.words)))
        return [*unanswered(words), overall, *by_name]
    told, said = set[frozenset[str]](), list[str]()
    decided = [name for term in deciding.terms for name in term.columns] if deciding else []
    leads = _leads(accounts, decided)
    for name in leads:
        # It is said once, so with several leads it must hold for each of them.
        alike = when(not said, words.alike(name, *words.results.steps.moderators(name)))
        first, *rest = _paragraph(accounts, name, told)
        said.append(_sentences(clauses(OTHERS_EQUAL if alike and leads[1:] else alike, first), *rest))
    rest = [_other_predictors(accounts, leads), _other_products(accounts, told)]
    return list(filter(None, [*unanswered(words), *said, joined(*rest), *by_name]))


def _sentences(*texts: str) -> str:
    return " ".join(map(sentence, filter(None, texts)))


def _factorial(words: Wording, evidence: Evidence, deciding: Deciding | None) -> Iterator[str]:
    """The F tests of a small experiment with crossed factors, which are what its report must quote."""
    coding, said = words.coding, []
    if words.model.pdf.is_quadratic and not coding.metrics and 1 < len(coding.factors) <= MOST_FACTORS:
        for term in coding.terms[1:]:
            if test := evidence.test(term):
                said.append(f"{words.term_name(term)}, {result(replace(test, effect_low=None))}")
    if said:
        yield f"ANOVA{on_every_row(deciding)}: {'; '.join(said)}."


def unanswered(words: Wording, verb: str = "give") -> Iterator[str]:
    for name in words.spec.focus:
        if name not in words.results.varying:
            cause = f"it does not vary{when(words.spec.matched, ' within a set')}"
            cause += ", or the other predictors determine it"
            yield f"These rows {verb} no estimate for {words.name(name)}: {cause}."


def _overall(words: Wording) -> str:
    results = words.results
    if not results.has_means:
        return "with no predictors, cases and controls have nothing to be compared on"
    means = results.overall()
    scope = clauses(when(words.spec.where or not words.over_groups, words.over_rows), words.over_groups)
    if words.model.pdf.categories:
        return clauses(scope, words.probabilities(means))
    parts = (f"{PART_NAMES[o.part]}: {interval(means[k])}" for k, o in enumerate(results.outputs) if o.part)
    return ". ".join([clauses(scope, f"{words.mean()} is {interval(means[results.main])}"), *parts])


def _leads(accounts: Accounts, decided: Sequence[str]) -> list[str]:
    """Never by the size of p, since a strong risk factor is seldom the question."""
    words, evidence, factors = accounts.words, accounts.evidence, accounts.coding.factors
    names = list(filter(evidence.alone, words.results.varying))
    planned = list(filter(accounts.is_planned, names))
    if words.spec.focus:
        # What the sets were matched on is asked about through the predictor that it moderates.
        moderated = map(evidence.plainest, evidence.products(*words.spec.focus))
        return planned or [name for name in dict.fromkeys(moderated) if name in names]
    products = [term for term in words.coding.terms if term.columns[1:] and evidence.is_clear(term)]
    clear = list(filter(evidence.matters, names))
    # What was named first may be an arm, and a factor of two levels may be an exposure.
    first = [name for name in names[:1] if name in factors or name in clear or not clear[1:]]
    curved = filter(words.results.steps.can_turn, clear)
    binary = [name for name in clear if name in factors and not factors[name].others[1:]]
    likely = [*planned, *(evidence.plainest(term) for term in products[:1]), *first, *curved, *binary, *clear]
    leads = [name for name in dict.fromkeys(likely) if name in names][:MOST_LEADS]
    return list(dict.fromkeys([*leads, *(name for name in decided[:MOST_LEADS] if name in names)]))


def _paragraph(accounts: Accounts, name: str, told: set[frozenset[str]]) -> Iterator[str]:
    """A predictor's own account, and those of its interactions that have not been `told`.

    Each is followed by any rows that decide it.
    """
    words, evidence = accounts.words, accounts.evidence
    if not (fair := accounts.comparing(name)):
        yield accounts.never_meet(name)
        yield observed.briefly() if (observed := seen(words, name)) else ""
        for term in (term for term in evidence.products(name) if frozenset(term.columns) not in told):
            told.add(frozenset(term.columns))
            yield accounts.of_product(term, next(each for each in term.columns if each != name))
        return
    accounts = fair
    is_planned, products, line = accounts.is_planned(name), evidence.products(name), evidence.alone(name)[0]
    parted = [term for term in products if accounts.has_no_average(term, name)]
    terms = parted + [
        t for t in products if t not in parted and (evidence.is_clear(t) or accounts.is_decided(t))
    ]
    # A lone interaction is usually the user's question, so an unclear one is mentioned too.
    terms = terms or products[: len(products) == 1]
    terms = [term for term in terms if frozenset(term.columns) not in told][:MOST_LEADS]
    told.update(frozenset(term.columns) for term in terms)
    sizes = [accounts.by_moderator(term, name) for term in terms]
    # An average over an interaction answers a planned question, unless that is a shape or a course in time.
    # Otherwise it only blurs the sizes.
    is_averaged = not any(sizes) or (is_planned and not (parted or words.results.steps.can_turn(name)))
    if is_averaged:
        yield accounts.of(name)
        yield accounts.without(line, lambda rest: rest.of(name) + _coefficient(accounts, rest, line))
        yield observed.briefly() if is_planned and (observed := seen(words, name)) else ""
    for term, text in zip(terms, sizes, strict=True):
        yield text or accounts.of_product(term, name)
        yield accounts.without(
            term, partial(Accounts.of_product, term=term, name=name), *[line] * (not is_averaged)
        )


def _coefficient(accounts: Accounts, rest: Accounts, term: Term) -> str:
    """How the table's number changes without the rows that decide it."""
    ours, theirs = accounts.evidence.lone(term), rest.evidence.lone(term)
    if not (ours and theirs) or accounts.results.steps.can_turn(*term.columns):
        return ""
    change = f"the coefficient is then {interval(theirs.link)}, not {parts(ours.link)[0]}"
    return f". {capitalised(clauses(accounts.words.where(ours.given), change))}"


def _other_predictors(accounts: Accounts, leads: Sequence[str]) -> str:
    """Every predictor that does not lead, with its direction where it has one."""
    words, evidence, results = accounts.words, accounts.evidence, accounts.results
    ways: dict[int, list[str]] = {1: [], -1: [], 0: []}
    unclear = []
    for name in (name for name in results.varying if name not in leads):
        is_crossed = any(map(evidence.is_clear, evidence.products(name)))
        if evidence.matters(name):
            ways[0 if is_crossed else _direction(evidence, name)].append(name)
        elif not (is_crossed or evidence.lacks_estimates(name)):
            unclear.append(words.name(name))
    subject, manner = words.predictions()
    if leads and results.moves_one_way and not words.model.pdf.categories:
        subject = f"the {words.vocabulary.mean_kind if results.has_means else words.vocabulary.noun}"
    goes = [
        f"{manner.verb('is')} {word} {_more_of(words, ways[way])}"
        for way, word in HIGHER_OR_LOWER
        if ways[way]
    ]
    by = words.by(*ways[0])
    goes += [f"{manner.verb('differs')} {by} {listed(map(words.name, ways[0]), MOST_NAMED)}"] * bool(ways[0])
    opening = "among the adjustments" if words.spec.focus else "among the rest" if leads else OTHERS_EQUAL
    relations, verb = ("relations", "are") if unclear[1:] else ("relation", "is")
    doubt = f"the {relations} with {listed(unclear, MOST_NAMED)} {verb} unclear"
    return joined(
        when(goes, sentence(opening, f"{subject} {f'; {manner.pronoun} '.join(goes)}")),
        when(unclear, sentence(when(words.spec.focus and not goes, opening), doubt)),
    )


def _other_products(accounts: Accounts, told: set[frozenset[str]]) -> str:
    words, evidence = accounts.words, accounts.evidence
    clear = filter(evidence.is_clear, evidence.products(*words.coding.variables))
    untold = (term.columns for term in clear if frozenset(term.columns) not in told)
    said = [
        f"the relation with {words.name(name)} depends on {listed(map(words.name, others))}"
        for name, *others in untold
    ]
    return when(said, sentence(listed(said, MOST_LEADS)))


def _direction(evidence: Evidence, name: str) -> int:
    (term, *more), results = evidence.alone(name), evidence.results
    if more or results.steps.can_turn(name) or not (results.moves_one_way and (lone := evidence.lone(term))):
        return 0
    return (
        lone.size_of(lone.steps, results.steps.typical(lone.given)) if lone.given else lone.link
    ).direction


def _more_of(words: Wording, names: Sequence[str]) -> str:
    factors = words.coding.factors
    amounts = listed((words.name(name) for name in names if name not in factors), MOST_NAMED)
    values = (words.value(name, factors[name].others[0]) for name in names if name in factors)
    levels = listed(values, MOST_NAMED)
    return joined(when(amounts, f"with greater {amounts}"), when(levels, f"for {levels}"), by=", and ")
