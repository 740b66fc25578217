"""Whether the data can carry the model: enough events, clusters and effective rows, and whole times."""

from glmconsult.checks.inspection import Inspection
from glmconsult.combinations import takes_repairs
from glmconsult.data.guessing.censoring import censoring_column
from glmconsult.design.implied import as_rates, censored
from glmconsult.design.scales import SERIAL_NUMBERS
from glmconsult.design.variables import Factor
from glmconsult.numerals import counted, listed, when
from glmconsult.report import Check

EVENTS_PER_COEFFICIENT = 5
FEW_CLUSTERS = 15
FEW_EFFECTIVE_ROWS = 30


def few_events(look: Inspection) -> Check | None:
    model, rows, outcome = look.model, look.model.rows, look.model.sample.outcome
    slopes = int(model.design.fitted.sum()) - 1
    if isinstance(outcome, Factor):
        rarest = int(outcome.counts.argmin())
        count, what = outcome.counts[rarest], f"{outcome.name} = {outcome.labels[rarest]}"
        # Ordered categories share their slopes, so the rarest one does not carry them alone.
        support = outcome.counts.sum() - outcome.counts.max() if look.pdf.thresholds else count
        finding = f"{what} occurs in {counted(count, 'row')}"
    elif model.spec.zeros:
        count, kind = min(
            (float((rows.y > 0) @ rows.weight), "above"), (float((rows.y == 0) @ rows.weight), "at")
        )
        support, finding = count, f"{outcome.name} is {kind} zero in {counted(count, 'row')}"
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
    advice = "Use fewer predictors" + when(look.pdf.categories, ", or join rare categories with --merge")
    suits_firth = model.takes_firth and look.fit.method == "ml"
    return Check(
        name="few events",
        status="warning",
        finding=finding,
        meaning="With so few, estimates tend to be too extreme and intervals are rough.",
        advice="Firth's method has less of that bias." if suits_firth else when(slopes, f"{advice}."),
        spec=look.advice(method="firth") if suits_firth else None,
        evidence=evidence,
    )


def few_clusters(look: Inspection) -> Check | None:
    """The default errors allow for few clusters, and R's do not."""
    clusters, spec = look.model.sample.clusters, look.model.spec
    if not clusters or clusters.count >= FEW_CLUSTERS or takes_repairs(spec) or spec.strata:
        return None
    return Check(
        name="few clusters",
        status="warning",
        finding=f"{clusters.name} has only {counted(clusters.count, 'cluster')}.",
        meaning="Intervals tend to be too narrow, most of all for a predictor that is constant within one.",
        advice="The default errors allow for that.",
        spec=look.advice(se="auto", as_asked=False),
        evidence={"count": clusters.count},
    )


def uneven_weights(look: Inspection) -> Check | None:
    if not look.model.spec.weights or (takes_repairs(look.model.spec) and not look.model.spec.strata):
        return None
    weight = look.model.rows.weight
    if (worth := float(weight.sum() ** 2 / (weight @ weight))) >= FEW_EFFECTIVE_ROWS:
        return None
    return Check(
        name="few effective rows",
        status="warning",
        finding=f"With these weights, the {counted(len(weight), 'row')} are worth about {worth:.0f} equal "
        "ones.",
        meaning="With so few, the intervals tend to be too narrow.",
        evidence={"effective_rows": worth},
    )


def identifiers(look: Inspection) -> Check | None:
    sample = look.model.sample
    names = [
        each.name for each in (sample.outcome, *sample.predictors.values()) if each.reason == SERIAL_NUMBERS
    ]
    if not names:
        return None
    return Check(
        name="identifier",
        status="warning",
        finding=f"{listed(names)} may only number the rows, and not measure anything.",
        meaning="A result about such numbers says nothing but how the rows were numbered.",
        advice="Leave an identifier out, or confirm an amount with --scale COLUMN=metric.",
    )


def censoring(look: Inspection) -> Check | None:
    table, outcome = look.model.sample.table, look.model.sample.outcome
    if isinstance(outcome, Factor) or not (name := censoring_column(table, outcome.name)):
        return None
    return Check(
        name="censoring",
        status="warning",
        finding=censored(outcome.name, name),
        meaning="This model takes every time as complete, so its results are not survival times.",
        advice=as_rates(outcome.name),
    )
