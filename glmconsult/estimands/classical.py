"""The tests that users know by name: t tests for one or two groups, and independence in a table."""

from collections.abc import Iterator

import numpy as np
from scipy import stats

from glmconsult.arrays import Floats
from glmconsult.errors import UsageError
from glmconsult.estimands.reader import Reader
from glmconsult.inference.uncertain import finite
from glmconsult.narrate.words import Move
from glmconsult.numerals import exact, number, p_value
from glmconsult.report import Test


def classical_tests(reader: Reader) -> Iterator[Test]:
    model, coding = reader.model, reader.coding
    if model.spec.null is not None and (coding.width > 1 or model.pdf.categories or reader.is_bayesian):
        raise UsageError(
            "--null tests the one mean of a model with no predictors, fitted by likelihood.",
            "Leave it out here.",
        )
    if reader.is_bayesian:
        return
    if coding.width == 1 and (model.spec.null is not None or reader.is_linear):
        yield from _one_group(reader)
    elif (
        coding.width == 2
        and coding.factors
        and model.pdf.is_quadratic
        and not (model.rows.groups or model.spec.cluster)
    ):
        (move,) = reader.moves.of(coding.columns[1])
        if reader.inference.se == "robust" and not model.spec.weights:
            yield _welch(reader, move)
        else:
            yield from _t_test(reader, 1, 0.0, move.column, f"Two-sample t test of {move.subject}")
    if (table := _contingency_table(reader)) is not None:
        yield _independence(*table, 1 - model.spec.confidence)


def _one_group(reader: Reader) -> Iterator[Test]:
    null, link = reader.model.spec.null or 0.0, reader.model.response_link
    if not link.limits[0] < null < link.limits[1]:
        hint = "Give a value above 0" + (" and below 1, such as 0.5." if link.limits[1] == 1 else ".")
        raise UsageError(f"--null {exact(null)} is not a value that {reader.words.mean()} can take.", hint)
    name = (
        "One-sample t test"
        if reader.model.pdf.is_quadratic and not (reader.model.rows.groups or reader.model.spec.cluster)
        else "Test"
    )
    default = " (--null sets another value)" if reader.model.spec.null is None else ""
    title = f"{name} of {reader.words.mean()} against {exact(null)}{default}"
    yield from _t_test(reader, 0, float(link.apply(null)), "Intercept", title)


def _t_test(reader: Reader, place: int, null: float, term: str, title: str) -> Iterator[Test]:
    found = reader.link_estimates[place][0]
    if found.estimate is not None and found.se:
        df = float(reader.inference.degrees_of_freedom(reader.raw.spread[place, 0]))
        yield _t(term, title, (found.estimate - null) / found.se, df)


def _welch(reader: Reader, move: Move) -> Test:
    rows, factor = reader.model.rows, reader.coding.factors[move.column]
    counts, means = factor.counts, np.bincount(factor.values, rows.y * rows.weight) / factor.counts
    of_means = (
        np.bincount(factor.values, (rows.y - means[factor.values]) ** 2 * rows.weight) / (counts - 1) / counts
    )
    t = (means[int(move.after)] - means[int(move.before)]) / np.sqrt(of_means.sum())
    df = of_means.sum() ** 2 / (of_means**2 / (counts - 1)).sum()
    return _t(
        move.column, f"Welch's t test of {move.subject}, not assuming equal spread", float(t), float(df)
    )


def _t(term: str, title: str, t: float, df: float) -> Test:
    p, shown = float(2 * stats.t.sf(abs(t), df)), f"t({exact(round(df, 1))})" if finite(df) else "z"
    meaning = f"{title}: {shown} = {number(t)}, {p_value(p)}."
    return Test(term=term, kind=shown[0], statistic=t, df=finite(df) or 1, p=p, meaning=meaning)


def _contingency_table(reader: Reader) -> tuple[Floats, list[str]] | None:
    """Counts by two factors, or a categorical outcome by one."""
    model, factors = reader.model, list(reader.coding.factors.values())
    spec, rows = model.spec, model.rows
    if reader.coding.metrics or reader.inference.se != "model" or spec.group or spec.exposure or spec.trials:
        return None
    names = [reader.words.name(factor.name) for factor in factors]
    if len(factors) == 1 and model.sample.outcome.scale.has_levels:
        codes, counts, names = [rows.y.astype(int), factors[0].values], rows.weight, [reader.words.y, *names]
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


def _independence(table: Floats, names: list[str], level: float) -> Test:
    statistic, p, df, expected = stats.chi2_contingency(table, correction=False)
    verdict = "are associated" if p < level else "show no clear association"
    meaning = (
        f"{' and '.join(names)} {verdict} (Pearson's test of independence: χ²({df}) = {number(statistic)}, "
        f"{p_value(p)})."
    )
    if (expected < 5).mean() > 0.2:
        meaning += " Many expected counts are below 5, so this p is rough."
    return Test(
        term=":".join(names),
        kind="chi-squared",
        statistic=float(statistic),
        df=int(df),
        p=float(p),
        meaning=meaning,
    )
