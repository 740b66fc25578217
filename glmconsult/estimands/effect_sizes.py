"""The sizes that courses and journals ask for. Their intervals follow the fit's errors, repaired or not."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import chndtr, ncfdtr, nctdtr

from glmconsult.arrays import Floats, Ints
from glmconsult.design.terms import Atom, Term
from glmconsult.estimands.contrast import Contrast
from glmconsult.estimands.effects import changes, coefficient_disagrees
from glmconsult.estimands.evidence import t_test
from glmconsult.estimands.results import Results
from glmconsult.inference.term_tests import type_two
from glmconsult.inference.uncertain import critical, finite, mapped, numbers_of
from glmconsult.inference.wald import Wald
from glmconsult.report import EffectSize, Estimate, Test

MOST_LEVELS = 12
D, D_Z, R, PARTIAL_R, V = "Cohen's d", "Cohen's d_z", "r", "partial r", "Cramér's V"
RISK_DIFFERENCE, RISK_RATIO, NUMBER_NEEDED = "risk difference", "risk ratio", "number needed to treat"
ODDS_RATIO, MARGINAL_ODDS_RATIO = "odds ratio", "marginal odds ratio"
LARGEST = 1e8  # of a squared statistic; beyond it the distributions cannot be computed
HALVINGS, NONE = 32, (math.nan, math.nan)


def _noncentralities(
    cdf: Callable[[Floats], Floats], near: float, confidence: float, is_signed: bool = False
) -> tuple[float, float]:
    """Those that put a statistic at each tail of its distribution, by bisection. `cdf` falls as they rise."""
    if not (near * near if is_signed else near) < LARGEST:
        return NONE
    shares, reach = np.array([1 + confidence, 1 - confidence]) / 2, 20 * (abs(near) + 5)
    low, high = np.full(2, near - reach if is_signed else 0), np.full(2, near + reach)
    for _ in range(HALVINGS):
        found = cdf(middle := (low + high) / 2)
        # Far out in a tail, SciPy gives NaN.
        is_short = np.where(np.isnan(found), middle < near, found > shares)
        low, high = np.where(is_short, middle, low), np.where(is_short, high, middle)
    # A statistic far smaller than chance would make it has an interval that misses it.
    return (float(low[0]), float(low[1])) if high[1] >= near else NONE


def cramers_v(results: Results, statistic: float, df: float, most: float) -> Estimate:
    """`most` is the largest χ² that a table of this size could give."""
    ends = _noncentralities(partial(chndtr, statistic, df), statistic, results.spec.confidence)
    v, low, high = map(finite, np.sqrt(np.minimum(np.array([statistic, *ends]) / most, 1)))
    return Estimate(estimate=v, low=low, high=high)


def with_eta_squared(results: Results, tests: Sequence[Test]) -> list[Test]:
    """A share of sums of squares does not depend on the errors, but its interval needs the textbook's."""
    is_textbook = results.inference.se == "model"
    if not (tests and results.model.pdf.is_quadratic) or results.spec.impute:
        return list(tests)
    if is_textbook:
        return [_with_eta_squared(test, test, results.spec.confidence) for test in tests]
    if results.model.rows.groups:
        return list(tests)
    plain = type_two(Wald.of(results.fit))[0]
    return [_with_eta_squared(test, own, None) for test, own in zip(tests, plain, strict=True)]


def _with_eta_squared(test: Test, plain: Test, confidence: float | None) -> Test:
    f, df, rest = plain.statistic, plain.df, plain.df_residual
    if f is None or rest is None:
        return test
    ends = (
        _noncentralities(lambda shift: ncfdtr(df, rest, shift, f), f * df, confidence) if confidence else NONE
    )
    size, low, high = (finite(shift / (shift + rest)) for shift in (f * df, *ends))
    return replace(test, effect_size=size, effect_low=low, effect_high=high)


def effect_sizes(results: Results, name: str) -> Iterator[EffectSize]:
    factor = results.coding.factors.get(name)
    if factor and len(factor.labels) > MOST_LEVELS:
        return
    if results.model.pdf.is_quadratic:
        yield from cohens_d(results, name) if factor else correlations(results, name)
    elif results.is_event and factor:
        yield from _of_event(results, name)


def named(size: Estimate, name: str, predictor: str, level: str | None) -> EffectSize:
    return EffectSize(**numbers_of(size), name=name, predictor=predictor, level=level)


def of_differences(results: Results, test: Test, count: float) -> Estimate:
    """The mean of `count` values, or of as many paired differences, in their own SDs."""
    gap = Estimate(estimate=(test.statistic or 0) / math.sqrt(count), se=1 / math.sqrt(count))
    return _standardised(results, gap, test)


