"""The findings that open a report: a paragraph for each predictor that leads, and one for all the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from glmconsult.checks.influence import Deciding
from glmconsult.data.guessing.reference import is_control
from glmconsult.estimands.contingency import CHI_SQUARED
from glmconsult.estimands.evidence import Evidence
from glmconsult.estimands.gaps import gaps, lists_every_level, telling_gap, widest_step
from glmconsult.estimands.results import Results
from glmconsult.narrate.accounts import Accounts
from glmconsult.narrate.grammar import cases_and_controls, clauses, sentence
from glmconsult.narrate.notation import is_of_counts, on_every_row, result
from glmconsult.narrate.second_fit import without_them
from glmconsult.narrate.vocabulary import PART_NAMES
from glmconsult.narrate.wording import OTHERS_EQUAL, Wording
from glmconsult.numerals import exact, interval, joined, listed, parts, when
from glmconsult.report import Test
from glmconsult.spec import Scale

MOST_LEADS, MOST_NAMED, MOST_FACTORS, MOST_LEVELS = 2, 5, 3, 6
HIGHER_OR_LOWER = ((1, "higher"), (-1, "lower"))


def findings(
    words: Wording, evidence: Evidence, classical: Sequence[Test], deciding: Deciding | None
) -> list[str]:
    by_name = [test.meaning for test in classical]
    if words.coding.width == 1:
        overall = joined(sentence(_overall(words)), _without(words, deciding) if deciding else "")
        return [*unanswered(words), overall, *by_name]
    # In a table of counts the question is the association, which a model of the margins cannot show.
    if is_of_counts(words) and any(test.kind == CHI_SQUARED for test in classical):
        return by_name
    by_name += _factorial(words, evidence, deciding)
    accounts = Accounts(words, evidence, with_p=not by_name)
    told, said = set[frozenset[str]](), list[str]()
    decided = [name for term in deciding.terms for name in term.columns] if deciding else []
    leads = _leads(words, evidence, decided)
    for name in leads:
        # It is said once, so with several leads it must hold for each of them.
        alike = when(not said, words.alike(name, *words.results.steps.moderators(name)))
        first, *rest = _paragraph(accounts, name, told)
        texts = [sentence(OTHERS_EQUAL if alike and leads[1:] else alike, first)]
        texts += [_without(words, deciding, name) if deciding and name in decided else ""]
        texts += [_observed(words, name) if _is_planned(words, name) else "", *map(sentence, rest)]
        said.append(joined(*texts))
    rest = [_other_predictors(accounts, leads), _other_products(accounts, told)]
    return list(filter(None, [*unanswered(words), *said, joined(*rest), *by_name]))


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
        if name not in words.results.predictors:
            cause = "it does not vary, or the other predictors determine it"
            yield f"These rows {verb} no estimate for {words.name(name)}: {cause}."


def _overall(words: Wording) -> str:
    results = words.results
    if not results.has_means:
        return "with no predictors, cases and controls have nothing to be compared on"
    means, scope = results.overall(), words.over_groups or "over all rows"
    if words.model.pdf.categories:
        return clauses(scope, words.probabilities(means))
    parts = (f"{PART_NAMES[o.part]}: {interval(means[k])}" for k, o in enumerate(results.outputs) if o.part)
    return ". ".join([clauses(scope, f"{words.mean()} is {interval(means[results.main])}"), *parts])


def _without(words: Wording, deciding: Deciding, name: str = "") -> str:
    """The rows that decide a finding, and the finding without them."""

    def account(rest: Wording) -> str:
        if not name:
            return _overall(rest)
        evidence = Evidence(rest.results)
        if not (terms := evidence.alone(name)):
            return ""
        text = next(_paragraph(Accounts(rest, evidence), name, set()))
        theirs, ours = evidence.lone(terms[0]), Evidence(words.results).lone(terms[0])
        if theirs and ours and not words.results.steps.can_turn(name):
            text += f". The coefficient is then {interval(theirs.link)}, not {parts(ours.link)[0]}"
        return text

    return sentence(f"but that rests on {listed(deciding.places)}{without_them(words, deciding, account)}")


def _is_planned(words: Wording, name: str) -> bool:
    """The focus; without one, a treatment, which its control gives away."""
    if words.spec.focus:
        return name in words.spec.focus
    factor = words.coding.factors.get(name)
    return bool(factor and is_control(factor.labels[factor.reference]))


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
    likely = [*planned, *(evidence.plainest(term) for term in products[:1]), *first, *curved, *binary, *clear]
    leads = [name for name in dict.fromkeys(likely) if name in names][:MOST_LEADS]
    return list(dict.fromkeys([*leads, *(name for name in decided[:MOST_LEADS] if name in names)]))


def _paragraph(accounts: Accounts, name: str, told: set[frozenset[str]]) -> Iterator[str]:
    """A predictor's own account, and those of its interactions that have not been `told`."""
    words, evidence = accounts.words, accounts.evidence
    is_planned, products = _is_planned(words, name), evidence.products(name)
    # A lone interaction is usually the user's question, so an unclear one is mentioned too.
    terms = list(filter(evidence.is_clear, products)) or products[: len(products) == 1]
    terms = [term for term in terms if frozenset(term.columns) not in told][:MOST_LEADS]
    told.update(frozenset(term.columns) for term in terms)
    sizes = [accounts.by_moderator(term, name) for term in terms]
    # An average over an interaction answers a planned question, and otherwise only blurs the sizes.
    if (is_planned and not words.results.steps.can_turn(name)) or not any(sizes):
        yield accounts.of(name, is_planned)
    for term, text in zip(terms, sizes, strict=True):
        yield text or accounts.by_moderator(term, evidence.plainest(term)) or accounts.depends(term, name)


