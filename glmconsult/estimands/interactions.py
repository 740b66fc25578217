"""Interactions on the response scale: each predictor at each value of its moderator, and each cell."""

from collections.abc import Iterator
from itertools import permutations, product

import numpy as np

from glmconsult.arrays import cross_table
from glmconsult.design.terms import Term
from glmconsult.estimands.effects import slopes
from glmconsult.estimands.gaps import where_levels_meet
from glmconsult.estimands.observed import observed_by
from glmconsult.estimands.results import Results
from glmconsult.inference.uncertain import finite, numbers_of
from glmconsult.numerals import exact
from glmconsult.report import CellMean, Estimate, SimpleEffect, SimpleSlope

MAX_CELLS, FEW_VALUES = 400, 12


def _own_values(results: Results, name: str) -> list[float]:
    """Those of a metric predictor that repeats only a few, such as the months of a trial's visits."""
    values = results.model.rows.columns[name]
    for some in (values[:1000], values):
        if len(found := np.unique(some)) > FEW_VALUES:
            return []
    low, high = results.ranges.get(name, (-np.inf, np.inf))
    return found[(low <= found) & (found <= high)].tolist() if 2 * len(found) <= len(values) else []


def moderator_values(results: Results, name: str) -> dict[str, float]:
    """Each level or each of a few values, or else a low, a middle and a high one, by label."""
    if factor := results.coding.factors.get(name):
        return {label: code for code, label in enumerate(factor.labels)}
    values = _own_values(results, name) or results.steps.quantiles(name, 0.1, 0.5, 0.9)
    return {exact(value): value for value in values}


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


def simple_effects(results: Results, only_focus: bool = False) -> Iterator[SimpleEffect]:
    """Of each factor in a product of two. Beside a focus, the other is only its moderator."""
    products: dict[frozenset[str], Term] = {}
    for term in results.coding.terms:
        if len(term.columns) == 2:
            products.setdefault(frozenset(term.columns), term)
    for term in products.values():
        focus = [name for name in term.columns if name in results.spec.focus]
        for name in focus if focus or only_focus else term.columns:
            is_compared = name in results.coding.factors and name in results.varying
            if is_compared and (fair := where_levels_meet(results, name)):
                yield from _within_each(fair, term, name)


def _within_each(results: Results, term: Term, name: str) -> Iterator[SimpleEffect]:
    factor, (moderator,) = results.coding.factors[name], set(term.columns) - {name}
    values = {each: moderator_values(results, each) for each in term.columns}
    if len(factor.labels) * len(values[moderator]) > MAX_CELLS:
        return
    # In the order of the cell means, whose predictions are then shared.
    cells = list(product(*(each.values() for each in values.values())))
    mean, linear = results.averages.at([dict(zip(values, cell, strict=True)) for cell in cells])
    places = np.arange(len(cells)).reshape([len(each) for each in values.values()])
    places = places if name == term.columns[0] else places.T
    sizes = _cell_sizes(results, name, moderator)
    for level in factor.others:
        own, base = places[level], places[factor.reference]
        has_ratios = results.is_ratio and results.moves_one_way
        ratios = results.compared(linear[own] - linear[base]) if has_ratios else [None] * len(own)
        differences = results.differences(mean[own] - mean[base])
        for place, (at, ratio) in enumerate(zip(values[moderator], ratios, strict=True)):
            for size, output in zip(differences[place], results.outputs, strict=True):
                yield SimpleEffect(
                    **numbers_of(size if results.has_means else ratio or Estimate()),
                    predictor=name,
                    level=factor.labels[level],
                    against=factor.labels[factor.reference],
                    moderator=moderator,
                    at=at,
                    outcome=output.outcome,
                    part=output.part,
                    rows=None if sizes is None else float(sizes[[level, factor.reference], place].sum()),
                    ratio=ratio if results.has_means else None,
                    term=term.name,
                )


def _cell_sizes(results: Results, name: str, moderator: str) -> np.ndarray | None:
    """Observations, or trials, by level and by the moderator's value. A continuous one has none."""
    rows, codes = results.model.rows, results.model.rows.columns[moderator]
    if moderator in results.coding.metrics:
        if not (own := _own_values(results, moderator)):
            return None
        codes = np.where(np.isin(codes, own), np.searchsorted(own, codes), len(own))
    counts = rows.trials * rows.weight if results.spec.frequency else rows.trials
    return cross_table(results.coding.factors[name].values, codes, counts)


def cell_means(results: Results) -> Iterator[CellMean]:
    coding = results.coding
    sets = dict.fromkeys(tuple(f.name for f in coding.factors_of(term)) for term in coding.terms)
    for names in sets:
        factors = [coding.factors[name] for name in names]
        shape = [len(factor.labels) for factor in factors]
        if len(names) < 2 or np.prod(shape) > MAX_CELLS or any(set(names) < set(other) for other in sets):
            continue
        cells = list(product(*map(range, shape)))
        codes = np.ravel_multi_index([factor.values for factor in factors], shape)
        for gaps in (results.model.sample.gaps[name] for name in names if name in results.model.sample.gaps):
            codes = np.where(gaps, len(cells), codes)
        seen = observed_by(results.model, codes, len(cells))
        means = results.means(results.averages.at([dict(zip(names, c, strict=True)) for c in cells]).mean)
        for place, (cell, by_output) in enumerate(zip(cells, means, strict=True)):
            for k, (mean, output) in enumerate(zip(by_output, results.outputs, strict=True)):
                yield CellMean(
                    **numbers_of(mean),
                    predictors=names,
                    levels=[factor.labels[code] for factor, code in zip(factors, cell, strict=True)],
                    outcome=output.outcome,
                    part=output.part,
                    rows=float(seen.rows[place]),
                    sd=finite(seen.sds[place]) if results.has_sd(k) else None,
                )