def _pooled_sd(results: Results, codes: Ints) -> float:
    """Of the outcome as it is fitted, within the levels that `codes` give."""
    rows, count = results.model.rows, results.model.sample.observations
    means = np.bincount(codes, rows.y * rows.weight) / np.bincount(codes, rows.weight)
    return float(np.sqrt((rows.y - means[codes]) ** 2 @ rows.weight / np.float64(count - len(means))))


def _standardised(results: Results, gap: Estimate, test: Test) -> Estimate:
    """A gap in SDs, with the interval that inverts `test`. It is exact where the test is the textbook's."""
    t, df = test.statistic or 0.0, min(test.df, 1e9) if test.kind == "t" else 1e9
    scale = (gap.estimate or 0) / t if t else gap.se or math.nan
    ends = _noncentralities(lambda shift: nctdtr(df, shift, t), t, results.spec.confidence, is_signed=True)
    low, high = (finite(end * scale) for end in ends)
    return Estimate(estimate=gap.estimate, low=low, high=high, form="difference")


def cohens_d(results: Results, name: str, test: Test | None = None) -> Iterator[EffectSize]:
    """Each level's adjusted difference from the reference, in SDs of the outcome within the levels."""
    factor, linear = results.coding.factors[name], results.typical.levels(name).linear
    sd = _pooled_sd(results, factor.values)
    for level in factor.others if 0 < sd < math.inf else ():
        gap = (linear[level] - linear[factor.reference]) * (1 / sd)
        (size,), own = results.inference.estimates(gap, "difference"), test or t_test(results, gap, name)
        if size.estimate is not None:
            yield named(_standardised(results, size, own) if own else size, D, name, factor.labels[level])


def correlations(results: Results, name: str) -> Iterator[EffectSize]:
    """Of a predictor that enters as one line, among independent rows; partial where there are others."""
    (term, *more), fit = results.coding.terms_with(name), results.fit
    if more or term.atoms[1:] or results.model.rows.groups or results.spec.impute:
        return
    place, df = results.coding.slices[term].start, results.model.residual_df
    slope = results.inference.coefficients[place][0]
    if slope.p is None or df < 2:
        return
    gradient = results.inference.raw.spread[place, 0]
    noise = df * gradient @ fit.covariance @ gradient
    size = mapped(slope, lambda b: b / np.sqrt(b * b + noise), "difference")
    if results.inference.se == "model" and size.estimate is not None:
        # Fisher's z, as the textbooks and R have it.
        half = critical(results.spec.confidence) / math.sqrt(df - 1)
        low, high = np.tanh(np.arctanh(size.estimate) + np.array([-half, half])).tolist()
        size = replace(size, low=low, high=high)
    yield named(replace(size, se=None), PARTIAL_R if results.has_others(name) else R, name, None)


def _of_event(results: Results, name: str) -> Iterator[EffectSize]:
    factor, term = results.coding.factors[name], Term((Atom(name),))
    by_coefficient = results.model.cell.link == "logit" and results.coding.terms_with(name) == [term]
    risks = list(changes(results, name)) if results.has_means else []
    for place, level in enumerate(factor.others):
        sizes: dict[str, Estimate | None] = {}
        if risks:
            sizes = {RISK_DIFFERENCE: risks[place].per_step, RISK_RATIO: risks[place].ratio}
        if by_coefficient:
            sizes[ODDS_RATIO] = Contrast(results, results.coding.slices[term].start + place, 0).size
        elif risks:
            sizes[MARGINAL_ODDS_RATIO] = _marginal_odds_ratio(results, name, level)
        if risks and not coefficient_disagrees(results, risks[place]):
            sizes[NUMBER_NEEDED] = _number_needed(risks[place].per_step)
        for kind, size in sizes.items():
            if size and size.estimate is not None:
                yield named(size, kind, name, factor.labels[level])


def _marginal_odds_ratio(results: Results, name: str, level: int) -> Estimate:
    """Of the two average probabilities, for where no one coefficient gives an odds ratio."""
    inference = results.averages.inference
    both = results.averages.levels(name).mean[[results.coding.factors[name].reference, level], 0]
    gap = inference.through(lambda p: np.log(p[1] / (1 - p[1]) * (1 - p[0]) / p[0]), both)
    return mapped(inference.estimates(gap, "difference")[0], np.exp, "ratio")


def _number_needed(difference: Estimate) -> Estimate | None:
    """An interval that spans no difference would pass through infinity."""
    if not (difference.direction and difference.estimate and difference.low and difference.high):
        return None
    low, high = sorted([1 / abs(difference.low), 1 / abs(difference.high)])
    return Estimate(estimate=1 / abs(difference.estimate), low=low, high=high)
