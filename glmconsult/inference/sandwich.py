"""Covariances that do not trust the pdf's variance: by row (HC3, or HC0) and by cluster."""

from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np

from glmconsult.arrays import Floats, Ints
from glmconsult.design.blocks import Block
from glmconsult.errors import DataError
from glmconsult.fitting.fit import Fit
from glmconsult.inference.wald import Wald
from glmconsult.models.pdfs.base import Dispersed, Terms
from glmconsult.numerals import counted

MIN_CLUSTERS = 5
LEVERAGE_ONE = 1 - 1e-7


class NoSandwich(DataError):
    """A sandwich would be undefined here, or far too small."""


def leverage(fit: Fit, block: Block, terms: Terms) -> Floats:
    """Of one observation: a row with a frequency shares its pull among its repeats."""
    width = fit.model.coding.width
    return terms.curvature(True)[0, 0] * block.quadratic(fit.covariance[:width, :width])


def sandwiched(fit: Fit) -> Wald:
    model = fit.model
    if model.grouping.terms:
        return by_clusters(fit, model.grouping.terms[0].name, model.rows.group)
    if model.sample.clusters and model.rows.cluster is not None:
        return by_clusters(fit, model.sample.clusters.name, model.rows.cluster)
    return by_rows(fit)


def by_rows(fit: Fit) -> Wald:
    model, likelihood, sampled = fit.model, fit.likelihood, bool(fit.model.spec.weights)
    corrected = model.pdf.has_leverage and not sampled

    def work(block: Block) -> tuple[Floats]:
        terms, weight = likelihood.terms(block, fit.params), block.rows.weight
        if corrected:
            pull = leverage(fit, block, terms)
            if pull.max() > LEVERAGE_ONE:
                place = model.sample.table.place(int(block.rows.position[pull.argmax()]))
                raise NoSandwich(
                    f"Robust errors are undefined here, because {place} alone determines a coefficient.",
                    "Joining its level to another with --merge would allow them.",
                )
            weight = weight / (1 - pull) ** 2
        scores = terms.scores
        pairs = combinations_with_replacement(range(len(scores)), 2)
        products = {(a, b): scores[a] * scores[b] for a, b in pairs}
        return (likelihood.matrix(block, products, weight**2 if sampled else weight),)

    errors = f"robust ({'HC3' if corrected else 'HC0'}) standard errors"
    return _around(fit, likelihood.blocks.total(work)[0], len(model.rows), "robust", errors)


def by_clusters(fit: Fit, column: str, codes: Ints) -> Wald:
    model, count = fit.model, int(codes.max()) + 1
    if count < MIN_CLUSTERS:
        raise NoSandwich(
            f"{column!r} has {counted(count, 'cluster')}, and clustered errors need at least {MIN_CLUSTERS}.",
            f"With so few, make it a predictor instead: -x {column}.",
        )
    scores = np.zeros((count, model.size))

    def work(block: Block) -> tuple[Ints, Floats]:
        present, units = np.unique(codes[block.cut], return_inverse=True)
        return present, fit.likelihood.unit_scores(block, fit.params, units)

    for present, part in fit.likelihood.blocks.each(work):
        scores[present] += part
    correction = count / (count - 1)
    if isinstance(model.pdf, Dispersed) and model.pdf.exact_f:
        correction *= (model.sample.observations - 1) / model.residual_df
    errors = f"standard errors clustered by {column}"
    return replace(_around(fit, correction * scores.T @ scores, count, "cluster", errors), df=count - 1)


def _around(fit: Fit, meat: Floats, units: int, se: str, errors: str) -> Wald:
    """One row or cluster that alone settles a direction leaves no residual there, and a sandwich of zero.

    The model's variance stands in for it.
    """
    covariance, root = fit.covariance @ meat @ fit.covariance, _root(fit.covariance)
    shares, axes = np.linalg.eigh(root.T @ meat @ root)
    is_empty = shares < 1e-8
    # With more parameters than units, the empty directions are an accident of counting instead.
    lone = (
        root @ axes[:, is_empty & (np.count_nonzero(~is_empty) < units - 1 or units == len(fit.model.rows))]
    )
    return Wald(fit, covariance + lone @ lone.T, se, errors=errors, df=fit.df, lone_directions=lone)


def _root(covariance: Floats) -> Floats:
    sds = np.sqrt(np.diag(covariance))
    sizes, axes = np.linalg.eigh(np.nan_to_num(covariance / np.outer(sds, sds)))
    return (sds[:, None] * axes * np.sqrt(np.abs(sizes)))[:, sizes > 1e-13]
