"""The rules that put one coefficient into sentences."""

import math
from collections.abc import Sequence

from glmconsult.design.terms import Atom
from glmconsult.estimands.contrast import Contrast
from glmconsult.estimands.steps import Step
from glmconsult.narrate import curves
from glmconsult.narrate.grammar import comparison, sentence, unless_clear, with_article
from glmconsult.narrate.wording import OTHERS_EQUAL, Wording
from glmconsult.numerals import distinct, interval, joined, listed, number, parts, when

MISLEADING = 1.15  # an odds ratio this many times its risk ratio, or the reverse, gets it beside it


def kind(words: Wording, contrast: Contrast) -> str:
    if len(contrast.steps) == 1:
        return words.vocabulary_of(contrast.equation).kind
    return "ratio of ratios" if words.results.is_ratio else "difference of differences"


def per(words: Wording, contrast: Contrast) -> str | None:
    steps = list(filter(None, map(words.per, contrast.steps)))
    if not steps[1:]:
        return "".join(steps) or None
    if contrast.is_curved:
        return ", ".join(f"{words.label(s.column)} {text}" for s in contrast.steps if (text := words.per(s)))
    if set(steps) == {"per unit"}:
        return "per unit of each"
    return f"per {' × '.join(step.removeprefix('per ') for step in steps)}"


def _condition(words: Wording, contrast: Contrast) -> str:
    setting = words.setting(contrast.given, flagged=True)
    return when(setting, joined("where", setting, words.on_trend(contrast.on_trend)))


def on_link_scale(words: Wording, contrast: Contrast) -> str:
    linear = words.phrase(words.vocabulary_of(contrast.equation).linear, contrast.output)
    atoms, by_column = words.coding.metric_atoms(contrast.column.term), words.results.steps.atoms
    if mean := contrast.group_mean:
        source = words.term_name(mean.source.term)
        return f"The slope of {linear} on {source} between groups of {mean.group}, minus that within them."
    if contrast.is_trend:
        text = f"the overall trend in {linear} {per_unit(words, atoms[0])}, to which the curve adds its bends"
        return sentence(text, _condition(words, contrast))
    if curved := [atom.column for atom in atoms if len(by_column[atom.column]) > 1]:
        name = words.name(curved[0])
        partners = listed(atom.written(name) for atom in by_column[curved[0]])
        return f"One part of the curve of {linear} over {name}: {partners} cannot move alone."
    first, *rest = [
        *(per_unit(words, atom) for atom in atoms),
        *(f"for {words.subject(step)}" for step in contrast.steps[len(atoms) :]),
    ]
    text = when(rest, f"what is added, {listed(rest)}, to ") + f"the difference in {linear} {first}"
    if own := own_value(words, contrast):
        level = words.level(contrast.steps[0].column, contrast.steps[0].after)
        return f"{sentence(text)} Added to the intercept, it gives {own} for {level}."
    return sentence(text, _condition(words, contrast))


def per_unit(words: Wording, atom: Atom, short: bool = False) -> str:
    unit = words.coding.metrics[atom.column].numbers.unit if atom.is_plain else None
    of = atom.written(words.name(atom.column))
    if short:
        of = when(atom.transform, f"the {atom.transform}")
    return f"per {(unit or 'unit').removesuffix('s')}{when(of, f' of {of}')}"


def own_value(words: Wording, contrast: Contrast) -> str:
    """With a single factor, the intercept plus a coefficient is that level's own linear predictor."""
    coding, baseline = words.coding, words.results.inference.coefficients[0][contrast.equation].estimate
    if coding.metrics or len(coding.factors) > 1 or baseline is None:
        return ""
    has_baseline = words.results.has_means and not words.model.pdf.thresholds
    return when(has_baseline, number(round(baseline + (contrast.link.estimate or 0), 12)))


def on_response_scale(words: Wording, contrast: Contrast, means: Sequence[float]) -> str:
    if mean := contrast.group_mean:
        alike = f"between rows alike in {words.term_name(mean.source.term)}"
        return sentence(f"{alike} but in different groups of {mean.group}", claim(words, contrast))
    term, alike = contrast.column.term, when(contrast.has_others, OTHERS_EQUAL)
    said = [sentence(_condition(words, contrast), words.within(*term.columns), alike, claim(words, contrast))]
    if means and contrast.size.estimate is not None:
        said.append(_two_predictions(words, contrast, means))
    if contrast.closes_a_curve:
        said.append(sentence(curves.described(words, curves.shapes(words, term, contrast.equation))))
    return " ".join(said)


