"""The cell's own statsmodels class, fitted to some rows."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from glmconsult.arrays import Bools, Floats
from glmconsult.design.blocks import matrix_of
from glmconsult.models.likelihood import Likelihood, Sums
from glmconsult.models.stock import Stock

# statsmodels holds the whole matrix and takes its SVD, so past these sizes it gets a sample, or no rows.
MOST_CELLS, MOST_PARAMETERS = 1_000_000, 150
# A sample under this share of the rows gives only a start, which is not worth loading statsmodels for.
LEAST_SHARE = 0.1


@dataclass(frozen=True)
class StockFit:
    engine: str
    params: Floats  # in our layout
    covariance: Floats | None  # of the coefficients at a dispersion of 1, where statsmodels' is R's


def stock_fit(likelihood: Likelihood, free: Bools) -> StockFit | None:
    """None where statsmodels has no class for this, or gives no finite answer."""
    model, columns = likelihood.model, likelihood.model.free[: likelihood.model.coding.width]
    rows = likelihood.rows.thinned(MOST_CELLS // model.coding.width)
    if free.sum() > MOST_PARAMETERS or len(rows) < LEAST_SHARE * len(likelihood.rows):
        return None
    stock, part = None, likelihood if rows is likelihood.rows else Likelihood(model, rows)
    # Without an intercept, as under thresholds, statsmodels refuses columns that add up to one.
    with suppress(ValueError):
        stock = model.pdf.stock(rows, matrix_of(model.coding, rows)[:, columns]) if columns.any() else None
    if not stock:
        return None
    params = model.start(rows)
    if (results := results_of(stock, part, np.eye(model.size)[:, free], params, params[free])) is None:
        return None
    params[free] = stock.layout.to_ours(np.ravel(results.params, "F"))[0]
    engine = f"statsmodels {type(stock.model).__name__}"
    engine += " with glmconsult's derivatives" * stock.lacks_derivatives
    if rows is not likelihood.rows:
        engine += f" on {len(rows):,} rows"
    return StockFit(engine, params, results.normalized_cov_params if stock.has_covariance else None)


def results_of(stock: Stock, likelihood: Likelihood, axes: Floats, start: Floats, first: Floats) -> Any:
    """statsmodels estimates a weight for each column of `axes`, from `first`, which stands for `start`."""
    if stock.lacks_derivatives:
        _lend_derivatives(stock, likelihood, lambda own: start + axes @ (own - first), axes)
    try:
        with warnings.catch_warnings(action="ignore"):
            results = stock.model.fit(**stock.options(stock.layout.to_theirs(first)))
    except (ValueError, np.linalg.LinAlgError):
        return None
    return results if np.isfinite(np.asarray(results.params)).all() else None


def _lend_derivatives(
    stock: Stock, likelihood: Likelihood, placed: Callable[[Floats], Floats], axes: Floats
) -> None:
    """For a class that ignores weights or differentiates numerically. Its optimiser stays."""
    last: dict[bytes, Sums] = {}

    def sums(theirs: Floats) -> Sums:
        if (key := theirs.tobytes()) not in last:
            own, slopes = stock.layout.to_ours(theirs)
            value, score, information = likelihood.sums(placed(own))
            chain = axes @ slopes
            last.clear()
            last[key] = Sums(value, score @ chain, chain.T @ information @ chain)
        return last[key]

    stock.model.loglike = lambda theirs: sums(theirs).value
    stock.model.score = lambda theirs: sums(theirs).score
    stock.model.hessian = lambda theirs: -sums(theirs).information
