"""Whether the model has the right shape: its tails, its range, its common slopes."""

from dataclasses import replace

import numpy as np

from glmconsult.checks.curves import CONFOUNDING
from glmconsult.checks.inspection import SMALLEST_DEPARTURE, Inspection
from glmconsult.design.sample import Sample
from glmconsult.design.terms import Atom, Formula, Term
from glmconsult.numerals import listed, number, p_value, when
from glmconsult.report import Check
from glmconsult.spec import Spec

LEVEL = 0.02
MOST_COLUMNS = 30  # of a term whose slopes are tested


def heavy_tails_or_skew(look: Inspection) -> Check | None:
    if look.residual_df < 10:
        return None
    apart = look.pearson - np.average(look.pearson, weights=look.weight)
    second, third, fourth = (np.average(apart**power, weights=look.weight) for power in (2, 3, 4))
    skewness, kurtosis = float(third / second**1.5), float(fourth / second**2 - 3)
    name, evidence = "heavy tails or skew", {"skewness": skewness, "excess_kurtosis": kurtosis}
    is_skewed = abs(skewness) > max(1, 2.6 * np.sqrt(6 / look.count))
    if not is_skewed and kurtosis < max(2, 3.5 * np.sqrt(24 / look.count)):
        return Check(
            name=name, status="ok", finding="The residuals look close enough to normal.", evidence=evidence
        )
    if is_skewed:
        finding = f"are skewed to the {'right' if skewness > 0 else 'left'} (skewness {number(skewness)})"
    else:
        finding = f"have heavy tails (excess kurtosis {number(kurtosis)})"
    advice, spec = _other_pdf(look, leans_right=is_skewed and skewness > 0)
    return Check(
        name=name,
        status="warning",
        finding=f"The residuals {finding}, where a normal pdf has 0.",
        meaning="A few rows weigh heavily on the means, and prediction intervals will be off.",
        advice=advice,
        spec=spec,
        evidence=evidence,
    )


def _other_pdf(look: Inspection, leans_right: bool) -> tuple[str, Spec | None]:
    formula, spec = look.model.sample.formula, look.model.spec
    suits_log = leans_right and look.has_positive_outcome
    if formula.groups and spec.method != "bayes":
        logged = replace(formula, predicted=Atom(formula.predicted.column, "log"))
        return ("Its log may be nearer to normal.", look.advice(logged)) if suits_log else ("", None)
    if suits_log:
        return "A gamma pdf suits positive, skewed amounts.", look.advice(pdf="gamma", link=None)
    return "A Student t pdf follows the bulk of the rows.", look.advice(pdf="student-t", link=None)


def impossible_means(look: Inspection) -> Check | None:
    y, sample = look.model.rows.y, look.model.sample
    if (
        y.min() < 0
        or not look.pdf.is_quadratic
        or sample.formula.predicted.transform
        or sample.formula.groups
    ):
        return None
    is_proportion, margin = y.max() <= 1, 0.1 * np.exp(look.fit.shape[0])
    beyond = (look.eta[0] < -margin) | (is_proportion & (look.eta[0] > 1 + margin))
    if (share := float(np.average(beyond, weights=look.weight))) < 0.03:
        return _proportions(look) if is_proportion else None
    limits = "outside 0 to 1" if is_proportion else "below 0"
    pdf = "beta" if is_proportion else "gamma" if y.min() > 0 else "normal"
    # A log link would chase so many zeros down for ever.
    is_offered = np.average(y > 0, weights=look.weight) > 0.5
    return Check(
        name="impossible means",
        status="warning",
        finding=f"The fitted mean is {limits} for {number(share, 'share')} of the rows, but "
        f"{sample.outcome.name} never is.",
        meaning="A straight line misdescribes that end of the data.",
        advice=when(is_offered, f"A {'beta pdf' if is_proportion else 'log link'} keeps the mean in range."),
        spec=look.advice(pdf=pdf, link=None if is_proportion else "log") if is_offered else None,
        evidence={"share": share},
    )


def _proportions(look: Inspection) -> Check | None:
    y, name = look.model.rows.y, look.model.sample.outcome.name
    if min(y.min(), 1 - y.max()) > 2 * np.exp(look.fit.shape[0]) or np.isin(look.rows.y, (0, 1)).all():
        return None
    return Check(
        name="proportions",
        status="warning",
        finding=f"{name} looks like a proportion and comes near 0 or 1, limits that a line ignores.",
        meaning="Differences near those ends may be misdescribed.",
        advice="A beta pdf keeps the mean between 0 and 1.",
        spec=look.advice(pdf="beta", link=None),
    )


def zeros_by_exposure(look: Inspection) -> Check | None:
    """A hurdle's zeros take no exposure, so a level that was only watched longer can seem to have more."""
    model, name = look.model, look.model.spec.exposure
    if model.spec.zeros != "hurdle" or not name or name in model.coding.variables:
        return None
    found = look.departure(look.rows.offset[None], np.eye(len(look.terms.scores))[1])
    if found.p > LEVEL or found.shifts[model.equation_slices[1]][1:].max(initial=0) < CONFOUNDING:
        return None
    return Check(
        name="zeros and exposure",
        status="warning",
        finding=f"Whether there is any depends on {name} ({p_value(found.p)}), which differs with the "
        "predictors, though an exposure belongs to the amounts alone.",
        meaning="Comparisons of whether there is any, and of the overall rate, are biased.",
        advice=f"With log({name}) as a predictor, both parts allow for it.",
        spec=look.advice(with_log_exposure(model.sample)),
        evidence={"p": found.p},
    )


def with_log_exposure(sample: Sample) -> Formula:
    formula, logged = sample.formula, Term((Atom(str(sample.spec.exposure), "log"),))
    return Formula.of(formula.predicted, [*formula.terms, logged], formula.groups)


def common_slope(look: Inspection) -> Check | None:
    """Whether a term's coefficients drift from the lowest cut point to the highest."""
    model, cuts, coding = look.model, look.pdf.thresholds, look.model.coding
    terms = [term for term in coding.terms[1:] if coding.columns_of([term]).sum() <= MOST_COLUMNS]
    if not terms or cuts < 2 or look.fit.is_separated:
        return None
    drift, each_column = np.append(0, np.linspace(-1, 1, cuts)), np.eye(coding.width)
    tests = {t.name: look.departure(look.block.linear(each_column[coding.slices[t]]), drift) for t in terms}
    p = min(min(test.p for test in tests.values()) * len(tests), 1)
    drifting = [name for name, t in tests.items() if t.p * len(tests) < LEVEL and t.size > SMALLEST_DEPARTURE]
    name, evidence = "common slope", {"p": p}
    if not drifting:
        return Check(name=name, status="ok", finding="One slope serves every cut point.", evidence=evidence)
    pinned, outcome = model.sample.pinned, model.sample.outcome.name
    spec = look.advice(scales={**pinned.scales, outcome: "nominal"}, pdf=None, link=None)
    is_offered = not model.grouping.terms or model.spec.method == "bayes"
    return Check(
        name=name,
        status="warning",
        finding=f"{outcome} does not shift as a whole with {listed(drifting)}: the slope differs between the "
        f"cut points ({p_value(p)}).",
        meaning="The one coefficient is a compromise, and the category probabilities may be off.",
        advice=when(is_offered, "A nominal outcome gives each category its own slope."),
        spec=spec if is_offered else None,
        evidence=evidence,
    )
