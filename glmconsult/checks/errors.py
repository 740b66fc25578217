"""The errors that the design and the checks call for, and what each failed check then says."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from glmconsult.checks.dependence import dependence
from glmconsult.checks.inspection import Inspection
from glmconsult.combinations import takes_repairs
from glmconsult.design.terms import Atom, Formula, Term
from glmconsult.fitting.fit import Fit, Sampled
from glmconsult.inference.base import Inference
from glmconsult.inference.few_units import cr2, hc3
from glmconsult.inference.methods import dispersed, model_based
from glmconsult.inference.sandwich import require_clusters, sandwiched
from glmconsult.inference.wald import Wald
from glmconsult.models.model import Model
from glmconsult.numerals import listed, when
from glmconsult.report import Check
from glmconsult.spec import Spec

Errors = Callable[[Fit], Inference]
CAUSES = {
    "unequal spread": "The rows scatter more in some places than in others",
    "overdispersion": "The counts vary more than the model expects",
    "underdispersion": "The counts vary less than the model expects",
    "excess zeros": "There are more zeros than the model expects",
}
REMEDIES = {"robust": "robust", "dispersion": "scaled", "cluster": "clustered", "serial": "AR(1)"}


def with_right_errors(look: Inspection, checks: list[Check]) -> tuple[Inference, Errors, list[Check]]:
    """`checks` are those of the variance."""
    fit, spec = look.fit, look.model.spec
    related = [] if look.model.rows.cluster is not None or fit.is_separated else dependence(look)
    failed = [check for check in checks if check.status == "warning"]
    passed = [check for check in (*checks, *(each.check for each in related)) if check.status == "ok"]
    alike = next((each for each in related if each.errors), None)
    is_free = takes_repairs(spec) and not isinstance(fit, Sampled)
    standing, cause = [alike.check] if alike else [], ""
    if is_free and alike and alike.errors:
        errors, cause, failed, standing = alike.errors, alike.cause, [alike.check, *failed], []
    elif look.model.sample.clusters or spec.weights or spec.se == "robust":
        errors = _for_the_design if is_free else sandwiched
    elif is_free and failed:
        is_table, cause = _has_one_row_a_cell(look.model), CAUSES[failed[0].name]
        # Only a pdf with one predictor has one dispersion to scale its errors by.
        is_scaled = look.pdf.has_leverage and (is_table or fit.is_penalised or fit.is_separated)
        errors = dispersed if is_scaled else hc3
        failed[0] = _as_association(look, failed[0]) if is_table else failed[0]
    else:
        return model_based(fit), model_based, [*passed, *_left_standing([*standing, *failed], spec)]
    inference = errors(fit)
    mended = allowed_for(failed, cause, f"{REMEDIES[inference.se]} errors")
    return inference, errors, [*passed, *_left_standing(standing, spec), *mended, *_lone_clusters(inference)]


def _for_the_design(fit: Fit) -> Wald:
    clusters, codes = fit.model.sample.clusters, fit.model.rows.cluster
    if fit.model.spec.strata:
        return sandwiched(fit)
    if clusters and codes is not None:
        require_clusters(clusters.name, clusters.count)
        return cr2(fit, clusters.name, codes)
    return hc3(fit)


def _left_standing(failed: list[Check], spec: Spec) -> list[Check]:
    option = "--as-asked" if spec.as_asked else "--method bayes" if spec.se == "auto" else f"--se {spec.se}"
    meaning = f"{option} rules out a repair, so intervals and tests may mislead."
    return [replace(check, meaning=when(check is failed[0], meaning)) for check in failed]


def allowed_for(failed: Sequence[Check], cause: str, remedy: str) -> list[Check]:
    """The first of them says so. With no `cause`, the user asked for these errors."""
    repair = f"{cause}, so the intervals allow for that ({remedy})." if cause else None
    mended = [replace(check, status="repaired", meaning="") for check in failed]
    meaning = "The estimates stand, and the intervals allow for it."
    return [*(replace(check, meaning=meaning, repair=repair) for check in mended[:1]), *mended[1:]]


def _lone_clusters(inference: Wald) -> Iterator[Check]:
    """A lone row's variance is taken from the other rows. Nothing says how much a lone cluster varies."""
    if inference.se != "cluster" or inference.lone_directions is None or not inference.lone_directions.size:
        return
    coding, gradients = inference.model.coding, inference.raw.spread[:, 0]
    lone = np.square(gradients @ inference.lone_directions).sum(axis=1)
    shares = lone / (gradients @ inference.covariance * gradients).sum(axis=1)
    if names := [column.name for column, share in zip(coding.columns, shares, strict=True) if share > 0.01]:
        yield Check(
            name="robust errors",
            status="warning",
            finding=f"A single cluster settles part of {listed(names, 4)}, which robust errors cannot judge.",
            meaning="The model's own errors are kept for that part, and may be too small.",
        )


def _has_one_row_a_cell(model: Model) -> bool:
    """Then no two rows share a mean, and extra scatter cannot be told from an interaction."""
    factors = list(model.coding.factors.values())
    if not (model.pdf.is_discrete and model.pdf.has_leverage) or model.coding.metrics or len(factors) < 2:
        return False
    if model.sample.observations > np.prod([float(len(factor.labels)) for factor in factors]):
        return False
    return np.unique([factor.values for factor in factors], axis=1).shape[1] == model.sample.observations


def _as_association(look: Inspection, check: Check) -> Check:
    formula, names = look.model.sample.formula, list(look.model.coding.factors)
    sizes = range(2, len(names) + 1)
    crossings = ([Term(tuple(map(Atom, some))) for some in combinations(names, size)] for size in sizes)
    wanted = next((new for terms in crossings if (new := [t for t in terms if t not in formula.terms])), [])
    return replace(
        check,
        advice="If each row is one cell of a table, the misfit is an association between the factors, which "
        "an interaction describes.",
        spec=look.advice(Formula.of(formula.predicted, [*formula.terms, *wanted])),
    )
