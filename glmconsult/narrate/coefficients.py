"""The translation table: each coefficient as a number, a sentence and a gloss, on both scales."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from glmconsult.design.terms import Atom, Term
from glmconsult.estimands.contrast import Contrast
from glmconsult.fitting.fit import moves_along
from glmconsult.inference.uncertain import finite, numbers_of
from glmconsult.narrate import contrast as sentences
from glmconsult.narrate import curves, glosses
from glmconsult.narrate.grammar import clauses, sentence
from glmconsult.narrate.intercept import intercept
from glmconsult.narrate.vocabulary import PART_NAMES
from glmconsult.narrate.wording import OTHERS_EQUAL, Wording
from glmconsult.numerals import listed, when
from glmconsult.report import Coefficient, LinkScale, ResponseScale, Test

NOTHING = ResponseScale(kind="none", meaning="Nothing to translate.")


def coefficients(words: Wording, tests: Sequence[Test] = ()) -> list[Coefficient]:
    coding, found = words.coding, []
    # A curve's bends stand under its trend.
    starts = {term.columns: own.start for term, own in reversed(coding.slices.items())}
    terms = sorted(
        coding.terms[not words.model.pdf.has_intercept :],
        key=lambda term: starts[term.columns] if term.has_bends else coding.slices[term].start,
    )
    for equation in range(len(words.results.equations)):
        for term in terms:
            own = coding.slices[term]
            if term.has_bends:
                found.append(_bends(words, term, equation, tests))
            else:
                found += [
                    _coefficient(words, Contrast(words.results, k, equation))
                    for k in range(own.start, own.stop)
                ]
    return [*found, *_left_out(words)]


def _row(words: Wording, term: Term, equation: int, link: LinkScale, response: ResponseScale) -> Coefficient:
    outcome, part, _ = words.results.equations[equation]
    heading = PART_NAMES[part] if part else None
    if outcome is not None:
        heading = words.phrase("{category} against {base}", words.results.output_of(equation))
    return Coefficient(
        name=term.name,
        term=term.name,
        outcome=outcome,
        part=part,
        status="ok",
        link_scale=replace(link, unit=words.vocabulary_of(equation).link_unit),
        response_scale=response,
        label=words.term_label(term),
        equation=heading,
    )


def _coefficient(words: Wording, contrast: Contrast) -> Coefficient:
    column, coefficient = contrast.column, words.results.inference.raw[contrast.place, contrast.equation]
    spread = coefficient.spread
    is_unique = contrast.link.estimate is not None or not moves_along(spread, words.model.blind_spots)
    subject = listed(map(words.subject, contrast.steps)) or "the baseline"
    if not is_unique:
        cause = f"No unique estimate for {subject}: no row has a combination of values that it needs."
        scales = LinkScale(meaning=cause, gloss="no rows to compare"), NOTHING
    elif contrast.link.estimate is None:
        cause = f"No finite estimate for {subject}: some rows' outcome is given away (separation)."
        scales = LinkScale(meaning=cause, gloss="it gives the outcome away"), NOTHING
    else:
        scales = _compared(words, contrast, spread) if contrast.place else intercept(words, contrast)
    lost = words.results.inference.missing_information(coefficient)
    link = replace(scales[0], missing_information=None if lost is None else finite(lost))
    return replace(
        _row(words, column.term, contrast.equation, link, scales[1]),
        name=column.name,
        status="ok" if scales[1] is not NOTHING else "no finite estimate" if is_unique else "not estimable",
        level=" × ".join(words.cell(*each) for each in column.levels.items()) or None,
        condition=clauses(glosses.condition(words, contrast), glosses.beyond(words, contrast)),
    )


def _compared(words: Wording, contrast: Contrast, spread: np.ndarray) -> tuple[LinkScale, ResponseScale]:
    rope, means = words.spec.rope, contrast.two_means() if len(contrast.steps) == 1 else []
    link = LinkScale(
        **numbers_of(contrast.link),
        meaning=sentences.on_link_scale(words, contrast),
        gloss=glosses.on_link_scale(words, contrast),
        share_in_rope=float((abs(contrast.units * spread) < rope).mean())
        if rope and not contrast.is_curved
        else None,
    )
    return link, ResponseScale(
        **numbers_of(contrast.size),
        kind=sentences.kind(words, contrast),
        step=contrast.units,
        per=sentences.per(words, contrast),
        meaning=sentences.on_response_scale(words, contrast, means),
        noun=glosses.noun(words, contrast),
        gloss=glosses.on_response_scale(words, contrast, means),
    )


def _bends(words: Wording, term: Term, equation: int, tests: Sequence[Test]) -> Coefficient:
    """A spline's columns mean nothing one by one, so they share a row that tells the curve's shape."""
    shapes, is_product = curves.shapes(words, term, equation), len(term.columns) > 1
    p = next((test.p for test in tests if test.term == term.name and len(words.results.equations) == 1), None)
    linear = words.phrase(words.vocabulary_of(equation).linear, words.results.output_of(equation))
    bent = [words.name(atom.column) for atom in term.atoms if atom.knots]
    others = listed(words.name(atom.column) for atom in term.atoms if not atom.knots)
    meaning = f"the bends that a spline adds to the straight trend of {linear} over {listed(bent)}"
    meaning = f"how {meaning} differ with {others}" if others else meaning
    alike = when(
        words.results.has_others(*term.columns, *(shapes[0].given if shapes else ())),
        OTHERS_EQUAL,
    )
    said = [
        sentence(when(not place, alike), curves.described(words, each, equation))
        for place, each in enumerate(shapes)
    ]
    row = _row(
        words,
        term,
        equation,
        LinkScale(p=p, meaning=sentence(meaning), gloss=when(not is_product, "bends off the trend")),
        ResponseScale(
            kind="curve",
            meaning=" ".join(said)
            or "There are too many curves to describe; predict --at gives any of them.",
            gloss=curves.gloss(words, shapes, equation),
        ),
    )
    return replace(row, is_bend=True)


def _left_out(words: Wording) -> Iterator[Coefficient]:
    def row(term: Term, cause: str, gloss: str) -> Coefficient:
        found = _row(words, term, 0, LinkScale(meaning=cause, gloss=gloss), NOTHING)
        heading = "Left out" if len(words.results.equations) > 1 else None
        return replace(found, outcome=None, part=None, equation=heading, status="not estimable")

    for each in words.model.design.redundant:
        others = listed(map(words.term_name, each.given))
        rows = "within any matched set" if words.spec.matched else "in the rows used"
        cause = f"is determined by {others}" if others else f"does not vary {rows}"
        gloss = f"follows from {others}" if others else cause
        yield row(each.term, f"{words.term_name(each.term)} {cause}, so it was left out.", gloss)
    for name, factor in words.coding.factors.items():
        for label in factor.empty_levels:
            empty = row(Term((Atom(name),)), f"No row used has {words.name(name)} = {label}.", "no rows")
            yield replace(empty, name=f"{name}[{label}]", level=label)
