"""Whether rows scatter as the pdf says. When they do not, the estimates stand but the model's errors fall.

Each check needs a departure that is both clear and large enough to matter.
"""

import numpy as np
from scipy.special import chdtrc, ndtr

from glmconsult.algebra import solve, square, times
from glmconsult.arrays import Floats
from glmconsult.checks.inspection import Inspection
from glmconsult.combinations import refusal
from glmconsult.numerals import number, p_value, when
from glmconsult.report import Check
from glmconsult.spec import Spec

# A false alarm only costs slightly wider intervals, so this is looser than the level for a warning.
LEVEL = 0.05
SE_CHANGE = 1.08
MANY_ZEROS = 0.15
DISPERSION_RANGE = (0.6, 1.1)


def _breusch_pagan(look: Inspection, squares: Floats) -> float:
    """Koenker's form, on the design, and on the distance from its centre for a spread that fans both ways."""
    # Residuals of a small level mirror each other, so a row counts by what the fit leaves of it.
    fitted, weight = look.model.design.fitted, look.weight * np.maximum(1 - look.leverage, 1e-6)
    apart = squares - np.average(squares, weights=weight)
    gram, sums = look.block.gram(weight)[square(fitted)], look.block.sums(apart * weight)[fitted]
    scale = look.count / (apart**2 @ look.weight)
    p = float(chdtrc(fitted.sum() - 1, sums @ solve(gram, sums) * scale))
    distance = look.block.quadratic(look.fit.covariance[: len(fitted), : len(fitted)])
    if distance.std() < 1e-6 * distance.mean():
        return p
    distance -= np.average(distance, weights=weight)
    by_distance = float(chdtrc(1, (distance * weight @ apart) ** 2 / (distance**2 @ weight) * scale))
    return min(p / 0.8, by_distance / 0.2, 1.0)


def _largest_se_change(look: Inspection, squares: Floats, information: Floats | float) -> float:
    width = look.model.coding.width
    bread, level = look.fit.covariance[:width, :width], np.average(squares, weights=look.weight)
    seen, assumed = (
        (times(look.block.gram(each * information * look.weight), bread) * bread).sum(axis=0)
        for each in (squares, level)
    )
    ratios = np.sqrt(seen[assumed > 0] / assumed[assumed > 0])
    return float(np.maximum(ratios, 1 / ratios).max(initial=1))


def unequal_spread(look: Inspection) -> Check | None:
    if look.model.design.fitted.sum() < 2 or look.residual_df < 4:
        return None
    information = look.curvature[0, 0] if look.pdf.has_leverage else 1.0
    squares = look.terms.scores[0] ** 2 / information / (1 - look.leverage)
    squares = np.where(look.leverage > 0.999, np.median(squares), squares)
    p, change = _breusch_pagan(look, squares), _largest_se_change(look, squares, information)
    evidence = {"p": p, "largest_se_ratio": change}
    if not (p < LEVEL and change > SE_CHANGE):
        finding = "The spread around the fit shows no change that matters."
        return Check(name="unequal spread", status="ok", finding=finding, evidence=evidence)
    fitted = look.eta[0]
    grows = np.corrcoef(np.sqrt(squares), fitted)[0, 1] > 0.2
    suits_gamma = grows and look.pdf.is_quadratic and look.has_positive_outcome and not look.fit.groups
    return Check(
        name="unequal spread",
        status="warning",
        finding=f"The spread of {look.model.sample.formula.predicted.name} around the fit "
        f"{'grows with its mean' if grows else 'changes with the predictors'}, which the "
        f"{look.model.cell.pdf_in_words} pdf does not allow for ({p_value(p)}).",
        advice="A gamma pdf expects that, and compares means by their ratio." if suits_gamma else "",
        spec=look.advice(pdf="gamma", link=None) if suits_gamma else None,
        evidence=evidence,
    )


def _negative_binomial(look: Inspection) -> Spec | None:
    if look.model.cell.pdf != "poisson":
        return None
    method = look.model.spec.method
    return look.advice(pdf="negative-binomial", method="auto" if method == "firth" else method)


