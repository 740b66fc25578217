"""What the tests of a grouped model found, and what was added for it, as checks."""

from collections.abc import Sequence
from dataclasses import replace

from glmconsult.checks.group_scores import LEVEL
from glmconsult.checks.group_terms import Lack
from glmconsult.fitting.fit import Fit
from glmconsult.fitting.mixed.estimate import laplace_doubt
from glmconsult.inference.base import Inference
from glmconsult.inference.wald import Wald
from glmconsult.numerals import counted, distinct, listed, p_value
from glmconsult.report import Check

SLOPES, UNIT, WITHIN = "slopes that differ by group", "unnamed unit", "within and between groups"
ROUGH_DOUBT, FEW_GROUPS = 2.0, 6


def by_check(found: Sequence[Lack]) -> dict[str, list[Lack]]:
    named: dict[str, list[Lack]] = {}
    for lack in found:
        named.setdefault(WITHIN if lack.means else SLOPES if lack.term else UNIT, []).append(lack)
    return named


def what_is_seen(name: str, found: Sequence[Lack]) -> str:
    terms: dict[str, list[str]] = {}
    for lack in found:
        terms.setdefault(lack.unit.term.name, []).extend([lack.term.name] if lack.term else [])
    is_clear = all(lack.evidence.p < LEVEL for lack in found)
    if name == UNIT:
        return f"Rows with the same {listed(terms, last='or')} {'are' if is_clear else 'may be'} alike"
    verb = (
        "within each {} is not that between them"
        if name == WITHIN
        else "differs by {}"
        if is_clear
        else "may differ by {}"
    )
    return "The relation " + ", and that ".join(
        f"with {listed(own)} {verb.format(unit)}" for unit, own in terms.items()
    )


def seen(name: str, found: Sequence[Lack]) -> Check:
    first = min((lack.evidence for lack in found if lack.evidence.matters), default=found[0].evidence)
    evidence = {"p": first.p} | ({"se_ratio": first.ratio**0.5} if first.ratio else {})
    if not first.matters:
        units = listed(dict.fromkeys(lack.unit.term.name for lack in found), last="or")
        findings = {
            SLOPES: "No slope or contrast differs clearly between groups beyond what the model allows.",
            UNIT: f"Rows with the same {units} are not clearly alike.",
            WITHIN: "No slope within groups lies clearly apart from that between them.",
        }
        return Check(name=name, status="ok", finding=findings[name], evidence=evidence)
    said = what_is_seen(name, [lack for lack in found if lack.evidence.matters])
    return Check(
        name=name,
        status="warning",
        finding=f"{said} ({p_value(first.p)}).",
        meaning="The coefficient blends the two."
        if name == WITHIN
        else "The model's own intervals are too narrow.",
        evidence=evidence,
    )


def repaired(fit: Fit, name: str, added: Sequence[Lack]) -> Check:
    said, meaning = what_is_seen(name, added), "The intervals allow for it."
    if name == WITHIN:
        means = listed(each.name for lack in added for each in lack.means)
        repair = f"{said}{_both_slopes(fit, added)}, so group means are added to keep them apart."
        meaning = f"The coefficient of {means} is how far the slope between groups exceeds that within."
    else:
        terms = [_written(lack) for lack in added]
        repair = f"{said}, so the model adds {listed(terms)}."
    return replace(seen(name, added), status="repaired", meaning=meaning, repair=repair)


def _written(lack: Lack) -> str:
    """In the notation of a formula."""
    assert lack.addition
    term = lack.addition.term
    return f"({lack.term.name if term.slopes and lack.term else 1} | {term.name})"


def _both_slopes(fit: Fit, added: Sequence[Lack]) -> str:
    coding, (mean, *more) = fit.model.coding, [each for lack in added for each in lack.means]
    if more or any(term.contains(mean.source.term) for term in coding.terms):
        return ""
    values = coding.to_raw @ fit.params[: coding.width]
    raw = {column.name: value for column, value in zip(coding.columns, values, strict=True)}
    within, between = distinct([raw[mean.source.name], raw[mean.source.name] + raw[mean.name]])
    return f" (coefficients {within} and {between})"


def rough_approximation(fit: Fit) -> Check | None:
    if (doubt := laplace_doubt(fit)) < ROUGH_DOUBT:
        return None
    return Check(
        name="Laplace's approximation",
        status="warning",
        finding="The rows say too little about each group for Laplace's approximation to be close.",
        meaning="The coefficients and SDs may be far too large.",
        advice="Keep one intercept a group, which is fitted exactly, or use --method bayes.",
        evidence={"variance_left": doubt},
    )


def few_groups(inference: Inference) -> Check | None:
    """Where the intervals take the groups' spread as known."""
    part = min(inference.model.grouping.units, key=lambda part: part.count)
    if part.count >= FEW_GROUPS or not isinstance(inference, Wald) or inference.df_by_gradient:
        return None
    return Check(
        name="few groups",
        status="warning",
        finding=f"{part.name} has only {counted(part.count, 'group')}.",
        meaning="Intervals tend to be too narrow, most of all for comparisons between groups.",
        evidence={"count": part.count},
    )
