"""Average predictions: set some predictors in every row, predict, and average. No pdf has its own branch.

Values use every row. Their uncertainty, which needs far fewer digits, uses a fixed sample of the rows when
there are many.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.design.blocks import Block, Blocks, block_of
from glmconsult.design.rows import Rows
from glmconsult.design.terms import Term
from glmconsult.interpret.quantities import Uncertain, of_columns
from glmconsult.models.fit import Fit

Setting = Mapping[str, float]  # a value, or a level's code, by predictor
# Changes some rows, and gives each a multiplier in the average.
Change = Callable[[Rows], tuple[Rows, Floats | float]]
BINS = 8192
NUDGE = 1e-5


class Prediction(NamedTuple):
    mean: Uncertain  # (settings, categories)
    linear: Uncertain  # (settings, equations)


def mean_slopes(fit: Fit, eta: Floats) -> tuple[Floats, Floats]:
    """The mean's derivatives by each linear predictor and by each threshold, along the first axis."""
    mean, shape, size = fit.model.mean, fit.shape, NUDGE * fit.model.pdf.unit
    if fit.model.pdf.equations == 1 and not fit.model.pdf.thresholds:
        return np.broadcast_to(fit.model.response_link.slope(eta), eta.shape)[None], np.empty((0, *eta.shape))
    by_eta = [
        mean(eta + step, shape) - mean(eta - step, shape) for step in size * np.eye(len(eta))[..., None]
    ]
    by_shape = [mean(eta, shape + step) - mean(eta, shape - step) for step in size * np.eye(len(shape))]
    return np.array(by_eta) / (2 * size), np.reshape(by_shape, (-1, *by_eta[0].shape)) / (2 * size)


