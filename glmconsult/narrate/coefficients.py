"""The translation table: each coefficient as a number and a sentence, on both scales."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from glmconsult.estimands.contrast import Contrast
from glmconsult.fitting.fit import moves_along
from glmconsult.inference.uncertain import mapped, numbers_of
from glmconsult.narrate.contrast import kind, on_link_scale, on_response_scale, per
from glmconsult.narrate.grammar import sentence
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import listed, parts, when
from glmconsult.report import Coefficient, Estimate, LinkScale, ResponseScale

NOTHING = ResponseScale(kind="none", meaning="Nothing to translate.")


def coefficients(words: Wording) -> list[Coefficient]:
    first = 1 if words.model.pdf.thresholds else 0
    found = [
        _coefficient(words, Contrast(words.results, place, equation))
        for equation in range(len(words.results.equations))
        for place in range(first, words.coding.width)
    ]
    return [*found, *_left_out(words)]


def _coefficient(words: Wording, contrast: Contrast) -> Coefficient:
    column, equation = contrast.column, words.results.equations[contrast.equation]
    spread = words.results.inference.raw.spread[contrast.place, contrast.equation]
    row = replace(
        _without_estimate(column.name, column.term.name), outcome=equation.outcome, part=equation.part
    )
    if contrast.link.estimate is None:
        subject = listed(map(words.subject, contrast.steps)) or "the baseline"
        if moves_along(spread, words.model.blind_spots):
            cause = f"No unique estimate for {subject}: no row has a combination of values that it needs."
            return replace(row, link_scale=LinkScale(meaning=cause))
        cause = f"No finite estimate for {subject}: some rows' outcome is given away (separation)."
        return replace(row, status="no finite estimate", link_scale=LinkScale(meaning=cause))
    if not contrast.place:
        link, response = _intercept(words, contrast)
        return replace(row, status="ok", link_scale=link, response_scale=response)
    link = LinkScale(**numbers_of(contrast.link), meaning=on_link_scale(words, contrast))
    if (rope := words.spec.rope) and not contrast.is_curved:
        link = replace(link, share_in_rope=float((np.abs(contrast.units * spread) < rope).mean()))
    response = ResponseScale(
        **numbers_of(contrast.size),
        kind=kind(words, contrast),
        step=contrast.units,
        per=per(words, contrast),
        meaning=on_response_scale(words, contrast),
    )
    return replace(row, status="ok", link_scale=link, response_scale=response)


def _intercept(words: Wording, contrast: Contrast) -> tuple[LinkScale, ResponseScale]:
    """Whom it describes, and whether such rows exist."""
    results, coding, output = words.results, words.coding, contrast.output
    baseline = {name: results.steps.zero(name) for name in coding.variables}
    if len(results.outputs) > 1:
        mean = results.means(results.averages.at([baseline]).mean)[0][output]
    else:
        mean = mapped(contrast.link, words.model.response_link.inverse, results.mean_form(output))
    whom = words.setting(baseline)
    if len(baseline) > 4:
        kinds = [when(coding.factors, "factor at its reference")]
        kinds += [when(coding.metrics, f"{when(coding.factors, 'other ')}predictor at its zero")]
        whom = listed(f"every {each}" for each in kinds if each)
    scope = [when(baseline, f"for rows with {whom}"), when(words.model.grouping.terms, "in a typical group")]
    where = ", ".join(filter(None, scope)) or "over all rows"
    if outside := results.steps.outside(baseline):
        low, high = (words.shown(outside[0], end) for end in coding.metrics[outside[0]].range)
        said = sentence(f"{words.mean(output)}, extrapolated to {whom}")
        said += f" No such row exists ({words.name(outside[0])} runs from {low} to {high})"
        said += "; --center moves zero into the data."
        if mean.estimate == 0 and not results.is_linear:
            mean = Estimate()  # too small for a float, which is not zero
    else:
        has_rows = np.all([f.values == f.reference for f in coding.factors.values()], axis=0).any()
        said = sentence(f"{where}, {words.mean(output)} is {parts(mean)[0]}")
        said += when(not has_rows, " No row has that combination of levels.")
    linear = sentence(f"{words.phrase(words.vocabulary.linear, output)} {where}")
    return (
        LinkScale(**numbers_of(replace(contrast.link, form="number")), meaning=linear),
        ResponseScale(**numbers_of(mean), kind=words.vocabulary.mean_kind, meaning=said),
    )


def _without_estimate(name: str, term: str, cause: str = "") -> Coefficient:
    link = LinkScale(meaning=cause)
    return Coefficient(
        name=name, term=term, outcome=None, status="not estimable", link_scale=link, response_scale=NOTHING
    )


def _left_out(words: Wording) -> Iterator[Coefficient]:
    for each in words.model.design.redundant:
        name, others = each.term.name, listed(term.name for term in each.given)
        cause = f"is determined by {others}" if others else "does not vary in the rows used"
        yield _without_estimate(name, name, f"{name} {cause}, so it was left out.")
    for name, factor in words.coding.factors.items():
        for label in factor.empty_levels:
            yield _without_estimate(f"{name}[{label}]", name, f"No row used has {name} = {label}.")
