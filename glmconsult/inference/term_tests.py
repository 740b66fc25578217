"""Tests of some terms given others: by refitting without them, or by Wald where a refit is not the test."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from scipy import linalg, sparse
from scipy.special import chdtrc, fdtrc

from glmconsult.algebra import solve, square
from glmconsult.arrays import Bools, Floats
from glmconsult.design.blocks import matrix_of
from glmconsult.design.design import design_of, independent_columns, informative_gram
from glmconsult.design.terms import INTERCEPT, Term
from glmconsult.fitting.fit import Fit
from glmconsult.fitting.maximum import WARM_UP_ROWS
from glmconsult.fitting.newton import Peak, maximise
from glmconsult.inference.base import Inference
from glmconsult.inference.pooling import Pooled
from glmconsult.inference.wald import Joint, Wald
from glmconsult.models.conditional import likelihood_of
from glmconsult.models.likelihood import Likelihood
from glmconsult.models.model import Model
from glmconsult.models.pdfs.base import Dispersed
from glmconsult.numerals import when
from glmconsult.report import Test

Omitted = frozenset[Term]
Pairs = Sequence[tuple[str, Omitted, Omitted]]
LOCKSTEP_ROUNDS = 10
_refits: WeakKeyDictionary[Fit, dict[bytes, tuple[Floats, float]]] = WeakKeyDictionary()
_null_values: WeakKeyDictionary[Fit, float] = WeakKeyDictionary()


def type_two(inference: Inference) -> tuple[list[Test], Test | None]:
    """Each term after all others that do not contain it, and all the terms against none."""
    terms = inference.model.coding.terms[1:]
    if not terms or not isinstance(inference, Wald):
        return [], None
    pairs = []
    for term in terms:
        # A line's test covers its whole curve.
        bends = (t for t in terms if t.has_bends > term.has_bends and set(t.columns) == set(term.columns))
        own = {term, *bends}
        wider = frozenset(other for other in terms if any(map(other.contains, own))) - own
        pairs.append((term.name, wider, wider | own))
    *tests, whole = nested_tests(inference, [*pairs, ("all predictors", frozenset(), frozenset(terms))])
    return tests, whole


def nested_tests(inference: Wald, pairs: Pairs) -> list[Test]:
    """For each name, the model that omits the second set of terms against the one that omits the first."""
    fit, model = inference.fit, inference.model
    # A likelihood ratio knows nothing of how few groups there are.
    refits = fit.likelihood.refits and not inference.df_by_gradient
    if inference.trusts_likelihood and refits and not model.pdf.is_quadratic:
        return [
            _named_test(pair[0], *found)
            for pair, found in zip(pairs, _by_refits(inference, pairs), strict=True)
        ]
    joints = [_by_wald(inference, wider, narrower) for _, wider, narrower in pairs]
    kinds = ["" if inference.trusts_likelihood and model.pdf.is_quadratic else "Wald"] * len(pairs)
    # Coefficients that were held back make a joint Wald test far too weak. It gives just the design effect.
    if fit.is_penalised and fit.likelihood.refits and not fit.groups and not isinstance(inference, Pooled):
        plain, places = Wald.of(fit), [place for place, joint in enumerate(joints) if joint.df > 1]
        for place, (own, kind) in zip(places, _by_refits(plain, [pairs[k] for k in places]), strict=True):
            share = joints[place].chi_squared / _by_wald(plain, *pairs[place][1:]).chi_squared
            joints[place], kinds[place] = (
                joints[place]._replace(chi_squared=own.chi_squared * share),
                f"adjusted {kind}",
            )
    return list(map(_named_test, (name for name, *_ in pairs), joints, kinds))


def spanned_test(inference: Wald, small: Fit, name: str) -> Test | None:
    """Against a fit of the same rows whose columns this one's can make, as levels can make a line."""
    fit, model = inference.fit, inference.model
    wide, narrow = (matrix_of(each.coding, each.rows) for each in (model, small.model))
    mixing = np.linalg.lstsq(wide, narrow)[0]
    if not np.allclose(wide @ mixing, narrow, atol=1e-6):
        return None
    axes = linalg.null_space(np.hstack([mixing, model.design.blind_spots]).T, 1e-9).T
    axes = np.kron(np.eye(model.pdf.equations), axes) @ np.eye(model.coefficient_count, model.size)
    is_plain = inference.se == "model" and inference.trusts_likelihood and not inference.df_by_gradient
    if is_plain and fit.method == small.method == "ml" and not isinstance(model.pdf, Dispersed):
        drop = max(2 * (fit.value - small.value), 0)
        return _named_test(name, Joint(drop, len(axes), math.inf), "likelihood ratio")
    if fit.is_separated or not len(axes):
        return None
    is_exact = inference.trusts_likelihood and model.pdf.is_quadratic
    return _named_test(name, inference.joint(axes), "" if is_exact else "Wald")


