"""Intervals from a covariance, by the delta method."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg

from glmconsult.algebra import between, inverse, solve, variances
from glmconsult.arrays import Floats
from glmconsult.design.blocks import Blocks
from glmconsult.fitting.fit import Fit, moves_along
from glmconsult.inference.base import Inference
from glmconsult.inference.uncertain import Uncertain, critical, two_sided_p
from glmconsult.models.links import IDENTITY, Link
from glmconsult.numerals import counted

ENDLESS_DF = 1000


class Joint(NamedTuple):
    """A test of several combinations of the parameters at once."""

    chi_squared: float
    df: float
    residual_df: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Wald(Inference):
    errors: str = "the model's standard errors"
    dispersion: float = 1  # where the covariance is the model's times this
    df: float = math.inf
    df_by_gradient: Callable[[Floats], Floats] | None = None  # where each quantity has its own
    df_rule: str = "Satterthwaite's"
    lone_directions: Floats | None = None  # in which a sandwich is blind, and the model's variance stands
    unfloored: Floats | None = None  # a sandwich before it was raised to the model's variance
    interval = "confidence"

    @classmethod
    def of(cls, fit: Fit) -> "Wald":
        return cls(fit, fit.covariance, "model", df=fit.df, df_by_gradient=fit.df_by_gradient)

    @property
    def trusts_likelihood(self) -> bool:
        return self.se in ("model", "dispersion")

    @property
    def metric(self) -> Floats:
        """The covariance by which `joint` weighs its combinations."""
        return self.covariance

    def joint(self, axes: Any) -> Joint:
        """`axes` has a row for each combination, and may be sparse."""
        values, covariance = axes @ self.fit.params, between(axes, self.covariance)
        if self.se == "cluster" and len(values) > self.df:
            return Joint(math.nan, len(values), self.df)
        # An F on more degrees of freedom than there are rows would only puzzle.
        df = self._joint_df(axes, covariance)
        df = math.inf if df > max(self.model.sample.observations, ENDLESS_DF) else df
        return Joint(float(values @ solve(covariance, values)), len(values), df)

    def _joint_df(self, axes: Any, covariance: Floats) -> float:
        """That of the F whose mean matches that of independent t statistics (Fai and Cornelius)."""
        if not self.df_by_gradient:
            return self.df
        # Statistics that would be independent without groups too do not depend on a reference level.
        each = self.df_by_gradient(linalg.eigh(covariance, between(axes, self._unweighted))[1].T @ axes)
        if len(each) == 1 or each.min() <= 2 or np.isinf(each).all():
            return float(each.min())
        mean = (1 + 2 / (each - 2)).sum()
        return float(2 * mean / (mean - len(each)))

    @cached_property
    def _unweighted(self) -> Floats:
        model = self.model
        one = inverse(Blocks(model.coding, model.rows).gram(), model.design.fitted)
        return linalg.block_diag(*[one] * model.pdf.equations, np.eye(model.size - model.coefficient_count))

    def combination(self, weights: Floats) -> Uncertain:
        return Uncertain(weights @ self.fit.params, weights)

    def through(self, function: Callable[[Any], Any], inputs: Uncertain) -> Uncertain:
        # The complex step gives derivatives to full precision.
        slopes = function(inputs.value[:, None] + 1e-100j * np.eye(len(inputs.value))).imag * 1e100
        return Uncertain(function(inputs.value), slopes @ inputs.spread)

    def logarithm(self, quantity: Uncertain) -> Uncertain:
        return replace(
            quantity, value=np.log(quantity.value), spread=quantity.spread / quantity.value[..., None]
        )

    def carried(self, linearised: Uncertain, curvature: Callable[[Floats], Floats]) -> Uncertain:
        return linearised

    def degrees_of_freedom(self, spread: Floats) -> Floats:
        return self.df_by_gradient(spread) if self.df_by_gradient else np.full(spread.shape[:-1], self.df)

    def bounds(self, quantity: Uncertain, link: Link = IDENTITY) -> dict[str, Floats]:
        value, spread = quantity.value, quantity.spread
        unknown = moves_along(spread, self.model.blind_spots)
        if not quantity.is_bounded:
            unknown |= moves_along(spread, self.fit.runaways)
        se = np.sqrt(variances(spread, self.covariance))
        value, se = np.where(unknown, np.nan, value), np.where(unknown | (se == 0), np.nan, se)
        value = np.where(np.abs(value) < 1e-11 * se, 0, value)  # what rounding leaves of an exact zero
        center, df = link.apply(value), self.degrees_of_freedom(spread)
        reach = se / link.slope(center)
        half = reach * critical(self.model.spec.confidence, df)
        return {
            "estimate": value,
            "se": se,
            "low": link.inverse(center - half),
            "high": link.inverse(center + half),
            "p": two_sided_p(center / reach, df),
        }

    def describe_intervals(self) -> str:
        said = f"The {self.confidence} confidence intervals use {self.errors}"
        if self.df_by_gradient:
            return f"{said} and t with {self.df_rule} degrees of freedom"
        return f"{said} and t on {counted(self.df, 'degree')} of freedom" if math.isfinite(self.df) else said
