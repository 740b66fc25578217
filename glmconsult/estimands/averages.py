"""Average predictions: set some predictors in every row, predict, and average. No pdf has its own branch.

Values use every row. Their uncertainty, which needs far fewer digits, uses a fixed sample of the rows when
there are many.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.design.blocks import Block, Blocks, block_of
from glmconsult.design.rows import Rows
from glmconsult.design.terms import Term
from glmconsult.fitting.fit import Fit
from glmconsult.inference.uncertain import Uncertain, of_columns

Setting = Mapping[str, float]  # a value, or a level's code, by predictor
# Changes some rows, and gives each a multiplier in the average.
Change = Callable[[Rows], tuple[Rows, Floats | float]]
BIN_WIDTH = 0.002
NUDGE = 1e-5


class Prediction(NamedTuple):
    mean: Uncertain  # (settings, categories)
    linear: Uncertain  # (settings, equations)


def mean_slopes(fit: Fit, eta: Floats) -> tuple[Floats, Floats]:
    """The mean's derivatives by each linear predictor and by each threshold, along the first axis."""
    mean, shape, size = fit.model.mean, fit.shape, NUDGE * fit.model.pdf.unit
    if not fit.model.pdf.categories:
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
        self._blocks = Blocks(self.coding, self.model.rows, depth=6 * self.outputs)
        self._sample = cache(lambda limit: block_of(self.coding, self.model.rows.thinned(limit)))
        self._bins, self._predictions = lru_cache(2)(self._rest_in_bins), cache(self._predicted)

    @cached_property
    def eta(self) -> Floats:
        """Of every row as it is, per unit of exposure and for a typical group."""
        return self._blocks.joined(lambda block: self.coding.linear(block.rows, self.coefficients))

    def levels(self, name: str) -> Prediction:
        return self.at([{name: code} for code in range(len(self.coding.factors[name].labels))])

    def at(self, settings: Sequence[Setting]) -> Prediction:
        """All the settings name the same predictors."""
        return self._predictions(tuple(settings[0]), tuple(tuple(each.values()) for each in settings))

    def _predicted(self, names: tuple[str, ...], grid: tuple[tuple[float, ...], ...]) -> Prediction:
        def set_to(values: tuple[float, ...], rows: Rows) -> tuple[Rows, float]:
            return rows.setting(dict(zip(names, values, strict=True))), 1.0

        terms, changes = self.coding.terms_with(*names), [partial(set_to, values) for values in grid]
        is_alike = all(set(term.columns) <= set(names) for term in terms)
        mean, linear = self._average(changes, terms, self._over_bins if is_alike else self._over_all_rows)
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
            # Far from zero, rounding changes the gap between the two sides.
            gap = (values + size) - (values - size)
            return rows.setting({**(given or {}), name: values + side * size}), 1 / gap

        is_straight = len(terms) == 1 and len(terms[0].atoms) == 1 and terms[0].atoms[0].is_plain
        changes = [partial(nudged, side=side) for side in (1, -1)]
        exact = partial(self._over_bins, is_slope=True) if is_straight else self._over_all_rows
        ends = self._average(changes, terms, exact).mean
        slope = replace(ends[0] - ends[1], is_bounded=True)
        runs_away = self.fit.runaways[self.model.over_parameters(self.model.columns_of(terms), False)].any()
        return slope * np.nan if runs_away else slope

    def _average(
        self, changes: Sequence[Change], terms: list[Term], exact: Callable[..., Floats]
    ) -> Prediction:
        """`exact` gives the values over all rows, where the sample is not all of them."""
        work = len(changes) * self.outputs * (self.model.pdf.equations + self.model.pdf.thresholds)
        if self.fit.draws is not None:
            limit = max(3 * 10**7 // (len(changes) * self.outputs * len(self.fit.draws)), 100)
        else:
            limit = 20_000 if work + self.coding.width < 200 else 4000 if work < 4000 else 500
        block = self._sample(limit)
        rough, spread = (self._by_gradient if self.fit.draws is None else self._by_draws)(
            block, changes, terms
        )
        value = rough
        if len(block.rows) < len(self.model.rows):
            value = exact(changes, terms)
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

    def _own(self, rows: Rows, terms: Sequence[Term]) -> Floats:
        return self.coding.linear(rows, self.coefficients, terms)

    def _over_all_rows(self, changes: Sequence[Change], terms: list[Term]) -> Floats:
        eta = self.eta

        def work(block: Block) -> tuple[Floats, float]:
            rest, size = eta[:, block.cut] - self._own(block.rows, terms), block.rows.size
            moves = (change(block.rows) for change in changes)
            sums = [
                self._summed(rest + self._own(to, terms), self.fit.shape, size * times) for to, times in moves
            ]
            return np.array(sums), size.sum()

        sums, size = self._blocks.total(work)
        return sums / size

    def _over_bins(self, changes: Sequence[Change], terms: list[Term], is_slope: bool = False) -> Floats:
        """For changes that set the terms, or for a slope move them, by the same amount in every row."""
        if self.model.pdf.equations > 1:
            return self._over_all_rows(changes, terms)
        one = self.model.rows[:1]
        rest, weight = self._bins(() if is_slope else tuple(terms))
        rest, moves = rest - self._own(one, terms) * is_slope, (change(one) for change in changes)
        return np.array(
            [self._summed(rest + self._own(to, terms), self.fit.shape, weight * times) for to, times in moves]
        )

    def _rest_in_bins(self, terms: tuple[Term, ...]) -> tuple[Floats, Floats]:
        eta = self.eta
        parts = self._blocks.each(lambda b: _binned(eta[:, b.cut] - self._own(b.rows, terms), b.rows.size))
        rest, weight = _binned(*(np.concatenate(each, axis=-1) for each in zip(*parts, strict=True)))
        return rest, weight / weight.sum()

    def _without_runaways(self, mean: Uncertain) -> Uncertain:
        """A mean at its limit has no interval, and one that jumps or runs off has no value."""
        if not self.fit.is_separated:
            return replace(mean, is_bounded=True)
        low, high = self.model.response_link.limits
        at_limit = (mean.value < low + 1e-7) | (mean.value > high - 1e-7)
        jumps = (mean.spread @ self.fit.covariance * mean.spread).sum(axis=-1) < 1e-12 * mean.value**2
        runs_away = (np.abs(mean.spread @ self.fit.runaways) > 1e-4 * mean.value[..., None]).any(axis=-1)
        value = np.where(at_limit, np.round(mean.value), np.where(jumps | runs_away, np.nan, mean.value))
        return Uncertain(value, np.where(at_limit[..., None], np.nan, mean.spread), is_bounded=True)


def _binned(eta: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """Rows with nearly the same linear predictor, joined at their mean. The error is below 1e-6."""
    low, high = eta.min(), eta.max()
    if not high - low < 40:
        return eta, weight
    bins = ((eta[0] - low) * (1 / BIN_WIDTH)).astype(np.intp)
    totals, sums = np.bincount(bins, weight), np.bincount(bins, weight * eta[0])
    return (sums[totals > 0] / totals[totals > 0])[None], totals[totals > 0].astype(float)
