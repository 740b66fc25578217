"""A fitted model, whichever way it was estimated."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from glmconsult.arrays import Bools, Floats
from glmconsult.design.rows import Rows
from glmconsult.models.likelihood import Likelihood
from glmconsult.models.model import Model
from glmconsult.report import Check


@dataclass(frozen=True, eq=False, kw_only=True)
class GroupEffects:
    """Each group's distance from the typical one, as (equations, groups)."""

    modes: Floats
    sds: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit:
    likelihood: Likelihood
    method: str  # "ml", "reml", "firth" or "bayes"
    params: Floats
    free: Bools
    value: float  # of what was maximised, with the dispersion that the errors use
    log_likelihood: float | None
    model_covariance: Floats
    covariance: Floats
    se: str = "model"
    sandwich: str = ""  # "HC3", "HC0", ...
    df: float = math.inf
    df_by_gradient: Callable[[Floats], Floats] | None = None  # Satterthwaite's
    converged: bool = True
    runaways: Floats  # one column for each direction in which the likelihood never stops rising
    lone_directions: Floats | None = None  # in which a sandwich is blind, and the model's variance stands
    groups: GroupEffects | None = None
    draws: Floats | None = None
    priors: tuple[str, ...] = ()
    sampler_checks: tuple[Check, ...] = ()

    @property
    def model(self) -> Model:
        return self.likelihood.model

    @property
    def is_separated(self) -> bool:
        return bool(self.runaways.size)

    @property
    def shape(self) -> Floats:
        return self.params[self.model.shape_slice]

    @property
    def parameter_count(self) -> int:
        return int(self.model.free.sum())

    def eta(self, rows: Rows) -> Floats:
        """For rows of the fit: with their offset and their own group's intercept."""
        eta = self.model.coding.linear(rows, self.model.split(self.params)[0]) + rows.offset
        return eta if self.groups is None else eta + self.groups.modes[:, rows.group]

    def degrees_of_freedom(self, gradients: Floats) -> Floats:
        if not self.df_by_gradient:
            return np.full(gradients.shape[:-1], self.df)
        df = self.df_by_gradient(gradients)
        return np.where(df > 1e4, self.df, df) if self.method == "ml" else df


def moves_along(gradients: Floats, directions: Floats) -> Bools:
    """Whether each quantity changes along any of the directions, beyond what rounding explains."""
    return (np.abs(gradients @ directions) > 1e-4 * (np.abs(gradients) @ np.abs(directions))).any(axis=-1)
