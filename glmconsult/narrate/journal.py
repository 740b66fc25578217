"""The results paragraph of a paper: what was analysed, what was seen, and what the model makes of it."""

from collections.abc import Iterator, Sequence

import numpy as np

from glmconsult.checks.influence import Deciding
from glmconsult.design.terms import INTERCEPT, Term
from glmconsult.estimands.classical import Classical, Name
from glmconsult.estimands.evidence import Evidence
from glmconsult.estimands.fit_measures import R_SQUARED
from glmconsult.narrate.claims import MOST_SIZES
from glmconsult.narrate.findings import unanswered
from glmconsult.narrate.grammar import cases_and_controls, clauses, sentence
from glmconsult.narrate.journal_terms import Extras, Statements
from glmconsult.narrate.labels import groups_of
from glmconsult.narrate.notation import Notation, doubted, in_turn, is_clear, title
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import counted, exact, listed, number, when
from glmconsult.report import Estimate, Report

MOST_PREDICTORS, MOST_PRODUCTS = 6, 4
OF_TABLES = (Name.PEARSON, Name.FISHER)


def paragraph(
    words: Wording, report: Report, classical: Sequence[Classical], deciding: Deciding | None
) -> str:
    write, table = Notation(words), next((each for each in classical[::-1] if each.name in OF_TABLES), None)
    extras = Extras(classical, report.effect_sizes, report.unadjusted, report.pairwise, report.effects)
    statements = Statements(words, Evidence(words.results, report.tests), deciding, extras)
    if table and table.is_of_counts:
        rows, pair = words.model.rows, " and ".join(map(words.name, table.columns))
        claim = doubted(is_clear(words, table.test), f"{pair} were associated")
        said = [
            f"the table held {counted(rows.weight @ rows.y, 'observation')}",
            clauses(f"by {title(words, table)}", claim, write.classical(table), _if_rough(table)),
        ]
    elif words.coding.width == 1:
        without = statements.without(INTERCEPT, lambda rest: _first(_overall(rest.words)))
        said = [_included(words), *_overall(words, classical), without]
    else:
        said = [_included(words), *_of_terms(statements)]
        if table:
            said.append(clauses(f"{title(words, table)} gave {write.classical(table)}", _if_rough(table)))
        said += [when(not statements.asked, _of_fit(words, report))]
    said[1:1] = unanswered(words, "gave")
    return " ".join(map(sentence, filter(None, said)))


def _first(texts: Iterator[str]) -> str:
    return next(filter(None, texts), "")


def _if_rough(table: Classical) -> str:
    return when(table.is_rough, "though small expected counts make that rough")


def _included(words: Wording) -> str:
    sample, spec, rows = words.model.sample, words.spec, words.model.rows
    count = counted(sample.observations, "observation")
    if spec.trials or not words.results.has_means:
        events, trials = (float(each @ rows.weight ** (not spec.weights)) for each in (rows.y, rows.trials))
        of_trials = f"{counted(trials, 'trial')} in {counted(sample.observations, 'row')}"
        count = of_trials if words.results.has_means else cases_and_controls(events, trials)
    kind = "groups" if rows.groups else "clusters"
    units = listed(
        f"{np.count_nonzero(np.bincount(codes)):,} {groups_of(words.name(name), kind=kind)}"
        for name, codes in words.results.units.items()
        if not spec.strata
    )
    lacking = sum(each.rows for each in sample.dropped if each.is_missing)
    left_out = when(lacking, f"leaving out {counted(lacking, 'row')} with missing values")
    filled = listed(f"{words.name(name)} in {counted(gap.sum(), 'row')}" for name, gap in sample.gaps.items())
    imputed = when(filled, f"with values imputed for {filled}")
    return clauses(f"the analysis included {count}{when(units, f' from {units}')}", imputed, left_out)


def _overall(words: Wording, classical: Sequence[Classical] = ()) -> Iterator[str]:
    results, write, null = words.results, Notation(words), words.spec.null
    if not results.has_means:
        return
    means = results.overall()
    if words.model.pdf.categories:
        shares = zip(results.outputs, means[:MOST_SIZES], strict=False)
        told = in_turn([write.amount(mean, f"for {output.outcome}") for output, mean in shares])
        some = when(means[MOST_SIZES:], f"of the first {MOST_SIZES} categories ")
        yield clauses(words.over_groups, f"the probabilities {some}of {words.y} were {told}")
    else:
        told = in_turn([f"{words.mean(k)} was {write.amount(mean)}" for k, mean in enumerate(means)])
        yield clauses(words.over_groups, told)
    for found in classical:
        if null is not None or found.name is Name.PAIRED:
            by = when(found.name is not Name.ONE_MEAN, f"by a {title(words, found).lower()}")
            claim = doubted(is_clear(words, found.test), f"it differed from {exact(null or 0)}")
            yield clauses(by, claim, write.classical(found))


def _of_terms(statements: Statements) -> Iterator[str]:
    words, evidence, asked = statements.words, statements.evidence, statements.asked
    everyone = asked or words.results.varying
    names, grouped = everyone[:MOST_PREDICTORS], words.within()
    yield when(not asked, clauses(grouped, "each estimate is adjusted for the other predictors"))
    for name in names:
        yield from _of_predictor(statements, name)
    products = evidence.products(*names)
    products.sort(key=lambda term: len(products) > MOST_PRODUCTS and not evidence.is_clear(term))
    for term in products[:MOST_PRODUCTS]:
        yield from _of_product(statements, term)
    rest = {"predictor": len(everyone) - MOST_PREDICTORS, "interaction": len(products) - MOST_PRODUCTS}
    more = listed(counted(count, f"more {noun}") for noun, count in rest.items() if count > 0)
    yield when(more, f"the tables give {more}")


def _of_predictor(statements: Statements, name: str) -> Iterator[str]:
    if seen := statements.observed(name):
        yield seen.in_journal()
    if not (fair := statements.comparing(name)):
        yield statements.never_meet(name)
        return
    statements = fair
    for place, text in enumerate(filter(None, statements.of_predictor(name))):
        yield clauses(when(statements.asked and not place, statements.scope(name)), text)
    for line in statements.evidence.alone(name)[:1]:
        yield statements.without(line, lambda rest: _first(rest.of_predictor(name)))
    trends = (each for each in statements.extras.classical if each.name is Name.TREND)
    yield from (_trend(statements.words, each) for each in trends if name in each.columns)


def _of_product(statements: Statements, term: Term) -> Iterator[str]:
    statements = statements.comparing(statements.teller(term)) or statements
    yield from statements.of_product(term)
    yield statements.without(term, lambda rest: _first(rest.of_product(term)))


def _trend(words: Wording, found: Classical) -> str:
    (name,), test = found.columns, found.test
    ends = f"from {words.level(name, 0)} to {words.level(name, len(words.coding.factors[name].labels) - 1)}"
    way = when(is_clear(words, test), "rising " if (test.statistic or 0) > 0 else "falling ")
    claim = doubted(way, f"there was a {way}linear trend {ends}")
    return clauses(claim, Notation(words).classical(found))


def _of_fit(words: Wording, report: Report) -> str:
    share, write = report.fit.r_squared, Notation(words)
    text = f"the model accounted for {number(share, 'share')} of the variance of {words.predicted}"
    text = clauses(text, write.size(R_SQUARED, Estimate(estimate=share)), write.result(report.model_test))
    return when(report.fit.r_squared_name == R_SQUARED, text)
