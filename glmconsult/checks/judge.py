"""Fit a model, run the checks that its pdf names, and repair what can be repaired."""

from collections.abc import Callable

from glmconsult.checks import form, influence, overlap, support, variance
from glmconsult.checks.groups import regrouped
from glmconsult.checks.inspection import Inspection
from glmconsult.checks.repairs import with_right_errors
from glmconsult.checks.separation import separation
from glmconsult.fitting.estimate import estimate
from glmconsult.fitting.fit import Sampled
from glmconsult.inference.base import Inference
from glmconsult.models.model import Model
from glmconsult.progress import announce
from glmconsult.report import Check

Checker = Callable[[Inspection], Check | None]
OF_VARIANCE: dict[str, Checker] = {
    "unequal spread": variance.unequal_spread,
    "overdispersion": variance.overdispersion,
    "excess zeros": variance.excess_zeros,
}
OF_SHAPE: dict[str, Checker] = {
    "heavy tails or skew": form.heavy_tails_or_skew,
    "impossible means": form.impossible_means,
    "common slope": form.common_slope,
    "few events": support.few_events,
}
OF_EVERY_PDF = (
    form.curved_relation,
    influence.influential_rows,
    overlap.collinearity,
    support.few_clusters,
    support.uneven_weights,
    support.identifiers,
)
CONVERGED = Check(name="convergence", status="ok", finding="The fit converged.")


def judged(model: Model) -> tuple[Inference, list[Check]]:
    announce("Fitting")
    fit, separated = separation(estimate(model))
    announce("Checking the fit")
    fit, of_groups = regrouped(fit) if fit.groups else (fit, [])
    look = Inspection(fit)
    of_variance = _run(look, [OF_VARIANCE[name] for name in model.pdf.checks if name in OF_VARIANCE])
    others = _run(look, [*(OF_SHAPE[name] for name in model.pdf.checks if name in OF_SHAPE), *OF_EVERY_PDF])
    inference, of_variance = with_right_errors(look, of_variance)
    converged = fit.sampler_checks if isinstance(fit, Sampled) else (CONVERGED,)
    return inference, [
        *overlap.not_estimable(model),
        separated,
        *of_groups,
        *of_variance,
        *others,
        *converged,
    ]


def _run(look: Inspection, checkers: list[Checker]) -> list[Check]:
    return [check for checker in checkers if (check := checker(look))]
