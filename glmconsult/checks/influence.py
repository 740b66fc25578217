"""Whether a few rows decide a finding. statsmodels' influence measures serve only its own single fits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glmconsult.arrays import Floats, Ints
from glmconsult.checks.inspection import Inspection
from glmconsult.design.terms import Term
from glmconsult.design.variables import MOST_FAR, far_out
from glmconsult.inference.base import Inference
from glmconsult.numerals import listed
from glmconsult.report import Check, Estimate

MAX_EQUATIONS = 20
WILD_RESIDUAL = 6


@dataclass(frozen=True)
class Deciding:
    """Some rows, the terms whose result they decide, and the fit without them."""

    places: Sequence[str]
    terms: Sequence[Term]
    without: Inference


def suspects(look: Inspection) -> tuple[Ints, dict[str, float]] | None:
    """The table's positions of rows that pull hard, or that lie far out together and so mask each other."""
    model, pdf, fit = look.model, look.pdf, look.fit
    # The rows at the edge of a separation always look influential.
    if (
        look.residual_df < 8
        or fit.is_separated
        or fit.is_penalised
        or pdf.equations > MAX_EQUATIONS
        or model.spec.matched
    ):
        return None
    plain = {atom.column for atom in model.coding.bases if atom.is_plain}
    found = [model.rows.position[model.coding.metrics[name].far_rows] for name in plain]
    if is_continuous := pdf.has_leverage and not pdf.is_discrete:
        found.append(look.rows.position[far_out(look.pearson)])
    dispersion = max((look.scatter or 0) / look.residual_df, 1)
    if len(look.rows) < len(model.rows):
        # Among so many rows, only an extreme value can rule the fit.
        columns = [model.rows.y, *(metric.values for metric in model.coding.metrics.values())]
        look = Inspection(fit, model.rows[np.unique([(c.argmin(), c.argmax()) for c in columns])])
    distance = _cooks_distance(look) / dispersion * (not fit.groups)
    # A slip of the keyboard inflates the spread, which hides part of its own distance.
    limit = np.where(np.abs(look.pearson) > WILD_RESIDUAL, 0.25, 1) if is_continuous else 1
    positions = np.unique(np.concatenate([*found, look.rows.position[distance > limit]]))
    is_few = len(positions) <= min(2 * MOST_FAR, len(model.rows) / 5)
    return positions[: len(positions) * is_few], {"largest_cooks_distance": float(distance.max())}


def _cooks_distance(look: Inspection) -> Floats:
    width, scores, covariance = look.model.coding.width, look.terms.scores, look.fit.covariance
    moved = np.zeros(len(look.rows))
    for a, b in np.ndindex(look.pdf.equations, look.pdf.equations):
        part = covariance[a * width : (a + 1) * width, b * width : (b + 1) * width]
        if look.pdf.thresholds:
            # The thresholds stand in for the intercept, so the columns are measured from their means.
            center = look.block.sums(look.weight) / look.weight.sum()
            part = part.copy()
            part[0], part[:, 0], part[0, 0] = -part @ center, -part @ center, center @ part @ center
        moved += scores[a] * scores[b] * look.block.quadratic(part)
    distance = moved / (1 - look.leverage) ** 2 / max(look.fit.free[: look.model.coefficient_count].sum(), 2)
    return np.where(look.leverage > 0.9999, 0, np.nan_to_num(distance))


def _differs(all_rows: Estimate, rest: Estimate) -> bool:
    if all_rows.estimate is None or rest.estimate is None or not (all_rows.se and rest.se):
        return False
    moved = abs(all_rows.estimate - rest.estimate) / rest.se
    return moved > 2 or (all_rows.direction != rest.direction and (moved > 1 or rest.se > 2 * all_rows.se))


def influence(
    inference: Inference, positions: Ints, without: Inference | None, evidence: dict[str, float]
) -> tuple[Check, Deciding | None]:
    name, coding = "influential rows", inference.model.coding
    if without is None:
        finding = "No row's residual or far value moves the fit much."
        return Check(name=name, status="ok", finding=finding, evidence=evidence), None
    places = [inference.model.sample.table.place(int(position)) for position in positions]
    rest = {
        c.name: found for c, found in zip(without.model.coding.columns, without.coefficients, strict=True)
    }
    columns = list(zip(coding.columns, inference.coefficients, strict=True))[coding.width > 1 :]
    decided = (column.term for column, own in columns if any(map(_differs, own, rest.get(column.name, ()))))
    stand, them = ("stand", "them") if places[1:] else ("stands", "it")
    opening = f"{listed(places).capitalize()} {stand} apart from the rest"
    if not (terms := [term for term in dict.fromkeys(decided) if not term.has_bends]):
        finding = f"{opening}, but leaving {them} out changes no conclusion."
        return Check(name=name, status="ok", finding=finding, evidence=evidence), None
    return Check(
        name=name,
        status="warning",
        finding=f"{opening}, and the result for {listed((t.name for t in terms), 4)} depends on {them}.",
        advice="Check for a typing error, a total, or a missing-value code (--missing). Nothing was dropped.",
        evidence=evidence,
    ), Deciding(places, terms, without)
