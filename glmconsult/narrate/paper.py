"""What a whole report holds beyond the screen: the further tables, and what a manuscript needs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from glmconsult.checks.judge import Judgement
from glmconsult.estimands import effect_sizes as sizes
from glmconsult.estimands.classical import Classical
from glmconsult.estimands.description import Describer
from glmconsult.estimands.interactions import cell_means
from glmconsult.estimands.results import Results
from glmconsult.estimands.unadjusted import unadjusted
from glmconsult.narrate import estimates
from glmconsult.narrate.coefficients import coefficients
from glmconsult.narrate.grammar import clauses
from glmconsult.narrate.groups import groups
from glmconsult.narrate.journal import paragraph
from glmconsult.narrate.labels import group_of
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import joined, listed, when
from glmconsult.report import Coefficient, Described, Description, EffectSize, Report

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
        fit=estimates.fit(words),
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
    results = words.results
    is_additive = all(len(term.atoms) == 1 and term.atoms[0].is_plain for term in words.coding.terms[1:])
    return replace(
        report,
        effects=estimates.effects(words),
        effects_repeat_coefficients=is_additive and results.is_linear,
        simple_slopes=list(estimates.slopes_by_moderator(words)),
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
    for name, alone in crude.items():
        if moderators := listed(map(words.name, words.results.steps.moderators(name))):
            yield f"The unadjusted estimate for {words.name(name)} is over all values of {moderators}."
        if alone.inference.se != words.results.inference.se or alone.fit.method != words.results.fit.method:
            yield f"With {words.name(name)} alone: {alone.inference.describe_intervals()}."


def _sizes_note(words: Wording, found: Sequence[EffectSize]) -> Iterator[str]:
    names, pooled = {each.name for each in found}, when(words.coding.factors, ", pooled within the levels")
    yield when(sizes.D in names, f"Cohen's d is the difference in SDs of {words.predicted}{pooled}.")
    yield from (note for name, note in SIZE_NOTES.items() if name in names)
