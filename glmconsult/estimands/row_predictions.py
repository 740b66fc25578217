"""Each row's own prediction: the mean with its interval, and the range that a new value should fall in."""

import numpy as np
from scipy.special import ndtr

from glmconsult.arrays import Floats
from glmconsult.design.blocks import Block, Blocks, matrix_of
from glmconsult.design.rows import Rows
from glmconsult.estimands.means import Means
from glmconsult.fitting.mixed.linear import Linearised, linearised
from glmconsult.inference.base import Inference
from glmconsult.inference.posterior import Posterior
from glmconsult.inference.uncertain import Uncertain, critical
from glmconsult.models.grouping import NEW


def _critical(inference: Inference) -> float:
    # Satterthwaite's df differ by row; the intercept's are among the fewest.
    df = inference.degrees_of_freedom(np.eye(1, inference.model.size))[0]
    return float(critical(inference.model.spec.confidence, df))


class OverNewGroups(Means):
    """A row's known groups give their own effects, and the others are averaged over."""

    def variance(self, rows: Rows, spreads: Floats) -> Floats:
        return self.model.grouping.unseen_variance(rows, spreads)


def row_means(inference: Inference, rows: Rows) -> Floats:
    """The estimate, low and high end, as (3, outputs, rows); NaN where the data give none."""
    fit, model = inference.fit, inference.model
    if not len(rows):
        return np.empty((3, len(model.outputs), 0))
    codes = model.grouping.codes(rows)
    means = OverNewGroups(fit, over_groups=any((each == NEW).any() for each in codes))
    if isinstance(inference, Posterior):
        depth = len(inference.fit.draws) * model.pdf.equations
        return Blocks(model.coding, rows, depth).joined(lambda block: _by_draws(inference, means, block))
    linear = linearised(fit) if any((each != NEW).any() for each in codes) else None
    return Blocks(model.coding, rows).joined(lambda block: _by_gradient(inference, means, block, linear))


def _by_draws(posterior: Posterior, means: Means, block: Block) -> Floats:
    fit = posterior.fit
    eta = fit.likelihood.eta(block, fit.draws)
    if fit.groups:
        eta += fit.model.grouping.shift(block.rows, fit.groups.draws)
    draws = means.at(eta, block.rows, fit.draws).swapaxes(1, 2)
    found = posterior.bounds(Uncertain(draws[..., 0], draws))
    return np.array([found["estimate"], found["low"], found["high"]])


def _in_known_groups(linear: Linearised, block: Block, covariance: Floats) -> tuple[Block, Floats, Floats]:
    """A group's estimate makes up for part of any error in the coefficients, and has a doubt of its own."""
    model, matrix = linear.model, linear.layout.matrix_for(block.rows)
    own = matrix_of(block.coding, block.rows)
    own[:, model.design.fitted] -= matrix @ linear.absorbed
    chain = np.eye(model.size)
    if model.pdf.thresholds:
        # What the thresholds share is moved into the intercept, where the groups can make up for it.
        chain[np.r_[0, model.shape_slice], model.shape_slice] -= 1 / model.pdf.thresholds
    return block.holding(own), chain @ covariance @ chain.T, linear.elimination.doubts_at(matrix)


def _by_gradient(inference: Inference, means: Means, block: Block, linear: Linearised | None) -> Floats:
    fit, model, covariance = inference.fit, inference.model, inference.covariance
    eta, places = fit.eta(block.rows), model.equation_slices
    mean, (by_eta, by_rest) = means.at(eta, block.rows), means.slopes(eta, block.rows)
    columns, covariance, doubts = (
        _in_known_groups(linear, block, covariance) if linear else (block, covariance, 0.0)
    )
    rest = slice(model.coefficient_count, model.coefficient_count + len(by_rest))
    variance = np.einsum("amn,ab,bmn->mn", by_rest, covariance[rest, rest], by_rest) + by_eta[0] ** 2 * doubts
    for a, own in enumerate(places):
        with_rest = columns.linear(covariance[rest, own])[:, None]
        variance = variance + 2 * by_eta[a] * (by_rest * with_rest).sum(axis=0)
        for b, other in enumerate(places):
            variance += by_eta[a] * by_eta[b] * columns.quadratic(covariance[own, other])
    found, reaches = np.array([mean, mean, mean]), _critical(inference) * np.sqrt(variance)
    for (link, *_), ends, reach in zip(model.outputs, found.swapaxes(0, 1), reaches, strict=True):
        center = link.apply(ends[0])
        ends[1:] = link.inverse(center + reach / link.slope(center) * [[-1], [1]])
    for directions, lost in ((model.blind_spots, found), (fit.runaways, found[1:])):
        moved = np.array([block.linear(directions[own].T) for own in places])
        lost[..., (np.abs(moved) > 1e-4).any(axis=(0, 1))] = np.nan
    return found


def prediction_interval(inference: Inference, rows: Rows, means: Floats, output: int) -> Floats:
    """The pdf's own range, widened in quadrature by the doubt about its mean. Exact for a normal pdf."""
    fit, model, pdf, reach = inference.fit, inference.model, inference.model.pdf, _critical(inference)
    center, low, high = model.outputs[output].link.apply(means[:, output])
    unseen = model.grouping.unseen_variance(rows, fit.spreads) if fit.groups else 0.0
    doubts = np.hypot([center - low, high - center], reach * np.sqrt(unseen)) * [[-1], [1]]
    eta, link = fit.eta(rows), pdf.outputs[output].link
    distribution, own = pdf.distribution(rows, eta, fit.shape), pdf.mean(eta, fit.shape)[output]
    mean, ends = own * rows.trials, link.inverse(link.apply(own) + doubts) * rows.trials
    ranges = [distribution.ppf(ndtr(side * reach)) for side in (-1, 1)]
    limits = mean + np.hypot(ranges - mean, ends - mean) * [[-1], [1]]
    limits = np.clip(np.rint(np.maximum(limits, 0)) if pdf.is_discrete else limits, *distribution.support())
    return np.exp(limits) if model.sample.formula.predicted.transform else limits
