"""The residuals and scores that the checks share. Past `MAX_ROWS`, they come from a fixed sample of rows."""

from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import chdtrc, fdtrc

from glmconsult.algebra import inverse
from glmconsult.arrays import Floats
from glmconsult.design.blocks import Block
from glmconsult.design.formula_text import formula_text
from glmconsult.design.rows import Rows
from glmconsult.design.terms import Formula
from glmconsult.fitting.fit import Fit
from glmconsult.inference.sandwich import leverage
from glmconsult.spec import Spec

MAX_ROWS, MAX_CELLS = 30_000, 2_000_000
SMALLEST_DEPARTURE = 0.05  # that matters, in SDs of a row


class Departure(NamedTuple):
    """A score test of some columns that the model lacks."""

    chi_squared: float
    df: int
    p: float
    size: float  # how far they would move the fit, in SDs of a row
    shifts: Floats  # how far they would move each parameter, in its standard errors


class Inspection:
    def __init__(self, fit: Fit, rows: Rows | None = None) -> None:
        self.fit, self.model, self.pdf = fit, fit.model, fit.model.pdf
        depth = len(self.model.coding.terms) * self.pdf.equations + self.pdf.thresholds
        self.rows = self.model.rows.thinned(min(MAX_ROWS, MAX_CELLS // depth)) if rows is None else rows
        self.block = Block(self.model.coding, self.rows)
        self.weight, self.eta = self.rows.weight, fit.eta(self.rows)
        self.terms = self.pdf.terms(self.rows, self.eta, fit.shape)
        self.curvature = self.terms.curvature(True)
        # Sampling weights make no more observations than there are rows.
        self.count = float(len(self.rows) if self.model.spec.weights else self.weight.sum())
        self.residual_df = self.count - self.model.design.fitted.sum() * len(self.rows) / len(self.model.rows)

    def advice(self, formula: Formula | None = None, **changes: Any) -> Spec:
        sample = self.model.sample
        if formula:
            # A command that pins no scale must still read these numbers as levels.
            nominal = (name for name in formula.predictors if sample.spec.scales.get(name) == "nominal")
            factors = [name for name in nominal if sample.table.column(name).kind == "numbers"]
            changes |= {
                "formula": formula_text(formula, sample.table, factors),
                "predicted": None,
                "predictors": (),
                "interactions": (),
            }
        return replace(sample.pinned, priors={}, **changes)

    @property
    def has_positive_outcome(self) -> bool:
        """So that a gamma pdf or a log could be advised."""
        return not self.model.sample.formula.predicted.transform and self.model.rows.y.min() > 0

    @cached_property
    def moments(self) -> tuple[Floats, ...]:
        return self.pdf.moments(self.rows, self.eta, self.fit.shape)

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
            pull = self.curvature[0, 0] * self.fit.groups.doubt(self.rows)
        else:
            pull = leverage(self.fit, self.block, self.terms)
        return np.clip(pull, 0, 1 - 1e-9)

    @cached_property
    def _covariance(self) -> Floats:
        """From these rows alone, with the groups' intercepts held."""
        free = self.fit.free & (np.arange(self.model.size) < self.model.shape_slice.stop)
        return inverse(self.fit.likelihood.information(self.block, self.terms, True), free)

    @cached_property
    def _score(self) -> Floats:
        return self.fit.likelihood.vector(self.block, self.terms.scores, self.weight)

    @cached_property
    def scatter(self) -> float | None:
        """Pearson's statistic, for the pdfs whose rows can scatter more than the model says."""
        if not self.pdf.has_leverage or (self.pdf.is_discrete and "overdispersion" not in self.pdf.checks):
            return None
        return float(self.pearson**2 @ self.weight)

    def departure(self, added: Floats, direction: Floats) -> Departure:
        """Each row of `added` is a new column. `direction` says which equations or thresholds they move."""
        pulls = self.terms.pulls(direction)
        cross = self.fit.likelihood.vector(self.block, [pull * added for pull in pulls], self.weight)
        absorbed = cross @ self._covariance
        total = added @ (direction @ np.array(self.terms.scores) * self.weight) - absorbed @ self._score
        alone = added * (direction @ np.array(pulls) * self.weight) @ added.T
        sizes, axes = np.linalg.eigh(np.nan_to_num(alone - absorbed @ cross.T))
        is_new = sizes > 1e-8 * np.trace(alone)
        step = axes[:, is_new] / sizes[is_new] @ (total @ axes[:, is_new])
        statistic, df, dispersion = max(float(step @ total), 0), int(is_new.sum()), 1.0
        if not df or self.residual_df < df + 2:
            return Departure(0, df, 1, 0, np.zeros(self.model.size))
        if self.scatter is not None:
            # Judged against the scatter that would be left, a wrong spread does not pass for a wrong shape.
            dispersion = max(
                (self.scatter - statistic) / (self.residual_df - df), self.pdf.is_discrete, 1e-12
            )
        if self.model.spec.weights:
            dispersion *= (
                (self.weight @ self.weight) * len(self.weight) / self.weight.sum() ** 2
            )  # Kish's design effect
        statistic /= dispersion
        p = (
            chdtrc(df, statistic)
            if self.scatter is None
            else fdtrc(df, self.residual_df - df, statistic / df)
        )
        shifts = np.nan_to_num(np.abs(step @ absorbed) / np.sqrt(np.diag(self._covariance) * dispersion))
        return Departure(statistic, df, float(p), np.sqrt(statistic / self.count), shifts)
