"""The translation table: each coefficient and parameter as a number, a sentence and a gloss."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, product

from glmconsult.design.terms import Atom, Term
from glmconsult.estimands import parameters
from glmconsult.estimands.contrast import Contrast
from glmconsult.fitting.fit import moves_along
from glmconsult.inference.uncertain import finite, numbers_of
from glmconsult.narrate import contrast as sentences
from glmconsult.narrate import curves, glosses
from glmconsult.narrate.grammar import clauses, sentence
from glmconsult.narrate.intercept import intercept
from glmconsult.narrate.vocabulary import PART_NAMES, SHAPE_GLOSSES
from glmconsult.narrate.wording import OTHERS_EQUAL, Wording
from glmconsult.numerals import listed, when
from glmconsult.report import LONGEST_LIST, Coefficient, LinkScale, Parameter, ResponseScale, Test

NOTHING = ResponseScale(kind="none", meaning="Nothing to translate.")


def coefficients(words: Wording, tests: Sequence[Test] = (), for_screen: bool = False) -> list[Coefficient]:
    """The screen prints no sentences, and only counts the levels at the end of a long list."""
    coding, found = words.coding, []
    # A curve's bends stand under its trend.
    starts = {term.columns: own.start for term, own in reversed(coding.slices.items())}
    terms = sorted(
        coding.terms[not words.model.pdf.has_intercept :],
        key=lambda term: starts[term.columns] if term.has_bends else coding.slices[term].start,
    )
    for equation, term in product(range(len(words.results.equations)), terms):
        if term.has_bends:
            found.append(_bends(words, term, equation, tests))
            continue
        places = range(coding.width)[coding.slices[term]]
        told = places[:LONGEST_LIST] if for_screen else places
        found += (_coefficient(words, Contrast(words.results, k, equation), not for_screen) for k in told)
        blank = _row(words, term, equation, LinkScale(), NOTHING)
        found += (replace(blank, name=coding.columns[k].name) for k in places[len(told) :])
    return [*found, *_left_out(words)]


def _row(words: Wording, term: Term, equation: int, link: LinkScale, response: ResponseScale) -> Coefficient:
    outcome, part, _ = words.results.equations[equation]
    is_inflated = part == "amount" and words.spec.zeros == "inflated"
    heading = "How many, if not a sure zero" if is_inflated else PART_NAMES.get(part or "")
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


def _coefficient(words: Wording, contrast: Contrast, in_words: bool) -> Coefficient:
    column, coefficient = contrast.column, words.results.inference.raw[contrast.place, contrast.equation]
    is_unique = contrast.link.estimate is not None or not moves_along(
        coefficient.spread, words.model.blind_spots
    )
    subject = listed(map(words.subject, contrast.steps)) or "the baseline"
    if words.spec.matched and set(column.term.columns).isdisjoint(words.results.varying):
        cause = f"No estimate for {subject}: it does not vary within any matched set."
        scales = LinkScale(meaning=cause, gloss="matched on"), NOTHING
    elif not is_unique:
        cause = f"No unique estimate for {subject}: no row has a combination of values that it needs."
        scales = LinkScale(meaning=cause, gloss="no rows to compare"), NOTHING
    elif contrast.link.estimate is None:
        cause = f"No finite estimate for {subject}: some rows' outcome is given away (separation)."
        scales = LinkScale(meaning=cause, gloss="it gives the outcome away"), NOTHING
    else:
        scales = _compared(words, contrast, in_words) if contrast.place else intercept(words, contrast)
    lost = words.results.inference.missing_information(coefficient)
    link = replace(scales[0], missing_information=None if lost is None else finite(lost))
    return replace(
        _row(words, column.term, contrast.equation, link, scales[1]),
        name=column.name,
        status="ok" if scales[1] is not NOTHING else "no finite estimate" if is_unique else "not estimable",
        level=" × ".join(words.cell(*each) for each in column.levels.items()) or None,
        condition=clauses(glosses.condition(words, contrast), glosses.beyond(words, contrast)),
    )


def _compared(words: Wording, contrast: Contrast, in_words: bool) -> tuple[LinkScale, ResponseScale]:
    means, in_rope = contrast.two_means(contrast.output) if len(contrast.steps) == 1 else [], None
    if words.spec.rope and not contrast.is_curved:
        draws = words.results.inference.raw.spread[contrast.place, contrast.equation]
        in_rope = float((abs(contrast.units * draws) < words.spec.rope).mean())
    link = LinkScale(
        **numbers_of(contrast.link),
        meaning=sentences.on_link_scale(words, contrast) if in_words else "",
        gloss=glosses.on_link_scale(words, contrast),
        share_in_rope=in_rope,
    )
    return link, ResponseScale(
        **numbers_of(contrast.size),
        kind=sentences.kind(words, contrast),
        step=contrast.units,
        per=sentences.per(words, contrast),
        meaning=sentences.on_response_scale(words, contrast, means) if in_words else "",
        noun=glosses.noun(words, contrast),
        gloss=glosses.on_response_scale(words, contrast, means),
    )


def _bends(words: Wording, term: Term, equation: int, tests: Sequence[Test]) -> Coefficient:
    """A spline's columns mean nothing one by one, so they share a row that tells the curve's shape."""
    found, is_product = curves.shapes(words, term, equation), len(term.columns) > 1
    # The test covers every equation and every level's bends, so it cannot stand beside the shape of one.
    is_whole = len(words.results.equations) == 1 and not any(t.contains(term) for t in words.coding.terms)
    p = next((test.p for test in tests if test.term == term.name and is_whole), None)
    linear = words.phrase(words.vocabulary_of(equation).linear, words.results.output_of(equation))
    bent = [words.name(atom.column) for atom in term.atoms if atom.knots]
    others = listed(words.name(atom.column) for atom in term.atoms if not atom.knots)
    meaning = f"the bends that a spline adds to the straight trend of {linear} over {listed(bent)}"
    meaning = f"how {meaning} differ with {others}" if others else meaning
    has_others = words.results.has_others(*term.columns, *(found[0].given if found else ()))
    said = "There are too many curves to describe; predict --at gives any of them."
    if found:
        said = sentence(when(has_others, OTHERS_EQUAL), curves.described(words, found))
    link = LinkScale(p=p, meaning=sentence(meaning), gloss=when(not is_product, "bends off the trend"))
    response = ResponseScale(kind="curve", meaning=said, gloss=curves.gloss(words, found))
    return replace(_row(words, term, equation, link, response), is_bend=True)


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


def thresholds(words: Wording) -> Iterator[Parameter]:
    cuts = parameters.thresholds(words.results.inference)
    for cut, (below, above) in zip(cuts, pairwise(words.model.pdf.categories), strict=False):
        meaning = f"Where {below} gives way to {above} on the unseen (latent) scale."
        gloss = f"where {above} begins"
        if cut.estimate is None:
            meaning, gloss = "The data give this cut point no finite, unique estimate.", "no estimate"
        name, label = f"{below}|{above}", f"{below} | {above}"
        yield Parameter(**numbers_of(cut), name=name, meaning=meaning, label=label, gloss=gloss)


def shapes(words: Wording) -> Iterator[Parameter]:
    model, found = words.model, parameters.shapes(words.results.inference)
    for shape, (estimate, bound) in zip(model.pdf.shapes, found, strict=True):
        meaning = shape.meaning if bound is None else shape.at_bounds[bound]
        if bound is None and model.sample.formula.predicted.transform and shape is model.pdf.shapes[0]:
            meaning += " It is on the log scale."
        gloss = SHAPE_GLOSSES.get(shape.name, meaning) if bound is None else meaning
        yield Parameter(
            **numbers_of(estimate), name=shape.name, meaning=meaning, label=shape.name, gloss=gloss
        )
