"""Separation: the predictors give some rows' outcome away, so a coefficient has no finite estimate."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.linalg import LinAlgError

from glmconsult.design.rows import Rows
from glmconsult.design.variables import Factor
from glmconsult.errors import DataError
from glmconsult.fitting.estimate import estimate, not_converged
from glmconsult.fitting.firth import firth
from glmconsult.fitting.fit import Fit, moves_along
from glmconsult.fitting.maximum import RunawayError, penalised
from glmconsult.fitting.mixed.estimate import penalised_groups
from glmconsult.models.model import Model
from glmconsult.numerals import listed, when
from glmconsult.report import Check

GLANCE = 5000  # rows
# In log-odds for each SD. A softmax that still climbs there can take hundreds of costly steps more.
FARTHEST = 1000


def kept_finite(model: Model) -> tuple[Fit | None, Fit, Check]:
    """The plain fit, unless it is bound to run away; then as `separation`."""
    is_plain = model.pdf.is_discrete and not (model.grouping.terms or model.spec.matched)
    if is_plain and _may_penalise(model):
        # A level that has every outcome in some rows has them in all.
        is_suspect = any(_one_sided_levels(model, model.rows.thinned(GLANCE)))
        causes = list(_one_sided_levels(model, model.rows)) if is_suspect else []
        lacking = "finite" if causes else "usable"
        if not causes and model.pdf.equations > 2:
            with suppress(RunawayError):
                return (plain := estimate(model, farthest=FARTHEST)), *separation(plain)
            causes = [_predicts(model, model.coding.variables, "almost without error in some rows")]
        with suppress(LinAlgError, DataError):
            if causes and (found := _penalised(model, None, causes, lacking)):
                return None, *found
    return (plain := estimate(model)), *separation(plain)


def separation(fit: Fit) -> tuple[Fit, Check]:
    """The check, and a penalised fit in place of this one where the options allow."""
    model, is_wanted = fit.model, _may_penalise(fit.model)
    if not fit.is_separated:
        return fit, Check(name="separation", status="ok", finding="Every coefficient has a finite estimate.")
    causes = list(_one_sided_levels(model, model.rows)) or [_by_values(fit)]
    if is_wanted and (found := _penalised(model, fit, causes)):
        return found
    if not fit.converged:
        raise not_converged(model)
    return fit, Check(
        name="separation",
        status="warning",
        finding=_finding(causes),
        meaning="The coefficients concerned are marked, which does not mean that there is no difference.",
        advice="Join sparse levels with --merge, or use --method bayes, whose priors keep estimates finite."
        if is_wanted
        else "A penalised fit gives finite estimates.",
        spec=None if is_wanted else replace(model.sample.pinned, method="auto", as_asked=False),
    )


def _may_penalise(model: Model) -> bool:
    return model.spec.method == "auto" and not model.spec.as_asked


def _finding(causes: list[str], lacking: str = "finite") -> str:
    return f"Separation: {listed(causes, 4)}, so maximum likelihood has no {lacking} estimate there."


def penalised_alike(model: Model, near: Fit) -> Fit | None:
    """For more terms, or other imputed values, than a `near` fit that was penalised. It lends the start."""
    return _held_back(model, near) if near.is_penalised and not near.groups else None


def _held_back(model: Model, near: Fit | None) -> Fit | None:
    if near and near.groups:
        finite = penalised_groups(near)
    else:
        finite = (firth if model.takes_firth else penalised)(model, near)
    return finite if finite.converged and not finite.is_separated else None


def _penalised(
    model: Model, plain: Fit | None, causes: list[str], lacking: str = "finite"
) -> tuple[Fit, Check] | None:
    if not (finite := _held_back(model, plain)):
        return None
    cause = causes[0] + when(causes[1:], f" (and {len(causes) - 1:,} more such)")
    whose = "Firth's" if model.takes_firth else "a"
    return finite, Check(
        name="separation",
        status="repaired",
        finding=_finding(causes, lacking),
        meaning="The data say which way it goes, but hardly how far: trust the end of the interval that is "
        "nearer to no difference.",
        repair=f"Because {cause}, estimates are held back to stay finite ({whose} penalised fit).",
    )


def _one_sided_levels(model: Model, rows: Rows) -> Iterator[str]:
    outcome, spec = model.sample.outcome, model.spec
    # Rows fall into kinds. For each way in which a level can be one-sided, the kinds that speak against it.
    if isinstance(outcome, Factor):
        labels, kinds = outcome.labels, np.array([outcome.reference, *outcome.others])[rows.y.astype(int)]
        is_own, ends = np.eye(len(labels), dtype=bool), (0, len(labels) - 1)
        if model.pdf.thresholds or len(labels) == 2:
            against = {f"is always {labels[end]}": ~is_own[end] for end in ends}
        else:
            against = {f"is never {label}": own for label, own in zip(labels, is_own, strict=True)}
    else:
        kinds = np.where(rows.y > 0, 1 + (rows.y >= rows.trials), 0)
        ways = {"has only zeros": [0, 1, 1]}
        ways |= {"is never zero": [1, 0, 0]} if spec.zeros else {}
        ways |= {"has only successes": [1, 1, 0]} if spec.trials else {}
        against = {state: np.array(way, bool) for state, way in ways.items()}
    for name, factor in model.coding.factors.items():
        is_seen = np.zeros((len(factor.labels), len(next(iter(against.values())))), bool)
        is_seen[rows.columns[name], kinds] = True
        for state, exceptions in against.items():
            if levels := [factor.labels[level] for level in np.flatnonzero(~(is_seen @ exceptions))]:
                yield f"{outcome.name} {state} where {name} = {listed(levels, 4, 'or')}"


def _by_values(fit: Fit) -> str:
    model, coding = fit.model, fit.model.coding
    runaways = fit.runaways[: model.coefficient_count].reshape(model.pdf.equations, coding.width, -1)
    lost = np.any([moves_along(coding.to_raw, each) for each in runaways], axis=0)
    names = dict.fromkeys(
        name for term, own in coding.slices.items() if lost[own].any() for name in term.columns
    )
    if model.spec.zeros == "inflated" and lost[0] and not names:
        return f"{model.sample.outcome.name} has no more zeros than its counts explain"
    if model.spec.zeros == "inflated":
        return f"some rows, by their {listed(names)}, are either never or always a sure zero"
    return _predicts(model, names, "without error in some or all rows")


def _predicts(model: Model, names: Collection[str], how: str) -> str:
    verb = "predicts" if len(names) == 1 else "together predict"
    return f"{listed(names) or 'the predictors'} {verb} {model.sample.outcome.name} {how}"