def claim(words: Wording, contrast: Contrast, quoted: bool = False) -> str:
    """The comparison as a clause, with its interval if `quoted`."""
    vocabulary, name = words.vocabulary_of(contrast.equation), when(quoted, words.interval_name)
    subject = words.compared(contrast.equation)
    if contrast.is_trend:
        line = f"the straight part of the curve of {subject} over {words.name(contrast.steps[0].column)}"
        size = f"{vocabulary.kind if vocabulary.ratio else 'slope'} of {interval(contrast.size)}"
        return f"{line} has {with_article(size)} {per(words, contrast)}: an overall trend, not its shape"
    if len(contrast.steps) > 1:
        return _of_product(words, contrast, name)
    return comparison(subject, words.versus(*contrast.steps), contrast.size, vocabulary.manner, name)


def _relation(words: Wording, steps: Sequence[Step], equation: int) -> str:
    """Such as "the odds ratio of y = yes for each extra unit of x"."""
    *own, last = map(words.subject, steps)
    text = f"{words.measure(equation)} for {listed(own) or last}"
    return (
        f"the {'ratio' if words.results.is_ratio else 'difference'}, for {last}, of {text}" if own else text
    )


def _of_product(words: Wording, contrast: Contrast, interval_name: str) -> str:
    """The two slopes or differences that a product term sets apart, then the gap between them."""
    (*focal, last), size, gap = contrast.steps, contrast.size, kind(words, contrast)
    subject, (ends, also, both) = _relation(words, focal, contrast.equation), contrast.sides
    pair = words.pair(ends, *distinct([each.estimate for each in both], both[0].form))
    pair += when(also, f" (where {words.setting(also)})")
    (value, low, high), step = parts(size), when(last.kind != "levels", f" for {words.subject(last)}")
    is_known = all(each.estimate is not None for each in both)
    if size.direction and is_known:
        quoted = when(interval_name, f" ({interval_name} {low} to {high})")
        return f"{subject} is {pair}: a {gap} of {value}{step}{quoted}"
    # One product term compares two levels, and cannot speak for a factor's others.
    between = (
        f"differs between {words.value(last.column, last.after)} and {words.shown(last.column, last.before)}"
    )
    depends = between if last.kind == "levels" else f"depends on {words.name(last.column)}"
    text = unless_clear(size.direction, f"{subject} {depends}")
    text += f": the {gap}{step} could be from {low} to {high}"
    return text + when(is_known, f". It is estimated at {pair}")


def _two_predictions(words: Wording, contrast: Contrast, means: Sequence[float]) -> str:
    """Two average predictions give the comparison a size that a reader can feel."""
    results, size, output = words.results, contrast.size, contrast.output
    noun = words.phrase("{mean_kind}" + when(words.model.pdf.categories, " of {outcome}"), output)
    if contrast.has_others:
        noun = f"{'average' if results.is_event or words.model.pdf.categories else 'adjusted'} {noun}"
    elif not size.direction:
        noun = f"estimated {noun}"
    subject = words.mean(output) if results.outputs[output].part else f"the {noun}"
    shown = words.means(means, output, with_gap=results.is_linear and bool(size.direction))
    text = f"{subject} is {words.pair(contrast.steps[0], *shown)}"
    risk, ratio = means[1] / means[0] if min(means) > 0 else math.nan, size.estimate or 1
    if results.is_event and results.is_ratio:
        misleads = max(ratio / risk, risk / ratio) > MISLEADING
        text += when(misleads, f", a risk ratio of {number(risk, 'ratio')}")
    elif results.equations[contrast.equation].outcome is not None and (risk - 1) * size.direction < 0:
        way, others = ("higher", "lose") if risk > 1 else ("lower", "gain")
        text += f": {way} despite those odds, because other categories {others} more"
    return sentence(words.over_groups, text)
