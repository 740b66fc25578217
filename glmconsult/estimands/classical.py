"""The tests that users know by name. Each uses the fit's own errors, or is left out where it could not."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from glmconsult.arrays import cross_table
from glmconsult.data.expressions.computed import difference_in
from glmconsult.errors import UsageError
from glmconsult.estimands import contingency
from glmconsult.estimands.effect_sizes import D_Z, D, cohens_d, correlations, named, of_differences
from glmconsult.estimands.evidence import t_record, t_test
from glmconsult.estimands.results import Results
from glmconsult.inference.uncertain import Uncertain
from glmconsult.numerals import exact
from glmconsult.report import EffectSize, Test
from glmconsult.spec import Scale


class Name(StrEnum):
    ONE_MEAN = "Test"  # under any pdf or errors
    ONE_SAMPLE = "One-sample t test"
    PAIRED = "Paired t test"
    TWO_SAMPLES = "Two-sample t test"
    WELCH = "Welch's t test"
    ANOVA = "One-way ANOVA"
    CORRELATION = "Pearson's correlation"
    PEARSON = "Pearson's test of independence"
    FISHER = "Fisher's exact test"
    TREND = "Test of linear trend"


class Classical(NamedTuple):
    name: Name
    columns: Sequence[str]  # what it compares or relates
    test: Test
    size: EffectSize | None = None
    is_rough: bool = False  # Pearson's test of a sparse table
    is_of_counts: bool = False  # by two factors, whose association the model of the margins cannot show


def classical(results: Results, tests: Sequence[Test]) -> list[Classical]:
    """`tests` are those of the terms."""
    found = [*_one_group(results)]
    if results.model.pdf.is_quadratic and len(results.coding.terms) == 2 and tests:
        found += _one_predictor(results, tests[0])
    if table := contingency.independence(results):
        columns, pearson, size, is_sparse, fisher = table
        of_counts = results.model.sample.outcome.name not in columns
        found.append(
            Classical(Name.PEARSON, columns, pearson, None if fisher else size, is_sparse, of_counts)
        )
        found += [Classical(Name.FISHER, columns, fisher, size, is_of_counts=of_counts)] if fisher else []
    return [*found, *(each for name in results.asked for each in _trend(results, name))]


def _is_plain_normal(results: Results) -> bool:
    """Independent rows of equal standing under the normal pdf, as the textbook's tests assume."""
    is_special = results.model.rows.groups or results.spec.weights or results.spec.impute
    return results.model.pdf.is_quadratic and results.inference.se in ("model", "robust") and not is_special


def _one_group(results: Results) -> Iterator[Classical]:
    """The mean against --null, or against zero."""
    null, link, sample = results.spec.null, results.model.response_link, results.model.sample
    if null is None and not (results.coding.width == 1 and results.is_linear):
        return
    if null is not None:
        if results.coding.width > 1 or len(results.outputs) > 1 or results.spec.method == "bayes":
            raise UsageError(
                "--null tests the one mean of a model with no predictors, fitted by likelihood.",
                "Leave it out here.",
            )
        if not link.limits[0] < null < link.limits[1]:
            hint = "Give a value above 0" + (" and below 1, such as 0.5." if link.limits[1] == 1 else ".")
            raise UsageError(f"--null {exact(null)} is not a value that this model's mean can take.", hint)
    origin, intercept, y = float(link.apply(null or 0)), results.inference.raw[0], sample.outcome.name
    if not (test := t_test(results, intercept, "Intercept", origin)):
        return
    if not _is_plain_normal(results) or results.inference.se != "model":
        yield Classical(Name.ONE_MEAN, [y], test)
        return
    pair = difference_in(sample.table, y) if results.is_linear else None
    size = named(of_differences(results, test, sample.observations), D_Z if pair else D, y, None)
    # A distance from zero means something only where zero was the question.
    is_asked = pair or null is not None
    yield Classical(Name.PAIRED if pair else Name.ONE_SAMPLE, pair or [y], test, size if is_asked else None)


def _one_predictor(results: Results, of_term: Test) -> Iterator[Classical]:
    (name,), (atom,) = results.coding.terms[1].columns, results.coding.terms[1].atoms[:1]
    is_plain, factor = _is_plain_normal(results), results.coding.factors.get(name)
    if results.coding.width > 2:
        if is_plain and factor and of_term.p is not None:
            yield Classical(Name.ANOVA, [name], of_term)
    elif not (test := t_test(results, results.inference.raw[1], name)):
        return
    elif not factor:
        if is_plain and atom.power == 1:
            yield Classical(Name.CORRELATION, [name], test, next(correlations(results, name), None))
    elif paired := _paired(results, name, test):
        d_z = of_differences(results, paired, paired.df + 1)
        yield Classical(Name.PAIRED, [name], paired, named(d_z, D_Z, name, factor.labels[factor.others[0]]))
    elif is_plain:
        welch = _welch(results, name, test)
        size = next(cohens_d(results, name, welch), None)
        yield Classical(Name.WELCH if welch else Name.TWO_SAMPLES, [name], welch or test, size)


def _if_agreed(results: Results, textbook: Test, own: Test) -> Test | None:
    """The two differ only in small corrections. Where those tip the verdict, the fit's own has the word."""
    level = 1 - results.spec.confidence
    return textbook if textbook.p is not None and (textbook.p < level) == ((own.p or 0) < level) else None


def _paired(results: Results, name: str, own: Test) -> Test | None:
    """Where each unit has one row at each of two levels, and the fit's errors rest on just those units."""
    factor, rows = results.coding.factors[name], results.model.rows
    for codes in () if results.spec.impute else results.units.values():
        counts, values = (cross_table(codes, factor.values, each) for each in (rows.weight, rows.y))
        if (counts == 1).all() and len(rows) == counts.size and abs(own.df - len(counts) + 1) < 0.5:
            from scipy.stats import ttest_rel

            found = ttest_rel(values[:, factor.others[0]], values[:, factor.reference])
            return _if_agreed(results, t_record(name, float(found.statistic), len(counts) - 1), own)
    return None


def _welch(results: Results, name: str, own: Test) -> Test | None:
    if results.inference.se != "robust":
        return None
    from statsmodels.stats.weightstats import ttest_ind

    factor, rows = results.coding.factors[name], results.model.rows
    sides = [factor.values != factor.reference, factor.values == factor.reference]
    t, _, df = ttest_ind(
        *(rows.y[side] for side in sides), usevar="unequal", weights=[rows.weight[side] for side in sides]
    )
    return _if_agreed(results, t_record(name, float(t), float(df)), own) if np.isfinite(df) else None


def _trend(results: Results, name: str) -> Iterator[Classical]:
    """The linear contrast over equally spaced levels, as R's `.L` is."""
    factor = results.coding.factors.get(name)
    if not factor or factor.scale is not Scale.ORDINAL or len(factor.labels) < 3:
        return
    mean, linear = results.typical.levels(name)
    if len(results.equations) > 1 and results.model.pdf.categories:
        return
    by_level = linear[:, 0] if len(results.equations) == 1 else mean[:, results.main]
    scores = np.arange(len(factor.labels))[None] - (len(factor.labels) - 1) / 2
    if test := t_test(results, Uncertain(scores @ by_level.value, scores @ by_level.spread), name):
        yield Classical(Name.TREND, [name], test)
