"""Independence in a two-way table of counts: Pearson's test, Fisher's, and Cramér's V."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, gammaln

from glmconsult.arrays import Floats, Ints, cross_table
from glmconsult.data.guessing.names import phrase_of
from glmconsult.design.implied import FREQUENCIES, SIZES
from glmconsult.estimands.effect_sizes import V, cramers_v, named
from glmconsult.estimands.results import Results
from glmconsult.report import EffectSize, Test

# Fisher's test lists the tables with the same margins, or else draws some. A larger table does without.
MOST_TABLES, DRAWN_TABLES, MOST_CELLS = 100_000, 9_999, 100
CHI_SQUARED, EXACT, SIMULATED = "chi-squared", "Fisher's exact", "Fisher's simulated"
TALLIES = re.compile(rf"{FREQUENCIES.pattern}|{SIZES.pattern}|cases|observed|obs|fr?|y")


class Independence(NamedTuple):
    columns: list[str]
    pearson: Test
    size: EffectSize
    is_sparse: bool  # by Cochran's rule
    fisher: Test | None


def independence(results: Results) -> Independence | None:
    if (found := _table(results)) is None:
        return None
    table, names = found
    df = (len(table) - 1) * (table.shape[1] - 1)
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    statistic = float(((table - expected) ** 2 / expected).sum())
    term, size = ":".join(names), cramers_v(results, statistic, df, table.sum() * (min(table.shape) - 1))
    is_sparse, fisher = bool((expected < 5).mean() > 0.2 or expected.min() < 1), None
    if is_sparse and table.size <= MOST_CELLS:
        kind, chance = _fisher(np.rint(table).astype(int))
        fisher = Test(term=term, kind=kind, statistic=None, df=df, p=chance)
        # The interval rests on Pearson's statistic, and must not gainsay the exact test.
        size = replace(size, low=0.0) if size.low and chance >= 1 - results.spec.confidence else size
    pearson = Test(term=term, kind=CHI_SQUARED, statistic=statistic, df=df, p=float(chdtrc(df, statistic)))
    return Independence(names, pearson, named(size, V, names[-1], None), is_sparse, fisher)


def _table(results: Results) -> tuple[Floats, list[str]] | None:
    """An outcome's categories by one factor, or counts by two, where what is counted is independent."""
    model, factors, se = results.model, list(results.coding.factors.values()), results.inference.se
    spec, rows, outcome, names = model.spec, model.rows, model.sample.outcome, list(results.coding.factors)
    # In a table of counts, what looks like overdispersion is the very association that is tested.
    is_counts = len(factors) == 2 and model.pdf.is_poisson and not spec.exposure and not spec.zeros
    # Eggs by diet and block have the same layout, but there the question is about the eggs.
    is_counts &= bool(TALLIES.fullmatch(phrase_of(outcome.name)))
    is_independent = se == "model" or (se == "dispersion" and is_counts)
    if not is_independent or results.coding.metrics or rows.groups or spec.matched or spec.impute:
        return None
    if is_counts:
        # Sums over unequal numbers of rows are not a table of counts.
        if np.ptp(cross_table(factors[0].values, factors[1].values, rows.weight)) > 0:
            return None
        table = cross_table(factors[0].values, factors[1].values, rows.weight * rows.y)
    elif len(factors) == 1 and spec.trials:
        sides = (rows.trials - rows.y, rows.y)
        table = np.array([np.bincount(factors[0].values, rows.weight * side) for side in sides])
    elif len(factors) == 1 and outcome.scale.has_levels:
        table = cross_table(rows.y.astype(int), factors[0].values, rows.weight)
    else:
        return None
    names = names if is_counts else [outcome.name, *names]
    return (table, names) if table.sum(axis=0).all() and table.sum(axis=1).all() else None


def _fisher(table: Ints) -> tuple[str, float]:
    from scipy import stats

    if table.shape == (2, 2):
        return EXACT, float(stats.fisher_exact(table).pvalue)
    if (p := _by_listing(table if len(table) <= table.shape[1] else table.T)) is not None:
        return EXACT, p
    tables = stats.random_table(table.sum(axis=1), table.sum(axis=0), seed=1)
    drawn = tables.rvs(DRAWN_TABLES, method="patefield")
    as_rare = gammaln(drawn + 1).sum(axis=(1, 2)) >= gammaln(table + 1).sum() - 1e-7
    return SIMULATED, float(as_rare.sum() + 1) / (DRAWN_TABLES + 1)


def _by_listing(table: Ints) -> float | None:
    """Fills the tables a cell at a time, joining those that become alike. SciPy only simulates this."""
    left, rarity, ways = table.sum(axis=1)[None], np.zeros(1), np.ones(1)
    for total in np.sort(table.sum(axis=0))[:-1]:
        wanted = np.full(len(left), total)
        for row in range(len(table)):
            least = np.maximum(wanted - left[:, row + 1 :].sum(axis=1), 0)
            choices = np.minimum(wanted, left[:, row]) - least + 1
            if choices.sum() > MOST_TABLES:
                return None
            parent = np.repeat(np.arange(len(left)), choices)
            cell = np.arange(len(parent)) - (choices.cumsum() - choices - least)[parent]
            left, wanted, ways = left[parent], wanted[parent] - cell, ways[parent]
            left[:, row] -= cell
            rarity = rarity[parent] + gammaln(cell + 1)
        states = np.column_stack([np.sort(left), rarity.round(9)])
        _, first, which = np.unique(states, return_index=True, return_inverse=True, axis=0)
        left, rarity, ways = left[first], rarity[first], np.bincount(which.ravel(), ways).astype(float)
    rarity += gammaln(left + 1).sum(axis=1)
    chances = ways * np.exp(rarity.min() - rarity)
    return min(float(chances[rarity >= gammaln(table + 1).sum() - 1e-7].sum() / chances.sum()), 1.0)
