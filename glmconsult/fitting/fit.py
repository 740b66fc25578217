"""A fitted model, whichever way it was estimated."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from glmconsult.arrays import Bools, Floats
from glmconsult.design.rows import Rows
from glmconsult.models.grouping import GroupEffects
from glmconsult.models.likelihood import Likelihood
from glmconsult.models.model import Model
from glmconsult.report import Check


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit:
    likelihood: Likelihood
    method: str  # "ml", "reml", "firth", "penalised" or "bayes"
    engine: str  # what gave the estimates
    params: Floats
    free: Bools
    value: float  # of what was maximised, with the dispersion that the errors use
    log_likelihood: float | None
    covariance: Floats  # the model's own
    df: float = math.inf
    df_by_gradient: Callable[[Floats], Floats] | None = None  # Satterthwaite's
    converged: bool = True
    runaways: Floats  # one column for each direction in which the likelihood never stops rising
    groups: GroupEffects | None = None

    @property
    def model(self) -> Model:
        return self.likelihood.model

    @property
    def is_separated(self) -> bool:
        return bool(self.runaways.size)

    @property
    def is_penalised(self) -> bool:
        return self.method in ("firth", "penalised")

    @property
    def shape(self) -> Floats:
        return self.params[self.model.shape_slice]

    @property
    def spreads(self) -> Floats:
        return self.params[self.model.spread_slice]

    @property
    def parameter_count(self) -> int:
        return int(self.model.free.sum())

    def start_for(self, larger: Model) -> Floats:
        """These estimates in a model with more terms."""
        params = np.zeros(larger.size)
        params[larger.over_parameters(larger.coding.columns_of(self.model.coding.terms), True)] = self.params
        return params * larger.free

    def eta(self, rows: Rows) -> Floats:
        """For rows of the fit: with their offset and their own groups' effects."""
        eta = self.model.pdf.with_offset(
            self.model.coding.linear(rows, self.model.split(self.params)[0]), rows
        )
        return eta if self.groups is None else eta + self.groups.shift(rows)


@dataclass(frozen=True, eq=False, kw_only=True)
class Sampled(Fit):
    """A posterior. Its `params` are the medians."""

    draws: Floats
    priors: tuple[str, ...]
    sampler_checks: tuple[Check, ...]


def moves_along(gradients: Floats, directions: Floats) -> Bools:
    """Whether each quantity changes along any of the directions, beyond what rounding explains."""
    return (np.abs(gradients @ directions) > 1e-4 * (np.abs(gradients) @ np.abs(directions))).any(axis=-1)
