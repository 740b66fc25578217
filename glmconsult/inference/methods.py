"""The inference that goes with each way of fitting, before any repair."""

from glmconsult.fitting.fit import Fit, Sampled
from glmconsult.inference.base import Inference
from glmconsult.inference.posterior import Posterior
from glmconsult.inference.profile import Profiled
from glmconsult.inference.wald import Wald


def model_based(fit: Fit) -> Inference:
    if isinstance(fit, Sampled):
        return Posterior(fit, fit.covariance, "posterior")
    return (Profiled if fit.is_penalised and fit.likelihood.refits else Wald).of(fit)