def overdispersion(look: Inspection) -> Check | None:
    if look.pdf.is_poisson and look.model.rows.y.max() == 1 and not look.model.spec.exposure:
        finding = "Every count is 0 or 1, and such counts vary less than the Poisson pdf allows."
        return Check(name="underdispersion", status="warning", finding=finding)
    _, _, skewness, kurtosis = (np.nan_to_num(each, posinf=0, neginf=0) for each in look.moments)
    residual, weight = look.pearson, look.weight
    # Taking out the part of r² that follows r keeps the test right for small counts (Farrington, 1996).
    worth = np.clip(1 + (kurtosis - skewness**2) / 2, 0, None) * (look.moments[1] > 1e-6)
    df = float(worth * (1 - look.leverage) @ weight)
    if df < 0.99 or look.residual_df < 1:
        return None
    excess = (residual**2 - skewness * residual - 1 + worth * look.leverage) * (worth > 0) @ weight
    ratio, p = float(residual**2 @ weight / look.residual_df), float(chdtrc(df, max(df + excess, 0)))
    adjusted, evidence = 1 + float(excess) / df, {"dispersion": ratio, "p": p}
    finding = (
        f"The counts vary {number(ratio)} times as much as the {look.model.cell.pdf_in_words} pdf allows"
    )
    if p < LEVEL and min(ratio, adjusted) > DISPERSION_RANGE[1]:
        spec = _negative_binomial(look)
        advice = "A negative binomial pdf models the extra spread." if spec else ""
        finding = f"{finding} (overdispersion, {p_value(p)})."
        return Check(
            name="overdispersion",
            status="warning",
            finding=finding,
            advice=advice,
            spec=spec,
            evidence=evidence,
        )
    if p > 0.995 and max(ratio, adjusted) < DISPERSION_RANGE[0] and df > 20 and not look.fit.groups:
        finding = f"{finding.replace('vary', 'vary only')} (underdispersion)."
        return Check(name="underdispersion", status="warning", finding=finding, evidence=evidence)
    return Check(
        name="overdispersion", status="ok", finding=f"{finding}, no clear excess.", evidence=evidence
    )


def many_zeros(look: Inspection) -> Check | None:
    """Among amounts, which no pdf of ours expects to be exactly zero."""
    y, sample = look.model.rows.y, look.model.sample
    share = float(np.average(y == 0, weights=look.model.rows.weight))
    if (
        share < MANY_ZEROS
        or y.min() < 0
        or sample.formula.predicted.transform
        or len(np.unique(look.rows.y)) < 8
    ):
        return None
    is_offered = not (refusal(sample.spec, "--zeros") or look.fit.groups)
    return Check(
        name="many zeros",
        status="warning",
        finding=f"{sample.outcome.name} is exactly zero in {number(share, 'share')} of the rows.",
        meaning="Its mean mixes whether there is any with how much there is.",
        advice=when(is_offered, "A hurdle model tells the two apart."),
        spec=look.advice(zeros="hurdle", pdf=None, link=None) if is_offered else None,
        evidence={"share": share},
    )


def excess_zeros(look: Inspection) -> Check:
    chance, weight = np.exp(look.pdf.log_chance_of_zero(look.eta[0], look.fit.shape)), look.weight
    seen, expected = float((look.rows.y == 0) @ weight), float(chance @ weight)
    p = float(ndtr((expected + 0.5 - seen) / np.sqrt(chance * (1 - chance) @ weight + 0.25)))
    shares = [number(max(each / weight.sum(), 0), "share") for each in (seen, expected)]
    finding = (
        f"Zeros make up {shares[0]} of the counts, where the {look.model.cell.pdf_in_words} pdf expects "
        f"{shares[1]}."
    )
    evidence = {"zeros": seen, "expected": expected, "p": p}
    if not (p < 0.01 and seen > 1.1 * expected + 0.02 * weight.sum()):
        return Check(name="excess zeros", status="ok", finding=finding, evidence=evidence)
    spec = (
        None
        if refusal(look.model.spec, "--zeros") or look.fit.groups
        else look.advice(zeros="hurdle", pdf="negative-binomial")
    )
    advice = when(spec, "A hurdle model says apart whether there are any, and how many if so.")
    return Check(
        name="excess zeros", status="warning", finding=finding, advice=advice, spec=spec, evidence=evidence
    )
