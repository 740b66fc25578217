"""The fit as a statsmodels results object, in the user's units and with the report's names."""

from typing import Any

import numpy as np
import pandas as pd

from glmconsult.analysis import computing, sample_for, table_of
from glmconsult.arrays import Floats
from glmconsult.checks.judge import judgement
from glmconsult.data.table import Table
from glmconsult.design.blocks import matrix_of
from glmconsult.design.request import resolved
from glmconsult.errors import DataError, UsageError
from glmconsult.fitting.stock import results_of
from glmconsult.inference.base import Inference
from glmconsult.models.model import Model, model_of
from glmconsult.models.stock import Stock
from glmconsult.spec import Spec


def to_statsmodels(data: Table | pd.DataFrame, spec: Spec) -> Any:
    """With the report's terms, and its errors where those are not the model's own."""
    with computing():
        inference = judgement(model_of(sample_for(resolved(table_of(data), spec)))).inference
        fit, model = inference.fit, inference.model
        stock = model.pdf.stock(model.rows, _exog(model))
        is_finite_and_unique = not (fit.is_separated or model.blind_spots.size)
        if not (stock and fit.method == "ml" and is_finite_and_unique) or fit.groups or model.sample.gaps:
            raise UsageError(
                f"statsmodels has no results object for this fit, which comes from {fit.engine}.",
                "It serves finite, unique maximum-likelihood fits without groups. Use consult for the rest.",
            )
        is_own = fit.free
        to_raw = np.eye(model.size)
        for own in model.equation_slices:
            to_raw[own, own] = model.coding.to_raw
        if model.pdf.thresholds:
            to_raw[model.shape_slice, : model.coding.width] = -model.coding.to_raw[0]
        to_raw = to_raw[is_own]
        axes = np.eye(model.size)[:, is_own] @ np.linalg.inv(to_raw[:, is_own])
        results = results_of(stock, fit.likelihood, axes, fit.params, to_raw @ fit.params)
        return _checked(results, stock, inference, to_raw)


def _exog(model: Model) -> pd.DataFrame:
    coding, used = model.coding, model.free[: model.coding.width]
    matrix = matrix_of(coding.in_raw_units(), model.rows)
    return pd.DataFrame(matrix, columns=[column.name for column in coding.columns]).loc[:, used]


def _checked(results: Any, stock: Stock, inference: Inference, to_raw: Floats) -> Any:
    expected, covariance = to_raw @ inference.fit.params, to_raw @ inference.covariance @ to_raw.T
    found, slopes = stock.layout.to_ours(np.ravel(results.params, "F")) if results else (np.nan, None)
    if slopes is None or not (np.abs(found - expected) < 1e-3 * np.sqrt(np.diag(covariance))).all():
        raise DataError(
            "statsmodels cannot reach this fit in the columns' own units.",
            "Centre or rescale the predictors that lie far from zero, as with centers={'COL': None}.",
        )
    if inference.se != "model":
        back = np.linalg.inv(slopes)
        results._results.cov_params_default = back @ covariance @ back.T
        results._results.cov_type = inference.se
        results._results.cov_kwds = {"description": f"{inference.describe_intervals()}."}
    return results
