"""The sentences of the lesser tables: average effects, simple slopes, and measures of fit."""

from collections.abc import Iterator
from dataclasses import replace

from glmconsult.estimands.effects import Change, changes, coefficient_disagrees
from glmconsult.estimands.fit_measures import CORRELATION, MCFADDEN, R_SQUARED, fit_measures
from glmconsult.estimands.interactions import simple_slopes
from glmconsult.inference.uncertain import numbers_of
from glmconsult.narrate.grammar import capitalised, comparison, sentence
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import interval, number, when
from glmconsult.report import Effect, FitMeasures, SimpleSlope


def effects(words: Wording) -> list[Effect]:
    return [
        _effect(words, each) for name in words.results.predictors for each in changes(words.results, name)
    ]


def _effect(words: Wording, change: Change) -> Effect:
    results, step, mean = words.results, change.step, words.mean(change.output)
    factor, output = words.coding.factors.get(step.column), results.outputs[change.output]
    scope = "averaged over the rows" + when(words.over_groups, " and over all groups")
    said = comparison(mean, words.versus(step), change.per_step)
    if results.steps.can_turn(step.column):
        slope = f"{interval(change.per_step)} {words.per(step)}"
        said = f"the slope of {mean} over {words.name(step.column)} is {slope}"
        said += "; along a curve the slope varies, so that average hides the shape"
    elif coefficient_disagrees(results, change):
        said = f"the difference in {mean} for {words.subject(step)} is {interval(change.per_step)}"
        said += "; that interval is approximate, so judge the direction by the coefficient"
    return Effect(
        **numbers_of(change.per_unit),
        predictor=step.column,
        level=factor.labels[int(step.after)] if factor else None,
        outcome=output.outcome,
        part=output.part,
        step=step.size,
        per=words.per(step),
        per_step=change.per_step,
        ratio=change.ratio,
        meaning=sentence(scope, when(results.has_others(step.column), "other predictors as observed"), said),
    )


def slopes_by_moderator(words: Wording) -> Iterator[SimpleSlope]:
    for slope in simple_slopes(words.results):
        yield replace(slope, per=words.per(words.results.steps.by_amount(slope.predictor)) or "")


def fit(words: Wording) -> FitMeasures:
    measures, said = fit_measures(words.results), []
    if (name := measures.r_squared_name) and (value := measures.r_squared) is not None:
        readings = {
            MCFADDEN: "0 is no better than no predictors; it runs well below an ordinary R²",
            R_SQUARED: f"the predictors account for {number(value, 'share')} of the variance of "
            f"{words.predicted}",
            CORRELATION: f"how closely {words.predicted} follows what the predictors alone give, from 0 to 1",
        }
        said.append(
            f"{capitalised(name)} = {number(value, resolution=max(1 - value, 1e-4))}: {readings[name]}."
        )
    if measures.auc is not None:
        reading = "how often the model ranks an event above a non-event (0.5 is chance)"
        said.append(f"AUC = {number(measures.auc)}: {reading}.")
    if measures.aic is not None:
        aic, bic = (number(each, resolution=0.1) for each in (measures.aic, measures.bic))
        said.append(
            f"AIC {aic} and BIC {bic} (lower is better) compare models of {words.predicted} on these rows."
        )
    return replace(measures, meaning=" ".join(said))
