"""Average predictions: set some predictors in every row, predict, and average."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.design.blocks import Block, Blocks, matrix_of
from glmconsult.design.rows import Rows, constant
from glmconsult.design.terms import Term
from glmconsult.estimands.means import Means
from glmconsult.estimands.points import Points, Population
from glmconsult.inference.base import Inference
from glmconsult.inference.uncertain import Uncertain
from glmconsult.models.links import IDENTITY
from glmconsult.models.pdfs.softmax import Softmax

Setting = Mapping[str, float]  # a value, or a level's code, by predictor
# Changes some rows, and gives each a multiplier in the average.
Change = Callable[[Rows], tuple[Rows, Floats | float]]
FEW_ROWS = 20_000  # past this, they are averaged in bins
ROUGH_ROWS = 1_000


class Prediction(NamedTuple):
    mean: Uncertain  # (settings, outputs)
    linear: Uncertain  # (settings, equations)


@dataclass(frozen=True)
class Scenarios:
    changes: Sequence[Change]
    terms: tuple[Term, ...]  # those that the changes touch
    is_alike: bool  # they set the terms alike in every row
    is_shift: bool = False  # or move them alike


def _key(settings: Sequence[Setting]) -> Hashable:
    return tuple(tuple(each.items()) for each in settings)


class Averages:
    def __init__(self, inference: Inference, over_groups: bool = False, rows: Rows | None = None) -> None:
        self.inference, self.fit, self.model = inference, inference.fit, inference.model
        self.coding, self.rows = self.model.coding, self.model.rows if rows is None else rows
        self.means, self.outputs = Means(self.fit, over_groups, averaged=self.rows), len(self.model.outputs)
        self.population = Population(self.fit, self.rows)
        self._bins = lru_cache(2)(self.population.in_bins)
        self._predictions: dict[Hashable, Prediction] = {}
        self._values: dict[Hashable, Floats] = {}

    @cached_property
    def _merged(self) -> tuple[Population, Blocks]:
        """An average heeds no group, and of the outcome only whether it is zero."""
        rows = self.rows
        y = np.sign(rows.y) if self.model.spec.zeros else constant(0, len(rows))
        merged = replace(rows, y=y, groups={}).merged
        population = Population(self.fit, merged) if len(merged) < len(rows) else self.population
        depth = 6 * self.outputs + self.model.size * (self.outputs > 1)
        return population, Blocks(self.coding, merged, depth)

    def levels(self, name: str) -> Prediction:
        return self.at([{name: code} for code in range(len(self.coding.factors[name].labels))])

    def at(self, settings: Sequence[Setting]) -> Prediction:
        """All the settings name the same predictors."""
        if (key := _key(settings)) not in self._predictions:
            self._predictions[key] = self._predicted(settings)
        return self._predictions[key]

    def values(self, settings: Sequence[Setting]) -> Floats:
        """The means of `at` without their uncertainty, which costs several times as much."""
        if (key := _key(settings)) not in self._values:
            is_cheap = len(self.rows) * self.coding.width <= 20 * FEW_ROWS or key in self._predictions
            if is_cheap or self.fit.is_separated or self.model.blind_spots.size:
                self._values[key] = self.inference.bounds(self.at(settings).mean)["estimate"]
            else:
                self._values[key] = self._over_all_rows(self._set_to(settings), with_gradient=False).value
        return self._values[key][:, : self.outputs]

    def roughly(self, settings: Sequence[Setting]) -> Floats:
        """`values` over a few of the rows, for a search among hundreds of settings."""
        scenarios = self._set_to(settings)
        points = self._some(ROUGH_ROWS, scenarios.terms)[1]
        return self._sums(points, scenarios, with_gradient=False)[0][:, : self.outputs] / points.size.sum()

    def _some(self, count: int, terms: Sequence[Term]) -> tuple[Block, Points]:
        block = Block(self.coding, self.rows.thinned(count))
        return block, self.population.of_block(block, block.linear(self.population.coefficients), terms)

    def _set_to(self, settings: Sequence[Setting]) -> Scenarios:
        def set_to(setting: Setting, rows: Rows) -> tuple[Rows, float]:
            return rows.setting(setting), 1.0

        terms = tuple(self.coding.terms_with(*settings[0]))
        is_alike = all(set(term.columns) <= set(settings[0]) for term in terms)
        return Scenarios([partial(set_to, each) for each in settings], terms, is_alike)

    def _predicted(self, settings: Sequence[Setting]) -> Prediction:
        mean, linear = self._average(self._set_to(settings))
        if self.model.pdf.thresholds:
            # The thresholds carry what centring the columns moved into the intercept.
            linear -= self.inference.raw[0]
        return Prediction(self._without_runaways(mean), linear)

    def slope(self, name: str, given: Setting | None = None) -> Uncertain:
        """Per unit of a metric predictor, for each output."""
        terms, metric = tuple(self.coding.terms_with(name, *(given or ()))), self.coding.metrics[name]
        is_transformed = any(atom.transform for term in terms for atom in term.atoms if atom.column == name)

        def nudged(rows: Rows, side: int) -> tuple[Rows, Floats | float]:
            values = rows.columns[name]
            size = 1e-4 * (values if is_transformed else metric.moments[1])
            # Far from zero, rounding changes the gap between the two sides.
            gap = (values + size) - (values - size)
            return rows.setting({**(given or {}), name: values + side * size}), 1 / gap

        is_straight = len(terms) == 1 and len(terms[0].atoms) == 1 and terms[0].atoms[0].is_plain
        ends = self._average(
            Scenarios([partial(nudged, side=side) for side in (1, -1)], terms, is_straight, True)
        ).mean
        slope = replace(ends[0] - ends[1], is_bounded=True)
        runs_away = self.fit.runaways[self.model.parameters_of(terms)].any()
        return slope * np.nan if runs_away else slope

    def _average(self, scenarios: Scenarios) -> Prediction:
        both = self.inference.carried(self._over_all_rows(scenarios), partial(self._curvature, scenarios))
        return Prediction(both[:, : self.outputs], both[:, self.outputs :])

    def _over_all_rows(self, scenarios: Scenarios, with_gradient: bool = True) -> Uncertain:
        def work(block: Block) -> tuple[Floats, Floats]:
            points = population.of_block(block, eta[:, block.cut], scenarios.terms)
            return self._sums(points, scenarios, with_gradient)

        if bins := self._bins_for(scenarios):
            value, gradient = self._sums(bins, scenarios, with_gradient)
        else:
            population, blocks = self._merged
            eta = population.eta
            value, gradient = blocks.total(work)
        size = self.rows.size.sum()
        return Uncertain(value / size, gradient / size)

    def _sums(self, points: Points, scenarios: Scenarios, with_gradient: bool) -> tuple[Floats, Floats]:
        """For each change, the total of each output and linear predictor, and its gradient."""
        model, terms, equations = self.model, scenarios.terms, self.model.pdf.equations
        values = np.empty((len(scenarios.changes), self.outputs + equations))
        gradients = np.zeros((*values.shape, model.size * with_gradient))
        for change, value, gradient in zip(scenarios.changes, values, gradients, strict=True):
            moved, multiplier = change(points.rows)
            eta, weight = points.rest + self.population.own(moved, terms), points.size * multiplier
            means = self.means.at(eta, moved)
            value[:] = np.concatenate([means @ weight, eta @ weight])
            if not with_gradient:
                continue
            of_means, of_linear = np.split(gradient[:, : model.coefficient_count], [self.outputs])
            # Among many categories, a derivative for each pair of them in each row would be slow.
            if isinstance(model.pdf, Softmax) and not self.means.over_groups:
                # Columns that are alike in every row are multiples of the intercept's.
                alike = terms if scenarios.is_alike and not scenarios.is_shift else ()
                matrix = matrix_of(self.coding, moved, without=alike)
                to_all = np.eye(self.coding.width)[~self.coding.columns_of(alike)]
                to_all[0] += self.coding.column_sums(moved[:1], np.ones(1), alike)
                by_column = model.pdf.share_gradients(means, matrix, weight) @ to_all
                of_means[:], totals = by_column.reshape(self.outputs, -1), weight @ matrix @ to_all
            else:
                by_eta, by_rest = self.means.slopes(eta, moved)
                pulls = np.vstack([by_eta.swapaxes(0, 1).reshape(-1, len(weight)) * weight, weight])
                own = pulls if len(moved) == len(weight) else pulls.sum(axis=1, keepdims=True)
                sums = points.sums(pulls) + self.coding.column_sums(moved, own, terms)
                of_means[:], totals = sums[:-1].reshape(self.outputs, -1), sums[-1]
                gradient[: self.outputs, model.coefficient_count :][:, : len(by_rest)] = (by_rest @ weight).T
            of_linear[:] = (np.eye(equations)[..., None] * totals).reshape(equations, -1)
        return values, gradients

    def _bins_for(self, scenarios: Scenarios) -> Points | None:
        model, varies = self.model, self.means.over_groups and self.model.grouping.has_slopes
        if not scenarios.is_alike or varies:
            return None
        if model.pdf.categories and scenarios.terms == self.coding.terms[1:] and not scenarios.is_shift:
            return self.population.as_one(scenarios.terms)
        if model.pdf.equations > 1 or (len(self.rows) <= FEW_ROWS and model.response_link is not IDENTITY):
            return None
        bins = self._bins(() if scenarios.is_shift else scenarios.terms)
        if not (bins and scenarios.is_shift):
            return bins
        # Every row keeps its own value, and moves as far as the one row does.
        start = self.coding.column_sums(bins.rows, np.ones(1), scenarios.terms)
        return bins._replace(
            rest=bins.rest - self.population.own(bins.rows, scenarios.terms),
            sums=lambda pulls: bins.sums(pulls) - np.outer(pulls.sum(axis=1), start),
        )

    def _curvature(self, scenarios: Scenarios, draws: Floats) -> Floats:
        """How far the averages at each draw lie from their tangents. That is small, so some rows will do."""
        model, terms, params = self.model, scenarios.terms, self.fit.params
        work = len(scenarios.changes) * self.outputs * len(draws) * (8 if self.means.over_groups else 1)
        block, points = self._some(max(3 * 10**7 // work, 100), terms)
        value, gradient = self._sums(points, scenarios, with_gradient=True)
        coefficients, found = model.split(draws)[0], []
        rest = np.array([block.linear(each) for each in coefficients * ~model.coding.columns_of(terms)])
        for change in scenarios.changes:
            moved, multiplier = change(block.rows)
            eta, weight = rest + self.coding.linear(moved, coefficients, terms), points.size * multiplier
            found.append(np.concatenate([self.means.at(eta, moved, draws) @ weight, eta @ weight]))
        return (np.array(found) - value[..., None] - gradient @ (draws - params).T) / points.size.sum()

    def _without_runaways(self, mean: Uncertain) -> Uncertain:
        """A mean at its limit has no interval, and one that jumps or runs off has no value."""
        if not self.fit.is_separated:
            return replace(mean, is_bounded=True)
        low, high = np.array([output.link.limits for output in self.model.outputs]).T
        at_limit = (mean.value < low + 1e-7) | (mean.value > high - 1e-7)
        jumps = (mean.spread @ self.fit.covariance * mean.spread).sum(axis=-1) < 1e-12 * mean.value**2
        runs_away = (np.abs(mean.spread @ self.fit.runaways) > 1e-4 * mean.value[..., None]).any(axis=-1)
        value = np.where(at_limit, np.round(mean.value), np.where(jumps | runs_away, np.nan, mean.value))
        return Uncertain(value, np.where(at_limit[..., None], np.nan, mean.spread), is_bounded=True)
