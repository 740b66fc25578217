"""The fit of a model with group terms, by the method that suits them."""

import math
from dataclasses import replace

import numpy as np

from glmconsult.algebra import inverse
from glmconsult.arrays import Floats
from glmconsult.fitting.fit import Fit, Sampled
from glmconsult.fitting.maximum import NEWTON, fit_at, maximum_likelihood
from glmconsult.fitting.mixed.laplace import Laplace
from glmconsult.fitting.mixed.quadrature import Quadrature, grouped_likelihood
from glmconsult.fitting.mixed.reml import normal_fit
from glmconsult.fitting.mixed.search import peak_of, spread_covariance, tidied
from glmconsult.fitting.mixed.support import check_grouping
from glmconsult.fitting.newton import PATIENCE, Peak, maximise
from glmconsult.fitting.penalised import Penalised
from glmconsult.models.likelihood import Sums
from glmconsult.models.model import Model

LAPLACE_TALLIES = 4  # rows, trials and counted events in the average group


def likelihood_fit(model: Model, restricted: bool = True, near: Fit | None = None) -> Fit:
    """A `near` fit of the same rows lends its spreads as a start, and can stand if this one crawls."""
    check_grouping(model)
    pooled, spreads = maximum_likelihood(model), _starting_spreads(model, near)
    if model.pdf.is_quadratic:
        return normal_fit(pooled, spreads, restricted)
    return _integrated(pooled, spreads, PATIENCE if near else None)


def method_in_words(fit: Fit) -> str:
    """Completes "The model was fitted by …", for a fit with group terms that is no posterior."""
    if fit.model.pdf.is_quadratic:
        return "restricted maximum likelihood (REML)" if fit.method == "reml" else "maximum likelihood"
    likelihood = "penalised likelihood" if fit.is_penalised else "maximum likelihood"
    if fit.model.grouping.size == 1:
        return f"{likelihood}, with adaptive Gauss-Hermite quadrature over the groups' intercepts"
    return f"{likelihood}, with Laplace's approximation to the integral over the groups' effects"


def bears_laplace(model: Model, groups: int) -> bool:
    """Its search runs wild, and slowly, where a group has only an event or two to show."""
    return not model.pdf.is_discrete or _tallies(model) >= LAPLACE_TALLIES * groups


def _tallies(model: Model) -> float:
    return float((model.rows.trials + model.pdf.takes_exposure * model.rows.y) @ model.rows.weight)


def laplace_doubt(fit: Fit) -> float:
    """One intercept a group is integrated exactly."""
    return 0 if fit.model.grouping.size == 1 else doubt_left(fit)


def doubt_left(fit: Fit) -> float:
    """The variance that is left in a row's group effects. Laplace's method is exact as it nears zero."""
    model = fit.model
    if model.pdf.is_quadratic or isinstance(fit, Sampled) or not fit.groups:
        return 0
    return float(np.average(fit.groups.doubt(model.rows), weights=model.rows.weight)) / model.pdf.unit**2


def _starting_spreads(model: Model, near: Fit | None) -> Floats:
    """In units of sigma under the normal pdf, and else in sizeable changes of the linear predictor."""
    grouping = model.grouping
    sizes = [0.7 if a == part.strands.start else 0.3 for a, part in enumerate(grouping.owners)]
    root = np.diag(sizes) / len(grouping.parts)
    if near:
        unit = math.exp(near.shape[0]) if model.pdf.is_quadratic else model.pdf.unit
        found = near.model.grouping.root(near.spreads) / unit
        for old, new in zip(near.model.grouping.parts, grouping.parts, strict=False):
            shared = slice(new.strands.start, new.strands.start + old.coding.width)
            root[shared, shared] = found[old.strands, old.strands]
    return grouping.lifted(grouping.spreads(root), 0.1)


def _integrated(pooled: Fit, spreads: Floats, most_steps: int | None) -> Fit:
    model, start = pooled.model, pooled.params.copy()
    start[model.spread_slice] = spreads * model.pdf.unit
    start[model.shape_slice] = np.minimum(start[model.shape_slice], model.bounds[1][model.shape_slice] - 9)
    likelihood = grouped_likelihood(model)
    peak = _peak(likelihood, start, most_steps=most_steps)
    if not peak.converged and not pooled.is_separated:
        return replace(pooled, converged=False)
    return _fit_at(likelihood, peak, pooled.runaways)


def _peak(own: Laplace, start: Floats, prior: Penalised | None = None, most_steps: int | None = None) -> Peak:
    def steered(params: Floats) -> Sums:
        return prior.added(own.steered(params), params) if prior else own.steered(params)

    if isinstance(own, Quadrature):
        return maximise(prior or own, start, own.model.free)
    search = replace(own.search(own.model.free), most_steps=most_steps)
    return peak_of(steered, (prior or own).sums, start, search)


def penalised_groups(plain: Fit) -> Fit:
    """A finite fit in place of one that is separated."""
    model, own, start = plain.model, plain.likelihood, plain.model.start(plain.model.rows)
    assert isinstance(own, Laplace)
    start[model.spread_slice] = _starting_spreads(model, plain if plain.converged else None) * model.pdf.unit
    likelihood = Penalised(own)
    if not (peak := _peak(own, start, likelihood)).converged:
        return plain
    return likelihood.named(replace(_fit_at(own, peak, plain.runaways[:, :0]), likelihood=likelihood))


def _fit_at(likelihood: Laplace, peak: Peak, runaways: Floats) -> Fit:
    """Groups neither cause a separation nor cure it, so the `runaways` are those of the fit without them."""
    model, spreads = likelihood.model, likelihood.model.spread_slice
    weight = _tallies(model) / model.pdf.unit**2  # about all the information
    params, sums, *_ = tidied(model.grouping, peak, weight)
    fit = fit_at(likelihood, Peak(params, sums, True, False), model.free, NEWTON, expected=False)
    information = sums.information
    others = fit.free & (np.arange(model.size) < spreads.start)
    covariance = inverse(information + weight * runaways @ runaways.T, others)
    follows = np.eye(model.size)[:, spreads] - covariance @ information[:, spreads]
    covariance += follows @ spread_covariance(information[spreads] @ follows) @ follows.T
    groups = likelihood.effects(params)
    return replace(fit, covariance=covariance, runaways=runaways, groups=groups, converged=peak.converged)
