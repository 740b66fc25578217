"""Whether the data can carry the model: enough events and clusters, distinct predictors, no ruling row."""

from collections.abc import Iterator

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.checks.inspection import Inspection
from glmconsult.design.design import Redundant
from glmconsult.design.variables import Factor
from glmconsult.models.firth import takes_firth
from glmconsult.models.fit import moves_along
from glmconsult.models.model import Model
from glmconsult.models.newton import solve
from glmconsult.numerals import counted, exact, listed, number
from glmconsult.report import Check

EVENTS_PER_COEFFICIENT = 5
FEW_CLUSTERS = 15
FEW_EFFECTIVE_ROWS = 30
HIGH_INFLATION = 10


def not_estimable(model: Model) -> Iterator[Check]:
    for each in model.design.redundant:
        yield Check(
            name="not estimable",
            status="warning",
            finding=f"{_relation(each)}, so it was left out and the rest was fitted.",
            meaning=f"The coefficients of {listed(t.name for t in each.given)} include its part."
            * bool(each.given),
        )
    coding = model.coding
    if model.design.blind_spots.size:
        unknown = moves_along(coding.to_raw, model.design.blind_spots)
        names = listed((column.name for column, lost in zip(coding.columns, unknown, strict=True) if lost), 5)
        yield Check(
            name="not estimable",
            status="warning",
            finding=f"{names} cannot be estimated, because some combinations of values have no rows.",
            meaning="Averages that need those combinations are left blank; the rest was fitted.",
            advice="Join sparse levels with --merge, or leave out an interaction or an "
            "overlapping predictor.",
        )


def _relation(each: Redundant) -> str:
    name = each.term.name
    if not each.given:
        return f"{name} does not vary in the rows used"
    if not each.weights:
        return f"In these rows, {name} is determined by {listed(term.name for term in each.given)}"
    sizes = [f"{abs(weight):.4g} × ".removeprefix("1 × ") for weight in each.weights]
    parts = (
        f"{'−' if w < 0 else '+'} {s}{t.name}"
        for w, s, t in zip(each.weights, sizes, each.given, strict=True)
    )
    return (
        f"In these rows, {name} = {' '.join(parts).removeprefix('+ ')}{' + a constant' * each.has_constant}"
    )


def few_events(look: Inspection) -> Check | None:
    model, rows, outcome = look.model, look.model.rows, look.model.sample.outcome
    slopes = int(model.design.fitted.sum()) - 1
    if isinstance(outcome, Factor):
        rarest = int(outcome.counts.argmin())
        count, what = outcome.counts[rarest], f"{outcome.name} = {outcome.labels[rarest]}"
        # Ordered categories share their slopes, so the rarest one does not carry them alone.
        support = outcome.counts.sum() - outcome.counts.max() if look.pdf.thresholds else count
        finding = f"{what} occurs in {counted(count, 'row')}"
    else:
        count, nouns = float(rows.y @ rows.weight), ("event", "events")
        if model.spec.trials:
            failures = float((rows.trials - rows.y) @ rows.weight)
            count, nouns = min((count, ("success", "successes")), (failures, ("failure", "failures")))
        support, finding = count, f"{outcome.name} holds {counted(count, *nouns)} in all"
    finding += f", for {counted(slopes, 'coefficient')} besides the baseline." if slopes else "."
    evidence = {"count": float(count), "coefficients": slopes}
    if support >= EVENTS_PER_COEFFICIENT * max(slopes, 1) and count >= 3:
        return Check(name="few events", status="ok", finding=finding, evidence=evidence)
    spec, advice = (
        model.spec,
        "Use fewer predictors" + ", or join rare categories with --merge" * bool(look.pdf.categories),
    )
    suits_firth = takes_firth(look.pdf) and look.fit.method == "ml" and look.fit.se == "model"
    suits_firth = suits_firth and not (spec.group or spec.cluster or spec.weights or spec.se == "robust")
    return Check(
        name="few events",
        status="warning",
        finding=finding,
        meaning="With so few, estimates tend to be too extreme and intervals are rough.",
        advice="Firth's method has less of that bias." if suits_firth else f"{advice}." * bool(slopes),
        spec=look.advice(method="firth") if suits_firth else None,
        evidence=evidence,
    )


