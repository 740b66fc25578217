"""Who was studied: each variable over the rows used, in all and at each level of the focus."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from glmconsult.arrays import Bools, Floats, Ints, varies_within
from glmconsult.design.scales import levels_of, typed
from glmconsult.design.variables import Factor, Metric, Variable, mean_and_sd, quantiles
from glmconsult.estimands.results import Results
from glmconsult.inference.uncertain import finite
from glmconsult.report import Described, Description
from glmconsult.spec import Scale

MOST_GROUPS, MOST_LEVELS, SKEWED = 8, 15, 1.0
QUARTILES = np.array([0.5, 0.25, 0.75])
Kind = Literal["count", "mean", "median", "missing"]


class Cases(NamedTuple):
    """What is counted: rows, or one row for each unit in each group."""

    rows: Ints | slice
    group: Ints  # one past the last group where the focus is unknown
    repeats: Floats | None  # how many each stands for
    weight: Floats | None  # the same, or a survey's weight


class Units(NamedTuple):
    name: str
    codes: Ints
    constants: list[str]  # the variables that are the same throughout each


class Describer:
    def __init__(self, results: Results, by: Variable | None) -> None:
        self.sample, self.spec = results.model.sample, results.spec
        sample, rows = self.sample, self.sample.rows
        self.by = by if isinstance(by, Factor) and len(by.labels) <= MOST_GROUPS else None
        self.groups = len(self.by.labels) if self.by else 0
        outcome, *predictors = sample.asked.values()
        self.variables = {each.name: each for each in (*predictors, outcome)}
        self.units = _units(results, self.variables)
        group = self.by.values if self.by else np.zeros(len(rows), np.int8)
        if self.by and self.by.name in sample.gaps:
            group = np.where(sample.gaps[self.by.name], self.groups, group)
        repeats = rows.weight * rows.trials if self.spec.trials else rows.weight
        weight = repeats if self.spec.trials or self.spec.frequency or self.spec.weights else None
        if self.spec.weights:
            repeats = rows.trials
        self.each_row = Cases(slice(None), group, None if weight is None else repeats, weight)

    def description(self) -> Description:
        return Description(
            by=self.by.name if self.by else None,
            groups=["All", *(self.by.labels if self.by else ())],
            rows=[float(each) for each in self._sizes()],
            entries=[entry for variable in self.variables.values() for entry in self._entries(variable)],
        )

    def _sizes(self) -> list[float]:
        total, split = self._cases(self.units.constants[0] if self.units else "")
        by_group = np.bincount(split.group, split.repeats, self.groups + 1)[: self.groups]
        return [len(total.group) if total.repeats is None else total.repeats.sum(), *by_group]

    def _cases(self, name: str) -> tuple[Cases, Cases]:
        """For the first column, and for the groups: a person who is in several groups counts once in each."""
        rows = self.each_row
        if not self.units or name not in self.units.constants:
            return rows, rows
        keys = (self.units.codes, self.units.codes.astype(np.int64) * (self.groups + 1) + rows.group)
        total, split = (np.unique(key, return_index=True)[1] for key in keys)
        return Cases(total, rows.group[total], None, None), Cases(split, rows.group[split], None, None)

    def _entries(self, variable: Variable) -> Iterator[Described]:
        name, sample = variable.name, self.sample
        total, split = self._cases(name)
        if name in sample.gaps:
            total, split = (_among(cases, ~sample.gaps[name]) for cases in (total, split))
        if self.by and name == self.by.name:
            pass  # its levels head the columns
        elif self.spec.trials and variable is sample.outcome:
            yield self._successes(name)
        elif isinstance(variable, Factor):
            yield from self._levels(variable, total, split)
        else:
            yield self._amounts(variable, total, split)
        has_blanks = sample.gaps or any(each.is_missing for each in sample.dropped)
        if has_blanks and (counts := self._missing(name))[0]:
            yield _entry(name, "missing", np.array(counts)[:, None])

    def _levels(self, factor: Factor, total: Cases, split: Cases) -> Iterator[Described]:
        labels, codes = list(factor.labels), factor.values
        if len(labels) > MOST_LEVELS and factor.scale is not Scale.ORDINAL:
            kept = np.sort(np.argsort(-factor.counts, kind="stable")[: MOST_LEVELS - 1])
            recoded = np.full(len(labels), len(kept))
            recoded[kept] = range(len(kept))
            labels = [*(labels[k] for k in kept), f"{len(labels) - len(kept):,} others"]
            codes = recoded[codes]
        width = len(labels)
        cell = split.group.astype(np.intp) * width + codes[split.rows]

        def tallied(of_total: Floats | None, of_split: Floats | None) -> Floats:
            cells = np.bincount(cell, of_split, (self.groups + 1) * width).reshape(-1, width)
            in_all = cells.sum(axis=0) if total is split else np.bincount(codes[total.rows], of_total, width)
            return np.vstack([in_all, cells[: self.groups]])

        counts = tallied(total.repeats, split.repeats)
        weights = tallied(total.weight, split.weight) if self.spec.weights else counts
        shares = weights / weights.sum(axis=1, keepdims=True)
        for level, label in enumerate(labels):
            values = np.column_stack([counts[:, level], shares[:, level]])
            yield _entry(factor.name, "count", values, None if level else _apart_in_shares(shares[1:]), label)

    def _successes(self, name: str) -> Described:
        rows, cases = self.sample.rows, self.each_row

        def totals(amounts: Floats) -> Floats:
            return np.array([amounts.sum(), *np.bincount(cases.group, amounts, self.groups)[: self.groups]])

        share = totals(rows.weight * rows.y) / totals(rows.weight * rows.trials)
        counts = totals(rows.y if self.spec.weights else rows.weight * rows.y)
        gap = _apart_in_shares(np.column_stack([share, 1 - share])[1:])
        return _entry(name, "count", np.column_stack([counts, share]), gap, "successes")

    def _amounts(self, metric: Metric, total: Cases, split: Cases) -> Described:
        values, is_sampled = metric.values[split.rows], bool(self.spec.weights)
        columns = [(metric.values[total.rows], total.weight)]
        for group in range(self.groups):
            own = np.flatnonzero(split.group == group)
            columns.append((values[own], None if split.weight is None else split.weight[own]))
        moments = np.array([_mean_and_sd(*column, is_sampled) for column in columns])
        gaps = (abs(a[0] - b[0]) / np.hypot(a[1], b[1]) * 2**0.5 for a, b in combinations(moments[1:], 2))
        gap, (values, weight) = _largest(gaps), columns[0]
        standard = (values - moments[0, 0]) / moments[0, 1]
        if not (len(values) and abs(np.average(standard * standard * standard, weights=weight)) > SKEWED):
            return _entry(metric.name, "mean", moments, gap)
        return _entry(metric.name, "median", np.array([_quartiles(*c, is_sampled) for c in columns]), gap)

    def _missing(self, name: str) -> list[float]:
        """Among the rows that --where keeps, whether they were then left out or filled in."""
        sample = self.sample
        is_blank = typed(name, sample.table, sample.pinned, sample.formula, []).missing
        if not len(rows := np.flatnonzero(is_blank & sample.wanted)):
            return [0]
        is_of_units = self.units and name in self.units.constants
        if self.units and is_of_units:
            columns = {term.name: term.columns for term in sample.formula.groups}
            keys = [
                levels_of(each, sample.table, sample.pinned).codes[rows]
                for each in columns.get(self.units.name, [self.units.name])
            ]
            rows = rows[np.unique(keys, axis=1, return_index=True)[1]]
        repeats = np.ones(len(rows))
        if self.spec.frequency and not is_of_units:
            repeats = np.nan_to_num(sample.table.column(self.spec.frequency).numbers().values[rows])
        if not self.by:
            return [repeats.sum()]
        levels = levels_of(self.by.name, sample.table, sample.pinned)
        by_label = dict(zip(["", *levels.labels], np.bincount(levels.codes[rows] + 1, repeats), strict=False))
        return [repeats.sum(), *(by_label.get(label, 0) for label in self.by.labels)]


def _units(results: Results, variables: Mapping[str, Variable]) -> Units | None:
    """The smallest repeated unit in which anything is constant. A survey's clusters hold several people."""
    if results.spec.weights:
        return None
    for name, codes in sorted(results.units.items(), key=lambda unit: -unit[1].max()):
        constants = [each.name for each in variables.values() if not varies_within(each.values, codes)]
        if constants and codes.max() + 1 < len(codes):
            return Units(name, codes, constants)
    return None


