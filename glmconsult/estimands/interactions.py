"""Interactions on the response scale: a slope at each value of its moderator, and the mean in each cell."""

from collections.abc import Iterator
from itertools import permutations, product

import numpy as np

from glmconsult.estimands.effects import slopes
from glmconsult.estimands.results import Results
from glmconsult.inference.uncertain import numbers_of
from glmconsult.numerals import exact
from glmconsult.report import CellMean, SimpleSlope

MAX_CELLS = 400


def moderator_values(results: Results, name: str) -> dict[str, float]:
    """Each level, or a low, a middle and a high value, by label."""
    if factor := results.coding.factors.get(name):
        return {label: code for code, label in enumerate(factor.labels)}
    return {exact(value): value for value in results.steps.quantiles(name, 0.1, 0.5, 0.9)}


def simple_slopes(results: Results) -> Iterator[SimpleSlope]:
    pairs = (pair for term in results.coding.terms for pair in permutations(term.columns, 2))
    for name, moderator in dict.fromkeys(pairs):
        values = moderator_values(results, moderator)
        if name not in results.coding.metrics or len(values) > MAX_CELLS:
            continue
        for label, value in values.items():
            for slope, output in zip(slopes(results, name, {moderator: value}), results.outputs, strict=True):
                yield SimpleSlope(
                    **numbers_of(slope.per_step),
                    predictor=name,
                    moderator=moderator,
                    at=label,
                    outcome=output.outcome,
                    part=output.part,
                    step=slope.step.size,
                )


def cell_means(results: Results) -> Iterator[CellMean]:
    coding = results.coding
    crossed = dict.fromkeys(tuple(f.name for f in coding.factors_of(term)) for term in coding.terms)
    for names in crossed:
        factors = [coding.factors[name] for name in names]
        shape = [len(factor.labels) for factor in factors]
        if len(names) < 2 or np.prod(shape) > MAX_CELLS or any(set(names) < set(other) for other in crossed):
            continue
        cells = list(product(*map(range, shape)))
        codes = np.ravel_multi_index([factor.values for factor in factors], shape)
        counts = np.bincount(codes, factors[0].weight, len(cells)).tolist()
        means = results.means(results.averages.at([dict(zip(names, c, strict=True)) for c in cells]).mean)
        for cell, rows, by_output in zip(cells, counts, means, strict=True):
            for mean, output in zip(by_output, results.outputs, strict=True):
                yield CellMean(
                    **numbers_of(mean),
                    predictors=names,
                    levels=[factor.labels[code] for factor, code in zip(factors, cell, strict=True)],
                    outcome=output.outcome,
                    part=output.part,
                    rows=rows,
                )
