"""The note under each of the model's tables: what its numbers are, and over whom they are averaged."""

from collections.abc import Iterator

from glmconsult.narrate.grammar import sentence
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import exact, joined, listed, when
from glmconsult.report import Report


def cautions(words: Wording) -> Iterator[str]:
    """What any table of coefficients must say of how they are read."""
    yield words.phrase(words.vocabulary.note)
    if words.spec.zeros:
        yield "Neither part alone gives the overall mean."
        yield when(
            words.model.pdf.is_discrete, "The first part's mean is of a count that could still be zero."
        )


def captions(words: Wording, report: Report) -> dict[str, str]:
    spec, results = words.spec, words.results
    mean = words.each_mean() + when(spec.zeros, ", and its two parts")
    by = [name for name in (spec.frequency, spec.weights, spec.trials, spec.exposure) if name]
    rows = joined(
        "the rows used", when(by, f"(weighted by {listed(by)})"), when(words.over_groups, "and all groups")
    )
    has_others = len(results.predictors) > 1
    averaged = when(has_others or words.over_groups, f", averaged over {rows}")
    averaged += when(has_others, " with other predictors as observed")
    is_firth = results.fit.method == "firth"
    brackets = results.inference.describe_intervals() if is_firth else f"Brackets hold {words.interval_name}s"
    amounts = when(spec.zeros, " The amount is averaged over the rows above zero.")
    rope = when(spec.rope, f"The ROPE is ±{exact(spec.rope or 0)} on the link scale, for the step shown.")
    manner = amounts + when(is_firth, " These are Wald intervals, rough under separation.")
    is_apart = averaged and not results.is_linear and results.moves_one_way
    apart = when(is_apart, " Each scale is averaged on its own.")
    has_p = any(pair.p is not None for pair in report.pairwise)
    tukey = when(has_p, " Intervals and p allow for all the pairs (Tukey).")
    curves = " A curved predictor's test covers its whole curve, and the curve's only its bends."
    found = {
        "coefficients": joined(f"{brackets}.", *cautions(words), rope),
        "thresholds": "A row falls in the higher category when its unseen (latent) value passes the cut "
        "point.",
        "levels": f"With every row set to one level: {mean}{averaged}.{apart}{manner}",
        "effects": f"The difference in {mean} per step or from the reference, averaged over {rows}.{manner}",
        "pairwise": f"Differences in {mean}{averaged}.{tukey}",
        "simple_slopes": f"The slope of {mean} with every row set to one value, averaged over {rows}.",
        "cell_means": f"With every row set to one combination: {mean}, averaged over {rows}.",
        "tests": "Each term is tested after all the others that do not contain it (type II)."
        + when(any(term.has_bends for term in words.coding.terms), curves),
        "simple_effects": joined(*_simple_effects_note(words, report)),
    }
    if results.has_means:
        return found
    levels = "The numbers of cases and controls at each level give no probability."
    return found | {"levels": levels, "pairwise": f"Odds ratios between levels.{tukey}"}


def _simple_effects_note(words: Wording, report: Report) -> Iterator[str]:
    results, effects = words.results, report.simple_effects
    if results.has_means:
        mean = words.each_mean()
        others = when(results.predictors[2:], "other predictors as observed")
        yield sentence(f"differences in {mean}, with every row set to one value", others, words.over_groups)
        yield when(not results.is_linear, "The interaction is tested on the link scale.")
    else:
        yield "Odds ratios."
    yield when(results.fit.is_penalised, "Intervals are rough (Wald), except for a coefficient's own ratio.")
    counted = "trials" if words.spec.trials else "rows"
    has_more = any(each.rows and words.coding.factors[each.predictor].others[1:] for each in effects)
    yield when(has_more or words.spec.trials, f"n counts the {counted} of the two levels compared.")
