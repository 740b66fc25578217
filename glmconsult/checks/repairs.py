"""After a failed check of the variance: move to a sandwich, or say why not."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from glmconsult.checks.groups import group_inference
from glmconsult.checks.inspection import Inspection
from glmconsult.design.terms import Atom, Formula, Term
from glmconsult.fitting.fit import Fit, Sampled
from glmconsult.inference.base import Inference
from glmconsult.inference.methods import model_based
from glmconsult.inference.sandwich import NoSandwich, sandwiched
from glmconsult.inference.small_samples import for_small_levels
from glmconsult.inference.wald import Wald
from glmconsult.models.model import Model
from glmconsult.numerals import listed, when
from glmconsult.report import Check


def with_right_errors(look: Inspection, checks: list[Check]) -> tuple[Inference, list[Check]]:
    fit = look.fit
    if fit.groups:
        inference, found = group_inference(fit, [check for check in checks if check.status == "warning"])
        checks = [*(check for check in checks if check.status == "ok"), *found]
    else:
        inference, checks = _with_covariance(look, checks)
    if not isinstance(inference, Wald):
        return inference, checks
    if fit.model.spec.se == "auto" and inference.se == "robust":
        inference = for_small_levels(inference)
    return inference, [*checks, *_lone_units(inference)]


def _with_covariance(look: Inspection, checks: list[Check]) -> tuple[Inference, list[Check]]:
    fit, spec = look.fit, look.model.spec
    failed = [check for check in checks if check.status == "warning"]
    passed = [check for check in checks if check.status == "ok"]
    if spec.cluster or spec.weights:
        return sandwiched(fit), [*passed, *_allowed_for(failed, announced=False)]
    if not failed and spec.se != "robust":
        return model_based(fit), checks
    if spec.se != "robust" and _is_table_of_factors(look.model):
        return model_based(fit), [*passed, *(_as_association(look, check) for check in failed[:1])]
    try:
        _forbid_sandwich(fit)
        return sandwiched(fit), [
            *passed,
            *_allowed_for(failed, announced=spec.se == "auto", group=spec.group),
        ]
    except NoSandwich as obstacle:
        asked = Check(name="robust errors", status="warning", finding="--se robust could not be followed.")
        meaning = f"{obstacle.problem} The model's own errors are kept, so intervals and tests may mislead."
        kept = [
            replace(c, meaning=meaning, advice=c.advice or obstacle.hint) for c in (failed or [asked])[:1]
        ]
        return model_based(fit), [*passed, *kept, *failed[1:]]


def _forbid_sandwich(fit: Fit) -> None:
    se = fit.model.spec.se
    if isinstance(fit, Sampled):
        raise NoSandwich("A posterior trusts its pdf.")
    if se == "model":
        raise NoSandwich("--se model rules out robust errors.", "Leave it out to have them.")
    if fit.method == "firth" or (fit.is_separated and se == "auto"):
        raise NoSandwich("Robust errors would be far too small under separation or Firth's penalty.")


def _allowed_for(failed: list[Check], announced: bool, group: str | None = None) -> Iterator[Check]:
    errors = f"errors clustered by {group}" if group else "robust (sandwich) errors"
    for check in failed:
        is_first = check is failed[0]
        repair = f"Every interval and test uses {errors}, because of {check.name}."
        yield replace(
            check,
            status="repaired",
            meaning=when(is_first, "The estimates stand, and the intervals allow for it."),
            repair=repair if announced and is_first else None,
        )


def _lone_units(fit: Wald) -> Iterator[Check]:
    if fit.lone_directions is None or not fit.lone_directions.size:
        return
    coding = fit.model.coding
    lone, total = (
        coding.to_raw @ each[: coding.width]
        for each in (fit.lone_directions, fit.covariance[:, : coding.width])
    )
    shares = (lone**2).sum(axis=1) / (total * coding.to_raw).sum(axis=1)
    if names := [column.name for column, share in zip(coding.columns, shares, strict=True) if share > 0.01]:
        unit = "cluster" if fit.se == "cluster" else "row, or rows that are all alike,"
        yield Check(
            name="robust errors",
            status="warning",
            finding=f"A single {unit} settles part of {listed(names, 4)}, which robust errors cannot judge.",
            meaning="The model's own errors are kept for that part, and may be too small.",
        )


def _is_table_of_factors(model: Model) -> bool:
    """Each row is one cell, so what looks like extra scatter is an interaction that the model lacks."""
    factors = list(model.coding.factors.values())
    if not model.pdf.is_discrete or model.coding.metrics or len(factors) < 2 or model.grouping.terms:
        return False
    cells = np.prod([float(len(factor.labels)) for factor in factors])
    if model.sample.observations > cells:
        return False
    return np.unique([factor.values for factor in factors], axis=1).shape[1] == model.sample.observations


def _as_association(look: Inspection, check: Check) -> Check:
    formula, names = look.model.sample.formula, list(look.model.coding.factors)
    sizes = range(2, len(names) + 1)
    crossings = ([Term(tuple(map(Atom, some))) for some in combinations(names, size)] for size in sizes)
    wanted = next((new for terms in crossings if (new := [t for t in terms if t not in formula.terms])), [])
    return replace(
        check,
        meaning="Each row is one cell of a table, so this misfit is an association between the factors that "
        "the model leaves out. The model's errors are kept.",
        advice="An interaction describes it.",
        spec=look.advice(Formula.of(formula.predicted, [*formula.terms, *wanted])),
    )
