"""The inference that goes with each way of fitting."""

from dataclasses import replace

from glmconsult.fitting.fit import Fit, Sampled
from glmconsult.inference.base import Inference
from glmconsult.inference.dispersion import pearson_dispersion
from glmconsult.inference.posterior import Posterior
from glmconsult.inference.profile import Profiled
from glmconsult.inference.wald import Wald


def model_based(fit: Fit) -> Inference:
    if isinstance(fit, Sampled):
        return Posterior(fit, fit.covariance, "posterior")
    return _by_likelihood(fit)


def dispersed(fit: Fit) -> Wald:
    """The model's own errors times the rows' real scatter, for where a sandwich is unsound."""
    scale = pearson_dispersion(fit)
    return replace(
        _by_likelihood(fit),
        covariance=fit.covariance * scale,
        se="dispersion",
        errors="the model's standard errors scaled by Pearson's dispersion",
        dispersion=scale,
        df=fit.model.residual_df,
    )


def _by_likelihood(fit: Fit) -> Wald:
    return (Profiled if fit.is_penalised and fit.likelihood.refits else Wald).of(fit)
