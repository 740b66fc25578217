"""The rules that put one coefficient into words."""

import math

from glmconsult.design.terms import Atom, Term
from glmconsult.estimands.contrast import Contrast
from glmconsult.estimands.landmarks import turning_point
from glmconsult.estimands.reader import Reader
from glmconsult.narrate.words import comparison, sentence
from glmconsult.numerals import distinct, listed, number, parts, when
from glmconsult.report import Estimate

MISLEADING = 1.15  # an odds ratio this many times its risk ratio, or the reverse, gets it beside it


def on_link_scale(contrast: Contrast) -> str:
    reader, words = contrast.reader, contrast.reader.words
    linear = words.phrase(reader.vocabulary.linear, contrast.category)
    atoms = reader.coding.metric_atoms(contrast.column.term)
    if curves := [atom.column for atom in atoms if len(reader.moves.atoms[atom.column]) > 1]:
        name = words.name(curves[0])
        partners = listed(atom.written(name) for atom in reader.moves.atoms[curves[0]])
        return f"One part of the curve of {linear} over {name}: {partners} cannot move alone."
    first, *rest = [
        *(_per_unit(reader, a) for a in atoms),
        *(f"for {m.subject}" for m in contrast.moves[len(atoms) :]),
    ]
    text = f"the difference in {linear} {first}"
    if rest:
        text = f"what is added, {listed(rest)}, to {text}"
    clauses = (text, contrast.condition, when(contrast.has_others, "other predictors equal"))
    return sentence(", ".join(filter(None, clauses))) + _own_value(contrast)


def _per_unit(reader: Reader, atom: Atom) -> str:
    unit = reader.coding.metrics[atom.column].numbers.unit if atom.is_plain else None
    return f"per {(unit or 'unit').removesuffix('s')} of {atom.written(reader.words.name(atom.column))}"


def _own_value(contrast: Contrast) -> str:
    """With a single factor, the intercept plus a coefficient is that level's own linear predictor."""
    reader, baseline = contrast.reader, contrast.reader.link_estimates[0][contrast.equation].estimate
    if (
        reader.coding.metrics
        or len(reader.coding.factors) > 1
        or reader.model.pdf.thresholds
        or baseline is None
    ):
        return ""
    (move,) = contrast.moves
    own = number(round(baseline + (contrast.link.estimate or 0), 12))
    return f" Added to the intercept, it gives {own} for {reader.words.level(move.column, move.after)}."


def on_response_scale(contrast: Contrast) -> str:
    reader = contrast.reader
    said = [sentence(claim(contrast))]
    if len(contrast.moves) == 1:
        said += [_two_predictions(contrast), turning_point(reader, contrast.column, contrast.equation)]
    return " ".join(filter(None, said))


def claim(contrast: Contrast, interval: str = "") -> str:
    """The comparison and the rows that it holds for. Naming the `interval` quotes it too."""
    vocabulary = contrast.reader.vocabulary
    subject = contrast.reader.words.phrase(vocabulary.compared, contrast.category)
    if len(contrast.moves) > 1:
        return _of_product(contrast, subject, interval)
    text = comparison(
        subject, contrast.moves[0], contrast.size, vocabulary.unit, vocabulary.in_percent, interval
    )
    return ", ".join([*contrast.scope, text])


def _of_product(contrast: Contrast, subject: str, interval: str) -> str:
    """The two slopes or differences that a product term sets apart, then the gap between them."""
    reader, (*focal, last), size = contrast.reader, contrast.moves, contrast.size
    moves, words = reader.moves, reader.words
    if len(focal) == 1 and subject.startswith("the odds of"):
        subject = subject.replace("odds", "odds ratio", 1)
    else:
        inner = "ratio" if reader.vocabulary.is_ratio else "difference"
        subject = f"the {inner if len(focal) == 1 else contrast.kind} in {subject}"
    subject = f"{subject} for {listed(move.subject for move in focal)}"
    is_level = last.column in reader.coding.factors
    ends = last if is_level else moves.between_values(last.column, *moves.quantiles(last.column, 0.1, 0.9))
    # Those slopes may depend on predictors that the gap between them does not.
    wider = moves.condition(Term(tuple(Atom(move.column) for move in focal)))
    also = {name: moves.typical(name) for name in wider if name not in (last.column, *contrast.given)}
    both = [
        contrast.size_of(focal, contrast.given | also | {last.column: x}) for x in (ends.before, ends.after)
    ]
    values = distinct([each.estimate for each in both], both[0].form)
    pair = words.pair(ends, *values) + when(also, f" (where {moves.described(also)})")
    value, low, high = parts(size)
    gap = "" if is_level else f" for {last.subject}"
    if not size.direction or any(each.estimate is None for each in both):
        estimated = when(all(each.estimate is not None for each in both), f" It is estimated at {pair}")
        doubt = when(not size.direction, "it is unclear whether ")
        text = f"{doubt}{subject} depends on {words.name(last.column)}"
        text = f"{text}: the {contrast.kind}{gap} could be from {low} to {high}.{estimated}".removesuffix(".")
    else:
        text = f"{subject} is {pair}: a {contrast.kind} of {value}{gap}" + when(
            interval, f" ({interval} {low} to {high})"
        )
    return ", ".join([*contrast.scope, text])


def _two_means(contrast: Contrast) -> list[Estimate]:
    reader, (move,), is_level = contrast.reader, contrast.moves, bool(contrast.column.levels)
    if is_level and not contrast.given:
        means = reader.level_means(move.column)
        return [means[int(end)][contrast.category] for end in (move.before, move.after)]
    settings = [contrast.given | {move.column: end} for end in (move.before, move.after)]
    if reader.moves.outside(settings[1]) or not (is_level or reader.words.mean_form == "share"):
        return []
    return reader.means(reader.averages.at(settings).mean[:, contrast.category])


def _two_predictions(contrast: Contrast) -> str:
    """Two average predictions give the comparison a size that a reader can feel."""
    reader, words, size = contrast.reader, contrast.reader.words, contrast.size
    means = [mean.estimate for mean in _two_means(contrast) if mean.estimate is not None]
    if len(means) < 2 or size.estimate is None:
        return ""
    noun = words.phrase("{mean_kind}" + when(reader.model.pdf.categories, " of {outcome}"), contrast.category)
    if contrast.has_others:
        noun = f"{'average' if noun.startswith('probability') else 'adjusted'} {noun}"
    elif not size.direction:
        noun = f"estimated {noun}"
    text = f"the {noun} is {words.pair(contrast.moves[0], *distinct(means, words.mean_form))}"
    risk = means[1] / means[0] if min(means) > 0 else math.nan
    if reader.vocabulary.is_event and size.form == "ratio":
        text += when(
            max(size.estimate / risk, risk / (size.estimate or 1)) > MISLEADING,
            f", a risk ratio of {number(risk, 'ratio')}",
        )
    elif len(words.equations) > 1 and (risk - 1) * size.direction < 0:
        way, others = ("higher", "lose") if risk > 1 else ("lower", "gain")
        text += f": {way} despite those odds, because other categories {others} more"
    return sentence(when(reader.model.spec.group, "in a typical group, ") + text)
