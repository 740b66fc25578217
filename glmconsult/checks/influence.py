"""Whether a single row rules the fit."""

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.checks.inspection import Inspection
from glmconsult.models.model import Model
from glmconsult.numerals import exact, listed, number
from glmconsult.report import Check

MAX_EQUATIONS = 20
WILD_RESIDUAL = 6


def influential_rows(look: Inspection) -> Check | None:
    model = look.model
    # The rows at the edge of a separation always look influential.
    is_separated = look.fit.is_separated or look.fit.method == "firth"
    if look.residual_df < 8 or is_separated or model.grouping.terms or look.pdf.equations > MAX_EQUATIONS:
        return None
    dispersion = max(look.pearson**2 @ look.weight / look.residual_df, 1) if look.pdf.has_leverage else 1
    if len(look.rows) < len(model.rows):
        # Among so many rows, only an extreme value can rule the fit.
        columns = [model.rows.y, *(metric.values for metric in model.coding.metrics.values())]
        look = Inspection(look.fit, model.rows[np.unique([(c.argmin(), c.argmax()) for c in columns])])
    distance = _cooks_distance(look) / dispersion
    limit = np.ones(len(distance))
    if look.pdf.has_leverage and not look.pdf.is_discrete:
        # A slip of the keyboard inflates the spread, which hides part of its own distance.
        limit[np.abs(look.pearson) > WILD_RESIDUAL] = 0.25
    ruling = [row for row in np.argsort(-distance)[:5] if distance[row] > limit[row]]
    name, evidence = "influential rows", {"largest_cooks_distance": float(distance.max())}
    if ruling:
        places = listed(
            model.sample.table.place(int(look.rows.position[row]))
            for row in sorted(ruling, key=look.rows.position.__getitem__)
        )
        finding = f"The fit leans heavily on {places} (Cook's distance up to {number(distance.max())})."
        meaning = f"Without {'one of them' if ruling[1:] else 'it'}, the estimates would move noticeably."
    elif finding := _far_value(model):
        meaning = "The slope says little about values out there, and may rest on that one row."
    else:
        return Check(
            name=name,
            status="ok",
            finding="No row's residual or far value moves the fit much.",
            evidence=evidence,
        )
    advice = "Check for a typing error or a missing-value code (--missing)."
    return Check(
        name=name, status="warning", finding=finding, meaning=meaning, advice=advice, evidence=evidence
    )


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


def _far_value(model: Model) -> str:
    """A row that holds most of a column's variance."""
    for name, metric in model.coding.metrics.items():
        mean, sd = metric.moments
        is_logged = any(a.transform for a in model.sample.formula.atoms if a.column == name)
        value = max(metric.range, key=lambda end: abs(end - mean))
        if ((value - mean) / sd) ** 2 > max(0.7 * model.sample.observations, 16) and not is_logged:
            place = model.sample.table.place(int(model.rows.position[np.argmax(metric.values == value)]))
            return f"In {place}, {name} is {exact(value)}, far from every other row."
    return ""
