"""A coefficient's meaning in the few words that fit under its number."""

from collections.abc import Sequence

from glmconsult.estimands.contrast import Contrast
from glmconsult.narrate.contrast import own_value, per, per_unit
from glmconsult.narrate.grammar import LARGEST_PERCENT_RATIO, clauses, percent
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import distinct, joined, when

LINK_ROOM, RESPONSE_ROOM = 26, 36
PART_TAGS: dict[str | None, str] = {"any": "any", "amount": "if any"}


def condition(words: Wording, contrast: Contrast) -> str:
    return when(
        contrast.given, words.briefly_where(contrast.given) + when(contrast.on_trend, " on its trend")
    )


def beyond(words: Wording, contrast: Contrast) -> str:
    return when(words.results.steps.outside(contrast.given), "outside the data")


def on_link_scale(words: Wording, contrast: Contrast) -> str:
    step, atoms = contrast.steps[0], words.coding.metric_atoms(contrast.column.term)
    if contrast.group_mean:
        text = "between minus within"
    elif contrast.is_trend:
        text = f"overall trend, {per_unit(words, atoms[0], short=True)}"
    elif any(words.results.steps.can_turn(atom.column) for atom in atoms):
        text = "one part of a curve"
    elif contrast.steps[1:]:
        text = f"change in the {'slope' if atoms else 'difference'}"
    elif atoms:
        text = per_unit(words, atoms[0], short=True)
    else:
        level, base = (words.brief(step.column, end) for end in (step.after, step.before))
        text = f"{level} minus {base}" if len(f"{level} minus {base}") <= LINK_ROOM else f"minus {base}"
        if not words.results.is_linear and (own := own_value(words, contrast)):
            text += f"; {level if len(level) < 8 else 'itself'} is {own}"
    return clauses(text, condition(words, contrast))


def noun(words: Wording, contrast: Contrast) -> str:
    if contrast.is_trend:
        return "trend"
    if contrast.steps[1:]:
        return "ratio" if words.results.is_ratio else "gap"
    return words.vocabulary_of(contrast.equation).noun


def on_response_scale(words: Wording, contrast: Contrast, means: Sequence[float]) -> str:
    step, size, results = contrast.steps[0], contrast.size, words.results
    steps = when(step.kind != "values" or not means, per(words, contrast) or "")
    if mean := contrast.group_mean:
        return f"{steps}, added between groups of {mean.group}"
    if contrast.steps[1:]:
        ends, _, both = contrast.sides
        if any(each.estimate is None for each in both):
            return steps
        values = distinct([each.estimate for each in both], both[0].form)
        before, after = (when(results.is_ratio, "×") + value for value in values)
        return joined(steps, words.pair(ends, before, after, short=True), by=": ")
    if contrast.is_trend:
        return f"{steps}, through the curve"
    if means:
        output = results.outputs[contrast.output]
        of = output.outcome if words.model.pdf.thresholds else PART_TAGS.get(output.part)
        with_gap = results.is_linear and bool(size.direction)
        before, after = words.means(means, contrast.output, with_gap, short=True)
        pair = words.pair(step, before, after, short=True)
        # The row's label names the level, and the link scale names the reference.
        pair = f"{after} against {before}" if step.kind == "levels" and len(pair) > RESPONSE_ROOM else pair
        return joined(clauses(steps, of or ""), pair, by=": ")
    if not results.has_means and step.kind == "levels" and not contrast.given:
        seen = results.observed(step.column)
        counts = [(seen.events[int(end), 0], seen.sizes[int(end), 0]) for end in (step.after, step.before)]
        return "cases/controls " + " against ".join(f"{yes:,.0f}/{n - yes:,.0f}" for yes, n in counts)
    if steps and size.form == "ratio" and size.estimate and size.estimate < LARGEST_PERCENT_RATIO:
        steps = joined(steps, f"{'+' if size.estimate > 1 else '-'}{percent(size.estimate)}", by=": ")
    return joined(steps, beyond(words, contrast), by="; ")