def _other_predictors(accounts: Accounts, leads: Sequence[str]) -> str:
    """Every predictor that does not lead, with its direction where it has one."""
    words, evidence, results = accounts.words, accounts.evidence, accounts.results
    ways: dict[int, list[str]] = {1: [], -1: [], 0: []}
    unclear = []
    for name in (name for name in results.predictors if name not in leads):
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


def _observed(words: Wording, name: str) -> str:
    """What was seen at each level, to stand beside what the model makes of it."""
    results, spec, factor = words.results, words.spec, words.coding.factors.get(name)
    if not factor or len(factor.labels) > MOST_LEVELS:
        return ""
    order = [factor.reference, *factor.others] if factor.others[1:] else [*factor.others, factor.reference]
    order = sorted(order) if factor.scale is Scale.ORDINAL else order
    seen, output = results.observed(name), _output(results, name)
    counts = list(zip(seen.events[order, output].tolist(), seen.sizes[order, output].tolist(), strict=True))
    title = when(results.outputs[output].outcome, words.phrase(" ({category})", output))
    if not results.has_means:
        texts = [cases_and_controls(*pair) for pair in counts]
    elif (results.is_counted(output) or spec.exposure) and not spec.weights:
        joint, unit = (" in ", f" {words.name(spec.exposure)}") if spec.exposure else (" of ", "")
        texts = [joint.join(exact(round(each, 2), is_year=False) for each in pair) + unit for pair in counts]
    elif lists_every_level(results, name) and np.allclose(results.level_values(name), seen.means):
        # The finding has already given the observed means.
        rows = words.tagged(name, {k: f"{seen.rows[k]:,.0f}{when(k == order[0], ' rows')}" for k in order})
        return f"Observed in {listed(rows)}."
    else:
        means = words.means(seen.means[order, output].tolist(), output)
        texts = [f"{mean} (n = {n:,.0f})" for mean, n in zip(means, seen.rows[order], strict=True)]
        title += when(not results.is_counted(output), " rates" if spec.exposure else " means")
        title += when(spec.weights, ", weighted")
    by_level = words.tagged(name, dict(zip(order, texts, strict=True)))
    return sentence(f"observed{title}: {(', ' if results.has_means else '; ').join(by_level)}")


def _output(results: Results, name: str) -> int:
    """The one that the factor's finding speaks of."""
    if not results.model.pdf.categories:
        return results.main
    if not results.coding.factors[name].others[1:]:
        return telling_gap(results, gaps(results, results.steps.across(name))).output
    return widest[1] if (widest := widest_step(results, name)) else results.main
