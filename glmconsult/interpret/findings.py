"""The two or three sentences that open a report."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from glmconsult.design.terms import Term
from glmconsult.interpret.quantities import Uncertain
from glmconsult.interpret.reader import Reader
from glmconsult.interpret.words import Move, comparison, sentence
from glmconsult.numerals import distinct, interval, listed, p_value, parts
from glmconsult.report import Estimate, Test

MOST = 3


def findings(reader: Reader, tests: Sequence[Test]) -> list[str]:
    if reader.coding.width == 1:
        return _overall(reader)
    tested = dict(zip(reader.coding.terms[1:], tests, strict=False))
    ranks = {term: _rank(reader, term, tested.get(term)) for term in reader.coding.terms[1:]}
    clear = sorted((term for term, rank in ranks.items() if rank), key=lambda term: -ranks[term])
    mentioned = {name for term in clear for name in term.columns}
    unclear = [
        name for name in reader.coding.variables if name not in mentioned and not _has_runaway(reader, name)
    ]
    # One sentence for each set of predictors: a curve's speaks for its line too.
    clear = [t for t in clear if not any(other.contains(t) and other.columns == t.columns for other in clear)]
    told = [t for t in clear if t is next(other for other in clear if other.columns == t.columns)]
    told = _with_their_interactions(told, MOST - bool(unclear))
    said = [_finding(reader, term, tested.get(term)) for term in told]
    return [*said, _unclear(reader, unclear, tested)] if unclear else said


def _with_their_interactions(terms: list[Term], limit: int) -> list[Term]:
    """The strongest terms. An interaction that qualifies one of them takes the last place."""
    first, rest = terms[:limit], terms[limit:]
    qualifying = [term for term in rest if any(term.contains(each) for each in first[:-1])]
    has_one = any(len(term.columns) > 1 for term in first)
    return first if has_one or not qualifying else [*first[:-1], qualifying[0]]


def _overall(reader: Reader) -> list[str]:
    words, means = reader.words, reader.means(reader.averages.at([{}]).mean)
    scope = "in a typical group" if reader.model.spec.group else "over all rows"
    if len(means) == 1:
        return [sentence(f"{scope}, {words.mean()} is {interval(means[0])}")]
    shares = (f"{label} {interval(mean)}" for label, mean in zip(words.categories, means, strict=True))
    return [sentence(f"{scope}, the probabilities of {words.y} are {listed(shares)}")]


def _own(reader: Reader, term: Term) -> list[Estimate]:
    return [each for column in reader.link_estimates[reader.coding.slices[term]] for each in column]


def _has_runaway(reader: Reader, name: str) -> bool:
    return reader.fit.is_separated and any(
        each.estimate is None for term in reader.coding.terms_with(name) for each in _own(reader, term)
    )


def _rank(reader: Reader, term: Term, test: Test | None) -> float:
    """Larger for stronger evidence; zero when the term is unclear."""
    own = _own(reader, term)
    if test is None or test.p is None:
        return max((abs(e.estimate / e.se) for e in own if e.direction and e.estimate and e.se), default=0)
    is_alone = len(own) == 1 and len(reader.coding.terms_with(*term.columns)) == 1
    # Where one interval tells the whole story, the finding follows it, so that the two cannot disagree.
    is_clear = (
        own[0].direction if is_alone and own[0].low is not None else test.p < 1 - reader.model.spec.confidence
    )
    return bool(is_clear) * math.sqrt(-2 * math.log(test.p) if test.p else (test.statistic or 0) + 1500)


def _unclear(reader: Reader, names: Sequence[str], tested: Mapping[Term, Test]) -> str:
    words, terms = reader.words, reader.coding.terms_with(*names)
    alike = ", other predictors equal" * (len(reader.coding.variables) > 1)
    evidence = _evidence(tested.get(terms[0])) * (len(terms) == 1)
    text = f"how {words.y} goes with {listed(map(words.name, names), 5, 'or')}{alike}{evidence}"
    if any(each.direction for term in terms for each in _own(reader, term)):
        return (
            f"Taken as a whole, the data leave it unclear {text}, though a single coefficient can look clear."
        )
    return f"The data leave it unclear {text}; the intervals show what is still possible."


def _evidence(test: Test | None) -> str:
    return f" ({p_value(test.p)})" if test and test.p is not None else ""


def _finding(reader: Reader, term: Term, test: Test | None) -> str:
    words, (name, *others) = reader.words, term.columns
    alike = "other predictors equal, " * reader.has_others(*term.columns)
    if others:
        scale = "" if reader.is_linear else f", in {reader.vocabulary.link_unit}"
        depends = f"how {words.y} goes with {words.name(name)} depends on {listed(map(words.name, others))}"
        return sentence(f"{alike}{depends}{scale}{_evidence(test)}")
    if term.atoms[0].power > 1:
        return sentence(
            f"{alike}the relation of {words.y} with {words.name(name)} is curved{_evidence(test)}"
        )
    if moderators := reader.moves.condition(term):
        alike = (
            f"averaged over {listed(map(words.name, moderators))}"
            f"{' and the rest' * reader.has_others(name, *moderators)}, "
        )
    if (
        reader.is_linear
        and name in reader.coding.metrics
        and len(reader.coding.terms_with(name)) == 1
        and term.atoms[0].is_plain
    ):
        move = reader.moves.by_step(name)
        size = reader.as_compared(_own(reader, term)[0], move.step)
        if size.direction:
            return sentence(f"{alike}{comparison(words.mean(), move, size)} ({_reach(reader, size)})")
    claim = _by_predictions(reader, name, test)
    return sentence(f"{'in a typical group, ' * bool(reader.model.spec.group)}{alike}{claim}")


def _by_predictions(reader: Reader, name: str, test: Test | None) -> str:
    """The average predictions for a factor's extreme levels, or at a low and a high value."""
    words, factor = reader.words, reader.coding.factors.get(name)
    if factor:
        means = reader.averages.levels(name).mean
    else:
        move = reader.moves.between_values(name, *reader.moves.quantiles(name, 0.1, 0.9))
        means = reader.averages.at([{name: move.before}, {name: move.after}]).mean
    values = np.reshape(
        [np.nan if m.estimate is None else m.estimate for m in reader.means(means)], means.value.shape
    )
    fallback = f"{words.y} differs with {words.name(name)}{_evidence(test)}"
    if np.isfinite(values).all(axis=1).sum() < 2:
        return fallback
    spans = np.nanmax(values, axis=0) - np.nanmin(values, axis=0)
    category = (
        words.focus() if reader.model.pdf.thresholds and spans[-1] > spans.max() / 2 else int(spans.argmax())
    )
    own, average = values[:, category], " on average" * reader.has_others(name)
    if factor and len(factor.labels) > 2:
        ends = [int(np.nanargmin(own)), int(np.nanargmax(own))]
        (low, high), (lowest, highest) = (
            distinct(own[ends].tolist(), words.mean_form),
            (words.label(name, end) for end in ends),
        )
        span = f"from {low} for {lowest} to {high} for {highest}{average}"
        return f"{words.mean(category)} differs by {words.name(name)}{_evidence(test)}, {span}"
    if factor:
        move, means = (
            reader.moves.between_levels(name, factor.others[0]),
            means[[factor.reference, *factor.others]],
        )
        own = own[[factor.reference, *factor.others]]
    return _difference(reader, move, means[:, category], own.tolist(), category) or fallback


def _difference(reader: Reader, move: Move, means: Uncertain, values: Sequence[float], category: int) -> str:
    (size,) = reader.differences(means[1] - means[0])
    before, after = distinct(values, reader.words.mean_form)
    if not size.direction:
        return ""
    claim = comparison(reader.words.mean(category), move, size)
    return (
        f"{claim}: {after} against {before}{' on average' * reader.has_others(move.column)} "
        f"({_reach(reader, size)})"
    )


def _reach(reader: Reader, size: Estimate) -> str:
    near, far = [end.lstrip("-") for end in parts(size)[1:]][:: size.direction]
    return f"{reader.words.confidence} interval of the difference: {near} to {far}"