def _among(cases: Cases, is_kept: Bools) -> Cases:
    kept = is_kept[cases.rows]
    repeats, weight = (None if each is None else each[kept] for each in (cases.repeats, cases.weight))
    return Cases(np.arange(len(is_kept))[cases.rows][kept], cases.group[kept], repeats, weight)


def _entry(
    name: str, kind: Kind, values: Floats, gap: float | None = None, level: str | None = None
) -> Described:
    numbers = [list(map(finite, column)) for column in values.tolist()]
    return Described(
        variable=name, label=name, level=level, kind=kind, values=numbers, standardised_difference=gap
    )


def _mean_and_sd(values: Floats, weight: Floats | None, is_sampled: bool) -> tuple[float, float]:
    mean, sd = mean_and_sd(values, weight) if len(values) else (np.nan, np.nan)
    count = np.float64(len(values) if is_sampled or weight is None else weight.sum())
    return mean, sd * np.sqrt(count / (count - 1))


def _quartiles(values: Floats, weight: Floats | None, is_sampled: bool) -> Floats:
    """R's default, as if rows were repeated by their frequency; under sampling weights, that of `survey`."""
    if not len(values):
        return QUARTILES * np.nan
    if is_sampled:
        return np.quantile(values, QUARTILES, weights=weight, method="inverted_cdf")
    return quantiles(values, weight, QUARTILES)


def _largest(gaps: Iterable[float]) -> float | None:
    return finite(np.fmax.reduce([np.nan, *gaps]))


def _apart_in_shares(shares: Floats) -> float | None:
    """Yang and Dalton's distance, which for two levels is the usual standardised difference."""

    def apart(one: Floats, other: Floats) -> float:
        if np.isnan(gap := one - other).any():
            return np.nan
        covariance = (np.diag(one + other) - np.outer(one, one) - np.outer(other, other)) / 2
        solved = np.linalg.lstsq(covariance, gap, rcond=1e-10)[0]
        # Groups that share no level are infinitely far apart.
        return np.sqrt(abs(gap @ solved)) if np.allclose(covariance @ solved, gap) else np.inf

    return _largest(apart(*pair) for pair in combinations(shares, 2))
