"""Interactions on the response scale: a slope at each value of its moderator, and the mean in each cell."""

from collections.abc import Iterator
from itertools import permutations, product

import numpy as np

from glmconsult.estimands.effects import per_step
from glmconsult.estimands.reader import Reader
from glmconsult.inference.uncertain import numbers_of
from glmconsult.numerals import exact
from glmconsult.report import CellMean, SimpleSlope

MAX_CELLS = 400


def moderator_values(reader: Reader, name: str) -> dict[str, float]:
    """Each level, or a low, a middle and a high value, by label."""
    if factor := reader.coding.factors.get(name):
        return {label: code for code, label in enumerate(factor.labels)}
    return {exact(value): value for value in reader.moves.quantiles(name, 0.1, 0.5, 0.9)}


def simple_slopes(reader: Reader) -> Iterator[SimpleSlope]:
    pairs = (pair for term in reader.coding.terms for pair in permutations(term.columns, 2))
    for name, moderator in dict.fromkeys(pairs):
        values = moderator_values(reader, moderator)
        if name not in reader.coding.metrics or len(values) > MAX_CELLS:
            continue
        move = reader.moves.by_step(name)
        for label, value in values.items():
            slopes = reader.inference.estimates(reader.averages.slope(name, {moderator: value}), "difference")
            for category, slope in zip(reader.words.categories, slopes, strict=True):
                yield SimpleSlope(
                    **numbers_of(per_step(reader, slope, move.step)),
                    predictor=name,
                    moderator=moderator,
                    at=label,
                    outcome=category,
                    step=move.step,
                    per=move.per or "",
                )


def cell_means(reader: Reader) -> Iterator[CellMean]:
    coding = reader.coding
    crossed = dict.fromkeys(tuple(f.name for f in coding.factors_of(term)) for term in coding.terms)
    for names in crossed:
        factors = [coding.factors[name] for name in names]
        shape = [len(factor.labels) for factor in factors]
        if len(names) < 2 or np.prod(shape) > MAX_CELLS or any(set(names) < set(other) for other in crossed):
            continue
        cells = list(product(*map(range, shape)))
        codes = np.ravel_multi_index([factor.values for factor in factors], shape)
        counts = np.bincount(codes, factors[0].weight, len(cells)).tolist()
        means = iter(reader.means(reader.averages.at([dict(zip(names, c, strict=True)) for c in cells]).mean))
        for (cell, rows), category in product(zip(cells, counts, strict=True), reader.words.categories):
            labels = [factor.labels[code] for factor, code in zip(factors, cell, strict=True)]
            yield CellMean(
                **numbers_of(next(means)), predictors=names, levels=labels, outcome=category, rows=rows
            )
