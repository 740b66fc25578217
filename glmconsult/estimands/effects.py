"""Each level's average prediction, and each predictor's average slope or difference."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product

import numpy as np
from scipy import stats

from glmconsult.errors import UsageError
from glmconsult.estimands.reader import Reader
from glmconsult.inference.uncertain import Uncertain, finite, mapped, numbers_of
from glmconsult.narrate.words import Move, comparison, sentence
from glmconsult.numerals import interval
from glmconsult.report import Effect, Estimate, Level, Pair

MAX_PAIRWISE_LEVELS = 40


def levels(reader: Reader) -> Iterator[Level]:
    words = reader.words
    for name, factor in reader.coding.factors.items():
        linear = iter(reader.inference.estimates(reader.averages.levels(name).linear, "number"))
        for label, rows, means in zip(
            factor.labels, factor.counts.tolist(), reader.level_means(name), strict=True
        ):
            by_equation = {equation: next(linear) for equation in words.equations}
            for category, mean in zip(words.categories, means, strict=True):
                yield Level(
                    **numbers_of(mean),
                    predictor=name,
                    level=label,
                    outcome=category,
                    rows=rows,
                    linear_predictor=by_equation.get(category, by_equation.get(None)),
                )


def effects(reader: Reader) -> Iterator[Effect]:
    for name in reader.coding.variables:
        yield from _differences(reader, name) if name in reader.coding.factors else _slopes(reader, name)


def _differences(reader: Reader, name: str) -> Iterator[Effect]:
    factor, means = reader.coding.factors[name], reader.averages.levels(name).mean
    sizes = reader.differences(means[factor.others] - means[[factor.reference]])
    ratios: list[Estimate | None] = [None] * len(sizes)
    if reader.vocabulary.is_event:
        logs = reader.inference.logarithm(means)
        found = reader.inference.estimates(logs[factor.others] - logs[[factor.reference]], "difference")
        ratios = [mapped(each, np.exp, "ratio") for each in found]
    cases = product(factor.others, range(len(reader.words.categories)))
    for (level, category), size, ratio in zip(cases, sizes, ratios, strict=True):
        move = reader.moves.between_levels(name, level)
        yield _effect(reader, move, factor.labels[level], category, size, size, ratio)


def _slopes(reader: Reader, name: str) -> Iterator[Effect]:
    move, slope = reader.moves.by_step(name), reader.averages.slope(name)
    per_unit = reader.inference.estimates(slope, "difference")
    for category, size in enumerate(per_unit):
        yield _effect(reader, move, None, category, size, per_step(reader, size, move.step), None)


def per_step(reader: Reader, slope: Estimate, step: float) -> Estimate:
    """A slope is not a difference of two shares, so its interval is rescaled as it is."""
    return mapped(slope, lambda value: value * step, reader.words.difference_form)


def _effect(
    reader: Reader,
    move: Move,
    level: str | None,
    category: int,
    size: Estimate,
    shown: Estimate,
    ratio: Estimate | None,
) -> Effect:
    words = reader.words
    scope = ["averaged over the rows"]
    scope += ["in a typical group"] * bool(reader.model.spec.group)
    scope += ["other predictors as observed"] * reader.has_others(move.column)
    said = comparison(words.mean(category), move, shown)
    if shown.low is not None and _coefficient_disagrees(reader, move, shown):
        said = f"the difference in {words.mean(category)} for {move.subject} is {interval(shown)}"
        said += "; that interval is approximate, so judge the direction by the coefficient"
    return Effect(
        **numbers_of(size),
        predictor=move.column,
        level=level,
        outcome=words.categories[category],
        step=move.step,
        per=move.per,
        per_step=shown,
        ratio=ratio,
        meaning=sentence(", ".join([*scope, said])),
    )


def _coefficient_disagrees(reader: Reader, move: Move, size: Estimate) -> bool:
    """Where one coefficient settles the sign, its interval is the better one and gives the verdict."""
    term, *others = reader.coding.terms_with(move.column)
    if others or reader.model.pdf.categories:
        return False
    factor, place = reader.coding.factors.get(move.column), reader.coding.slices[term].start
    link = reader.link_estimates[place + (factor.others.index(int(move.after)) if factor else 0)][0]
    return term.atoms[0].power == 1 and link.direction != size.direction


def pairwise(reader: Reader) -> Iterator[Pair]:
    for name in reader.model.spec.pairwise:
        if (factor := reader.coding.factors.get(name)) is None:
            continue
        count = len(factor.labels)
        if count > MAX_PAIRWISE_LEVELS:
            raise UsageError(
                f"--pairwise takes up to {MAX_PAIRWISE_LEVELS} levels, and {name!r} has {count:,}.",
                "Join levels with --merge, or keep some with --where.",
            )
        earlier, later = map(list, zip(*combinations(range(count), 2), strict=True))
        means = reader.averages.levels(name).mean
        sizes = _by_tukey(reader, means[later] - means[earlier], count)
        cases = product(zip(later, earlier, strict=True), reader.words.categories)
        for ((level, against), category), size in zip(cases, sizes, strict=True):
            labels = {"level": factor.labels[level], "against": factor.labels[against]}
            yield Pair(**numbers_of(size), predictor=name, outcome=category, **labels)


def _by_tukey(reader: Reader, differences: Uncertain, count: int) -> list[Estimate]:
    inference, plain = reader.inference, reader.differences(differences)
    if reader.is_bayesian:
        return plain
    found = inference.bounds(differences)
    value, se = found["estimate"].ravel(), found["se"].ravel()
    df = float(np.nanmin(inference.degrees_of_freedom(differences.spread)))
    half = se * stats.studentized_range.ppf(reader.model.spec.confidence, count, df) / np.sqrt(2)
    p = stats.studentized_range.sf(np.abs(value / se) * np.sqrt(2), count, df)
    limit = 1 if reader.words.difference_form == "points" else np.inf
    lows, highs = np.maximum(value - half, -limit), np.minimum(value + half, limit)
    return [
        replace(each, low=finite(low), high=finite(high), p=finite(chance))
        for each, low, high, chance in zip(plain, lows, highs, p, strict=True)
    ]
