"""How the conclusions fare in another fit: the advised one, the unrepaired one, or one without some rows."""

from collections.abc import Iterator

from glmconsult.design.terms import Term
from glmconsult.estimands.effects import changes
from glmconsult.estimands.evidence import Evidence
from glmconsult.inference.base import Inference
from glmconsult.narrate.contrast import kind, per
from glmconsult.narrate.grammar import clauses
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import interval, joined, listed, p_value, when
from glmconsult.report import Estimate

STATES = {1: "clearly positive", 0: "unclear", -1: "clearly negative"}
MOST_TERMS = 2


def verdict(first: Wording, second: Wording) -> str:
    same_layout = first.coding.terms == second.coding.terms
    same_layout &= first.results.equations == second.results.equations
    before, after = (dict((_coefficients if same_layout else _effects)(words)) for words in (first, second))
    shared = [name for name in before if name in after and None not in (before[name].low, after[name].low)]
    # A table's margins are fitted alike with or without its interactions, so agreeing there says nothing.
    if not shared or not (same_layout or first.coding.metrics or len(second.results.outputs) > 1):
        return ""
    altered: dict[str, list[str]] = {}
    for name in shared:
        if after[name].direction != before[name].direction:
            altered.setdefault(STATES[after[name].direction], []).append(name)
    noun = "coefficient" if same_layout else "average effect"
    said = (
        f"the {noun}{when(names[1:], 's')} of {listed(names, 5)} become{when(not names[1:], 's')} {state}"
        for state, names in altered.items()
    )
    opening = "After imputation" if second.spec.impute and not first.spec.impute else "In that fit"
    return f"{opening}, {listed(said) or f'no {noun} changes its direction or clarity'}."


def _named(label: str, levels: list[str], outcome: str | None) -> str:
    return label + when(levels, f" ({', '.join(levels)})") + when(outcome, f" for {outcome}")


def _coefficients(words: Wording) -> Iterator[tuple[str, Estimate]]:
    for column, found in zip(words.coding.columns[1:], words.results.inference.coefficients[1:], strict=True):
        levels = [words.cell(*each) for each in column.levels.items()]
        for (outcome, part, _), estimate in zip(words.results.equations, found, strict=True):
            if not column.term.has_bends:
                yield _named(words.term_name(column.term), levels, outcome or part), estimate


def _effects(words: Wording) -> Iterator[tuple[str, Estimate]]:
    results = words.results
    for name in results.predictors if results.has_means else ():
        for step, output, size, *_ in changes(results, name):
            if not results.outputs[output].part:
                levels = [words.cell(name, step.after)] if step.kind == "levels" else []
                yield _named(words.name(name), levels, results.outputs[output].outcome), size


def textbook_result(words: Wording, ours: Evidence, textbook: Inference) -> str:
    """What the unrepaired fit gives for the terms whose conclusion a repair changed, the focus first."""
    if textbook.fit.is_separated:
        return ""
    plain = Wording(words.results.beside(textbook))
    theirs = Evidence(plain.results, tests=())
    if not all(map(theirs.lone, _changed(ours, theirs))):
        # Tests take refits, so they are made only when one will be quoted.
        theirs = Evidence(plain.results)
    changed = sorted(_changed(ours, theirs), key=lambda term: set(term.columns).isdisjoint(words.spec.focus))
    said = [_result(plain, theirs, term) for term in changed[:MOST_TERMS]]
    if more := listed(map(words.term_name, changed[MOST_TERMS:]), 3):
        said.append(f"the verdict on {more} differs too")
    return when(said, f"In the textbook fit (--as-asked), {'; '.join(said)}.")


def _changed(ours: Evidence, theirs: Evidence) -> list[Term]:
    def differs(term: Term) -> bool:
        one, other = ours.lone(term), theirs.lone(term)
        flips = one and other and one.link.direction * other.link.direction < 0
        return bool(flips) or ours.is_clear(term) != theirs.is_clear(term)

    shared = (term for term in theirs.coding.terms[1:] if term in ours.coding.terms)
    return [
        term for term in shared if all(each.low is not None for each in theirs.own(term)) and differs(term)
    ]


def _result(words: Wording, evidence: Evidence, term: Term) -> str:
    lone, test, size = evidence.lone(term), evidence.test(term), ""
    if lone and not lone.given:
        size = joined(kind(words, lone), interval(lone.size), per(words, lone) or "")
    numbers = clauses(size, p_value(lone.link.p if lone and size else test.p if test else None))
    state = "clear" if evidence.is_clear(term) else "unclear"
    return joined(f"{words.term_name(term)} looks {state}", numbers, by=": ")
