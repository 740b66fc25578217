"""How well the model fits."""

import math
from dataclasses import replace

import numpy as np

from glmconsult.estimands.results import Results
from glmconsult.fitting.fit import Fit
from glmconsult.inference.term_tests import null_value
from glmconsult.inference.uncertain import finite
from glmconsult.models.pdfs.binomial import log_orders
from glmconsult.report import FitMeasures

MCFADDEN, R_SQUARED, CORRELATION = "McFadden's pseudo-R²", "R²", "squared correlation"


def likelihood_measures(fit: Fit) -> FitMeasures:
    """Sampling weights give no likelihood, and a restricted one cannot compare predictors."""
    model, value = fit.model, finite(fit.log_likelihood)
    if value is None or model.spec.weights:
        return FitMeasures()
    if fit.method == "reml":
        return FitMeasures(log_likelihood=value)
    count = fit.parameter_count
    bic = count * math.log(model.sample.observations) - 2 * value
    return FitMeasures(log_likelihood=value, aic=2 * count - 2 * value, bic=bic)


def fit_measures(results: Results) -> FitMeasures:
    measures = likelihood_measures(results.fit)
    if results.coding.width == 1:
        return measures
    value, name = _r_squared(results)
    auc = _auc(results) if results.is_event and results.has_means else None
    return replace(measures, r_squared=value, r_squared_name=name, auc=auc)


def _r_squared(results: Results) -> tuple[float | None, str | None]:
    model, fit, rows = results.model, results.fit, results.model.rows
    if not model.pdf.is_discrete:
        fitted = model.pdf.mean(results.typical.population.eta, fit.shape)[results.main]
        moments = np.cov(rows.y, fitted, aweights=rows.weight, bias=True)
        value = finite(moments[0, 1] ** 2 / moments.diagonal().prod()) or 0.0
        return value, R_SQUARED if model.pdf.is_quadratic and not rows.groups else CORRELATION
    if fit.log_likelihood is None or rows.groups or model.spec.matched:
        return None, None
    # Counting the orders in which trials can succeed would make it depend on how they are tabled.
    orders = float(rows.weight @ log_orders(rows)) if model.spec.trials else 0
    return max(1 - (fit.log_likelihood - orders) / (null_value(fit) - orders), 0), MCFADDEN


def _auc(results: Results) -> float:
    rows, eta = results.model.rows, results.typical.population.eta[0]
    order = np.argsort(eta)
    ties = np.flatnonzero(np.diff(eta[order], prepend=-np.inf) > 1e-9)
    yes, no = (np.add.reduceat((rows.weight * n)[order], ties) for n in (rows.y, rows.trials - rows.y))
    return float(yes @ (no.cumsum() - no / 2) / (yes.sum() * no.sum()))
