"""Separation: the predictors give some rows' outcome away, so a coefficient has no finite estimate."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from glmconsult.fitting.firth import firth
from glmconsult.fitting.fit import Fit, moves_along
from glmconsult.fitting.maximum import penalised
from glmconsult.fitting.mixed.estimate import penalised_groups
from glmconsult.models.model import Model
from glmconsult.numerals import listed, when
from glmconsult.report import Check


def separation(fit: Fit) -> tuple[Fit, Check]:
    """The check, and a penalised fit in place of this one where the options allow."""
    model, spec = fit.model, fit.model.spec
    if not fit.is_separated:
        return fit, Check(name="separation", status="ok", finding="Every coefficient has a finite estimate.")
    causes = list(_one_sided_levels(model)) or [_by_values(fit)]
    cause = causes[0] + when(causes[1:], f" (and {len(causes) - 1:,} more such)")
    finding = f"Separation: {listed(causes, 4)}, so maximum likelihood has no finite estimate there."
    is_wanted = spec.method == "auto" and not spec.as_asked
    if is_wanted:
        weakly = penalised_groups if fit.groups else penalised
        finite, whose = (firth(model, fit), "Firth's") if model.takes_firth else (weakly(fit), "a")
        if finite.converged and not finite.is_separated:
            return finite, Check(
                name="separation",
                status="repaired",
                finding=finding,
                meaning="The data say which way it goes, but hardly how far: trust the end of the interval "
                "that is nearer to no difference.",
                repair=f"Because {cause}, estimates are held back to stay finite ({whose} penalised fit).",
            )
    return fit, Check(
        name="separation",
        status="warning",
        finding=finding,
        meaning="The coefficients concerned are marked, which does not mean that there is no difference.",
        advice="Join sparse levels with --merge, or use --method bayes, whose priors keep estimates finite."
        if is_wanted
        else "A penalised fit gives finite estimates.",
        spec=None if is_wanted else replace(model.sample.pinned, method="auto", as_asked=False),
    )


def _one_sided_levels(model: Model) -> Iterator[str]:
    rows, outcome, pdf = model.rows, model.sample.outcome, model.pdf
    labels = getattr(outcome, "labels", ())
    # For each way in which a level can be one-sided, the rows that would speak against it.
    if pdf.thresholds:
        against = {f"is always {labels[end]}": rows.y != end for end in (0, pdf.thresholds)}
    elif len(labels) == 2:
        against = {f"is always {label}": outcome.values != code for code, label in enumerate(labels)}
    elif labels:
        against = {f"is never {label}": outcome.values == code for code, label in enumerate(labels)}
    else:
        against = {"has only zeros": rows.y > 0}
        against |= {"is never zero": rows.y == 0} if model.spec.zeros else {}
        against |= {"has only successes": rows.y < rows.trials} if model.spec.trials else {}
    for name, factor in model.coding.factors.items():
        for state, exceptions in against.items():
            counts = np.bincount(factor.values[exceptions], minlength=len(factor.labels))
            if levels := [factor.labels[level] for level in np.flatnonzero(counts == 0)]:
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
    verb = "predicts" if len(names) == 1 else "together predict"
    return (
        f"{listed(names) or 'the predictors'} {verb} {model.sample.outcome.name} without error in some or "
        "all rows"
    )
