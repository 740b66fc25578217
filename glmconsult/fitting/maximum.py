"""The maximum-likelihood fit, and the directions in which it has no finite answer."""

import math
from dataclasses import replace

import numpy as np
from scipy import linalg

from glmconsult.algebra import inverse, solve, square
from glmconsult.arrays import Bools, Floats
from glmconsult.errors import DataError
from glmconsult.fitting.fit import Fit
from glmconsult.fitting.newton import Peak, maximise
from glmconsult.fitting.penalised import Penalised
from glmconsult.fitting.stock import stock_fit
from glmconsult.models.conditional import likelihood_of
from glmconsult.models.likelihood import Likelihood
from glmconsult.models.model import Model
from glmconsult.models.pdfs.base import Dispersed

FAR, WARM_UP_ROWS = 15, 40_000
LONGEST_ROW = 15  # in SDs of the columns
NEWTON = "glmconsult's Newton method"


class RunawayError(Exception):
    """The fit was given up so far out that, if it has a peak at all, it is as good as separated."""


def maximum_likelihood(model: Model, farthest: float = math.inf) -> Fit:
    """Any groups are ignored here; `groups` and `reml` start from this fit."""
    pdf, free = model.pdf, model.free.copy()
    free[model.spread_slice] = False
    if isinstance(pdf, Dispersed):
        free[model.shape_slice] = False
    if not pdf.is_discrete and model.residual_df < len(pdf.shapes):
        raise DataError(
            f"The model has {model.design.fitted.sum():,} coefficients for {model.sample.observations:,.0f} "
            "rows, which leaves too few to estimate the spread.",
            "Use fewer predictors or interactions, or more rows.",
        )
    fit = _by_statsmodels(likelihood_of(model), free, farthest)
    if isinstance(pdf, Dispersed):
        fit = _with_dispersion(fit, pdf)
    _check_spread(fit)
    return fit


def _by_statsmodels(likelihood: Likelihood, free: Bools, farthest: float) -> Fit:
    """Newton's first pass checks that fit, and it carries on only if the score is not yet zero."""
    model, stock = likelihood.model, stock_fit(likelihood, free)
    # From far out, as after separation, Newton could not tell a flat likelihood from a peak.
    if stock and np.abs((stock.params - model.start(model.rows)) / likelihood.search(free).unit).max() < FAR:
        peak = maximise(likelihood, stock.params, free)
        if peak.converged and not peak.stood:
            return fit_at(likelihood, peak, free, f"{stock.engine}, then {NEWTON}")
        if peak.stood:
            fit = fit_at(likelihood, peak, free, stock.engine, expected=stock.covariance is None)
            if stock.covariance is not None:
                unit = model.pdf.dispersion_of(fit.shape) if isinstance(model.pdf, Dispersed) else 1
                fit.covariance[square(free)] = stock.covariance * unit
            return fit
    peak = maximise(likelihood, warm_start(likelihood, free), free, farthest=farthest)
    if not peak.converged and np.abs(peak.params).max() > farthest:
        raise RunawayError
    return fit_at(likelihood, peak, free, NEWTON)


def warm_start(likelihood: Likelihood, free: Bools, near: Fit | None = None) -> Floats:
    """A `near` fit that was penalised; or on many rows a fit of a few, which leaves only the last steps."""
    if near and near.is_penalised:
        return near.start_for(likelihood.model)
    model, start = likelihood.model, likelihood.model.start(likelihood.rows)
    if len(model.rows) < 3 * WARM_UP_ROWS or model.pdf.is_quadratic or model.spec.matched:
        return start
    # The prior keeps within reach a level that the few rows miss or separate.
    few = Penalised(Likelihood(model, model.rows.thinned(WARM_UP_ROWS)))
    peak = maximise(few, start, free, tolerance=0.1, level=0.1, unit=1e3)
    if type(likelihood) is not Likelihood:
        return peak.params
    # Their information also steers the first step on all the rows, which then needs only the score.
    score, step = likelihood.slopes(peak.params)[1], np.zeros(model.size)
    step[free] = solve(peak.sums.information[square(free)], score[free]) * WARM_UP_ROWS / len(model.rows)
    is_short = np.abs(step / likelihood.search(free).unit).max() < 0.5
    return np.clip(peak.params + step, *model.bounds) if is_short else peak.params


def penalised(model: Model, near: Fit | None) -> Fit:
    """A separated fit, made finite. The `near` one is plain, or has fewer terms. It lends any dispersion."""
    likelihood, free = Penalised(likelihood_of(model)), model.free.copy()
    free[model.shape_slice] &= not isinstance(model.pdf, Dispersed)
    start = warm_start(likelihood, free, near)
    if near and isinstance(model.pdf, Dispersed):
        start[model.shape_slice] = near.shape
    peak = maximise(likelihood, start, free)._replace(drifting=False)  # the prior leaves nowhere to drift
    return likelihood.named(fit_at(likelihood, peak, free, NEWTON))