def _by_refits(inference: Wald, pairs: Pairs) -> Iterator[tuple[Joint, str]]:
    """Each test, and its kind."""
    fit, model = inference.fit, inference.model
    gram = informative_gram(model.sample, model.coding, model.rows) if model.design.blind_spots.size else None
    frees = {omitted: _free_without(fit, omitted, gram) for _, *both in pairs for omitted in both}
    dfs = [int(frees[wider].sum() - frees[narrower].sum()) for _, wider, narrower in pairs]
    takes_score = fit.method == "penalised" and inference.se == "model" and not fit.groups
    needed = (both for (_, *both), df in zip(pairs, dfs, strict=True) if not (takes_score and df > 1))
    drops = _deviances(fit, {omitted: frees[omitted] for both in needed for omitted in both})
    is_f = inference.se == "dispersion" or (isinstance(model.pdf, Dispersed) and model.pdf.exact_f)
    kind = "" if is_f else when(fit.is_penalised, "penalised ") + "likelihood ratio"
    for (_, wider, narrower), df in zip(pairs, dfs, strict=True):
        if takes_score and df > 1:
            yield Joint(_score_test(fit, frees[wider], frees[narrower]), df, math.inf), "score"
        else:
            statistic = np.maximum(drops[narrower] - drops[wider], 0) / inference.dispersion
            yield Joint(statistic, df, inference.df if is_f else math.inf), kind


def _named_test(name: str, joint: Joint, kind: str) -> Test:
    statistic, df, residual_df = joint
    if is_f := math.isfinite(residual_df):
        kind, statistic = f"{kind} F".strip(), statistic / max(df, 1)
    if not df or not math.isfinite(statistic):
        return Test(term=name, kind=kind, statistic=None, df=df, p=None, meaning="The data cannot test this.")
    p = fdtrc(df, residual_df, statistic) if is_f else chdtrc(df, statistic)
    known_df = float(residual_df) if is_f else None
    return Test(term=name, kind=kind, statistic=float(statistic), df=df, df_residual=known_df, p=float(p))


def _free_without(fit: Fit, omitted: Omitted, gram: Floats | None) -> Bools:
    model, columns = fit.model, ~fit.model.coding.columns_of(omitted)
    if gram is not None:
        # A column that the omitted terms made redundant counts again.
        columns[columns] = independent_columns(gram[square(columns)])
    columns[0] = model.free[0]
    free = model.over_parameters(columns, True)
    free[model.shape_slice] &= not isinstance(model.pdf, Dispersed)
    return free


def _estimable(model: Model, omitted: Omitted) -> Any:
    """The combinations of those terms' coefficients that the rows can tell, one in each row."""
    places = np.flatnonzero(model.parameters_of(omitted))
    chosen, spots = sparse.eye_array(model.size, format="csr")[places], model.blind_spots[places]
    return linalg.null_space(spots.T).T @ chosen if spots.any() else chosen


def _by_wald(inference: Wald, wider: Omitted, narrower: Omitted) -> Joint:
    """Of what the second set of terms holds beyond the first: the part that is independent of the first."""
    axes, given = _estimable(inference.model, narrower), _estimable(inference.model, wider)
    runs_away = np.abs(axes @ inference.fit.runaways).sum() > 1e-8
    if given.shape[0]:
        axes = linalg.svd(given @ (axes @ inference.metric).T)[2][given.shape[0] :] @ axes
    return (
        Joint(math.nan, axes.shape[0], inference.df)
        if runs_away or not axes.shape[0]
        else inference.joint(axes)
    )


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
        values[omitted] = _refitted(fit, frees[omitted])[1]
    return {omitted: 2 * (fit.value - value) for omitted, value in values.items()}