def few_clusters(look: Inspection) -> Check | None:
    count = len(look.model.sample.group_labels)
    if not count or count >= (FEW_CLUSTERS if look.model.spec.cluster else 6):
        return None
    column, noun = (
        (look.model.spec.cluster, "cluster") if look.model.spec.cluster else (look.model.spec.group, "group")
    )
    return Check(
        name=f"few {noun}s",
        status="warning",
        finding=f"{column} has only {counted(count, noun)}.",
        meaning="Intervals tend to be too narrow, most of all for a predictor that is constant "
        f"within a {noun}.",
        evidence={"count": count},
    )


def uneven_weights(look: Inspection) -> Check | None:
    weight = look.model.rows.weight
    if (
        not look.model.spec.weights
        or (worth := float(weight.sum() ** 2 / (weight @ weight))) >= FEW_EFFECTIVE_ROWS
    ):
        return None
    return Check(
        name="few effective rows",
        status="warning",
        finding=f"With these weights, the {counted(len(weight), 'row')} are worth about "
        f"{worth:.0f} equal ones.",
        meaning="With so few, the intervals tend to be too narrow.",
        evidence={"effective_rows": worth},
    )


def collinearity(look: Inspection) -> Check | None:
    coding = look.model.coding
    # Powers and products overlap with their parts by construction, so each column enters once.
    plain = list({t.columns: t for t in reversed(coding.terms) if len(t.atoms) <= 1}.values())
    single = [term for term in reversed(plain) if term.atoms and look.model.columns_of([term]).sum() == 1]
    if len(plain) < 3 or not single:
        return None
    used = look.model.columns_of(plain) & look.model.design.fitted
    gram = look.block.gram(look.weight)
    spread = np.diag(gram) - gram[0] ** 2 / gram[0, 0]
    inflation = np.zeros(coding.width)
    inflation[used] = np.diag(solve(gram[np.ix_(used, used)], np.eye(used.sum()))) * spread[used]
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
        finding=f"{listed(overlapping)} can {'each ' * (len(overlapping) > 1)}be nearly predicted "
        "from the other "
        f"predictors (variance inflation up to {number(worst)}).",
        meaning=f"That makes an interval up to {number(worst**0.5)} times as wide; an unclear coefficient "
        "there may only mean that another predictor says the same. Predictions are not harmed.",
        advice="Keep one of the overlapping predictors, or combine them.",
        evidence=evidence,
    )


def influential_rows(look: Inspection) -> Check | None:
    model = look.model
    if look.residual_df < 8 or look.fit.is_separated or model.spec.group or look.pdf.equations > 20:
        return None
    dispersion = max(look.pearson**2 @ look.weight / look.residual_df, 1) if look.pdf.has_leverage else 1
    if len(look.rows) < len(model.rows):
        # Among so many rows, only an extreme value can rule the fit.
        columns = [model.rows.y, *(metric.values for metric in model.coding.metrics.values())]
        look = Inspection(look.fit, model.rows[np.unique([(c.argmin(), c.argmax()) for c in columns])])
    distance = _cooks_distance(look) / dispersion
    ruling = [row for row in np.argsort(-distance)[:5] if distance[row] > 1]
    name, evidence = "influential rows", {"largest_cooks_distance": float(distance.max())}
    if ruling:
        places = listed(
            model.sample.table.place(int(look.rows.position[row]))
            for row in sorted(ruling, key=look.rows.position.__getitem__)
        )
        finding = f"The fit leans heavily on {places} (Cook's distance up to {number(distance.max())})."
        meaning = (
            f"Without {'it' if len(ruling) == 1 else 'one of them'}, the estimates would move by more "
            "than their SE."
        )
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
    width, scores, covariance = look.model.coding.width, look.terms.scores, look.fit.model_covariance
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
        (mean, sd), is_logged = (
            metric.moments,
            any(a.transform for a in model.sample.formula.atoms if a.column == name),
        )
        value = max(metric.range, key=lambda end: abs(end - mean))
        if ((value - mean) / sd) ** 2 > max(0.7 * model.sample.observations, 16) and not is_logged:
            place = model.sample.table.place(int(model.rows.position[np.argmax(metric.values == value)]))
            return f"In {place}, {name} is {exact(value)}, far from every other row."
    return ""
