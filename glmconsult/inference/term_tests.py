"""Tests of some terms given others: by refitting without them, or by Wald where a refit is not the test."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import linalg, stats

from glmconsult.arrays import Bools, Floats
from glmconsult.design.blocks import Blocks
from glmconsult.design.design import design_of, independent_columns
from glmconsult.design.terms import INTERCEPT, Term
from glmconsult.fitting.fit import Fit
from glmconsult.fitting.newton import maximise, solve
from glmconsult.inference.base import Inference
from glmconsult.inference.wald import Wald
from glmconsult.models.likelihood import Likelihood
from glmconsult.models.pdfs.base import Dispersed
from glmconsult.numerals import when
from glmconsult.report import Test

Omitted = frozenset[Term]
LOCKSTEP_ROUNDS = 10


def type_two(inference: Inference) -> tuple[list[Test], Test | None]:
    """Each term after all others that do not contain it, and all the terms against none."""
    terms = inference.model.coding.terms[1:]
    if not terms or not isinstance(inference, Wald):
        return [], None
    above = [frozenset(other for other in terms if other.contains(term)) for term in terms]
    pairs = [(term.name, wider, wider | {term}) for term, wider in zip(terms, above, strict=True)]
    *tests, whole = nested_tests(inference, [*pairs, ("all predictors", frozenset(), frozenset(terms))])
    return tests, whole


def nested_tests(inference: Wald, pairs: Sequence[tuple[str, Omitted, Omitted]]) -> list[Test]:
    """For each name, the model that omits the second set of terms against the one that omits the first."""
    fit, model = inference.fit, inference.model
    gram = fit.likelihood.blocks.gram() if model.design.blind_spots.size else None
    frees = {omitted: _free_without(fit, omitted, gram) for _, *both in pairs for omitted in both}
    by_wald = inference.se != "model" or model.pdf.is_quadratic or not fit.likelihood.refits
    drops = {o: _wald(inference, o, gram) for o in frees} if by_wald else _deviances(fit, frees)
    tests = []
    for name, wider, narrower in pairs:
        df = int(frees[wider].sum() - frees[narrower].sum())
        statistic = max(drops[narrower] - drops[wider], 0) if math.isfinite(drops[narrower]) else math.nan
        tested = model.over_parameters(model.columns_of(narrower - wider), False) & fit.free
        tests.append(_named_test(inference, name, statistic, df, _residual_df(inference, tested)))
    return tests


def _named_test(inference: Wald, name: str, chi_squared: float, df: int, residual_df: float) -> Test:
    pdf, is_wald = (
        inference.model.pdf,
        inference.se != "model" or not (inference.fit.likelihood.refits or inference.model.pdf.is_quadratic),
    )
    if math.isfinite(residual_df) and (is_wald or (isinstance(pdf, Dispersed) and pdf.exact_f)):
        kind, statistic = "Wald F" if is_wald else "F", chi_squared / max(df, 1)
        p = stats.f.sf(statistic, df, residual_df)
    else:
        kind = "Wald" if is_wald else when(inference.fit.method == "firth", "penalised ") + "likelihood ratio"
        statistic, residual_df, p = chi_squared, math.inf, stats.chi2.sf(chi_squared, df)
    if not df or math.isnan(statistic):
        return Test(term=name, kind=kind, statistic=None, df=df, p=None, meaning="The data cannot test this.")
    known_df = float(residual_df) if math.isfinite(residual_df) else None
    return Test(term=name, kind=kind, statistic=float(statistic), df=df, df_residual=known_df, p=float(p))


def _residual_df(inference: Wald, tested: Bools) -> float:
    if not inference.df_by_gradient or not tested.any():
        return inference.df
    # The F whose mean matches that of the independent t statistics (Fai and Cornelius).
    axes = np.zeros((tested.sum(), len(tested)))
    axes[:, tested] = np.linalg.eigh(inference.covariance[np.ix_(tested, tested)])[1].T
    each = inference.degrees_of_freedom(axes)
    if len(each) == 1 or each.min() <= 2 or np.isinf(each).all():
        return float(each.min())
    mean = (1 + 2 / (each - 2)).sum()
    return float(2 * mean / (mean - len(each)))


def _free_without(fit: Fit, omitted: Omitted, gram: Floats | None) -> Bools:
    model, columns = fit.model, ~fit.model.columns_of(omitted)
    if gram is not None:
        # A column that the omitted terms made redundant counts again.
        columns[columns] = independent_columns(gram[np.ix_(columns, columns)])
    columns[0] = model.free[0]
    free = model.over_parameters(columns, True)
    free[model.shape_slice] &= not isinstance(model.pdf, Dispersed)
    return free


def _wald(inference: Wald, omitted: Omitted, gram: Floats | None) -> float:
    """NaN where the covariance cannot support the test."""
    fit, model, columns = inference.fit, inference.model, inference.model.columns_of(omitted)
    tested = np.flatnonzero(model.over_parameters(columns, False))
    values, covariance = fit.params[tested], inference.covariance[np.ix_(tested, tested)]
    if not len(tested):
        return 0.0
    if fit.runaways[tested].any():
        return math.nan
    if gram is not None:
        estimable = linalg.null_space(model.blind_spots[tested].T)
        values, covariance = values @ estimable, estimable.T @ covariance @ estimable
    if inference.se == "cluster" and len(values) > inference.df:
        return math.nan
    return float(values @ solve(covariance, values))


def _deviances(fit: Fit, frees: dict[Omitted, Bools]) -> dict[Omitted, float]:
    """Twice the log-likelihood that is lost by omitting each set of terms."""
    model, values = fit.model, {frozenset[Term](): fit.value}
    if type(fit.likelihood) is Likelihood:
        everything = frozenset(model.coding.terms) - {INTERCEPT}
        if everything in frees:
            values[everything] = null_value(fit)
        if not fit.is_separated and not model.design.blind_spots.size:
            values |= _in_lockstep(fit, {o: free for o, free in frees.items() if o not in values})
    for omitted in frees.keys() - values.keys():
        values[omitted] = _refitted(fit, frees[omitted])
    return {omitted: 2 * (fit.value - value) for omitted, value in values.items()}


def _refitted(fit: Fit, free: Bools) -> float:
    model, held = fit.model, fit.free & ~free
    plain, spreads = model.start(model.rows), slice(model.coefficient_count + model.pdf.thresholds, None)
    plain[spreads] = fit.params[spreads]
    # The full fit is the better start, unless the term was holding it up.
    starts = [plain] if fit.runaways[held].any() else [_held_at_zero(fit, fit.params, held), plain]
    for start in starts:
        if model.grouping.terms:
            start[-1] = max(abs(start[-1]), 0.3)
        # Only the value matters here, and the gain that the next step promises completes it.
        peak = maximise(fit.likelihood, start, free, tolerance=1e-4, unit=1e6)
        if peak.converged:
            return peak.sums.value
    return math.nan


def _held_at_zero(fit: Fit, params: Floats, held: Bools) -> Floats:
    """The nearest point, by the fit's own information, at which the held parameters are zero."""
    covariance = fit.covariance
    moved = params - covariance[:, held] @ solve(covariance[np.ix_(held, held)], params[held])
    return np.where(held, 0, moved)


