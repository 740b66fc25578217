"""Whether the model has the right shape: its tails, its range, its straight lines, its common slopes."""

from dataclasses import replace

import numpy as np

from glmconsult.checks.inspection import Inspection
from glmconsult.design.terms import Atom, Formula, Term
from glmconsult.numerals import listed, number, p_value, when
from glmconsult.report import Check
from glmconsult.spec import Spec

LEVEL = 0.01
MAX_EQUATIONS = 10  # tested for a curve
SMALLEST_DEPARTURE = 0.05  # in SDs of a row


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
        return None
    limits = "outside 0 to 1" if is_proportion else "below 0"
    pdf = "beta" if is_proportion else "gamma" if y.min() > 0 else "normal"
    return Check(
        name="impossible means",
        status="warning",
        finding=f"The fitted mean is {limits} for {number(share, 'share')} of the rows, but "
        f"{sample.outcome.name} never is.",
        meaning="A straight line misdescribes that end of the data.",
        advice=f"A {'beta pdf' if is_proportion else 'log link'} keeps the mean in range.",
        spec=look.advice(pdf=pdf, link=None if is_proportion else "log"),
        evidence={"share": share},
    )


def curved_relation(look: Inspection) -> Check | None:
    coding, equations = look.model.coding, min(look.pdf.equations, MAX_EQUATIONS)
    bent = {atom.column for term in coding.terms for atom in term.atoms if atom.power > 1}
    lines = [
        t for t in coding.terms if len(t.atoms) == 1 and coding.metric_atoms(t) and t.columns[0] not in bent
    ]
    if not lines or look.residual_df < 5:
        return None
    squares = np.array([entry.value for entry in coding.entries(look.rows, lines)]) ** 2
    tests = [look.departures(squares, np.eye(len(look.terms.scores))[each]) for each in range(equations)]
    p = np.minimum(np.min([test.p for test in tests], axis=0) * len(lines) * equations, 1)
    is_curved = (p < LEVEL) & (np.max([test.size for test in tests], axis=0) > SMALLEST_DEPARTURE)
    name, evidence = "curved relation", {"p": float(p.min())}
    if not is_curved.any():
        return Check(
            name=name, status="ok", finding="No predictor shows a curve that matters.", evidence=evidence
        )
    curved = [term.atoms[0] for term, found in zip(lines, is_curved, strict=True) if found]
    formula = look.model.sample.formula
    squared = [Term((replace(atom, power=2),)) for atom in curved]
    return Check(
        name=name,
        status="warning",
        finding=f"The relation with {listed(atom.name for atom in curved)} is curved on the link scale "
        f"({p_value(float(p.min()))}).",
        meaning="One slope is too steep over part of the range and too shallow over the rest.",
        advice="A square lets the line bend.",
        spec=look.advice(Formula.of(formula.predicted, [*formula.terms, *squared], formula.groups)),
        evidence=evidence,
    )


def common_slope(look: Inspection) -> Check | None:
    """Whether a term's coefficients drift from the lowest cut point to the highest."""
    model, terms, cuts = look.model, look.model.coding.terms[1:], look.pdf.thresholds
    if not terms or cuts < 2 or look.fit.is_separated:
        return None
    coefficients = model.split(look.fit.params)[0][0]
    shifts = np.array([model.coding.linear(look.rows, coefficients, [term]) for term in terms])
    shifts /= shifts.std(axis=1, keepdims=True) + 1e-300
    tests = look.departures(shifts, np.append(0, np.linspace(-1, 1, cuts)))
    p = np.minimum(tests.p * len(terms), 1)
    drifting = [
        t.name
        for t, each, size in zip(terms, p, tests.size, strict=True)
        if each < 2 * LEVEL and size > SMALLEST_DEPARTURE
    ]
    name, evidence = "common slope", {"p": float(p.min())}
    if not drifting:
        return Check(name=name, status="ok", finding="One slope serves every cut point.", evidence=evidence)
    pinned, outcome = model.sample.pinned, model.sample.outcome.name
    spec = look.advice(scales={**pinned.scales, outcome: "nominal"}, pdf=None, link=None)
    is_offered = not model.grouping.terms or model.spec.method == "bayes"
    return Check(
        name=name,
        status="warning",
        finding=f"The slope of {listed(drifting)} differs between the cut points "
        f"({p_value(float(p.min()))}).",
        meaning="The one coefficient is a compromise, and the category probabilities may be off.",
        advice=when(is_offered, "A nominal outcome gives each category its own slope."),
        spec=spec if is_offered else None,
        evidence=evidence,
    )
