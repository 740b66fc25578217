"""Each level's average prediction, and each predictor's average slope or difference."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from glmconsult.errors import UsageError
from glmconsult.estimands.results import Results
from glmconsult.estimands.steps import Step
from glmconsult.inference.uncertain import Uncertain, critical, finite, mapped, numbers_of, two_sided_p
from glmconsult.report import Estimate, Level, Pair

MAX_PAIRWISE_LEVELS, TINY_P = 40, 1e-8


class Change(NamedTuple):
    """How one output differs over a step, averaged over the rows."""

    step: Step
    output: int
    per_unit: Estimate
    per_step: Estimate
    ratio: Estimate | None = None  # the risk ratio, for an event


def levels(results: Results) -> Iterator[Level]:
    for name, factor in results.coding.factors.items():
        seen, means, linear, typical = results.observed(name), [], {}, []
        if results.has_means:
            means, linear = results.level_means(name), _linear_levels(results, name)
            if results.averages.means.over_groups:
                typical = results.means(results.typical.levels(name).mean, results.typical)
        for code, (k, output) in product(range(len(factor.labels)), enumerate(results.outputs)):
            yield Level(
                **numbers_of(means[code][k] if means else Estimate(form="share")),
                predictor=name,
                level=factor.labels[code],
                outcome=output.outcome,
                part=output.part,
                rows=float(seen.rows[code]),
                linear_predictor=linear[k][code] if k in linear else None,
                typical=typical[code][k] if typical else None,
                events=float(seen.events[code, k]) if results.is_counted(k) else None,
                trials=float(seen.sizes[code, k]) if results.spec.trials else None,
                observed=finite(seen.means[code, k]) if results.has_means else None,
                sd=finite(seen.sds[code]) if results.has_sd(k) else None,
            )


def _linear_levels(results: Results, name: str) -> dict[int, list[Estimate]]:
    """By the output that each linear predictor stands beside. That of a sure zero has none."""
    linear, equations = results.typical.levels(name).linear, results.equations
    found = [results.inference.estimates(linear[:, k], "number") for k in range(len(equations))]
    if results.model.pdf.thresholds:
        return dict.fromkeys(range(len(results.outputs)), found[0])
    return {results.output_of(k): found[k] for k, each in enumerate(equations) if each.part != "never"}


def changes(results: Results, name: str) -> Iterator[Change]:
    """Each level against the reference, or the slope."""
    if factor := results.coding.factors.get(name):
        means = results.averages.levels(name).mean
        sizes = results.differences(means[factor.others] - means[[factor.reference]])
        ratios: list[Estimate | None] = [None] * len(sizes)
        if results.is_event:
            logs = (inference := results.averages.inference).logarithm(means)
            found = inference.estimates(logs[factor.others] - logs[[factor.reference]], "difference")
            ratios = [mapped(each, np.exp, "ratio") for each in found]
        for level, by_output, ratio in zip(factor.others, sizes, ratios, strict=True):
            step = results.steps.to_level(name, level)
            yield from (Change(step, k, size, size, ratio) for k, size in enumerate(by_output))
    elif results.steps.is_logged(name):
        # A slope per unit says little where each doubling counts alike, so the step is a real one.
        _, low, high, *_ = results.steps.by_ratio(results.steps.atoms[name][0])
        both = results.averages.at([{name: low}, {name: high}]).mean
        (per_step,) = results.differences(both[1:] - both[:1])
        for slope, size in zip(slopes(results, name), per_step, strict=True):
            yield slope._replace(step=results.steps.between(name, low, high), per_step=size)
    else:
        yield from slopes(results, name)


def slopes(results: Results, name: str, given: dict[str, float] | None = None) -> Iterator[Change]:
    step, slope = results.steps.by_amount(name), results.averages.slope(name, given)
    for k, per_unit in enumerate(results.averages.inference.estimates(slope, "difference")):
        # A slope is not a difference of two shares, so its interval is rescaled as it is.
        yield Change(step, k, per_unit, mapped(per_unit, lambda x: x * step.size, results.difference_form(k)))


def coefficient_disagrees(results: Results, change: Change) -> bool:
    """Where one coefficient settles the sign, its interval is the better one and gives the verdict."""
    coding, step = results.coding, change.step
    term, *others = coding.terms_with(step.column)
    if others or len(results.outputs) > 1 or change.per_step.low is None:
        return False
    factor, place = coding.factors.get(step.column), coding.slices[term].start
    link = results.inference.coefficients[place + (factor.others.index(int(step.after)) if factor else 0)][0]
    return term.atoms[0].power == 1 and link.direction != change.per_step.direction


def _all_pairs(results: Results, name: str) -> tuple[list[tuple[int, int]], Uncertain]:
    """Each level with each earlier one, and their gaps in the means, or else in the linear predictor."""
    count = len(results.coding.factors[name].labels)
    if count > MAX_PAIRWISE_LEVELS:
        raise UsageError(
            f"--pairwise takes up to {MAX_PAIRWISE_LEVELS} levels, and {name!r} has {count:,}.",
            "Join levels with --merge, or keep some with --where.",
        )
    earlier, later = map(list, zip(*combinations(range(count), 2), strict=True))
    means, linear = results.averages.levels(name)
    own = means if results.has_means else linear
    return list(zip(later, earlier, strict=True)), own[later] - own[earlier]


def pairwise(results: Results) -> Iterator[Pair]:
    for name in results.spec.pairwise:
        if (factor := results.coding.factors.get(name)) is None:
            continue
        pairs, gaps = _all_pairs(results, name)
        if results.has_means:
            plain = [each for by_output in results.differences(gaps) for each in by_output]
            sizes = for_every_pair(results, gaps, plain, name)
        else:
            plain = results.inference.estimates(gaps, "difference")
            sizes = list(map(results.as_compared, for_every_pair(results, gaps, plain, name)))
        for ((level, against), output), size in zip(product(pairs, results.outputs), sizes, strict=True):
            yield Pair(
                **numbers_of(size),
                predictor=name,
                level=factor.labels[level],
                against=factor.labels[against],
                outcome=output.outcome,
                part=output.part,
            )


def for_every_pair(results: Results, gaps: Uncertain, plain: list[Estimate], name: str) -> list[Estimate]:
    """Gaps among a factor's levels, allowing for every pair by Tukey's method or Bonferroni's."""
    if all(each.p is None for each in plain):
        return plain
    value, se = np.array([(each.estimate, each.se) for each in plain], float).T
    # Tukey's quantile takes a tenth of a second, so it serves only a table of pairs and its quotations.
    count, by_tukey = len(results.coding.factors[name].labels), name in results.spec.pairwise
    family = _all_pairs(results, name)[1] if by_tukey else gaps
    df = min(float(np.nanmin(results.averages.inference.degrees_of_freedom(family.spread))), 1e15)
    pairs, confidence, t = count * (count - 1) / 2, results.spec.confidence, np.abs(value / se)
    half, p = se * critical(1 - (1 - confidence) / pairs, df), np.minimum(pairs * two_sided_p(t, df), 1)
    if by_tukey:
        from scipy.integrate import IntegrationWarning
        from scipy.stats import studentized_range

        half = se * studentized_range.ppf(confidence, count, df) / np.sqrt(2)
        # SciPy takes p as 1 − cdf: a tiny one is noise, so Bonferroni's stays. Near 1 it warns in vain.
        with warnings.catch_warnings(action="ignore", category=IntegrationWarning):
            p[p > TINY_P] = studentized_range.sf(t[p > TINY_P] * np.sqrt(2), count, df)
    limit = np.array([1 if each.form == "points" else np.inf for each in plain])
    lows, highs = np.maximum(value - half, -limit), np.minimum(value + half, limit)
    return [
        replace(each, low=finite(low), high=finite(high), p=finite(chance))
        for each, low, high, chance in zip(plain, lows, highs, p, strict=True)
    ]
