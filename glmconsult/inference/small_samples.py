"""Fewer degrees of freedom where an interval rests on a few rows or a few groups, by Satterthwaite's rule.

The textbook's z, or t on all the rows, covers far too little there.
"""

from dataclasses import replace

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.design.blocks import block_of
from glmconsult.inference.sandwich import leverage
from glmconsult.inference.wald import Wald

SMALL_LEVEL, MOST_SMALL_ROWS = 12, 2000


def for_small_levels(robust: Wald) -> Wald:
    """After HC3. A small level's spread is estimated from its own rows alone, as in Welch's test."""
    fit = robust.fit
    model, owner, sizes = fit.model, np.full(len(fit.model.rows), -1), np.empty(0)
    for factor in model.coding.factors.values():
        if factor.counts.min() <= SMALL_LEVEL:
            is_small = (factor.counts <= SMALL_LEVEL)[factor.values] & (owner < 0)
            owner[is_small] = factor.values[is_small].astype(int) + len(sizes)
            sizes = np.append(sizes, factor.counts)
    small = np.flatnonzero(owner >= 0)
    if not 0 < len(small) <= MOST_SMALL_ROWS or model.spec.weights or not model.pdf.has_leverage:
        return robust
    block, width = block_of(model.coding, model.rows[small]), model.coding.width
    terms = fit.likelihood.terms(block, fit.params)
    squares = block.rows.weight * (terms.scores[0] / (1 - leverage(fit, block, terms))) ** 2
    members = owner[small, None] == np.arange(len(sizes))

    def degrees_of_freedom(gradients: Floats) -> Floats:
        flat = gradients.reshape(-1, model.size)
        by_level = block.linear(flat @ fit.covariance[:, :width]) ** 2 * squares @ members
        shares = by_level / (flat @ robust.covariance * flat).sum(axis=1, keepdims=True)
        doubt = shares**2 @ (1 / np.maximum(sizes - 1, 1)) + (1 - shares.sum(axis=1)) ** 2 / fit.df
        df = np.clip(1 / np.nan_to_num(doubt), 1, fit.df).reshape(gradients.shape[:-1])
        return np.where(df > 1e4, fit.df, df)

    return replace(robust, df_by_gradient=degrees_of_freedom)
