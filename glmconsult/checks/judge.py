"""Fit a model, run the checks that its pdf names, and repair what can be repaired."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from glmconsult.checks import form, support, variance
from glmconsult.checks.inspection import Inspection
from glmconsult.checks.separation import separation
from glmconsult.design.terms import Atom, Formula, Term
from glmconsult.models.estimate import estimate
from glmconsult.models.fit import Fit
from glmconsult.models.groups import grouped
from glmconsult.models.maximum import maximum_likelihood
from glmconsult.models.model import Model
from glmconsult.models.sandwich import MIN_CLUSTERS, NoSandwich, sandwiched
from glmconsult.models.small_samples import for_few_groups, for_small_levels
from glmconsult.numerals import listed
from glmconsult.progress import announce
from glmconsult.report import Check

Checker = Callable[[Inspection], Check | None]
OF_VARIANCE: dict[str, Checker] = {
    "unequal spread": variance.unequal_spread,
    "overdispersion": variance.overdispersion,
    "excess zeros": variance.excess_zeros,
}
OF_SHAPE: dict[str, Checker] = {
    "heavy tails or skew": form.heavy_tails_or_skew,
    "impossible means": form.impossible_means,
    "common slope": form.common_slope,
    "few events": support.few_events,
}
OF_EVERY_PDF = (
    form.curved_relation,
    support.influential_rows,
    support.collinearity,
    support.few_clusters,
    support.uneven_weights,
)
CONVERGED = Check(name="convergence", status="ok", finding="The fit converged.")


def judged(model: Model) -> tuple[Fit, list[Check]]:
    announce("Fitting")
    fit, separated = separation(estimate(model))
    announce("Checking the fit")
    look = Inspection(fit)
    of_variance = _run(look, [OF_VARIANCE[name] for name in model.pdf.checks if name in OF_VARIANCE])
    if model.spec.group and model.pdf.takes_groups and len(model.sample.group_labels) >= MIN_CLUSTERS:
        # A posterior has no sandwich, so the likelihood's fit stands in for this one check.
        by_likelihood = fit if fit.draws is None else grouped(maximum_likelihood(model))
        of_variance += filter(None, [variance.slopes_by_group(by_likelihood)])
    others = _run(look, [*(OF_SHAPE[name] for name in model.pdf.checks if name in OF_SHAPE), *OF_EVERY_PDF])
    fit, of_variance = _with_right_errors(look, of_variance)
    if model.spec.se == "auto" and fit.se == "robust":
        fit = for_small_levels(fit)
    elif model.spec.se == "auto" and fit.se == "model" and fit.method == "ml" and fit.groups:
        fit = for_few_groups(fit)
    if fit.method == "firth":
        # The rows at the edge of a separation always look influential.
        others = [check for check in others if check.name != "influential rows"]
    converged = fit.sampler_checks or [CONVERGED]
    return fit, [
        *support.not_estimable(model),
        separated,
        *of_variance,
        *_lone_units(fit),
        *others,
        *converged,
    ]


def _run(look: Inspection, checkers: list[Checker]) -> list[Check]:
    return [check for checker in checkers if (check := checker(look))]


def _with_right_errors(look: Inspection, checks: list[Check]) -> tuple[Fit, list[Check]]:
    fit, spec = look.fit, look.model.spec
    failed = [check for check in checks if check.status == "warning"]
    passed = [check for check in checks if check.status == "ok"]
    if spec.cluster or spec.weights:
        return sandwiched(fit), [*passed, *_allowed_for(failed, announced=False)]
    if not failed and spec.se != "robust":
        return fit, checks
    if spec.se != "robust" and _is_table_of_factors(look.model):
        return fit, [*passed, *(_as_association(look, check) for check in failed[:1])]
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
        return fit, [*passed, *kept, *failed[1:]]


def _forbid_sandwich(fit: Fit) -> None:
    se = fit.model.spec.se
    if fit.draws is not None:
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
            meaning="The estimates stand, and the intervals allow for it." * is_first,
            repair=repair if announced and is_first else None,
        )


def _lone_units(fit: Fit) -> Iterator[Check]:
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
    if not model.pdf.is_discrete or model.coding.metrics or len(factors) < 2 or model.spec.group:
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
        meaning="Each row is one cell of a table, so this misfit is an association between the "
        "factors that the "
        "model leaves out. The model's errors are kept.",
        advice="An interaction describes it.",
        spec=look.advice(Formula.of(formula.predicted, [*formula.terms, *wanted])),
    )
