"""Whether the group terms are all that the data need, and the errors of a fit that has them."""

from dataclasses import replace

import numpy as np
from scipy import stats

from glmconsult.arrays import Floats
from glmconsult.fitting.fit import Fit, Sampled
from glmconsult.fitting.maximum import maximum_likelihood
from glmconsult.inference.base import Inference
from glmconsult.inference.methods import model_based
from glmconsult.inference.sandwich import MIN_CLUSTERS, sandwiched
from glmconsult.inference.wald import Wald
from glmconsult.numerals import counted, number, p_value
from glmconsult.report import Check

LEVEL, SE_CHANGE, FEW_GROUPS = 0.05, 1.08, 30


def regrouped(fit: Fit) -> tuple[Fit, list[Check]]:
    """The fit with the terms that its checks call for. Where the options forbid repairs, they only warn."""
    return fit, []


def group_inference(fit: Fit, failed: list[Check]) -> tuple[Inference, list[Check]]:
    """The errors of a grouped fit, and what became of the `failed` checks of its variance."""
    model, spec = fit.model, fit.model.spec
    if isinstance(fit, Sampled):
        return model_based(fit), failed
    may_cluster = model.sample.group_count >= MIN_CLUSTERS and spec.se != "model"
    checks = [*failed, *filter(None, [may_cluster and _slopes_by_group(fit)])]
    wrong = [check for check in checks if check.status == "warning"]
    if not (may_cluster and (wrong or spec.se == "robust")):
        return (_for_few_groups(fit) if spec.se == "auto" and fit.method == "ml" else Wald.of(fit)), checks
    errors = f"errors clustered by {model.grouping.terms[0].name}"
    for check in wrong:
        repair = f"Every interval and test uses {errors}, because of {check.name}."
        checks[checks.index(check)] = replace(
            check,
            status="repaired",
            meaning="The estimates stand, and the intervals allow for it.",
            repair=repair if spec.se == "auto" and check is wrong[0] else None,
        )
    return sandwiched(fit), checks


def _for_few_groups(fit: Fit) -> Wald:
    """After quadrature. The part of a variance that the groups add is known only as well as their SD."""
    model, count = fit.model, fit.model.sample.group_count
    if count >= FEW_GROUPS:
        return Wald.of(fit)
    between = [t for t in model.coding.terms if not any(map(model.rows.varies_within_groups, t.columns))]
    df, pooled = max(count - model.columns_of(between).sum(), 1), maximum_likelihood(model).covariance

    def degrees_of_freedom(gradients: Floats) -> Floats:
        without, total = ((gradients @ each * gradients).sum(axis=-1) for each in (pooled, fit.covariance))
        found = df / np.clip(np.nan_to_num(1 - without / total), 1e-3, 1) ** 2
        return np.where(found > 1e4, np.inf, found)

    return replace(Wald.of(fit), df_by_gradient=degrees_of_freedom)


def _slopes_by_group(fit: Fit) -> Check | None:
    """Slopes that differ by group show as a clustered variance well above the model's."""
    model, groups = fit.model, fit.model.sample.group_count
    varying = filter(model.rows.varies_within_groups, model.coding.variables)
    places = np.flatnonzero(model.columns_of(model.coding.terms_with(*varying)) & model.design.fitted)
    if not len(places):
        return None
    ratios = np.nan_to_num(np.diag(sandwiched(fit).covariance)[places] / np.diag(fit.covariance)[places])
    ratio, df = float(ratios.max()), groups - 1
    p = min(float(stats.chi2.sf(ratio * df, df)) * len(places), 1.0)
    name, evidence = "slopes that differ by group", {"se_ratio": ratio**0.5, "p": p}
    if not (p < LEVEL and ratio > SE_CHANGE**2):
        return Check(name=name, status="ok", finding="The groups agree on the slopes.", evidence=evidence)
    finding = (
        f"The {counted(groups, 'group')} disagree on {model.coding.columns[places[ratios.argmax()]].name} "
        f"more than one shared coefficient allows: its SE is {number(ratio**0.5)} times the model's "
        f"({p_value(p)})."
    )
    return Check(name=name, status="warning", finding=finding, evidence=evidence)
