"""The translation table: each coefficient as a number and a sentence, on both scales."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from glmconsult.estimands.contrast import Contrast
from glmconsult.estimands.reader import Reader
from glmconsult.fitting.fit import moves_along
from glmconsult.inference.uncertain import numbers_of
from glmconsult.narrate.intercept import intercept
from glmconsult.narrate.sentences import on_link_scale, on_response_scale
from glmconsult.numerals import listed
from glmconsult.report import Coefficient, LinkScale, ResponseScale


def coefficients(reader: Reader) -> list[Coefficient]:
    first = 1 if reader.model.pdf.thresholds else 0
    found = [
        _coefficient(Contrast(reader, place, equation))
        for equation in range(reader.model.pdf.equations)
        for place in range(first, reader.coding.width)
    ]
    return [*found, *_left_out(reader)]


def _coefficient(contrast: Contrast) -> Coefficient:
    reader, column = contrast.reader, contrast.column
    outcome, link = reader.words.equations[contrast.equation], contrast.link
    spread, share_in_rope = reader.raw.spread[contrast.place, contrast.equation], None
    if link.estimate is None:
        subject = listed(move.subject for move in contrast.moves) or "the baseline"
        if moves_along(spread, reader.model.blind_spots):
            cause = f"No unique estimate for {subject}: no row has a combination of values that it needs."
            return _without_estimate(column.name, column.term.name, cause, outcome)
        cause = f"No finite estimate for {subject}: some rows' outcome is given away (separation)."
        return replace(
            _without_estimate(column.name, column.term.name, cause, outcome), status="no finite estimate"
        )
    if contrast.place:
        meaning, size = on_link_scale(contrast), numbers_of(contrast.size)
        said = on_response_scale(contrast)
        response = ResponseScale(
            **size, kind=contrast.kind, step=contrast.step, per=contrast.per, meaning=said
        )
        if (rope := reader.model.spec.rope) and not contrast.is_curved:
            share_in_rope = float((np.abs(contrast.step * spread) < rope).mean())
    else:
        meaning, mean, said = intercept(reader, contrast.equation)
        link = replace(link, form="number")
        response = ResponseScale(**numbers_of(mean), kind=reader.vocabulary.mean_kind, meaning=said)
    return Coefficient(
        name=column.name,
        term=column.term.name,
        outcome=outcome,
        status="ok",
        link_scale=LinkScale(**numbers_of(link), meaning=meaning, share_in_rope=share_in_rope),
        response_scale=response,
    )


def _without_estimate(name: str, term: str, cause: str, outcome: str | None = None) -> Coefficient:
    return Coefficient(
        name=name,
        term=term,
        outcome=outcome,
        status="not estimable",
        link_scale=LinkScale(meaning=cause),
        response_scale=ResponseScale(kind="none", meaning="Nothing to translate."),
    )


def _left_out(reader: Reader) -> Iterator[Coefficient]:
    for each in reader.model.design.redundant:
        name, others = each.term.name, listed(term.name for term in each.given)
        cause = f"is determined by {others}" if others else "does not vary in the rows used"
        yield _without_estimate(name, name, f"{name} {cause}, so it was left out.")
    for name, factor in reader.coding.factors.items():
        for label in factor.empty_levels:
            yield _without_estimate(f"{name}[{label}]", name, f"No row used has {name} = {label}.")