def null_value(fit: Fit) -> float:
    """The log-likelihood with no predictors."""
    model = replace(fit.model, design=design_of(fit.model.sample, ()))
    start, free = model.start(model.rows), model.free.copy()
    if isinstance(model.pdf, Dispersed):
        start[model.shape_slice], free[model.shape_slice] = fit.shape, False
    return maximise(Likelihood(model), start, free, tolerance=1e-6).sums.value


def _in_lockstep(fit: Fit, frees: dict[Omitted, Bools]) -> dict[Omitted, float]:
    """All refits in the same passes, steered by the full fit's covariance. Some may not settle."""
    model, values = fit.model, {}
    held = {omitted: fit.free & ~free for omitted, free in frees.items()}
    if (fit.params >= model.bounds[1]).any():
        return {}
    trying = {omitted: _held_at_zero(fit, fit.params, held[omitted]) for omitted in frees}
    history: dict[Omitted, tuple[Floats, Floats, float]] = {}
    for _ in range(LOCKSTEP_ROUNDS):
        if not trying:
            break
        blocks = Blocks(model.coding, model.rows, depth=model.size + 4 * len(trying) * model.pdf.equations)
        results = fit.likelihood.slopes(np.array(list(trying.values())), blocks)
        for (omitted, params), value, score in zip(list(trying.items()), *results, strict=True):
            del trying[omitted]
            step = _held_at_zero(fit, fit.covariance @ score, held[omitted])
            gain = step @ score
            if omitted in history:
                # The last move shows how much steeper or flatter this model is than the full one.
                moved, before, last_gain = history[omitted]
                if not gain < last_gain:
                    continue
                change = before - score
                answer = _held_at_zero(fit, fit.covariance @ change, held[omitted])
                step += (
                    (moved - answer) * ((moved - answer) @ score) / ((moved - answer) @ change or math.inf)
                )
            if gain < 1e-7 + 1e-5 * (fit.value - value):
                values[omitted] = float(value + step @ score / 2)
            elif math.isfinite(gain):
                trying[omitted], history[omitted] = params + step, (step, score, gain)
    return values