def fit_at(likelihood: Likelihood, peak: Peak, free: Bools, engine: str, expected: bool = True) -> Fit:
    model, information = likelihood.model, peak.sums.information
    if not np.isfinite(information).all():
        raise DataError(
            f"The {model.cell.name} could not be computed for these values.",
            "Look for extreme values in the columns, or choose another --pdf.",
        )
    if expected and model.pdf.reports_expected:
        information = likelihood.sums(peak.params, expected=True).information
    low, high = model.bounds
    free = free & (low < peak.params) & (peak.params < high)
    if peak.drifting or not peak.converged:
        covariance, runaways = _apart_from_runaways(likelihood, peak.sums.value, information, free)
    else:
        covariance, runaways = inverse(information, free), np.zeros((model.size, 0))
    return Fit(
        likelihood=likelihood,
        method="ml",
        engine=engine,
        params=peak.params,
        free=free,
        value=peak.sums.value,
        log_likelihood=peak.sums.value,
        covariance=covariance,
        df=model.residual_df if model.pdf.estimates_scale else math.inf,
        converged=peak.converged or bool(runaways.size),
        runaways=runaways,
    )


def _apart_from_runaways(
    likelihood: Likelihood, value: float, information: Floats, free: Bools
) -> tuple[Floats, Floats]:
    """Separation is a direction that moves some rows' predictions, yet about which they say nothing."""
    model, block = likelihood.model, square(free)
    # Whether a row is separated does not depend on how far out it lies, so a far one counts as a near one.
    lengths = np.eye(model.coding.width) / LONGEST_ROW**2
    gram = likelihood.blocks.total(lambda each: (each.gram(1 / np.maximum(each.quadratic(lengths), 1)),))[0]
    others = np.eye(model.size - model.coefficient_count) * len(likelihood.rows)
    movement = linalg.block_diag(*[gram / model.pdf.unit**2] * model.pdf.equations, others)
    # An imputed table may lack a combination of values that the first one had.
    movement += 1e-10 * len(likelihood.rows) / model.pdf.unit**2 * np.eye(model.size)
    sizes, found = linalg.eigh(information[block], movement[block])
    axes = np.zeros((model.size, len(sizes)))
    axes[free] = found
    is_complete = model.pdf.is_discrete and value > -1e-6  # every outcome is certain
    flat = is_complete | (np.abs(sizes) < 10 * likelihood.search(free).level)
    runaways = axes[:, flat] / np.abs(axes[:, flat]).max(axis=0)
    # A shape parameter that drifts is at a limit of its own, which is no separation.
    runaways[model.coefficient_count + model.pdf.thresholds :] = 0
    runaways[np.abs(runaways) < 1e-5] = 0
    covariance = axes[:, ~flat] / np.abs(sizes[~flat]) @ axes[:, ~flat].T
    return covariance, runaways[:, np.abs(runaways).max(axis=0) > 0.01]


def _with_dispersion(fit: Fit, pdf: Dispersed) -> Fit:
    model, params = fit.model, fit.params.copy()
    eta = model.coding.predicted(model.rows, model.split(params)[0])
    params[model.shape_slice], dispersion, log_likelihood = pdf.dispersion(model.rows, eta, model.residual_df)
    covariance, own = fit.covariance.copy(), model.equation_slices[0]
    covariance[own, own] *= dispersion / pdf.dispersion_of(fit.shape)
    value = math.nan if pdf.is_quadratic else float(fit.likelihood.slopes(params)[0])
    return replace(
        fit,
        params=params,
        value=value,
        log_likelihood=log_likelihood,
        covariance=covariance,
    )


def _check_spread(fit: Fit) -> None:
    """With no scatter left, every interval would have no width."""
    model, name = fit.model, fit.model.sample.formula.predicted.name
    if model.pdf.is_discrete:
        return
    rows = model.rows.thinned(10_000)
    residuals = np.abs(rows.y - model.pdf.mean(fit.eta(rows), fit.shape)[0])
    is_exact = residuals < 1e-9 * rows.y.std() + 1e-14 * np.abs(rows.y)
    if is_exact.all() and len(model.coding.terms) > 1:
        raise DataError(
            f"The predictors determine {name!r} exactly, which leaves no scatter to judge them by.",
            f"Leave out the predictor that is a copy of {name!r} or was computed from it.",
        )
    if model.pdf.shapes and fit.shape[0] <= model.pdf.shapes[0].bounds[0]:
        raise DataError(
            f"So many rows of {name!r} are tied that the {model.cell.pdf_in_words} pdf shrinks onto them.",
            f"Leave --pdf out, or declare --scale {name}=ordinal.",
        )
