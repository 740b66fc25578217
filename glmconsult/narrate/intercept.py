"""The intercept: whom it describes, and whether such rows exist."""

from dataclasses import replace

import numpy as np

from glmconsult.estimands.averages import Setting
from glmconsult.estimands.contrast import Contrast
from glmconsult.inference.uncertain import numbers_of
from glmconsult.narrate.glosses import LINK_ROOM, RESPONSE_ROOM
from glmconsult.narrate.grammar import clauses, sentence
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import listed, parts, when
from glmconsult.report import Estimate, LinkScale, ResponseScale


def intercept(words: Wording, contrast: Contrast) -> tuple[LinkScale, ResponseScale]:
    results, coding, output = words.results, words.coding, contrast.output
    link = LinkScale(**numbers_of(replace(contrast.link, form="number")))
    if not results.has_means:
        meaning = "It only reflects how many cases and controls were sampled."
        nothing = ResponseScale(kind="none", meaning="Nothing to translate.", gloss="no meaning here")
        return replace(link, meaning=meaning, gloss="set by the sampling"), nothing
    vocabulary, baseline = words.vocabulary_of(contrast.equation), contrast.baseline
    subject, kind, mean = vocabulary.mean, vocabulary.mean_kind, contrast.baseline_mean()
    if mean is None:
        subject, kind, mean = (
            vocabulary.compared,
            vocabulary.noun,
            replace(contrast.size, form="number", p=None),
        )
    subject, whom = words.phrase(subject, output), _whom(words, baseline)
    whom += when(
        contrast.on_trend, f", on the straight trend over {listed(map(words.name, contrast.on_trend))}"
    )
    typical = when(results.averages.means.over_groups, "in a typical group")
    where = clauses(when(baseline, f"for rows with {whom}"), typical) or "over all rows"
    has_rows = np.all([each.values == each.reference for each in coding.factors.values()], axis=0).any()
    if outside := results.steps.outside(baseline):
        name, (low, high) = outside[0], coding.metrics[outside[0]].range
        span = f"{words.name(name)} runs from {words.shown(name, low)} to {words.shown(name, high)}"
        said = sentence(subject, f"extrapolated to {whom}", typical)
        said += f" No such row exists ({span}); --center moves zero into the data."
        edge = (
            f"starts at {words.cell(name, low)}"
            if baseline[name] < low
            else f"ends at {words.cell(name, high)}"
        )
        gloss = f"no such row: {words.label(name)} {edge}"
        gloss = gloss if len(gloss) < RESPONSE_ROOM else "no such row in the data"
        if mean.estimate == 0 and not results.is_linear:
            mean = Estimate()  # too small for a float, which is not zero
    else:
        said = sentence(
            where, f"{subject} {'are' if kind != vocabulary.mean_kind else 'is'} {parts(mean)[0]}"
        )
        said += when(not has_rows, " No row has that combination of levels.")
        gloss = (
            clauses(when(contrast.on_trend, "on the trend, not the curve"), typical)
            if has_rows
            else "no such row"
        )
    linear = sentence(f"{words.phrase(vocabulary.linear, output)} {where}")
    noun = vocabulary.noun if results.is_linear or vocabulary.reading.in_percent else kind.split()[-1]
    return (
        replace(link, meaning=linear, gloss=_gloss(words, baseline)),
        ResponseScale(**numbers_of(mean), kind=kind, meaning=said, noun=noun, gloss=gloss),
    )


def _whom(words: Wording, baseline: Setting) -> str:
    if len(baseline) <= 4:
        return words.setting(baseline)
    factors = when(words.coding.factors, "every factor at its reference")
    return clauses(
        factors,
        when(words.coding.metrics, f"every {when(factors, 'other ')}predictor at its zero"),
        by=" and ",
    )


def _gloss(words: Wording, baseline: Setting) -> str:
    factors = [name for name in baseline if name in words.coding.factors]
    levels = ", ".join(words.brief_level(name, baseline[name]) for name in factors)
    values = ", ".join(
        f"{words.label(n)} {words.cell(n, x)}" for n, x in baseline.items() if n not in factors
    )
    text = (
        clauses(when(levels and not values, "for"), levels, when(values, f"at {values}"), by=" ")
        or "all rows"
    )
    if len(text) <= LINK_ROOM:
        return text
    zero = "0" if not any(baseline[name] for name in words.coding.metrics) else "its origin"
    return f"all at {clauses(when(levels, 'reference'), when(values, zero), by=' or ')}"
