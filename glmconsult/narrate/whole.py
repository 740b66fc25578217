"""What a whole report holds beyond the screen: average effects, fit, and a manuscript's tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from glmconsult.checks.judge import Judgement
from glmconsult.estimands import effect_sizes as sizes
from glmconsult.estimands.classical import Classical
from glmconsult.estimands.description import Describer
from glmconsult.estimands.effects import Change, changes, coefficient_disagrees
from glmconsult.estimands.fit_measures import CORRELATION, MCFADDEN, R_SQUARED, fit_measures
from glmconsult.estimands.interactions import cell_means, simple_slopes
from glmconsult.estimands.results import Results, unadjusted
from glmconsult.inference.uncertain import numbers_of
from glmconsult.narrate.captions import cautions
from glmconsult.narrate.coefficients import coefficients
from glmconsult.narrate.grammar import capitalised, clauses, comparison, sentence
from glmconsult.narrate.groups import groups
from glmconsult.narrate.journal import paragraph
from glmconsult.narrate.labels import group_of
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import interval, joined, listed, number, when
from glmconsult.report import (
    Coefficient,
    Described,
    Description,
    Effect,
    EffectSize,
    FitMeasures,
    Report,
)

SIZE_NOTES = {
    sizes.D_Z: "d_z is the mean difference in SDs of the differences.",
    sizes.PARTIAL_R: "A partial r holds the other predictors equal.",
    sizes.RISK_DIFFERENCE: "Risk differences and ratios compare average probabilities with the reference "
    "level's.",
    sizes.MARGINAL_ODDS_RATIO: "So does a marginal odds ratio.",
    sizes.NUMBER_NEEDED: "The number needed to treat is one over the risk difference, for benefit or for "
    "harm. It means something only where the level was assigned, as in a trial.",
}


def whole(words: Wording, report: Report, judgement: Judgement, classical: Sequence[Classical]) -> Report:
    results, asked = words.results, words.results.asked
    crude = {name: alone for name in asked if (alone := unadjusted(judgement, name))}
    by = results.coding.variables[asked[0]] if asked else None
    describer = Describer(results, by if results.has_means else words.model.sample.outcome)
    report = replace(
        _with_averages(words, report) if results.has_means else report,
        fit=_fit(words),
        groups=groups(words),
        description=(table := _labelled(words, describer)),
        unadjusted=[each for name, alone in crude.items() for each in _unadjusted(alone, name)],
        effect_sizes=list(_effect_sizes(results, classical, crude)),
    )
    notes = {
        "description": joined(*_description_note(words, describer, table)),
        "unadjusted": joined(*_unadjusted_note(words, crude)),
        "effect_sizes": joined(*_sizes_note(words, report.effect_sizes)),
    }
    said = paragraph(words, report, classical, judgement.deciding)
    return replace(report, captions={**report.captions, **notes}, results=said)


def _with_averages(words: Wording, report: Report) -> Report:
    def per(name: str) -> str:
        return words.per(results.steps.by_amount(name)) or ""

    results = words.results
    is_additive = all(len(term.atoms) == 1 and term.atoms[0].is_plain for term in words.coding.terms[1:])
    return replace(
        report,
        effects=[_effect(words, each) for name in results.predictors for each in changes(results, name)],
        effects_repeat_coefficients=is_additive and results.is_linear,
        simple_slopes=[replace(each, per=per(each.predictor)) for each in simple_slopes(results)],
        cell_means=list(cell_means(results)),
    )


def _unadjusted(alone: Results, name: str) -> Iterator[Coefficient]:
    own = {term.name for term in alone.coding.terms_with(name)}
    return (each for each in coefficients(Wording(alone)) if each.term in own)


def _effect_sizes(
    results: Results, classical: Sequence[Classical], crude: Mapping[str, Results]
) -> Iterator[EffectSize]:
    of_tests = [each.size for each in classical if each.size]
    told = {each.name for each in of_tests}
    for name in results.asked:
        yield from (each for each in sizes.effect_sizes(results, name) if each.name not in told)
        if name in crude and results.is_event:
            for each in sizes.effect_sizes(crude[name], name):
                if each.name in (sizes.RISK_DIFFERENCE, sizes.RISK_RATIO):
                    yield replace(each, name=f"unadjusted {each.name}")
    yield from of_tests


def _labelled(words: Wording, describer: Describer) -> Description:
    def label(entry: Described) -> str:
        numbers = getattr(describer.variables[entry.variable], "numbers", None)
        dated = f"{numbers.unit} since {numbers.origin}" if numbers and numbers.origin else ""
        is_of_rows = describer.units and entry.variable not in describer.units.constants
        note = clauses(dated, when(is_of_rows, "all rows"))
        return words.label(entry.variable) + when(note, f" ({note})")

    found = describer.description()
    return replace(
        found,
        by=found.by and words.label(found.by),
        entries=[replace(entry, label=label(entry)) for entry in found.entries],
    )


def _description_note(words: Wording, describer: Describer, table: Description) -> Iterator[str]:
    spec = words.spec
    if describer.units:
        yield f"Each {group_of(words.name(describer.units.name))} counts once in a column."
        yield f"What varies within one is described over all {len(words.model.rows):,} rows."
    yield when(spec.trials, "Each trial counts once.")
    yield when(spec.weights, f"Counts are unweighted, and all else is weighted by {spec.weights}.")
    if any(entry.kind == "missing" for entry in table.entries):
        left_out = "Rows with a missing value were left out, and count only as missing."
        yield "Only observed values are described." if spec.impute else left_out
    if any(entry.standardised_difference is not None for entry in table.entries):
        largest = when(describer.groups > 2, ", and the largest between any two groups")
        yield f"Standardised differences are in SDs, without their sign{largest}."


def _unadjusted_note(words: Wording, crude: Mapping[str, Results]) -> Iterator[str]:
    adjusted = "Adjusted estimates allow" if crude else "Each estimate allows"
    yield when(words.results.predictors[1:], f"{adjusted} for the other predictors in the table.")
    yield when(crude, "Unadjusted ones come from the same rows.")
    yield from cautions(words)
    for name, alone in crude.items():
        if moderators := listed(map(words.name, words.results.steps.moderators(name))):
            yield f"The unadjusted estimate for {words.name(name)} is over all values of {moderators}."
        if alone.inference.se != words.results.inference.se or alone.fit.method != words.results.fit.method:
            yield f"With {words.name(name)} alone: {alone.inference.describe_intervals()}."


def _sizes_note(words: Wording, found: Sequence[EffectSize]) -> Iterator[str]:
    names, pooled = {each.name for each in found}, when(words.coding.factors, ", pooled within the levels")
    yield when(sizes.D in names, f"Cohen's d is the difference in SDs of {words.predicted}{pooled}.")
    yield from (note for name, note in SIZE_NOTES.items() if name in names)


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


def _fit(words: Wording) -> FitMeasures:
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
