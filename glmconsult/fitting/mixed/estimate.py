"""The fit of a model with group terms, by the method that suits them."""

from glmconsult.fitting.fit import Fit
from glmconsult.fitting.maximum import maximum_likelihood
from glmconsult.fitting.mixed.quadrature import check_grouping, grouped
from glmconsult.fitting.mixed.reml import reml
from glmconsult.models.model import Model


def grouped_fit(model: Model, restricted: bool = True) -> Fit:
    """Models are compared by their full likelihood, which `restricted=False` keeps."""
    check_grouping(model)
    pooled = maximum_likelihood(model)
    if model.spec.method == "bayes":
        from glmconsult.fitting.bayes.sampler import posterior

        return posterior(pooled)
    return reml(pooled) if model.pdf.is_quadratic and restricted else grouped(pooled)


def method_in_words(fit: Fit) -> str:
    """Completes "The model was fitted by …", for a fit with group terms that is no posterior."""
    if fit.method == "reml":
        return "restricted maximum likelihood (REML)"
    return "maximum likelihood, with adaptive Gauss-Hermite quadrature over the groups' intercepts"
