"""The intercept: whom it describes, and whether such rows exist."""

from dataclasses import replace

import numpy as np

from glmconsult.estimands.averages import Setting
from glmconsult.estimands.contrast import Contrast
from glmconsult.inference.uncertain import numbers_of
from glmconsult.narrate.glosses import LINK_ROOM, RESPONSE_ROOM
from glmconsult.narrate.grammar import clauses, sentence
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import joined, parts, when
from glmconsult.report import Estimate, LinkScale, ResponseScale

NO_SUCH_ROW = "no such row in the data"


def intercept(words: Wording, contrast: Contrast) -> tuple[LinkScale, ResponseScale]:
    results, link = words.results, LinkScale(**numbers_of(replace(contrast.link, form="number")))
    if not results.has_means:
        meaning = "It only reflects how many cases and controls were sampled."
        nothing = ResponseScale(kind="none", meaning="Nothing to translate.", gloss="no meaning here")
        return replace(link, meaning=meaning, gloss="set by the sampling"), nothing
    vocabulary, baseline = words.vocabulary_of(contrast.equation), results.baseline
    subject, kind, verb = vocabulary.mean, vocabulary.mean_kind, "is"
    noun = "proportion" if results.mean_form(contrast.output) == "share" else vocabulary.noun
    noun = "probability" if results.is_counted(contrast.output) else noun
    if (mean := contrast.baseline_mean()) is None:
        subject, kind, noun, verb = vocabulary.compared, "odds", "odds", "are"
        mean = replace(contrast.size, form="number", p=None, probability_of_direction=None)
    trends = words.on_trend(contrast.on_trend)
    subject, whom = words.phrase(subject, contrast.output), clauses(_whom(words, baseline), trends)
    typical = when(words.over_groups, "in a typical group")
    where = clauses(when(baseline, f"for rows with {whom}"), typical) or words.over_rows
    said = sentence(where, f"{subject} {verb} {parts(mean)[0]}")
    gloss = clauses(when(trends, "on the trend, not the curve"), typical)
    if outside := results.steps.outside(baseline):
        fact, gloss = _beyond(words, outside[0], baseline[outside[0]])
        said = f"{sentence(subject, f'extrapolated to {whom}', typical)} {fact}"
        if mean.estimate == 0 and not results.is_linear:
            mean = Estimate()  # too small for a float, which is not zero
    elif not np.all([each.values == each.reference for each in words.coding.factors.values()], axis=0).any():
        said, gloss = f"{said} No row has that combination of levels.", NO_SUCH_ROW
    linear = sentence(f"{words.phrase(vocabulary.linear, contrast.output)} {where}")
    return (
        replace(link, meaning=linear, gloss=_gloss(words, baseline)),
        ResponseScale(**numbers_of(mean), kind=kind, meaning=said, noun=noun, gloss=gloss),
    )


def _beyond(words: Wording, name: str, value: float) -> tuple[str, str]:
    """A sentence and a gloss for a value that the data do not reach."""
    span = words.coding.metrics[name].range
    low, high = (words.cell(name, end) for end in span)
    fact = f"No such row exists ({words.name(name)} runs from {low} to {high})"
    gloss = f"no such row: {words.label(name)} {f'starts at {low}' if value < span[0] else f'ends at {high}'}"
    return f"{fact}; --center moves zero into the data.", gloss if len(gloss) < RESPONSE_ROOM else NO_SUCH_ROW


def _whom(words: Wording, baseline: Setting) -> str:
    if len(baseline) <= 4:
        return words.setting(baseline)
    factors = when(words.coding.factors, "every factor at its reference")
    metrics = when(words.coding.metrics, f"every {when(factors, 'other ')}predictor at its zero")
    return joined(factors, metrics, by=" and ")


def _gloss(words: Wording, baseline: Setting) -> str:
    factors = [name for name in baseline if name in words.coding.factors]
    levels = ", ".join(words.brief_level(name, baseline[name]) for name in factors)
    values = clauses(
        *(f"{words.label(n)} {words.cell(n, x)}" for n, x in baseline.items() if n not in factors)
    )
    text = joined(levels, f"at {values}") if values else f"for {levels}" if levels else words.all_rows
    if len(text) <= LINK_ROOM:
        return text
    zero = "0" if not any(baseline[name] for name in words.coding.metrics) else "its origin"
    return f"all at {joined(when(levels, 'reference'), when(values, zero), by=' or ')}"
