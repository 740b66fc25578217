"""How far the groups lie apart, and where each one lies."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from glmconsult.arrays import Floats, varies_within
from glmconsult.estimands.results import Results
from glmconsult.inference.uncertain import Uncertain, critical
from glmconsult.models.group_means import BALANCED, added_means, group_means, is_simple
from glmconsult.models.grouping import Varying
from glmconsult.models.links import LOG, WITHIN_ONE, Sigmoid
from glmconsult.report import Estimate, GroupEstimate

PERFECT = 1 - 1e-7  # a correlation


def _of_covariance(results: Results, function: Callable[[Any], Any]) -> Uncertain:
    """A function of the covariance of a group's effects, in the user's units as lme4 gives it."""
    model, inference = results.model, results.inference
    axes = model.grouping.to_raw @ model.grouping.axes

    def of_spreads(spreads: Any) -> Any:
        root = np.tensordot(axes, spreads, (0, 0))
        return function(np.einsum("ac...,bc...->ab...", root, root))

    return inference.through(of_spreads, inference.combination(np.eye(model.size)[model.spread_slice]))


def group_sd(results: Results, strand: int) -> Estimate:
    sd = _of_covariance(results, lambda covariance: np.sqrt(covariance[strand, strand]))
    (found,) = results.inference.estimates(sd, "number", LOG)
    # Near zero, an interval built on the log of the SD runs off to no purpose.
    if results.inference.interval == "confidence" and not (found.se and sd.value > found.se):
        return Estimate(estimate=float(sd.value), se=found.se if sd.value else None)
    return found


def group_correlation(results: Results, one: int, other: int) -> Estimate:
    """It has no value beside a variance of zero, and no interval at ±1."""
    found = _of_covariance(results, lambda c: c[one, other] / np.sqrt(c[one, one] * c[other, other]))
    if abs(found.value) > PERFECT:
        return Estimate(estimate=float(np.sign(found.value)))
    return results.inference.estimates(found, "number", WITHIN_ONE)[0]


def own_effects(results: Results, part: Varying, weights: Floats) -> tuple[Floats, Floats]:
    """A weighted sum of each group's effects, and its SE, as (equations, groups)."""
    effects = results.fit.groups
    assert effects
    covariances = effects.covariances[results.model.grouping.parts.index(part)]
    is_zero = not (weights @ results.model.grouping.root(results.fit.spreads)[part.strands]).any()
    modes, variances = np.tensordot(weights, effects.modes[part.strands], 1), covariances @ weights @ weights
    return (np.zeros_like(modes),) * 2 if is_zero else (modes, np.sqrt(variances))


def group_estimates(results: Results, part: Varying, column: int) -> list[GroupEstimate]:
    model, reach = results.model, critical(results.spec.confidence)
    rows = np.bincount(model.rows.groups[part.name], model.rows.weight).tolist()
    effects = own_effects(results, part, part.coding.to_raw[column])
    return [
        GroupEstimate(
            estimate=mode,
            se=se or None,
            low=mode - reach * se if se else None,
            high=mode + reach * se if se else None,
            form="difference",
            name=label,
            outcome=equation.outcome,
            rows=count,
        )
        for equation, modes, ses in zip(results.equations, *effects, strict=True)
        for label, count, mode, se in zip(part.labels, rows, modes.tolist(), ses.tolist(), strict=True)
    ]


def variance_share(results: Results) -> float | None:
    """Of all the group terms together, at the average row."""
    model, pdf = results.model, results.model.pdf
    variances = np.broadcast_to(model.grouping.variance(model.rows, results.fit.spreads), len(model.rows))
    between = float(np.average(variances, weights=model.rows.weight))
    if pdf.is_quadratic:
        return between / (between + math.exp(2 * results.fit.shape[0]))
    if isinstance(pdf.link, Sigmoid) and pdf.is_discrete and pdf.equations == 1:
        return between / (between + pdf.link.latent_variance)
    return None


def average_row(results: Results, part: Varying) -> Floats:
    """The weights that give a group's distance from the typical one, averaged over all the rows."""
    rows = results.model.rows
    return part.coding.column_sums(rows, np.array(rows.weight)) / rows.weight.sum()


def spread_of_means(results: Results, part: Varying) -> list[float]:
    """The first equation's average prediction an SD below the typical group, in it, and an SD above."""
    model, fit = results.model, results.fit
    sd = np.linalg.norm(average_row(results, part) @ model.grouping.root(fit.spreads)[part.strands])
    shifts = sd * np.eye(model.pdf.equations)[0, :, None]
    means = (model.mean(results.averages.population.eta + side * shifts, fit.shape) for side in (-1, 0, 1))
    return [float(np.average(each[results.output_of(0)], weights=model.rows.size)) for each in means]


def is_within(results: Results, name: str) -> bool:
    """Whether this predictor's coefficients compare rows of one group, with nothing from between groups."""
    model = results.model
    if not model.grouping.parts:
        return False
    part = model.grouping.parts[0]
    if not varies_within(model.rows.columns[name], model.rows.groups[part.name]):
        return False
    if any(name in each.source.term.columns and each.group == part.name for each in added_means(model)):
        return True
    terms = filter(is_simple, model.coding.terms_with(name))
    shares = [mean.between_share for term in terms for mean in group_means(model, term, part.name)]
    return bool(shares) and max(shares) < BALANCED
