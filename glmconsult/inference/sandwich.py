"""Covariances that do not trust the pdf's variance: by row (HC3, or HC0) and by cluster."""

from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.design.blocks import Block
from glmconsult.errors import DataError
from glmconsult.fitting.fit import Fit
from glmconsult.models.pdfs.base import Dispersed, Terms
from glmconsult.numerals import counted

MIN_CLUSTERS = 5
LEVERAGE_ONE = 1 - 1e-7


class NoSandwich(DataError):
    """A sandwich would be undefined here, or far too small."""


def leverage(fit: Fit, block: Block, terms: Terms) -> Floats:
    """Of one observation: a row with a frequency shares its pull among its repeats."""
    width = fit.model.coding.width
    return terms.curvature(True)[0, 0] * block.quadratic(fit.model_covariance[:width, :width])


def sandwiched(fit: Fit) -> Fit:
    return by_rows(fit) if fit.model.rows.group is None else by_clusters(fit)


def by_rows(fit: Fit) -> Fit:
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

    return replace(
        _around(fit, likelihood.blocks.total(work)[0], len(model.rows)),
        se="robust",
        sandwich="HC3" if corrected else "HC0",
    )


def by_clusters(fit: Fit) -> Fit:
    model, count = fit.model, len(fit.model.sample.group_labels)
    column = model.spec.cluster or model.spec.group
    if count < MIN_CLUSTERS:
        raise NoSandwich(
            f"{column!r} has {counted(count, 'cluster')}, and clustered errors need at least {MIN_CLUSTERS}.",
            f"With so few, make it a predictor instead: -x {column}.",
        )
    scores = np.zeros((count, model.size))

    def work(block: Block) -> tuple[int, Floats]:
        assert block.rows.group is not None
        return int(block.rows.group[0]), fit.likelihood.group_scores(block, fit.params)

    for first, part in fit.likelihood.blocks.each(work):
        scores[first : first + len(part)] += part
    correction = count / (count - 1)
    if isinstance(model.pdf, Dispersed) and model.pdf.exact_f:
        correction *= (model.sample.observations - 1) / model.residual_df
    return replace(
        _around(fit, correction * scores.T @ scores, count),
        se="cluster",
        sandwich="",
        df=count - 1,
        df_by_gradient=None,
    )


def _around(fit: Fit, meat: Floats, units: int) -> Fit:
    """One row or cluster that alone settles a direction leaves no residual there, and a sandwich of zero.

    The model's variance stands in for it.
    """
    covariance, root = fit.model_covariance @ meat @ fit.model_covariance, _root(fit.model_covariance)
    shares, axes = np.linalg.eigh(root.T @ meat @ root)
    is_empty = shares < 1e-8
    # With more parameters than units, the empty directions are an accident of counting instead.
    lone = (
        root @ axes[:, is_empty & (np.count_nonzero(~is_empty) < units - 1 or units == len(fit.model.rows))]
    )
    return replace(fit, covariance=covariance + lone @ lone.T, lone_directions=lone)


def _root(covariance: Floats) -> Floats:
    sds = np.sqrt(np.diag(covariance))
    sizes, axes = np.linalg.eigh(np.nan_to_num(covariance / np.outer(sds, sds)))
    return (sds[:, None] * axes * np.sqrt(np.abs(sizes)))[:, sizes > 1e-13]
