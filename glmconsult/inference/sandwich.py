"""Covariances that do not trust the pdf's variance, as R's sandwich and survey packages give them.

statsmodels' GLM returns HC0 when asked for HC3, and its other classes have no weighted sandwich.
"""

from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np
from scipy import linalg

from glmconsult.algebra import between, cholesky, square, times
from glmconsult.arrays import Floats, Ints
from glmconsult.design.blocks import Block
from glmconsult.errors import DataError
from glmconsult.fitting.fit import Fit
from glmconsult.inference.dispersion import pearson_dispersion
from glmconsult.inference.wald import Wald
from glmconsult.models.pdfs.base import Dispersed, Terms
from glmconsult.numerals import counted

MIN_CLUSTERS = 5
LEVERAGE_ONE = 1 - 1e-7
NO_VARIANCE = 1e-8  # as a share of the model's


def leverage(fit: Fit, block: Block, terms: Terms) -> Floats:
    """Of one observation: a row with a frequency shares its pull among its repeats."""
    width = fit.model.coding.width
    return terms.curvature(True)[0, 0] * block.quadratic(fit.covariance[:width, :width])


def sandwiched(fit: Fit) -> Wald:
    model, clusters = fit.model, fit.model.sample.clusters
    if fit.groups:
        return by_clusters(fit, model.grouping.terms[0].name, model.rows.group)
    if clusters and model.rows.cluster is not None:
        return by_strata(fit) if model.spec.strata else by_clusters(fit, clusters.name, model.rows.cluster)
    return by_rows(fit, corrected=model.pdf.has_leverage and not model.spec.weights)


def by_rows(fit: Fit, corrected: bool) -> Wald:
    model, likelihood, sampled = fit.model, fit.likelihood, bool(fit.model.spec.weights)

    def work(block: Block) -> tuple[Floats]:
        terms, weight = likelihood.terms(block, fit.params), block.rows.weight ** (1 + sampled)
        if corrected:
            pull = leverage(fit, block, terms) * (block.rows.weight if sampled else 1)
            weight = np.where(pull < LEVERAGE_ONE, weight / (1 - pull) ** 2, 0)
        pairs = combinations_with_replacement(range(len(terms.scores)), 2)
        products = {(a, b): terms.scores[a] * terms.scores[b] for a, b in pairs}
        return (likelihood.matrix(block, products, weight),)

    errors = f"robust ({'HC3' if corrected else 'HC0'}) standard errors"
    return around(fit, likelihood.blocks.total(work)[0], len(model.rows), "robust", errors)


def cluster_scores(fit: Fit, codes: Ints, count: int) -> Floats:
    def work(block: Block) -> tuple[Ints, Floats]:
        present, units = np.unique(codes[block.cut], return_inverse=True)
        return present, fit.likelihood.unit_scores(block, fit.params, units)

    scores = np.zeros((count, fit.model.size))
    for present, part in fit.likelihood.blocks.each(work):
        scores[present] += part
    return scores


def require_clusters(column: str, count: int) -> None:
    if count < MIN_CLUSTERS:
        raise DataError(
            f"{column!r} has {counted(count, 'cluster')}, and clustered errors need at least {MIN_CLUSTERS}.",
            f"With so few, make it a predictor instead: -x {column}. If they are numbered afresh within "
            "each stratum of a survey, name the strata with --strata.",
        )


def by_clusters(fit: Fit, column: str, codes: Ints) -> Wald:
    model, count = fit.model, int(codes.max()) + 1
    require_clusters(column, count)
    scores, correction = cluster_scores(fit, codes, count), count / (count - 1)
    if isinstance(model.pdf, Dispersed) and model.pdf.exact_f:
        correction *= (model.sample.observations - 1) / model.residual_df
    errors = f"standard errors clustered by {column}"
    sandwich = around_scores(fit, correction**0.5 * scores, count, errors)
    return replace(sandwich, df=count - 1, units={column: codes})