def _score_test(fit: Fit, wider: Bools, narrower: Bools) -> float:
    """In sparse tables a likelihood ratio finds too much, and one with a prior on every level too little."""
    params, value = _refitted(fit, narrower)
    if math.isnan(value):
        return math.nan
    _, score, information = likelihood_of(fit.model).sums(params)
    gains = (score[free] @ solve(information[square(free)], score[free]) for free in (wider, narrower))
    return max(float(next(gains) - next(gains)), 0)


def _refitted(fit: Fit, free: Bools) -> tuple[Floats, float]:
    """The estimates and the value, which is NaN if there is no peak. A curve's test is asked for twice."""
    known = _refits.setdefault(fit, {})
    if (key := free.tobytes()) not in known:
        peak = _peak_without(fit, free)
        known[key] = (peak.params, peak.sums.value) if peak else (fit.params, math.nan)
    return known[key]


def _peak_without(fit: Fit, free: Bools) -> Peak | None:
    model, held = fit.model, fit.free & ~free
    plain, spreads = model.start(model.rows), slice(model.coefficient_count + model.pdf.thresholds, None)
    plain[spreads] = fit.params[spreads]
    # The full fit is the better start, unless the term was holding it up.
    starts = [plain] if fit.runaways[held].any() else [_held_at_zero(fit, fit.params, held), plain]
    if probe := fit.likelihood.search(free).probe:
        starts.sort(key=lambda start: -float(probe(start)[0]))
    for start in starts:
        # A search never leaves a spread of exactly zero, and the omitted term may have been hiding one.
        start[model.spread_slice] = model.grouping.lifted(start[model.spread_slice], 0.3 * model.pdf.unit)
        # Only the value matters here, and the gain that the next step promises completes it.
        peak = maximise(fit.likelihood, start, free, tolerance=1e-4, unit=1e6)
        if peak.converged:
            return peak
    return None


def _held_at_zero(fit: Fit, params: Floats, held: Bools) -> Floats:
    """The nearest point, by the fit's own information, at which the held parameters are zero."""
    covariance = fit.covariance
    moved = params - covariance[:, held] @ solve(covariance[square(held)], params[held])
    return np.where(held, 0, moved)


def null_value(fit: Fit) -> float:
    """The log-likelihood with no predictors."""
    if fit not in _null_values:
        _null_values[fit] = _without_predictors(fit)
    return _null_values[fit]


def _without_predictors(fit: Fit) -> float:
    model = replace(fit.model, design=design_of(fit.model.sample, (), fit.model.pdf.equations))
    start, free = model.start(model.rows), model.free.copy()
    if isinstance(model.pdf, Dispersed):
        start[model.shape_slice], free[model.shape_slice] = fit.shape, False
    return maximise(likelihood_of(model), start, free, tolerance=1e-6).sums.value


def _in_lockstep(fit: Fit, frees: dict[Omitted, Bools]) -> dict[Omitted, float]:
    """All refits in the same passes, steered by the full fit's covariance. Some may not settle."""
    model, values = fit.model, {}
    held = {omitted: fit.free & ~free for omitted, free in frees.items()}
    if (fit.params >= model.bounds[1]).any():
        return {}
    trying = {omitted: _held_at_zero(fit, fit.params, held[omitted]) for omitted in frees}
    if len(model.rows) > 3 * WARM_UP_ROWS and trying:
        # A few of the rows show nearly all that the quadratic misses, which saves a pass over the rest.
        few, starts = Likelihood(model, model.rows.thinned(WARM_UP_ROWS)), np.array(list(trying.values()))
        _, score, information = few.sums(fit.params, expected=True)
        missed = few.slopes(starts)[1] - score + (starts - fit.params) @ information
        for omitted, pull in zip(frees, missed * len(model.rows) / WARM_UP_ROWS, strict=True):
            trying[omitted] += _held_at_zero(fit, fit.covariance @ pull, held[omitted])
    history: dict[Omitted, tuple[Floats, Floats, float]] = {}
    for _ in range(LOCKSTEP_ROUNDS):
        if not trying:
            break
        results = fit.likelihood.slopes(np.array(list(trying.values())))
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
