"""Errors for rows that follow each other in time, from an AR(1) fitted to the residuals by REML.

statsmodels' GLSAR needs even steps, changes the estimates, and treats the correlation as known.
"""

import math
from functools import cached_property

import numpy as np
from scipy import linalg
from scipy.special import ndtr

from glmconsult.algebra import between, variances
from glmconsult.arrays import Floats, Ints
from glmconsult.design.blocks import Block, matrix_of
from glmconsult.fitting.fit import Fit
from glmconsult.inference.wald import Wald

MOST_STRENGTH = 4.0  # the correlation is its tanh
NUDGE = 0.02


class Series:
    def __init__(self, fit: Fit, order: Ints, gaps: Floats) -> None:
        """`gaps` holds each row's time since the last, in usual steps. It is infinite at a series' start."""
        self.fit, self.gaps, self.fitted = fit, gaps, np.flatnonzero(fit.model.design.fitted)
        block = Block(fit.model.coding, fit.model.rows[order])
        terms = fit.likelihood.terms(block, fit.params)
        information, weight = terms.curvature(True)[0, 0], block.rows.weight
        residuals = np.nan_to_num(terms.scores[0] * np.sqrt(weight / information), posinf=0, neginf=0)
        matrix = matrix_of(block.coding, block.rows)[:, self.fitted]
        whitened = matrix * np.sqrt(information * weight)[:, None]
        self.columns, self.df = np.column_stack([whitened, residuals]), len(order) - len(self.fitted)

    def _steps(self, strength: float) -> tuple[Floats, Floats]:
        """Each row's correlation with the one before, and the SD of what is new in it."""
        memory = math.tanh(max(strength, 0)) ** self.gaps
        return memory, np.sqrt(1 - memory**2)

    def _restricted(self, strength: float) -> tuple[float, float]:
        """The deviance, and the variance of a residual."""
        memory, fresh = self._steps(strength)
        news = (self.columns - memory[:, None] * np.roll(self.columns, 1, axis=0)) / fresh[:, None]
        gram = news.T @ news
        known, everything = (np.linalg.slogdet(part)[1] for part in (gram[:-1, :-1], gram))
        variance = np.exp(everything - known) / self.df
        return 2 * np.log(fresh).sum() + known + self.df * np.log(variance), variance

    @cached_property
    def strength(self) -> float:
        from scipy.optimize import fminbound

        return fminbound(lambda strength: self._restricted(strength)[0], 0, MOST_STRENGTH, xtol=1e-4)

    @property
    def p(self) -> float:
        """One-sided, against independence."""
        return float(ndtr(-math.sqrt(max(self._restricted(0)[0] - self._restricted(self.strength)[0], 0))))

    def _covariance(self, strength: float) -> Floats:
        memory, fresh = self._steps(strength)
        carried = linalg.solve_banded((0, 1), np.array([-memory / fresh, 1 / fresh]), self.columns[:, :-1])
        return (
            between(self.fit.covariance[:, self.fitted], carried.T @ carried) * self._restricted(strength)[1]
        )

    def errors(self, time: str) -> Wald:
        """Satterthwaite's degrees of freedom allow for how little the rows say about the correlation."""
        center = max(self.strength, NUDGE)
        below, at, above = (self._restricted(center + NUDGE * side)[0] for side in (-1, 0, 1))
        doubt = 2 * NUDGE**2 / max(below + above - 2 * at, 1e-12)
        covariance = self._covariance(center)
        slope = (self._covariance(center + NUDGE) - self._covariance(center - NUDGE)) / (2 * NUDGE)

        def by_gradient(gradients: Floats) -> Floats:
            variance, change = (variances(gradients, each) for each in (covariance, slope))
            return np.maximum(2 / (np.nan_to_num(change / variance) ** 2 * doubt + 2 / self.df), 1)

        errors = f"standard errors that allow for correlation over {time} (an AR(1) fitted by REML)"
        return Wald(self.fit, covariance, "serial", errors=errors, df=self.df, df_by_gradient=by_gradient)
