"""Whether the predictors can be told apart, at all or well."""

from collections.abc import Iterator

import numpy as np

from glmconsult.algebra import inverse
from glmconsult.checks.inspection import Inspection
from glmconsult.design.design import Redundant
from glmconsult.fitting.fit import moves_along
from glmconsult.models.model import Model
from glmconsult.numerals import listed, number, when
from glmconsult.report import Check

HIGH_INFLATION = 10


def not_estimable(model: Model) -> Iterator[Check]:
    for each in model.design.redundant:
        yield Check(
            name="not estimable",
            status="warning",
            finding=f"{_relation(each, bool(model.spec.matched))}, so it was left out.",
            meaning=when(
                each.given, f"The coefficients of {listed(t.name for t in each.given)} include its part."
            ),
        )
    coding = model.coding
    if model.design.blind_spots.size:
        unknown = moves_along(coding.to_raw, model.design.blind_spots)
        unknown[0] &= model.pdf.has_intercept
        names = listed((column.name for column, lost in zip(coding.columns, unknown, strict=True) if lost), 5)
        if model.spec.matched:
            yield Check(
                name="not estimable",
                status="warning",
                finding=f"{names} cannot be estimated from comparisons within the matched sets.",
                meaning="What the sets were matched on has no odds ratio of its own; the rest was fitted.",
            )
            return
        yield Check(
            name="not estimable",
            status="warning",
            finding=f"{names} cannot be estimated, because some combinations of values have no rows.",
            meaning="Averages that need those combinations are left blank; the rest was fitted.",
            advice="Join sparse levels with --merge, or leave out an interaction or an overlapping "
            "predictor.",
        )


def _relation(each: Redundant, is_matched: bool) -> str:
    name = each.term.name
    if not each.given:
        return f"{name} does not vary {'within the matched sets' if is_matched else 'in the rows used'}"
    if not each.weights:
        return f"In these rows, {name} is determined by {listed(term.name for term in each.given)}"
    sizes = [f"{abs(weight):.4g} × ".removeprefix("1 × ") for weight in each.weights]
    parts = (
        f"{'−' if w < 0 else '+'} {s}{t.name}"
        for w, s, t in zip(each.weights, sizes, each.given, strict=True)
    )
    return (
        f"In these rows, {name} = "
        f"{' '.join(parts).removeprefix('+ ')}{when(each.has_constant, ' + a constant')}"
    )


def collinearity(look: Inspection) -> Check | None:
    coding = look.model.coding
    # Powers and products overlap with their parts by construction, so each column enters once.
    plain = list({t.columns: t for t in reversed(coding.terms) if len(t.atoms) <= 1}.values())
    single = [term for term in reversed(plain) if term.atoms and coding.columns_of([term]).sum() == 1]
    if len(plain) < 3 or not single:
        return None
    used = coding.columns_of(plain) & look.model.design.fitted
    gram = look.block.gram(look.weight)
    spread = np.diag(gram) - gram[0] ** 2 / gram[0, 0]
    inflation = np.diag(inverse(gram, used)) * spread
    places = [coding.slices[term].start for term in single]
    worst, fit = float(inflation[places].max()), look.fit
    is_blurred = fit.params[: coding.width] ** 2 < 25 * np.diag(fit.covariance)[: coding.width]
    overlapping = [
        term.name for term, place in zip(single, places, strict=True) if inflation[place] > HIGH_INFLATION
    ]
    name, evidence = "collinearity", {"largest_vif": worst}
    if not (is_blurred & (inflation > HIGH_INFLATION))[places].any() and worst < 1000:
        return Check(name=name, status="ok", finding="The predictors can be told apart.", evidence=evidence)
    return Check(
        name=name,
        status="warning",
        finding=f"{listed(overlapping)} can {when(len(overlapping) > 1, 'each ')}be nearly predicted from "
        f"the other predictors (variance inflation up to {number(worst)}).",
        meaning=f"That makes an interval up to {number(worst**0.5)} times as wide; an unclear coefficient "
        "there may only mean that another predictor says the same. Predictions are not harmed.",
        advice="Keep one of the overlapping predictors, or combine them.",
        evidence=evidence,
    )
