"""The two or three sentences that open a report."""

from collections.abc import Sequence

from glmconsult.design.terms import Term
from glmconsult.interpret.reader import Reader
from glmconsult.interpret.words import comparison, sentence
from glmconsult.numerals import distinct, interval, listed, p_value, parts
from glmconsult.report import Effect, Estimate, Level, Test

MOST = 3


def findings(
    reader: Reader, levels: Sequence[Level], effects: Sequence[Effect], tests: Sequence[Test]
) -> list[str]:
    if reader.coding.width == 1:
        return _overall(reader)
    by_term = {test.term: test for test in tests}
    ranks = {term: _rank(reader, term, by_term.get(term.name)) for term in reader.coding.terms[1:]}
    clear = sorted((term for term, rank in ranks.items() if rank), key=lambda term: -ranks[term])
    # A predictor in a clear interaction or curve has no one story of its own.
    clear = [term for term in clear if not any(other.contains(term) for other in clear)]
    mentioned = {name for term in clear for name in term.columns}
    unclear = [reader.words.name(name) for name in reader.coding.variables if name not in mentioned]
    told = list({frozenset(term.columns): term for term in reversed(clear)}.values())
    told = sorted(told, key=clear.index)[: MOST - bool(unclear)]
    said = [_finding(reader, term, levels, effects, by_term.get(term.name)) for term in told]
    if unclear and not reader.fit.is_separated:
        others = ", other predictors equal" if len(reader.coding.variables) > 1 else ""
        said.append(
            f"These data leave it unclear how {reader.words.y} goes with {listed(unclear, 5, 'or')}{others}; "
            "the intervals show how large a difference is still possible."
        )
    return said


def _overall(reader: Reader) -> list[str]:
    words, means = reader.words, reader.means(reader.averages.at([{}]).mean)
    scope = "in a typical group" if reader.model.spec.group else "over all rows"
    if len(means) == 1:
        return [sentence(f"{scope}, {words.mean()} is {interval(means[0])}")]
    shares = (f"{label} {interval(mean)}" for label, mean in zip(words.categories, means, strict=True))
    return [sentence(f"{scope}, the probabilities of {words.y} are {listed(shares)}")]


def _rank(reader: Reader, term: Term, test: Test | None) -> float:
    """Larger for stronger evidence; zero when the term is unclear."""
    own = [each for column in reader.link_estimates[reader.coding.slices[term]] for each in column]
    strength = max((abs(each.estimate / each.se) for each in own if each.estimate and each.se), default=1.0)
    if test is None or test.p is None:
        return strength * any(each.direction for each in own)
    is_alone = (
        len(own) == 1 and not reader.moves.condition(term) and not reader.moves.is_curved(term.columns[0])
    )
    if is_alone and own[0].estimate is not None:
        return strength * bool(own[0].direction)
    return strength * (test.p < 1 - reader.model.spec.confidence)


def _finding(
    reader: Reader, term: Term, levels: Sequence[Level], effects: Sequence[Effect], test: Test | None
) -> str:
    words, (name, *others) = reader.words, term.columns
    evidence = f" ({p_value(test.p)})" if test and test.p is not None else ""
    alike = "other predictors equal, " * reader.has_others(*term.columns)
    if others:
        depends = f"how {words.y} goes with {words.name(name)} depends on {listed(map(words.name, others))}"
        scale = "" if reader.model.response_link.limits[0] < 0 else " on the link scale"
        return sentence(f"{alike}{depends}{scale}{evidence}")
    if reader.moves.is_curved(name):
        return sentence(f"{alike}{words.mean()} follows a curve over {words.name(name)}{evidence}")
    own = [effect for effect in effects if effect.predictor == name]
    effect = max(own, key=lambda each: (bool(each.per_step.direction), abs(each.per_step.estimate or 0)))
    category = words.categories.index(effect.outcome)
    factor = reader.coding.factors.get(name)
    if factor and (len(factor.labels) > 2 or not effect.per_step.direction):
        known = [
            m for m in levels if (m.predictor, m.outcome) == (name, effect.outcome) and m.estimate is not None
        ]
        return sentence(
            f"{alike}{words.mean(category)} differs by {words.name(name)}{evidence}{_span(reader, known)}"
        )
    if factor:
        move, size = reader.moves.between_levels(name, factor.others[0]), effect.per_step
    elif (atom := reader.moves.atoms[name][0]).transform:
        move = reader.moves.along_curve(atom)
        ends = reader.averages.at([{name: move.before}, {name: move.after}]).mean
        (size,) = reader.differences(ends[1, category] - ends[0, category])
    else:
        move, size = reader.moves.by_step(name), effect.per_step
    if not size.direction:
        return sentence(f"{alike}{words.y} goes with {words.name(name)}{evidence}; the coefficients show how")
    is_average = reader.moves.condition(term) or (
        reader.model.response_link.limits[0] == 0 and (alike or not factor)
    )
    claim = comparison(words.mean(category), move, size)
    return sentence(f"{alike}{claim}{', on average' * bool(is_average)} ({_reach(reader, size)})")


def _span(reader: Reader, levels: Sequence[Level]) -> str:
    if len(levels) < 2:
        return ""
    lowest, *_, highest = sorted(levels, key=lambda level: level.estimate or 0)
    low, high = distinct([lowest.estimate, highest.estimate], lowest.form)
    average = " on average" * reader.has_others(lowest.predictor)
    return f", from {low} for {lowest.level} to {high} for {highest.level}{average}"


def _reach(reader: Reader, size: Estimate) -> str:
    ends = [end.lstrip("-") for end in parts(size)[1:]][:: size.direction]
    return f"{reader.words.confidence} {reader.words.interval} interval {ends[0]} to {ends[1]}"
