"""The rules that put one coefficient into words."""

import math

from glmconsult.design.terms import Atom
from glmconsult.estimands.contrast import Contrast
from glmconsult.estimands.groups import is_within
from glmconsult.narrate.grammar import comparison, sentence
from glmconsult.narrate.landmarks import turning_point
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import distinct, listed, number, parts, when

MISLEADING = 1.15  # an odds ratio this many times its risk ratio, or the reverse, gets it beside it


def kind(words: Wording, contrast: Contrast) -> str:
    if len(contrast.steps) == 1:
        return words.vocabulary.kind
    return "ratio of ratios" if words.results.is_ratio else "difference of differences"


def per(words: Wording, contrast: Contrast) -> str | None:
    steps = list(filter(None, map(words.per, contrast.steps)))
    if len(steps) < 2:
        return "".join(steps) or None
    if set(steps) == {"per unit"}:
        return "per unit of each"
    return f"per {' × '.join(step.removeprefix('per ') for step in steps)}"


def _condition(words: Wording, contrast: Contrast) -> str:
    return when(contrast.given, f"where {words.setting(contrast.given, flagged=True)}")


def _scoped(words: Wording, contrast: Contrast, text: str) -> str:
    """Opens a claim with the rows that it compares."""
    clauses = [_condition(words, contrast)]
    if groups := listed(words.name(term.name) for term in words.model.grouping.terms):
        within = any(is_within(words.results, name) for name in contrast.column.term.columns)
        clauses.append(f"within one {groups}" if within else f"between otherwise similar groups of {groups}")
    return ", ".join(filter(None, [*clauses, when(contrast.has_others, "other predictors equal"), text]))


def on_link_scale(words: Wording, contrast: Contrast) -> str:
    linear, by_column = words.phrase(words.vocabulary.linear, contrast.output), words.results.steps.atoms
    atoms = words.coding.metric_atoms(contrast.column.term)
    if curves := [atom.column for atom in atoms if len(by_column[atom.column]) > 1]:
        name = words.name(curves[0])
        partners = listed(atom.written(name) for atom in by_column[curves[0]])
        return f"One part of the curve of {linear} over {name}: {partners} cannot move alone."
    first, *rest = [
        *(_per_unit(words, atom) for atom in atoms),
        *(f"for {words.subject(step)}" for step in contrast.steps[len(atoms) :]),
    ]
    text = when(rest, f"what is added, {listed(rest)}, to ") + f"the difference in {linear} {first}"
    clauses = (text, _condition(words, contrast), when(contrast.has_others, "other predictors equal"))
    return sentence(", ".join(filter(None, clauses))) + _own_value(words, contrast)


def _per_unit(words: Wording, atom: Atom) -> str:
    unit = words.coding.metrics[atom.column].numbers.unit if atom.is_plain else None
    return f"per {(unit or 'unit').removesuffix('s')} of {atom.written(words.name(atom.column))}"


def _own_value(words: Wording, contrast: Contrast) -> str:
    """With a single factor, the intercept plus a coefficient is that level's own linear predictor."""
    coding, baseline = words.coding, words.results.inference.coefficients[0][contrast.equation].estimate
    if coding.metrics or len(coding.factors) > 1 or words.model.pdf.thresholds or baseline is None:
        return ""
    (step,), own = contrast.steps, number(round(baseline + (contrast.link.estimate or 0), 12))
    return f" Added to the intercept, it gives {own} for {words.level(step.column, step.after)}."


def on_response_scale(words: Wording, contrast: Contrast) -> str:
    said = [sentence(claim(words, contrast))]
    if len(contrast.steps) == 1:
        said += [_two_predictions(words, contrast), turning_point(words, contrast)]
    return " ".join(filter(None, said))


def claim(words: Wording, contrast: Contrast, interval: str = "") -> str:
    """The comparison and the rows that it holds for. Naming the `interval` quotes it too."""
    if len(contrast.steps) > 1:
        return _scoped(words, contrast, _of_product(words, contrast, interval))
    subject, versus = words.phrase(words.vocabulary.compared, contrast.output), words.versus(*contrast.steps)
    return _scoped(
        words, contrast, comparison(subject, versus, contrast.size, words.vocabulary.reading, interval)
    )


def _of_product(words: Wording, contrast: Contrast, interval: str) -> str:
    """The two slopes or differences that a product term sets apart, then the gap between them."""
    (*focal, last), size, vocabulary, gap = (
        contrast.steps,
        contrast.size,
        words.vocabulary,
        kind(words, contrast),
    )
    inner = gap if focal[1:] else "ratio" if words.results.is_ratio else "difference"
    subject = when(len(focal) == 1, vocabulary.ratio) or f"the {inner} in {vocabulary.compared}"
    subject = f"{words.phrase(subject, contrast.output)} for {listed(map(words.subject, focal))}"
    ends, also, both = contrast.sides()
    pair = words.pair(ends, *distinct([each.estimate for each in both], both[0].form))
    pair += when(also, f" (where {words.setting(also)})")
    (value, low, high), step = parts(size), when(last.kind != "levels", f" for {words.subject(last)}")
    is_known = all(each.estimate is not None for each in both)
    if size.direction and is_known:
        return (
            f"{subject} is {pair}: a {gap} of {value}{step}{when(interval, f' ({interval} {low} to {high})')}"
        )
    text = (
        f"{when(not size.direction, 'it is unclear whether ')}{subject} depends on {words.name(last.column)}"
    )
    text += f": the {gap}{step} could be from {low} to {high}"
    return text + when(is_known, f". It is estimated at {pair}")


def _two_predictions(words: Wording, contrast: Contrast) -> str:
    """Two average predictions give the comparison a size that a reader can feel."""
    results, size, means = words.results, contrast.size, contrast.two_means()
    if not means or size.estimate is None:
        return ""
    noun = words.phrase("{mean_kind}" + when(words.model.pdf.categories, " of {outcome}"), contrast.output)
    if contrast.has_others:
        noun = f"{'average' if results.is_event or words.model.pdf.categories else 'adjusted'} {noun}"
    elif not size.direction:
        noun = f"estimated {noun}"
    text = (
        f"the {noun} is {words.pair(contrast.steps[0], *distinct(means, results.mean_form(contrast.output)))}"
    )
    risk = means[1] / means[0] if min(means) > 0 else math.nan
    if results.is_event and results.is_ratio:
        misleads = max(size.estimate / risk, risk / (size.estimate or 1)) > MISLEADING
        text += when(misleads, f", a risk ratio of {number(risk, 'ratio')}")
    elif results.equations[contrast.equation].outcome is not None and (risk - 1) * size.direction < 0:
        way, others = ("higher", "lose") if risk > 1 else ("lower", "gain")
        text += f": {way} despite those odds, because other categories {others} more"
    return sentence(when(words.model.grouping.terms, "in a typical group, ") + text)
