"""Each row's own prediction: the mean with its interval, and the range that a new value should fall in."""

import numpy as np
from scipy import stats

from glmconsult.arrays import Floats
from glmconsult.design.blocks import Block, Blocks
from glmconsult.design.rows import Rows
from glmconsult.estimands.averages import mean_slopes
from glmconsult.fitting.fit import Fit
from glmconsult.inference.uncertain import Uncertain, bounds


def _critical(fit: Fit) -> float:
    # Satterthwaite's df differ by row; the intercept's are among the fewest.
    df = fit.degrees_of_freedom(np.eye(1, fit.model.size))[0]
    return float(stats.t.ppf((1 + fit.model.spec.confidence) / 2, df))


def row_means(fit: Fit, rows: Rows) -> Floats:
    """The estimate, low and high end, as (3, categories, rows); NaN where the data give none."""
    model, critical = fit.model, _critical(fit)
    equations, width, link = model.pdf.equations, model.coding.width, model.response_link
    places = [slice(a * width, (a + 1) * width) for a in range(equations)]

    def by_draws(block: Block) -> Floats:
        assert fit.draws is not None
        coefficients, shape = model.split(fit.draws)
        eta = np.array([block.linear(each) for each in coefficients]) + block.rows.offset
        draws = model.mean(eta, shape).swapaxes(1, 2)
        found = bounds(fit, Uncertain(draws[..., 0], draws))
        return np.array([found["estimate"], found["low"], found["high"]])

    def by_gradient(block: Block) -> Floats:
        eta = fit.likelihood.eta(block, fit.params)
        mean, (by_eta, by_cut) = model.mean(eta, fit.shape), mean_slopes(fit, eta)
        cuts = slice(model.coefficient_count, model.coefficient_count + len(by_cut))
        variance = np.einsum("amn,ab,bmn->mn", by_cut, fit.covariance[cuts, cuts], by_cut)
        for a, own in enumerate(places):
            with_cuts = block.linear(fit.covariance[cuts, own])[:, None]
            variance = variance + 2 * by_eta[a] * (by_cut * with_cuts).sum(axis=0)
            for b, other in enumerate(places):
                variance += by_eta[a] * by_eta[b] * block.quadratic(fit.covariance[own, other])
        center = link.apply(mean)
        reach = critical * np.sqrt(variance) / link.slope(center)
        found = np.array([mean, link.inverse(center - reach), link.inverse(center + reach)])
        for directions, lost in ((model.blind_spots, found), (fit.runaways, found[1:])):
            moved = np.array([block.linear(directions[own].T) for own in places])
            lost[..., (np.abs(moved) > 1e-4).any(axis=(0, 1))] = np.nan
        return found

    if not len(rows):
        return np.empty((3, len(model.pdf.categories) or 1, 0))
    if fit.draws is not None:
        return Blocks(model.coding, rows, depth=len(fit.draws) * equations).joined(by_draws)
    return Blocks(model.coding, rows).joined(by_gradient)


def prediction_interval(fit: Fit, rows: Rows, means: Floats) -> Floats:
    """The pdf's own range, widened in quadrature by the doubt about its mean. Exact for a normal pdf."""
    model, pdf, critical = fit.model, fit.model.pdf, _critical(fit)
    center, low, high = model.response_link.apply(means[:, 0])
    between_groups = critical * fit.params[-1] if model.spec.group else 0
    doubts = np.hypot([center - low, high - center], between_groups) * [[-1], [1]]
    distribution = pdf.distribution(rows, center[None], fit.shape)
    mean, *ends = (pdf.mean(eta[None], fit.shape)[0] * rows.trials for eta in (center, *(center + doubts)))
    ranges = [distribution.ppf(stats.norm.cdf(side * critical)) for side in (-1, 1)]
    limits = mean + np.hypot(ranges - mean, ends - mean) * [[-1], [1]]
    limits = np.clip(np.rint(np.maximum(limits, 0)) if pdf.is_discrete else limits, *distribution.support())
    return np.exp(limits) if model.sample.formula.predicted.transform else limits
