"""The loop of fit, check and repair: first the model's shape, then its groups, then its errors."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from glmconsult.arrays import Ints
from glmconsult.checks import curves, form, missing, overlap, support, variance
from glmconsult.checks.curves import Bend
from glmconsult.checks.errors import Errors, with_right_errors
from glmconsult.checks.groups import group_inference, regrouped
from glmconsult.checks.influence import Deciding, influence, suspects
from glmconsult.checks.inspection import Inspection
from glmconsult.checks.separation import kept_finite, penalised_alike
from glmconsult.combinations import takes_repairs
from glmconsult.design.design import design_of
from glmconsult.design.sample import Sample, sample_of
from glmconsult.design.terms import GroupTerm, Term
from glmconsult.errors import ConsultError, DataError
from glmconsult.fitting.estimate import converging
from glmconsult.fitting.fit import Fit, Sampled
from glmconsult.fitting.imputation import imputations
from glmconsult.inference.base import Inference
from glmconsult.inference.methods import model_based
from glmconsult.inference.pooling import pooled
from glmconsult.inference.wald import Wald
from glmconsult.models.model import Model, model_of
from glmconsult.progress import announce, tracked
from glmconsult.report import Check
from glmconsult.spec import Scale

Checker = Callable[[Inspection], Check | None]
OF_VARIANCE: dict[str, Checker] = {
    "unequal spread": variance.unequal_spread,
    "overdispersion": variance.overdispersion,
    "excess zeros": variance.excess_zeros,
}
OF_SHAPE: dict[str, Checker] = {
    "heavy tails or skew": form.heavy_tails_or_skew,
    "many zeros": variance.many_zeros,
    "impossible means": form.impossible_means,
    "common slope": form.common_slope,
    "few events": support.few_events,
}
OF_EVERY_PDF = (
    form.zeros_by_exposure,
    overlap.collinearity,
    support.few_clusters,
    support.uneven_weights,
    support.identifiers,
    support.censoring,
)
CONVERGED = Check(name="convergence", status="ok", finding="The fit converged.")


@dataclass(frozen=True)
class Judgement:
    inference: Inference
    checks: Sequence[Check]
    errors: Errors
    imputed: Sequence[Sample]  # besides the one that the model holds
    textbook: Inference | None = None  # as it would be with no repair, where one was made
    probabilities: Inference | None = None  # of ordered categories that do not shift as a whole
    deciding: Deciding | None = None

    def refitted(self, terms: Sequence[Term], groups: Sequence[GroupTerm]) -> Inference:
        """The same rows with only these terms, and the same repaired errors, or else its own."""
        model = self.inference.model
        stage = Stage.of(replace(model, design=design_of(model.sample, terms, model.pdf.equations, groups)))
        errors = self.errors
        if errors is model_based or (model.design.groups and not groups):
            errors = stage.settled().errors
        return _pooled(errors(stage.look.fit), errors, self.imputed)


class Settled(NamedTuple):
    look: Inspection
    inference: Inference
    errors: Errors  # gives the same kind for another fit
    checks: list[Check]


@dataclass(frozen=True)
class Stage:
    """One model, fitted and kept finite."""

    plain: Fit | None
    look: Inspection
    separation: Check

    @classmethod
    def of(cls, model: Model) -> "Stage":
        plain, fit, check = kept_finite(model)
        return cls(plain, Inspection(fit), check)

    def with_bends(self, bends: Sequence[Bend]) -> "Stage":
        if not bends:
            return self
        model = self.look.model.with_terms(term for bend in bends for term in bend.terms)
        if not set(self.look.model.coding.terms) <= set(model.coding.terms):
            raise DataError("The curve repeats other predictors.", "Leave one of them out.")
        # More terms leave a separated model separated.
        if fit := penalised_alike(model, self.look.fit):
            return Stage(None, Inspection(fit), self.separation)
        return Stage.of(model)

    def settled(self) -> Settled:
        """With the group terms and the errors that it needs."""
        fit, of_groups = regrouped(self.look.fit) if self.look.fit.groups else (self.look.fit, [])
        look = self.look if fit is self.look.fit else Inspection(fit)
        found = _run(look, (OF_VARIANCE[name] for name in look.pdf.checks if name in OF_VARIANCE))
        if not fit.groups:
            inference, errors, found = with_right_errors(look, found)
            return Settled(look, inference, errors, [self.separation, *found])
        failed = [check for check in found if check.status == "warning"]
        inference, mended = group_inference(fit, failed)
        checks = [self.separation, *of_groups, *(check for check in found if check.status == "ok"), *mended]
        return Settled(look, inference, lambda other: group_inference(other, failed)[0], checks)


def judgement(model: Model, straight: Collection[str] = ()) -> Judgement:
    """No curve is looked for in the `straight` columns."""
    with converging(model):
        return _judged(model, straight)


def _judged(model: Model, straight: Collection[str]) -> Judgement:
    announce("Fitting")
    # The first imputed table decides the knots, the centres and the repairs for all.
    imputed = (
        list(tracked("Imputing", imputations(model), model.spec.impute or 1)) if model.sample.gaps else []
    )
    model = model.on(imputed.pop(0)).with_terms() if imputed else model
    asked, repairs = Stage.of(model), takes_repairs(model.spec)
    announce("Checking the fit")
    if repairs and (lack := form.zeros_by_exposure(asked.look)):
        return _with_log_exposure(asked, lack, straight)
    positions, evidence = suspects(asked.look) or (model.rows.position[:0], {})
    # A bend is looked for among the other rows, so that one slip cannot make it.
    rest = _without(model, positions)
    bends = [bend for bend in _bends(rest or asked) if bend.term.columns[0] not in straight]
    (look, inference, errors, checks), bends = _curved(asked, bends) if repairs else (asked.settled(), bends)
    checks = [
        *missing.lost_rows(look),
        *overlap.not_estimable(model),
        *curves.curve_check(asked.look, bends, repairs),
        *checks,
    ]
    deciding, without = None, None
    with suppress(ConsultError):
        without = rest.with_bends(bends if repairs else ()).settled() if rest else None
    if evidence and (without or not len(positions)):
        check, deciding = influence(inference, positions, without.inference if without else None, evidence)
        checks.append(check)
    # Rows that decide a finding are told of once, and not again as skew.
    shaped = without.look if without and deciding else look
    checks += _run(shaped, (OF_SHAPE[name] for name in model.pdf.checks if name in OF_SHAPE))
    checks += _run(look, OF_EVERY_PDF)
    probabilities, checks = (
        _freed(inference.model, checks) if repairs and not model.sample.gaps else (None, checks)
    )
    checks += inference.fit.sampler_checks if isinstance(inference.fit, Sampled) else [CONVERGED]
    is_repaired = any(check.repair for check in checks)
    textbook = model_based(asked.plain) if asked.plain and is_repaired and not imputed else None
    return Judgement(
        _pooled(inference, errors, imputed), checks, errors, imputed, textbook, probabilities, deciding
    )


def _with_log_exposure(asked: Stage, lack: Check, straight: Collection[str]) -> Judgement:
    sample, name = asked.look.model.sample, asked.look.model.spec.exposure
    larger = sample_of(sample.table, sample.spec, form.with_log_exposure(sample), [sample.outcome.scale])
    found = judgement(model_of(larger), straight)
    repair = f"Whether there is any depends on {name}, so both parts also get log({name}) as a predictor."
    mended = replace(lack, status="repaired", meaning="", advice="", spec=None, repair=repair)
    textbook = model_based(asked.plain) if asked.plain and not sample.gaps else None
    return replace(found, checks=[mended, *found.checks], textbook=textbook)


def _pooled(first: Inference, errors: Errors, others: Sequence[Sample]) -> Inference:
    if not others or not isinstance(first, Wald):
        return first
    model, estimates, covariances = first.model, [first.fit.params], [first.covariance]
    for sample in tracked("Fitting the imputed tables", others, len(others)):
        values = {name: sample.rows.columns[name] for name in sample.gaps}
        other = model.on(model.sample.with_values(values))
        found = errors(penalised_alike(other, first.fit) or kept_finite(other)[1])
        estimates.append(found.fit.params)
        covariances.append(found.covariance)
    return pooled(first, estimates, covariances)


def _run(look: Inspection, checkers: Iterable[Checker]) -> list[Check]:
    return [check for checker in checkers if (check := checker(look))]


def _without(model: Model, positions: Ints) -> Stage | None:
    sample = model.sample
    with suppress(ConsultError):
        if len(positions) and not sample.gaps:
            return Stage.of(model_of(sample_of(sample.table, sample.pinned, sample.formula, [], positions)))
    return None


def _bends(stage: Stage) -> list[Bend]:
    found = list(curves.bends(stage.look))
    with suppress(ConsultError):
        # A large bend can hide a smaller one.
        if found and len(found) < len(curves.straight_lines(stage.look)):
            found += curves.bends(stage.with_bends(found).look)
    return found


def _curved(asked: Stage, bends: list[Bend]) -> tuple[Settled, list[Bend]]:
    """Bends that are no longer clear once the errors are repaired are taken out again."""
    with suppress(ConsultError):
        while bends:
            settled = asked.with_bends(bends).settled()
            kept = curves.confirmed(settled.inference, bends)
            if [bend.terms for bend in kept] == [bend.terms for bend in bends]:
                return settled, kept
            bends = kept
    if any(bend.products for bend in bends):
        return _curved(asked, [bend._replace(products=()) for bend in bends])
    return asked.settled(), []


def _freed(model: Model, checks: list[Check]) -> tuple[Inference | None, list[Check]]:
    """Where the common slope fails, the probabilities come from a fit that ignores the categories' order."""
    failed = next((check for check in checks if check.name == "common slope"), None)
    if not failed or not failed.spec:
        return None, checks
    sample = replace(
        model.sample, spec=failed.spec, outcome=replace(model.sample.outcome, scale=Scale.NOMINAL)
    )
    try:
        free = Stage.of(model_of(sample).with_terms(model.coding.terms[1:])).settled().inference
    except ConsultError:
        return None, checks
    mended = replace(
        failed,
        status="repaired",
        meaning="The one coefficient is a compromise. The probabilities do not rest on it.",
        repair=f"The categories of {sample.outcome.name} do not all shift alike, so their probabilities come "
        "from a fit that lets each move by itself (softmax).",
    )
    return free, [mended if check is failed else check for check in checks]
