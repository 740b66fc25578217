"""The fit that the options ask for, with the model's own errors."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from numpy.linalg import LinAlgError

from glmconsult.errors import DataError, UsageError
from glmconsult.fitting.firth import firth
from glmconsult.fitting.fit import Fit
from glmconsult.fitting.maximum import maximum_likelihood
from glmconsult.fitting.mixed.estimate import likelihood_fit
from glmconsult.fitting.mixed.support import check_grouping
from glmconsult.models.group_means import with_fresh_means
from glmconsult.models.model import Model


def estimate(model: Model, restricted: bool = True, farthest: float = math.inf) -> Fit:
    """Models are compared by their full likelihood, which `restricted=False` keeps."""
    with converging(model):
        fit = _point_estimate(model, restricted, farthest)
    # A separated fit that did not converge may yet be penalised.
    if not (fit.converged or fit.is_separated):
        raise not_converged(model)
    return fit


@contextmanager
def converging(model: Model) -> Iterator[None]:
    """Algebra fails only where the rows hardly determine the model."""
    try:
        yield
    except LinAlgError:
        raise not_converged(model) from None


def not_converged(model: Model) -> DataError:
    return DataError(
        f"The {model.cell.name} did not converge, so there is no result to report.",
        f"Groups that nearly fix the outcome do this. Try --cluster {model.grouping.terms[0].columns[0]}"
        ", or --method bayes."
        if model.grouping.terms
        else "Try fewer predictors or interactions, look for extreme values, or choose another --pdf.",
    )


def _point_estimate(model: Model, restricted: bool, farthest: float) -> Fit:
    spec = model.spec
    if spec.method == "bayes":
        from glmconsult.fitting.bayes.sampler import posterior

        check_grouping(model)
        return posterior(maximum_likelihood(model))
    if model.grouping.terms:
        return likelihood_fit(with_fresh_means(model), restricted)
    if spec.method == "firth":
        if not model.pdf.takes_firth:
            raise UsageError(
                f"--method firth is not offered for the {model.cell.pdf_in_words} pdf.",
                "It suits the bernoulli, binomial and poisson pdfs. --method bayes is finite for any pdf.",
            )
        return firth(model)
    return maximum_likelihood(model, farthest)
