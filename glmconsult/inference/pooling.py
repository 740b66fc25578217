"""Several fits of imputed tables as one, by Rubin's rules with Barnard and Rubin's degrees of freedom."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from glmconsult.algebra import between, solve, variances
from glmconsult.arrays import Floats
from glmconsult.inference.uncertain import Uncertain
from glmconsult.inference.wald import Joint, Wald


@dataclass(frozen=True, eq=False, kw_only=True)
class Pooled(Wald):
    within: Wald  # as if nothing had been missing
    count: int

    @property
    def trusts_likelihood(self) -> bool:
        return False

    @property
    def metric(self) -> Floats:
        return self.within.metric

    def _lost(self, spread: Floats) -> Floats:
        """The share of a variance that comes from the gaps."""
        known, total = (variances(spread, each) for each in (self.within.covariance, self.covariance))
        return np.clip(np.nan_to_num(1 - known / total), 0, 1 - 1e-9)

    def _df(self, lost: Any, complete: Any, tested: int = 1) -> Floats:
        observed = np.where(
            np.isinf(complete), np.inf, (complete + 1) / (complete + 3) * complete * (1 - lost)
        )
        return 1 / (lost**2 / (tested * (self.count - 1)) + 1 / observed)

    def degrees_of_freedom(self, spread: Floats) -> Floats:
        return self._df(self._lost(spread), self.within.degrees_of_freedom(spread))

    def missing_information(self, quantity: Uncertain) -> Floats:
        lost = self._lost(quantity.spread)
        return lost + (1 - lost) * 2 / (self.degrees_of_freedom(quantity.spread) + 3)

    def joint(self, axes: Any) -> Joint:
        """Li, Raghunathan and Rubin's: the complete-data statistic, less the mean share that is lost."""
        statistic, df, complete = self.within.joint(axes)
        metric = between(axes, self.metric)
        known, total = (
            np.trace(solve(metric, between(axes, each.covariance))) for each in (self.within, self)
        )
        lost = max(1 - known / total, 0)
        return Joint(statistic * (1 - lost), df, float(self._df(lost, np.float64(complete), len(metric))))

    def describe_intervals(self) -> str:
        return (
            f"Missing predictors were imputed {self.count} times by chained equations (seed "
            f"{self.model.spec.seed}). The {self.confidence} confidence intervals pool {self.errors} "
            "by Rubin's rules, with Barnard and Rubin's degrees of freedom"
        )


def pooled(first: Wald, estimates: Sequence[Floats], covariances: Sequence[Floats]) -> Pooled:
    """`first` gives the rows that predictions are averaged over, and the complete-data degrees of freedom."""
    fit = replace(first.fit, params=np.mean(estimates, axis=0), value=math.nan, log_likelihood=None)
    count, df = len(estimates), min(first.df, max(first.model.residual_df, 1))  # as R's mice has them
    within = replace(first, fit=fit, covariance=np.mean(covariances, axis=0), df=df)
    has_errors = np.diag(within.covariance) > 0
    total = within.covariance + (1 + 1 / count) * np.atleast_2d(np.cov(np.transpose(estimates * has_errors)))
    return Pooled(
        fit, total, first.se, errors=first.errors, df=df, units=first.units, within=within, count=count
    )
