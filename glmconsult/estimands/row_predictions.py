"""Each row's own prediction: the mean with its interval, and the range that a new value should fall in."""

import numpy as np
from scipy.special import ndtr, stdtrit

from glmconsult.arrays import Floats
from glmconsult.design.blocks import Block, Blocks
from glmconsult.design.rows import Rows
from glmconsult.estimands.means import Means
from glmconsult.inference.base import Inference
from glmconsult.inference.posterior import Posterior
from glmconsult.inference.uncertain import Uncertain


def _critical(inference: Inference) -> float:
    # Satterthwaite's df differ by row; the intercept's are among the fewest.
    df = inference.degrees_of_freedom(np.eye(1, inference.model.size))[0]
    return float(stdtrit(min(df, 1e15), (1 + inference.model.spec.confidence) / 2))


def row_means(inference: Inference, rows: Rows, over_groups: bool = False) -> Floats:
    """The estimate, low and high end, as (3, outputs, rows); NaN where the data give none."""
    model, means = inference.model, Means(inference.fit, over_groups)
    if not len(rows):
        return np.empty((3, len(model.outputs), 0))
    if isinstance(inference, Posterior):
        depth = len(inference.fit.draws) * model.pdf.equations
        return Blocks(model.coding, rows, depth).joined(lambda block: _by_draws(inference, means, block))
    return Blocks(model.coding, rows).joined(lambda block: _by_gradient(inference, means, block))


def _by_draws(posterior: Posterior, means: Means, block: Block) -> Floats:
    fit = posterior.fit
    draws = means.at(fit.likelihood.eta(block, fit.draws), block.rows, fit.draws).swapaxes(1, 2)
    found = posterior.bounds(Uncertain(draws[..., 0], draws))
    return np.array([found["estimate"], found["low"], found["high"]])


def _by_gradient(inference: Inference, means: Means, block: Block) -> Floats:
    fit, model, covariance = inference.fit, inference.model, inference.covariance
    eta, places = fit.likelihood.eta(block, fit.params), model.equation_slices
    mean, (by_eta, by_rest) = means.at(eta, block.rows), means.slopes(eta, block.rows)
    rest = slice(model.coefficient_count, model.coefficient_count + len(by_rest))
    variance = np.einsum("amn,ab,bmn->mn", by_rest, covariance[rest, rest], by_rest)
    for a, own in enumerate(places):
        with_rest = block.linear(covariance[rest, own])[:, None]
        variance = variance + 2 * by_eta[a] * (by_rest * with_rest).sum(axis=0)
        for b, other in enumerate(places):
            variance += by_eta[a] * by_eta[b] * block.quadratic(covariance[own, other])
    found, reaches = np.array([mean, mean, mean]), _critical(inference) * np.sqrt(variance)
    for (link, *_), ends, reach in zip(model.outputs, found.swapaxes(0, 1), reaches, strict=True):
        center = link.apply(ends[0])
        ends[1:] = link.inverse(center + reach / link.slope(center) * [[-1], [1]])
    for directions, lost in ((model.blind_spots, found), (fit.runaways, found[1:])):
        moved = np.array([block.linear(directions[own].T) for own in places])
        lost[..., (np.abs(moved) > 1e-4).any(axis=(0, 1))] = np.nan
    return found


def prediction_interval(inference: Inference, rows: Rows, means: Floats) -> Floats:
    """The pdf's own range, widened in quadrature by the doubt about its mean. Exact for a normal pdf."""
    fit, model, pdf, critical = inference.fit, inference.model, inference.model.pdf, _critical(inference)
    center, low, high = model.response_link.apply(means[:, 0])
    between_groups = critical * np.sqrt(model.grouping.variance(rows, fit.spreads))
    doubts = np.hypot([center - low, high - center], between_groups) * [[-1], [1]]
    distribution = pdf.distribution(rows, center[None], fit.shape)
    mean, *ends = (pdf.mean(eta[None], fit.shape)[0] * rows.trials for eta in (center, *(center + doubts)))
    ranges = [distribution.ppf(ndtr(side * critical)) for side in (-1, 1)]
    limits = mean + np.hypot(ranges - mean, ends - mean) * [[-1], [1]]
    limits = np.clip(np.rint(np.maximum(limits, 0)) if pdf.is_discrete else limits, *distribution.support())
    return np.exp(limits) if model.sample.formula.predicted.transform else limits