def by_strata(fit: Fit) -> Wald:
    """Sampling units vary around their stratum's mean. One that is alone there is measured from zero."""
    model, units, codes = fit.model, fit.model.sample.clusters, fit.model.rows.cluster
    assert units is not None
    assert codes is not None
    scores, sizes = cluster_scores(fit, codes, units.count), np.bincount(units.strata)
    totals = np.array([np.bincount(units.strata, column) for column in scores.T]).T
    apart = scores - (totals * ((sizes > 1) / sizes)[:, None])[units.strata]
    apart *= np.sqrt(sizes / np.maximum(sizes - 1, 1))[units.strata, None]
    present = np.unique(codes)
    df = max(len(present) - len(np.unique(units.strata[present])), 1)
    errors = f"the survey design's standard errors (Taylor linearisation, stratified by {model.spec.strata})"
    return replace(around_scores(fit, apart, df + 1, errors), df=df)


def around_scores(fit: Fit, scores: Floats, units: int, errors: str) -> Wald:
    """`around`, from each cluster's score. Where clusters are fewer than parameters, that is much quicker."""
    if len(scores) < min(fit.free.sum(), len(fit.model.rows)):
        moved = scores @ fit.covariance
        (sizes, axes), plain = np.linalg.eigh(moved @ scores.T), moved.T @ moved
        if fit.is_penalised:
            beyond = moved.T @ (axes * np.sqrt(1 - 1 / np.maximum(sizes, 1)))
            floored = fit.covariance + beyond @ beyond.T
            return Wald(fit, floored, "cluster", errors=errors, df=fit.df, unfloored=plain)
        if np.count_nonzero(sizes >= NO_VARIANCE) >= units - 1:
            return Wald(fit, plain, "cluster", errors=errors, df=fit.df)
    return around(fit, scores.T @ scores, units, "cluster", errors)


def around(fit: Fit, meat: Floats, units: int, se: str, errors: str) -> Wald:
    """One row or cluster that alone settles a direction leaves no residual there, and a sandwich of zero.

    The model's variance stands in for it. It is also the least that a penalised fit may have.
    """
    own = meat[square(fit.free)]
    if (
        not fit.is_penalised
        and cholesky(own - np.diag(1e-7 * np.diag(own) + NO_VARIANCE / np.diag(fit.covariance)[fit.free]))
        is not None
    ):
        return Wald(fit, fit.covariance @ times(meat, fit.covariance), se, errors=errors, df=fit.df)
    root = root_of(fit.covariance)
    shares, lone = root.T @ meat @ root, root[:, :0]
    if fit.is_penalised:
        unfloored, floored = (between(root, each) for each in (shares, at_least(shares, np.eye(len(shares)))))
        return Wald(fit, floored, se, errors=errors, df=fit.df, unfloored=unfloored)
    sizes, axes = np.linalg.eigh(shares)
    # With more parameters than units, the empty directions are an accident of counting instead.
    if np.count_nonzero(sizes >= NO_VARIANCE) < units - 1 or units == len(fit.model.rows):
        lone = root @ axes[:, sizes < NO_VARIANCE] * np.sqrt(max(pearson_dispersion(fit), 1))
    covariance = root @ shares @ root.T + lone @ lone.T
    return Wald(fit, covariance, se, errors=errors, df=fit.df, lone_directions=lone)


def at_least(one: Floats, other: Floats) -> Floats:
    """A variance that is in no direction below either. Both are in units of the model's."""
    if cholesky(one - other + NO_VARIANCE * np.diag(np.abs(np.diag(other)))) is not None:
        return one
    sizes, axes = np.linalg.eigh(one - other)
    return other + axes * np.maximum(sizes, 0) @ axes.T


def root_of(covariance: Floats) -> Floats:
    """With a column for each direction that has a variance."""
    sds = np.sqrt(np.diag(covariance))
    varies = sds > 0
    correlation = covariance[square(varies)] / np.outer(sds[varies], sds[varies])
    factor, order, rank, _ = linalg.lapack.dpstrf(correlation, tol=1e-13, lower=True)
    root = np.zeros((len(sds), rank))
    root[np.flatnonzero(varies)[order - 1]] = np.tril(factor)[:, :rank]
    return root * sds[:, None]
