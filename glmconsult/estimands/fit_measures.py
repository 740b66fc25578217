"""How well the model fits, in numbers and in plain words."""

import math
from dataclasses import replace

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.estimands.reader import Reader
from glmconsult.fitting.fit import Fit
from glmconsult.inference.term_tests import null_value
from glmconsult.inference.uncertain import finite
from glmconsult.models.pdfs.binomial import log_orders
from glmconsult.numerals import number
from glmconsult.report import FitMeasures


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


def fit_measures(reader: Reader) -> FitMeasures:
    measures, said = likelihood_measures(reader.fit), []
    if reader.coding.width > 1:
        if found := _r_squared(reader):
            value, name, reading = found
            measures = replace(measures, r_squared=value, r_squared_name=name)
            said.append(
                f"{name[0].upper()}{name[1:]} = {number(value, resolution=max(1 - value, 1e-4))}: {reading}."
            )
        if reader.vocabulary.is_event:
            auc = _auc(reader)
            measures = replace(measures, auc=auc)
            said.append(
                f"AUC = {number(auc)}: how often the model ranks an event above a non-event (0.5 is chance)."
            )
    if measures.aic is not None:
        outcome = reader.model.sample.formula.predicted.written(reader.words.y)
        aic, bic = (number(each, resolution=0.1) for each in (measures.aic, measures.bic))
        said.append(f"AIC {aic} and BIC {bic} (lower is better) compare models of {outcome} on these rows.")
    return replace(measures, meaning=" ".join(said))


def _r_squared(reader: Reader) -> tuple[float, str, str] | None:
    model, fit = reader.model, reader.fit
    if model.pdf.is_discrete:
        if fit.log_likelihood is None or model.spec.group:
            return None
        # Counting the orders in which trials can succeed would make it depend on how they are tabled.
        orders = float(model.rows.weight @ log_orders(model.rows)) if model.spec.trials else 0
        value = max(1 - (fit.log_likelihood - orders) / (null_value(fit) - orders), 0)
        return (
            value,
            "McFadden's pseudo-R²",
            "0 is no better than no predictors; it runs well below an ordinary R²",
        )
    rows, name = model.rows, model.sample.formula.predicted.written(reader.words.y)
    fitted = model.pdf.mean(reader.averages.eta, fit.shape)[0]
    value = finite(_correlation(rows.y, fitted, rows.weight) ** 2) or 0.0
    if model.pdf.is_quadratic and not model.spec.group:
        return value, "R²", f"the predictors account for {number(value, 'share')} of the variance of {name}"
    return (
        value,
        "squared correlation",
        f"how closely {name} follows what the predictors alone give, from 0 to 1",
    )


def _correlation(a: Floats, b: Floats, weight: Floats) -> float:
    a, b = (each - np.average(each, weights=weight) for each in (a, b))
    return float((a * weight @ b) / np.sqrt((a * weight @ a) * (b * weight @ b)))


def _auc(reader: Reader) -> float:
    rows, eta = reader.model.rows, reader.averages.eta[0]
    order = np.argsort(eta)
    ties = np.flatnonzero(np.diff(eta[order], prepend=-np.inf) > 1e-9)
    yes, no = (np.add.reduceat((rows.weight * n)[order], ties) for n in (rows.y, rows.trials - rows.y))
    return float(yes @ (no.cumsum() - no / 2) / (yes.sum() * no.sum()))
