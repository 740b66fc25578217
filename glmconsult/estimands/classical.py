"""The tests that users know by name: t tests for one or two groups, and independence in a table."""

from typing import NamedTuple

import numpy as np
from scipy import stats

from glmconsult.arrays import Floats
from glmconsult.errors import UsageError
from glmconsult.estimands.results import Results
from glmconsult.inference.uncertain import finite
from glmconsult.numerals import exact
from glmconsult.report import Test


class Independence(NamedTuple):
    test: Test
    columns: list[str]
    is_sparse: bool  # many expected counts are below 5


def is_plain_normal(results: Results) -> bool:
    """Independent rows under the normal pdf, as the t tests assume."""
    return results.model.pdf.is_quadratic and not (results.model.rows.groups or results.model.sample.clusters)


def one_group(results: Results) -> Test | None:
    """The mean against --null, or against zero."""
    null, link = results.spec.null, results.model.response_link
    if null is None:
        return (
            _t_test(results, 0, 0.0, "Intercept") if results.coding.width == 1 and results.is_linear else None
        )
    if results.coding.width > 1 or len(results.outputs) > 1 or results.spec.method == "bayes":
        raise UsageError(
            "--null tests the one mean of a model with no predictors, fitted by likelihood.",
            "Leave it out here.",
        )
    if not link.limits[0] < null < link.limits[1]:
        hint = "Give a value above 0" + (" and below 1, such as 0.5." if link.limits[1] == 1 else ".")
        raise UsageError(f"--null {exact(null)} is not a value that this model's mean can take.", hint)
    return _t_test(results, 0, float(link.apply(null)), "Intercept")


def is_welch(results: Results) -> bool:
    return results.inference.se == "robust" and not results.spec.weights


def two_groups(results: Results) -> Test | None:
    if results.coding.width != 2 or not results.coding.factors or not is_plain_normal(results):
        return None
    (factor,), rows = results.coding.factors.values(), results.model.rows
    if not is_welch(results):
        return _t_test(results, 1, 0.0, factor.name)
    from statsmodels.stats.weightstats import ttest_ind

    sides = [factor.values != factor.reference, factor.values == factor.reference]
    t, _, df = ttest_ind(
        *(rows.y[side] for side in sides), usevar="unequal", weights=[rows.weight[side] for side in sides]
    )
    return _t(factor.name, float(t), float(df))


def _t_test(results: Results, place: int, null: float, term: str) -> Test | None:
    inference = results.inference
    found = inference.coefficients[place][0]
    if found.estimate is None or found.p is None or not found.se:
        return None
    df = float(inference.degrees_of_freedom(inference.raw.spread[place, 0]))
    return _t(term, (found.estimate - null) / found.se, df)


def _t(term: str, t: float, df: float) -> Test:
    p = float(2 * stats.t.sf(abs(t), df))
    return Test(term=term, kind="t" if finite(df) else "z", statistic=t, df=finite(df) or 1, p=p)


def independence(results: Results) -> Independence | None:
    if (found := _contingency_table(results)) is None:
        return None
    table, names = found
    statistic, p, df, expected = stats.chi2_contingency(table, correction=False)
    test = Test(term=":".join(names), kind="chi-squared", statistic=float(statistic), df=int(df), p=float(p))
    return Independence(test, names, (expected < 5).mean() > 0.2)


def _contingency_table(results: Results) -> tuple[Floats, list[str]] | None:
    """Counts by two factors, or a categorical outcome by one."""
    model, factors = results.model, list(results.coding.factors.values())
    spec, rows, outcome, names = model.spec, model.rows, model.sample.outcome, list(results.coding.factors)
    if (
        results.coding.metrics
        or results.inference.se != "model"
        or rows.groups
        or spec.exposure
        or spec.trials
    ):
        return None
    if len(factors) == 1 and outcome.scale.has_levels:
        codes, counts, names = [rows.y.astype(int), factors[0].values], rows.weight, [outcome.name, *names]
    elif len(factors) == 2 and model.pdf.is_poisson:
        codes, counts = [factor.values for factor in factors], rows.weight * rows.y
    else:
        return None
    shape = [int(each.max()) + 1 for each in codes]
    cell = np.ravel_multi_index(codes, shape)
    # Sums over unequal numbers of rows are not a table of counts.
    if len(factors) == 2 and np.ptp(np.bincount(cell, rows.weight, np.prod(shape))) > 0:
        return None
    table = np.bincount(cell, counts, np.prod(shape)).reshape(shape).astype(float)
    return (table, names) if table.sum(axis=0).all() and table.sum(axis=1).all() else None