class Averages:
    def __init__(self, fit: Fit) -> None:
        self.fit, self.model, self.coding = fit, fit.model, fit.model.coding
        self.coefficients = self.model.split(fit.params)[0]
        self.outputs = len(self.model.pdf.categories) or 1
        self.levels = cache(self._levels)
        self._sample = cache(lambda limit: block_of(self.coding, self.model.rows.thinned(limit)))

    @cached_property
    def eta(self) -> Floats:
        """Of every row as it is, per unit of exposure and for a typical group."""
        blocks = Blocks(self.coding, self.model.rows)
        return blocks.joined(lambda block: self.coding.linear(block.rows, self.coefficients))

    @cached_property
    def shares(self) -> Floats:
        size = self.model.rows.size
        return size / size.sum()

    def _levels(self, name: str) -> Prediction:
        return self.at([{name: code} for code in range(len(self.coding.factors[name].labels))])

    def at(self, settings: Sequence[Setting]) -> Prediction:
        """All the settings name the same predictors."""
        names = set(settings[0])
        terms = self.coding.terms_with(*names)
        changes = [lambda rows, values=values: (rows.setting(values), 1.0) for values in settings]
        mean, linear = self._average(changes, terms, all(names >= set(t.columns) for t in terms), False)
        if self.model.pdf.thresholds:
            # The thresholds carry what centring the columns moved into the intercept.
            linear -= of_columns(self.fit, self.coding.to_raw[0])
        return Prediction(self._without_runaways(mean), linear)

    def slope(self, name: str, given: Setting | None = None) -> Uncertain:
        """Per unit of a metric predictor, for each category."""
        terms, metric = self.coding.terms_with(name, *(given or ())), self.coding.metrics[name]
        is_transformed = any(atom.transform for term in terms for atom in term.atoms if atom.column == name)

        def nudged(rows: Rows, side: int) -> tuple[Rows, Floats | float]:
            values = rows.columns[name]
            size = 1e-4 * (values if is_transformed else metric.moments[1])
            return rows.setting({**(given or {}), name: values + side * size}), 1 / (2 * size)

        is_straight = len(terms) == 1 and len(terms[0].atoms) == 1 and terms[0].atoms[0].is_plain
        changes = [lambda rows, side=side: nudged(rows, side) for side in (1, -1)]
        ends = self._average(changes, terms, is_straight, True).mean
        slope = replace(ends[0] - ends[1], is_bounded=True)
        runs_away = self.fit.runaways[self.model.over_parameters(self.model.columns_of(terms), False)].any()
        return slope * np.nan if runs_away else slope

    def _average(self, changes: Sequence[Change], terms: list[Term], alike: bool, shifts: bool) -> Prediction:
        """`alike` says that each change sets (or, with `shifts`, moves) the terms by one amount in all rows."""
        work = len(changes) * self.outputs * self.model.pdf.equations
        if self.fit.draws is None:
            limit = 20_000 if work * 20_000 + self.coding.width * 20_000 < 4e6 else 4000
        else:
            limit = max(3 * 10**7 // (work * len(self.fit.draws)), 100)
        block = self._sample(limit)
        rough, spread = (self._by_gradient if self.fit.draws is None else self._by_draws)(
            block, changes, terms
        )
        value = rough
        if len(block.rows) < len(self.model.rows):
            value = self._over_all_rows(changes, terms, alike, shifts)
            if self.fit.draws is not None:
                spread = spread + (value - rough)[..., None]
        both = Uncertain(value, spread)
        return Prediction(both[:, : self.outputs], both[:, self.outputs :])

    def _summed(self, eta: Floats, shape: Floats, weight: Floats) -> Floats:
        return np.concatenate([self.model.mean(eta, shape) @ weight, eta @ weight])

    def _by_gradient(
        self, block: Block, changes: Sequence[Change], terms: list[Term]
    ) -> tuple[Floats, Floats]:
        model, rows, equations = self.model, block.rows, self.model.pdf.equations
        changed, shares = model.columns_of(terms), rows.size / rows.size.sum()
        rest = block.linear(self.coefficients * ~changed)
        values = np.empty((len(changes), self.outputs + equations))
        gradients = np.zeros((*values.shape, model.size))
        for change, value, gradient in zip(changes, values, gradients, strict=True):
            moved, multiplier = change(rows)
            eta, weight = rest + self.coding.linear(moved, self.coefficients, terms), shares * multiplier
            value[:] = self._summed(eta, self.fit.shape, weight)
            by_eta, by_threshold = mean_slopes(self.fit, eta)
            pulls = np.vstack([by_eta.swapaxes(0, 1).reshape(-1, len(rows)) * weight, weight])
            sums = np.where(changed, self.coding.column_sums(moved, pulls, terms), block.sums(pulls.T).T)
            gradient[: self.outputs, : model.coefficient_count] = sums[:-1].reshape(self.outputs, -1)
            gradient[self.outputs :, : model.coefficient_count] = np.kron(np.eye(equations), sums[-1])
            gradient[: self.outputs, model.coefficient_count :][:, : len(by_threshold)] = (
                by_threshold @ weight
            ).T
        return values, gradients

    def _by_draws(self, block: Block, changes: Sequence[Change], terms: list[Term]) -> tuple[Floats, Floats]:
        assert self.fit.draws is not None
        coefficients, shape = self.model.split(np.vstack([self.fit.params, self.fit.draws]))
        changed, shares = self.model.columns_of(terms), block.rows.size / block.rows.size.sum()
        rest, found = (coefficients * ~changed) @ block.matrix.T, []
        for change in changes:
            moved, multiplier = change(block.rows)
            eta = rest + coefficients[..., changed] @ block_of(self.coding, moved).matrix[:, changed].T
            found.append(self._summed(eta, shape, shares * multiplier))
        return np.array(found)[..., 0], np.array(found)[..., 1:]

    def _over_all_rows(
        self, changes: Sequence[Change], terms: list[Term], alike: bool, shifts: bool
    ) -> Floats:
        rows, shape = self.model.rows, self.fit.shape

        def own(some: Rows) -> Floats:
            return self.coding.linear(some, self.coefficients, terms)

        if not alike:
            rest, weight, one = self.eta - own(rows), self.shares, rows
        else:
            one = rows[:1]
            rest, weight = self._shift_bins if shifts else _binned(self.eta - own(rows), self.shares)
            rest = rest - own(one) if shifts else rest
        moves = (change(one) for change in changes)
        return np.array([self._summed(rest + own(moved), shape, weight * times) for moved, times in moves])

    @cached_property
    def _shift_bins(self) -> tuple[Floats, Floats]:
        return _binned(self.eta, self.shares)

    def _without_runaways(self, mean: Uncertain) -> Uncertain:
        """Under separation, a mean at its limit has no interval, and one that only jumps has no value."""
        if not self.fit.is_separated:
            return replace(mean, is_bounded=True)
        low, high = self.model.response_link.limits
        at_limit = (mean.value < low + 1e-7) | (mean.value > high - 1e-7)
        jumps = (mean.spread @ self.fit.covariance * mean.spread).sum(axis=-1) < 1e-12 * mean.value**2
        value = np.where(at_limit, np.round(mean.value), np.where(jumps, np.nan, mean.value))
        return Uncertain(value, np.where(at_limit[..., None], np.nan, mean.spread), is_bounded=True)


def _binned(eta: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """Rows with nearly the same linear predictor, joined at their mean. The error is below 1e-6."""
    low, high = eta.min(), eta.max()
    if len(eta) > 1 or not 0 < high - low < 40:
        return (eta, weight) if high > low else (eta[:, :1], weight.sum(keepdims=True))
    bins = ((eta[0] - low) * (BINS / (high - low))).astype(np.intp)
    totals, sums = np.bincount(bins, weight), np.bincount(bins, weight * eta[0])
    return (sums[totals > 0] / totals[totals > 0])[None], totals[totals > 0]
