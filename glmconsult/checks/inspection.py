"""The residuals and scores that the checks share. Past `MAX_ROWS`, they come from a fixed sample of rows."""

from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from glmconsult.arrays import Floats
from glmconsult.design.blocks import block_of
from glmconsult.design.rows import Rows
from glmconsult.design.terms import Formula
from glmconsult.fitting.fit import Fit
from glmconsult.fitting.newton import inverse
from glmconsult.inference.sandwich import leverage
from glmconsult.spec import Spec

MAX_ROWS, MAX_CELLS = 30_000, 2_000_000


class Departures(NamedTuple):
    """Score tests of some additions to the model, one at a time."""

    p: Floats
    size: Floats  # how far each would move the fit, in SDs of a row


class Inspection:
    def __init__(self, fit: Fit, rows: Rows | None = None) -> None:
        self.fit, self.model, self.pdf = fit, fit.model, fit.model.pdf
        depth = len(self.model.coding.terms) * self.pdf.equations + self.pdf.thresholds
        self.rows = self.model.rows.thinned(min(MAX_ROWS, MAX_CELLS // depth)) if rows is None else rows
        self.block = block_of(self.model.coding, self.rows)
        self.weight, self.eta = self.rows.weight, fit.eta(self.rows)
        self.terms = self.pdf.terms(self.rows, self.eta, fit.shape)
        self.curvature = self.terms.curvature(True)
        # Sampling weights make no more observations than there are rows.
        self.count = float(len(self.rows) if self.model.spec.weights else self.weight.sum())
        self.residual_df = self.count - self.model.design.fitted.sum() * len(self.rows) / len(self.model.rows)

    def advice(self, formula: Formula | None = None, **changes: Any) -> Spec:
        if formula:
            changes |= {
                "formula": formula.text,
                "predicted": None,
                "predictors": (),
                "interactions": (),
            }
        return replace(self.model.sample.pinned, priors={}, **changes)

    @property
    def has_positive_outcome(self) -> bool:
        """So that a gamma pdf or a log could be advised."""
        return not self.model.sample.formula.predicted.transform and self.model.rows.y.min() > 0

    @cached_property
    def distribution(self) -> Any:
        return self.pdf.distribution(self.rows, self.eta, self.fit.shape)

    @cached_property
    def moments(self) -> tuple[Floats, ...]:
        """Each row's mean, variance, skewness and excess kurtosis."""
        return tuple(self.distribution.stats("mvsk"))

    @cached_property
    def pearson(self) -> Floats:
        mean, variance, *_ = self.moments
        return np.nan_to_num((self.rows.y - mean) / np.sqrt(variance), posinf=0, neginf=0)

    @cached_property
    def leverage(self) -> Floats:
        if not self.pdf.has_leverage:
            return np.zeros(len(self.rows))
        if self.fit.groups:
            # A group's own intercept takes up most of what the coefficients would.
            pull = self.curvature[0, 0] * self.fit.groups.sds[0, self.rows.group] ** 2
        else:
            pull = leverage(self.fit, self.block, self.terms)
        return np.clip(pull, 0, 1 - 1e-9)

    @cached_property
    def _covariance(self) -> Floats:
        """From these rows alone, with the groups' intercepts held."""
        free = self.fit.free & (np.arange(self.model.size) < self.model.shape_slice.stop)
        return inverse(self.fit.likelihood.information(self.block, self.terms, True), free)

    def departures(self, added: Floats, direction: Floats) -> Departures:
        """Each row of `added` is a new column. `direction` says which equations or thresholds it moves."""
        model, scores, pulls = self.model, self.terms.scores, self.terms.pulls(direction)
        cross = self.fit.likelihood.vector(self.block, [pull * added for pull in pulls], self.weight)
        absorbed = cross @ self._covariance
        coefficients, shape = model.split(absorbed)
        moved = [*(self.block.linear(each) for each in coefficients), *shape]
        by_row = sum(score * (direction[a] * added - moved[a]) for a, score in enumerate(scores))
        total, own = by_row @ self.weight, sum(d * pull for d, pull in zip(direction, pulls, strict=True))
        expected = added**2 @ (own * self.weight) - (absorbed * cross).sum(axis=1)
        if (units := self.rows.group if self.rows.groups else self.rows.cluster) is not None:
            seen = np.array([np.square(np.bincount(units, each)).sum() for each in by_row * self.weight])
        else:
            seen = by_row**2 @ (self.weight**2 if model.spec.weights else self.weight)
        # The larger variance keeps a wrong spread from passing for a wrong shape.
        statistic = np.where(expected > 1e-8 * self.count, total**2 / np.maximum(seen, expected), 0)
        statistic = np.nan_to_num(statistic)
        return Departures(stats.chi2.sf(statistic, 1), np.sqrt(statistic / self.count))
