"""How a pdf names the statsmodels class that fits it."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.design.rows import Rows
from glmconsult.design.sample import Sample
from glmconsult.models.links import Link


class Layout:
    """Between the parameters of a statsmodels class and ours, which are mostly the same."""

    def to_theirs(self, ours: Floats) -> Floats:
        return ours

    def to_ours(self, theirs: Floats) -> tuple[Floats, Floats]:
        """With the derivatives of ours by theirs."""
        return theirs, np.eye(len(theirs))


def by_newton(start: Floats | None) -> dict[str, Any]:
    return {"start_params": start, "method": "newton", "maxiter": 20, "disp": False}


def from_its_own_start(_: Floats) -> dict[str, Any]:
    """Its Newton takes whole steps, so it needs the nearer start that it gets from a simpler fit."""
    return by_newton(None)


class Stock(NamedTuple):
    """A statsmodels model, and how to fit it."""

    model: Any
    options: Callable[[Floats], Mapping[str, Any]] = by_newton  # of `fit`, given a start
    layout: Layout = Layout()
    lacks_derivatives: bool = False  # exact or quick ones, or ones that heed the rows' weights
    has_covariance: bool = False  # by R's convention


def stock_glm(rows: Rows, exog: Any, family: str, link: Link, sample: Sample) -> Stock:
    from statsmodels.genmod import families
    from statsmodels.genmod.generalized_linear_model import GLM

    spec, endog = sample.spec, rows.y
    model = GLM(
        np.column_stack([endog, rows.trials - endog]) if spec.trials else endog,
        exog,
        getattr(families, family)(link.stock),
        offset=rows.offset if spec.exposure else None,
        freq_weights=rows.weight if spec.frequency else None,
        var_weights=rows.weight if spec.weights else None,
    )
    options: dict[str, Any] = {"tol": 1e-9, "rtol": 1e-9, "tol_criterion": "params", "maxiter": 30}
    options |= {"use_t": family in ("Gaussian", "Gamma")}
    return Stock(model, lambda start: {"start_params": start, **options}, has_covariance=True)
