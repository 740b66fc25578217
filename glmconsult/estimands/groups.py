"""How far the groups lie apart, and where each one lies."""

import math

import numpy as np
from scipy import stats

from glmconsult.estimands.results import Results
from glmconsult.models.links import LOG, Sigmoid
from glmconsult.report import Estimate, GroupEstimate


def group_sd(results: Results) -> Estimate:
    inference = results.inference
    (sd,) = inference.estimates(inference.parameter(results.model.size - 1), "number", LOG)
    # Near zero, an interval built on the log of the SD runs off to no purpose.
    if inference.interval == "confidence" and not (sd.se and sd.estimate and sd.estimate > sd.se):
        return Estimate(estimate=sd.estimate, se=sd.se if sd.estimate else None)
    return sd


def group_estimates(results: Results) -> list[GroupEstimate]:
    model, effects = results.model, results.fit.groups
    assert effects
    (labels,), reach = model.sample.group_labels.values(), stats.norm.ppf((1 + model.spec.confidence) / 2)
    rows = np.add.reduceat(model.rows.weight, model.rows.group_starts()).tolist()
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
        for equation, modes, ses in zip(results.equations, effects.modes, effects.sds, strict=True)
        for label, count, mode, se in zip(labels, rows, modes.tolist(), ses.tolist(), strict=True)
    ]


def variance_share(results: Results) -> float | None:
    pdf, between = results.model.pdf, float(results.fit.params[-1]) ** 2
    if pdf.is_quadratic:
        return between / (between + math.exp(2 * results.fit.shape[0]))
    if isinstance(pdf.link, Sigmoid) and pdf.is_discrete and pdf.equations == 1:
        return between / (between + pdf.link.latent_variance)
    return None


def spread_of_means(results: Results) -> list[float]:
    """The first equation's average prediction an SD below the typical group, in it, and an SD above."""
    model, fit = results.model, results.fit
    shifts = fit.params[-1] * np.eye(model.pdf.equations)[0, :, None]
    means = (model.mean(results.averages.eta + side * shifts, fit.shape) for side in (-1, 0, 1))
    return [float(np.average(each[results.output_of(0)], weights=model.rows.size)) for each in means]


def is_within(results: Results, name: str) -> bool:
    """Whether this predictor's coefficients compare rows of one group."""
    return results.model.rows.varies_within_groups(name)
