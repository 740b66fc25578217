"""Several formulas fitted to the same rows, with a test where one nests in another."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import pandas as pd

from glmconsult.analysis import computing, sample_for, table_of
from glmconsult.checks.judge import Judgement, judgement
from glmconsult.data.table import Table
from glmconsult.design.request import Request, resolved_together
from glmconsult.design.sample import Sample
from glmconsult.design.terms import Atom, Formula, GroupTerm, Term
from glmconsult.errors import UsageError
from glmconsult.estimands.fit_measures import likelihood_measures
from glmconsult.fitting.estimate import estimate
from glmconsult.fitting.fit import Fit
from glmconsult.inference.base import Inference
from glmconsult.inference.term_tests import nested_tests, spanned_test
from glmconsult.inference.wald import Wald
from glmconsult.models.group_means import added_means
from glmconsult.models.model import Model, model_of
from glmconsult.narrate.grammar import sentence
from glmconsult.narrate.inputs import data_summary
from glmconsult.numerals import listed, number, p_value, when
from glmconsult.report import Candidate, Comparison, Test
from glmconsult.spec import Spec

CLOSE_AIC = 2


def compare(data: Table | pd.DataFrame, spec: Spec, formulas: Sequence[str]) -> Comparison:
    """`spec` gives everything but the formula."""
    if spec.method in ("bayes", "firth"):
        raise UsageError(
            f"compare needs likelihoods, which --method {spec.method} does not give.", "Leave it out."
        )
    with computing():
        table = table_of(data)
        models = _on_shared_rows(table, spec, formulas)
        first, fits = _repaired_alike(models)
        measured = _with_groups_as_written(models, fits)
        candidates = [_candidate(formulas, fits, place, fit) for place, fit in enumerate(measured)]
    notes = list(dict.fromkeys(check.repair for found in first for check in found.checks if check.repair))
    if any(model.design.groups for model in models):
        notes.append("The likelihoods are full ones, since restricted ones cannot compare predictors.")
    if any(own.model is not fit.model for own, fit in zip(measured, fits, strict=True)):
        notes.append("The formulas differ in their groups, so no likelihood includes a repair to those.")
    if len({model.sample.formula.predicted for model in models}) > 1:
        notes.append("The likelihood of a logged outcome is put back on the column's own scale.")
    trusts_aic = all(fit.se == "model" for fit in fits) and not spec.impute
    if not (trusts_aic or spec.weights or spec.impute):
        notes.append("AIC and BIC trust the pdf's spread, and favour large models when it is wrong.")
    summary = data_summary(models[0].sample, table.sha256())
    return Comparison(
        data=summary, models=candidates, notes=notes, verdict=_verdict(candidates, spec, trusts_aic)
    )


def _on_shared_rows(table: Table, spec: Spec, texts: Sequence[str]) -> list[Model]:
    requests = resolved_together(table, spec, texts)
    formulas = [request.formula for request in requests]
    if len(formulas) < 2 or len({formula.predicted.column for formula in formulas}) > 1:
        raise UsageError(
            "compare needs two or more formulas for the same predicted column.",
            "Such as 'y ~ a' 'y ~ a + b'. Of its transforms, only log(y) can be set against y.",
        )
    is_mixed = len({formula.predicted for formula in formulas}) > 1
    logged = {formulas[0].predicted.column: "metric"} if is_mixed else {}
    groups = dict.fromkeys(group for formula in formulas for group in formula.groups)

    @cache
    def shared(predicted: Atom, scales: tuple[tuple[str, str], ...]) -> Sample:
        """A formula that puts a column on another scale only takes part in choosing the rows."""
        terms = (
            term
            for each in requests
            for term in (
                each.formula.terms
                if each.spec.scales == dict(scales)
                else (Term((Atom(name),)) for name in each.formula.predictors)
            )
        )
        own = replace(requests[0].spec, scales=logged | dict(scales))
        return sample_for(Request(requests[0].table, own, Formula.of(predicted, terms, groups)))

    samples = (shared(each.formula.predicted, tuple(each.spec.scales.items())) for each in requests)
    # Groups that turn out to be matched sets leave the formula.
    return [
        model_of(replace(sample, formula=formula if sample.formula.groups else replace(formula, groups=())))
        for sample, formula in zip(samples, formulas, strict=True)
    ]


def _repaired_alike(models: Sequence[Model]) -> tuple[list[Judgement], list[Inference]]:
    """A curve that one model needs goes into all. A shape that the formulas differ on is left to them."""
    atoms = {atom for model in models for atom in model.coding.bases}
    shapes = Counter([*(atom.column for atom in atoms), *{n for each in models for n in each.coding.factors}])
    first = [judgement(model, [name for name in shapes if shapes[name] > 1]) for model in models]
    fitted = (term for each in first for term in each.inference.model.coding.terms)
    added = [(term, atom) for term in fitted for atom in term.atoms if atom.knots and atom not in atoms]
    bends, fits = {atom.column: atom for _, atom in added}, []
    for model, found in zip(models, first, strict=True):
        columns = [set(term.columns) for term in model.coding.terms]
        own = [term.bent(bends[atom.column]) for term, atom in added if set(term.columns) in columns]
        is_alike = set(own) <= set(found.inference.model.coding.terms)
        fits.append((found if is_alike else judgement(model.with_terms(own), shapes)).inference)
    return first, fits


def _asked_groups(model: Model) -> frozenset[GroupTerm]:
    return frozenset(model.sample.formula.groups)


def _with_groups_as_written(models: Sequence[Model], fits: Sequence[Inference]) -> list[Fit]:
    """Where the formulas differ in their groups, a repair to those would answer another question."""
    are_alike, found = len(set(map(_asked_groups, models))) == 1, []
    for asked, repaired in zip(models, fits, strict=True):
        model = repaired.model
        if are_alike or (set(model.design.groups) == _asked_groups(asked) and not added_means(model)):
            found.append(repaired.fit)
        else:
            bends = (term for term in model.coding.terms if term.has_bends)
            found.append(estimate(asked.with_terms(bends), restricted=False))
    return found


def _candidate(formulas: Sequence[str], fits: Sequence[Inference], place: int, fit: Fit) -> Candidate:
    model = fit.model
    full = fit if fit.method == "ml" else estimate(model, restricted=False)
    if full.log_likelihood is not None and model.sample.formula.predicted.transform:
        is_mixed = any(not other.model.sample.formula.predicted.transform for other in fits)
        full = replace(
            full, log_likelihood=full.log_likelihood - is_mixed * float(model.rows.weight @ model.rows.y)
        )
    measures = likelihood_measures(full)
    tested = ((formulas[other], _nested_test(fits[place], fits[other])) for other in reversed(range(place)))
    against, test = next((pair for pair in tested if pair[1]), (None, None))
    return Candidate(
        formula=formulas[place],
        parameters=full.parameter_count,
        log_likelihood=measures.log_likelihood,
        aic=measures.aic,
        bic=measures.bic,
        against=against,
        test=test,
    )


def _nested_test(one: Inference, other: Inference) -> Test | None:
    small, large = sorted((one, other), key=lambda fit: fit.model.coding.width)
    kept, everything = (set(fit.model.coding.terms) for fit in (small, large))
    extra = [term for term in large.model.coding.terms if term not in kept]
    frames = {(fit.model.sample.formula.predicted, _asked_groups(fit.model)) for fit in (small, large)}
    if len(frames) > 1 or not isinstance(large, Wald):
        return None
    if freed := [name for name in small.model.coding.metrics if name in large.model.coding.factors]:
        others = (term.name for term in extra if term.name not in freed)
        return spanned_test(large, small.fit, listed([*(f"factor({name})" for name in freed), *others]))
    # Without its margins, a term would mean something else in the larger model's centred columns.
    if not kept < everything or any(term.contains(margin) for term in kept for margin in extra):
        return None
    if small.model.coding.factors.keys() & large.model.coding.metrics.keys():
        return None
    return nested_tests(large, [(listed(term.name for term in extra), frozenset(), frozenset(extra))])[0]


def _verdict(candidates: Sequence[Candidate], spec: Spec, trusts_aic: bool) -> str:
    """Where the AIC is in doubt the tests decide, as far as they link the models."""
    tests = [each.test for each in candidates if each.test and each.test.p is not None and not trusts_aic]
    supports = ("does not clearly help", "clearly helps")
    said = (f"adding {t.term} {supports[(t.p or 0) < 1 - spec.confidence]} ({p_value(t.p)})" for t in tests)
    by_tests = [sentence("; ".join(said))] if tests else []
    if len(tests) == len(candidates) - 1:
        return by_tests[0]
    if any(each.aic is None for each in candidates):
        opening = "There is no verdict on the rest" if tests else "There is no verdict"
        rest = f"{opening}: weighted or imputed fits have no AIC, and these models do not nest."
        return " ".join([*by_tests, rest])
    return " ".join([_by_aic(candidates), *by_tests])


def _by_aic(candidates: Sequence[Candidate]) -> str:
    aics, bics = ({n: getattr(each, name) for n, each in enumerate(candidates, 1)} for name in ("aic", "bic"))
    best, second, *_ = sorted(aics, key=aics.__getitem__)
    close = {n: candidates[n - 1].parameters for n in aics if aics[n] - aics[best] < CLOSE_AIC}
    if len(close) > 1:
        simplest = [n for n in close if close[n] == min(close.values())]
        choice = when(len(simplest) == 1, f"; prefer the simpler, {candidates[simplest[0] - 1].formula}")
        return f"Models {listed(map(str, close))} fit about equally well (AIC within {CLOSE_AIC}){choice}."
    by_bic = min(bics, key=bics.__getitem__)
    doubt = when(by_bic != best, f", though BIC prefers model {by_bic}")
    lead = f"its AIC is lower by {number(aics[second] - aics[best])}"
    return f"Model {best} ({candidates[best - 1].formula}) should predict best: {lead}{doubt}."
