"""Whether the rows that were dropped for a missing value differ from those that were kept."""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtrc

from glmconsult.arrays import Bools
from glmconsult.checks.inspection import Inspection
from glmconsult.combinations import refusal
from glmconsult.data.column import Levels
from glmconsult.design.scales import Typed, typed
from glmconsult.numerals import listed, number, p_value, when
from glmconsult.report import Check

# Shares of the rows: a loss that matters when it is uneven, and one that matters in any case.
LARGE, VERY_LARGE = 0.1, 0.3
LEVEL, SMALLEST_CORRELATION = 0.05, 0.05
IMPUTATIONS, FEWER_IMPUTATIONS, MANY_ROWS = 20, 5, 50_000


def lost_rows(look: Inspection) -> Iterator[Check]:
    sample, spec = look.model.sample, look.model.spec
    if not len(sample.incomplete):
        return
    position = np.concatenate([sample.incomplete, sample.rows.position])
    is_lost = np.arange(len(position)) < len(sample.incomplete)
    names = [sample.outcome.name, *(spec.focus or sample.formula.predictors)]
    columns = {name: typed(name, sample.table, sample.pinned, sample.formula, []) for name in names}
    tests = {name: p for name, column in columns.items() if (p := _unevenness(column, position, is_lost))}
    uneven = {name: p * len(tests) for name, p in tests.items() if p * len(tests) < LEVEL}
    share, name = float(is_lost.mean()), "missing values"
    finding = f"{number(share, 'share')} of the rows are lost to missing values"
    if uneven:
        finding += f", and they differ from the rest in {listed(uneven, 4)} ({p_value(min(uneven.values()))})"
    evidence = {"share": share, "p": min(uneven.values(), default=None)}
    if share < (LARGE if uneven else VERY_LARGE):
        yield Check(name=name, status="ok", finding=f"{finding}.", evidence=evidence)
        return
    has_outcome = ~columns[sample.outcome.name].missing[sample.incomplete]
    is_offered = not spec.impute and has_outcome.mean() > 0.1 and not refusal(spec, "--impute")
    yield Check(
        name=name,
        status="warning",
        finding=f"{finding}.",
        meaning="The rows that are left may not speak for them.",
        advice=when(is_offered, "Imputation keeps those that have an outcome."),
        spec=look.advice(impute=IMPUTATIONS if len(position) < MANY_ROWS else FEWER_IMPUTATIONS)
        if is_offered
        else None,
        evidence=evidence,
    )


def _unevenness(column: Typed, position: np.ndarray, is_lost: Bools) -> float | None:
    """The p of an association between the column and being lost; 1 where it is too slight to matter."""
    is_known = ~column.missing[position]
    lost, cells = is_lost[is_known], column.cells
    if lost.sum() < 5:
        return None
    apart = lost - lost.mean()
    if isinstance(cells, Levels):
        codes = cells.codes[position[is_known]]
        sizes, sums = np.bincount(codes), np.bincount(codes, apart)
        explained, df = sums[sizes > 0] ** 2 @ (1 / sizes[sizes > 0]), int(np.count_nonzero(sizes)) - 1
    else:
        values = cells.values[position[is_known]]
        explained, df = (apart @ (values - values.mean())) ** 2 / (values.var() * len(values)), 1
    share = explained / (apart @ apart)
    return max(float(chdtrc(df, share * len(lost))), 1e-300) if share > SMALLEST_CORRELATION**2 else 1.0
