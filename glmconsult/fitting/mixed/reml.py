"""Group terms under the normal pdf, by restricted maximum likelihood with Satterthwaite's df."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from glmconsult.algebra import variances
from glmconsult.arrays import Floats
from glmconsult.errors import DataError
from glmconsult.fitting.fit import Fit
from glmconsult.fitting.maximum import NEWTON
from glmconsult.fitting.mixed.laplace import Laplace
from glmconsult.fitting.mixed.linear import Linear, Solved
from glmconsult.fitting.mixed.quadrature import grouped_likelihood
from glmconsult.fitting.mixed.search import differenced, peak_of, spread_covariance, tidied
from glmconsult.models.likelihood import Search, Sums
from glmconsult.numerals import listed

MAX_RATIO = 1e4


class Profile:
    """The likelihood of the spreads in units of sigma, with the coefficients and sigma at their best.

    It works on the pooled fit's residuals in units of their SD, which keeps the sums well scaled.
    """

    def __init__(self, pooled: Fit, likelihood: Laplace, restricted: bool) -> None:
        model, self.restricted, self.unit = pooled.model, restricted, math.exp(pooled.shape[0])
        self.grouping, rows = model.grouping, model.rows
        residual = (rows.y - pooled.eta(rows)[0]) / self.unit
        self.linear = Linear(likelihood.layout, np.array(rows.weight), rows.weight * residual)
        self.total = float(rows.weight @ residual**2)
        self.df = model.residual_df if restricted else model.sample.observations

    def variance(self, solved: Solved) -> float:
        return float(self.total - solved.explained) / self.df

    def value(self, solved: Solved) -> float:
        determinants = solved.elimination.log_determinant + self.restricted * solved.log_determinant
        return -float(determinants + self.df * (np.log(2 * math.pi * self.variance(solved)) + 1)) / 2

    def steered(self, ratios: Floats) -> Sums:
        try:
            solved = Solved(self.linear, self.grouping.root(ratios))
        except np.linalg.LinAlgError:
            return Sums(-math.inf, ratios, np.diag(ratios))
        elimination, pulls = solved.elimination, solved.pulls / np.sqrt(self.variance(solved))
        firmness = solved.restricted_firmness if self.restricted else elimination.firmness
        by_variance = (solved.layout.paired(pulls, pulls) - firmness) / 2
        if not np.isfinite(by_variance).all():
            return Sums(-math.inf, ratios, np.diag(ratios))
        moves = elimination.moves(pulls)
        by_columns, by_sigma = solved.column_pulls.T @ moves, pulls @ moves
        profiled = by_columns.T @ solved.covariance @ by_columns + np.outer(by_sigma, by_sigma) / self.df
        score = self.grouping.spreads(2 * by_variance @ elimination.root)
        return Sums(self.value(solved), score, elimination.steering(moves, by_variance) - profiled / 2)

    def exact(self, ratios: Floats) -> Sums:
        nudges = 1e-5 * (np.abs(ratios) + 0.1 * np.abs(ratios).max() + 1e-3)
        return differenced(self.steered, ratios, np.ones(len(ratios), bool), nudges)


def normal_fit(pooled: Fit, start: Floats, restricted: bool) -> Fit:
    """`start` holds the spreads in units of sigma."""
    model, likelihood = pooled.model, grouped_likelihood(pooled.model)
    profile, grouping, every = (
        Profile(pooled, likelihood, restricted),
        model.grouping,
        np.ones(len(start), bool),
    )
    limit = np.full(len(start), MAX_RATIO)
    search = Search(every, (-limit, limit), 10.0, ~every, likelihood.tolerance, likelihood.tolerance)
    peak = peak_of(profile.steered, profile.exact, start, search)
    if np.abs(peak.params).max() > 0.5 * MAX_RATIO:
        raise DataError(
            f"Within each group of {listed(repr(term.name) for term in grouping.terms)}, the predictors "
            f"determine {model.sample.outcome.name!r}.",
            "Leave out the predictor that it was computed from.",
        )
    ratios = (peak := tidied(grouping, peak, model.sample.observations)).params
    solved, of_ratios = (
        Solved(profile.linear, grouping.root(ratios)),
        spread_covariance(peak.sums.information),
    )
    sigma, fitted = profile.unit * math.sqrt(profile.variance(solved)), np.flatnonzero(model.design.fitted)
    params, covariance = pooled.params.copy(), np.zeros((model.size, model.size))
    params[fitted] += profile.unit * solved.coefficients
    params[model.shape_slice], params[model.spread_slice] = math.log(sigma), sigma * ratios

    # Log sigma follows the ratios, and has an independent error of its own.
    follows = (
        -solved.pulls @ solved.elimination.moves(solved.pulls) / (2 * profile.df * profile.variance(solved))
    )
    with_sigma, others = np.append(1, sigma * ratios), slice(model.coefficient_count, None)
    chain = np.outer(with_sigma, follows) + sigma * np.eye(len(with_sigma))[:, 1:]
    covariance[others, others] = chain @ of_ratios @ chain.T + np.outer(with_sigma, with_sigma) / (
        2 * profile.df
    )
    covariance[np.ix_(fitted, fitted)] = sigma**2 * solved.covariance

    # The determinant is that of the fitted columns; lme4 reports it for the user's own.
    recoding = restricted * np.linalg.slogdet(model.coding.to_raw[np.ix_(fitted, fitted)])[1]
    value = profile.value(solved) - profile.df * math.log(profile.unit) + recoding
    return replace(
        pooled,
        likelihood=likelihood,
        method="reml" if restricted else "ml",
        engine=NEWTON,
        params=params,
        free=model.free,
        value=value,
        log_likelihood=value,
        covariance=covariance,
        df_by_gradient=_satterthwaite(solved, of_ratios, follows, profile.df),
        converged=peak.converged,
        groups=solved.elimination.group_effects(profile.unit * solved.effects, sigma**2),
    )


def _satterthwaite(
    solved: Solved, of_ratios: Floats, follows: Floats, df: float
) -> Callable[[Floats], Floats]:
    model, covariance = solved.layout.model, solved.covariance
    turns = model.grouping.axes @ solved.elimination.root.T
    changes = [solved.covariance_change(turn + turn.T) for turn in turns]

    def degrees_of_freedom(gradients: Floats) -> Floats:
        own = gradients[..., np.flatnonzero(model.design.fitted)]
        variance, *slopes = (variances(own, matrix) for matrix in (covariance, *changes))
        of_log = np.stack(slopes, axis=-1) / variance[..., None] + 2 * follows
        found = 2 / ((of_log @ of_ratios * of_log).sum(axis=-1) + 2 / df)
        return np.maximum(np.nan_to_num(found, nan=df), 1)

    return degrees_of_freedom
