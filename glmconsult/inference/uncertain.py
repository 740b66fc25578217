"""A quantity is a function of the parameters. Its uncertainty travels with it, as a gradient or as draws."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from scipy import stats

from glmconsult.arrays import Floats
from glmconsult.fitting.fit import Fit, moves_along
from glmconsult.models.links import LINKS, Link
from glmconsult.report import COMPARISONS, Estimate, Form


@dataclass(frozen=True)
class Uncertain:
    value: Floats
    spread: Floats  # one more axis: the gradient by the parameters, or the posterior draws
    is_bounded: bool = False  # stays finite when a coefficient runs away, as a probability does

    def __getitem__(self, which: Any) -> "Uncertain":
        return replace(self, value=self.value[which], spread=self.spread[which])

    def __sub__(self, other: "Uncertain") -> "Uncertain":
        return replace(self, value=self.value - other.value, spread=self.spread - other.spread)

    def __mul__(self, factor: float) -> "Uncertain":
        return replace(self, value=self.value * factor, spread=self.spread * factor)


def combination(fit: Fit, weights: Floats) -> Uncertain:
    """A weighted sum of the parameters."""
    return Uncertain(weights @ fit.params, weights if fit.draws is None else weights @ fit.draws.T)


def of_columns(fit: Fit, weights: Floats) -> Uncertain:
    """The same weighted sum of each equation's coefficients: (..., width) to (..., equations)."""
    model, width = fit.model, fit.model.coding.width
    spread_out = np.zeros((*weights.shape[:-1], model.pdf.equations, model.size))
    for equation in range(model.pdf.equations):
        spread_out[..., equation, equation * width : (equation + 1) * width] = weights
    return combination(fit, spread_out)


def through(fit: Fit, function: Callable[[Any], Any], inputs: Uncertain) -> Uncertain:
    """A smooth function of a few quantities, which it takes along the first axis."""
    if fit.draws is not None:
        return Uncertain(function(inputs.value), function(inputs.spread))
    # The complex step gives derivatives to full precision.
    slopes = function(inputs.value[:, None] + 1e-100j * np.eye(len(inputs.value))).imag * 1e100
    return Uncertain(function(inputs.value), slopes @ inputs.spread)


def logarithm(fit: Fit, quantity: Uncertain) -> Uncertain:
    spread = quantity.spread / quantity.value[..., None] if fit.draws is None else np.log(quantity.spread)
    return replace(quantity, value=np.log(quantity.value), spread=spread)


class _WithinOne(Link):
    """Keeps an interval, such as that of a difference of two shares, between −1 and 1."""

    def apply(self, mean: Any) -> Floats:
        return np.arctanh(mean)

    def inverse(self, eta: Any) -> Floats:
        return np.tanh(eta)

    def slope(self, eta: Floats) -> Floats:
        return 1 / np.cosh(eta) ** 2


WITHIN_ONE = _WithinOne()


def bounds(fit: Fit, quantity: Uncertain, link: Link = LINKS["identity"]) -> dict[str, Floats]:
    """The fields of `Estimate` as arrays, with NaN where the data give none. Wald intervals use `link`."""
    confidence, value, spread = fit.model.spec.confidence, quantity.value, quantity.spread
    if fit.draws is not None:
        return _of_draws(np.sort(spread), confidence)
    unknown = moves_along(spread, fit.model.blind_spots)
    if not quantity.is_bounded:
        unknown |= moves_along(spread, fit.runaways)
    se = np.sqrt((spread @ fit.covariance * spread).sum(axis=-1))
    value, se = np.where(unknown, np.nan, value), np.where(unknown | (se == 0), np.nan, se)
    value = np.where(np.abs(value) < 1e-11 * se, 0, value)  # what rounding leaves of an exact zero
    center, df = link.apply(value), fit.degrees_of_freedom(spread)
    reach = se / link.slope(center)
    half = reach * (stats.t.ppf((1 + confidence) / 2, df if fit.df_by_gradient else fit.df))
    return {
        "estimate": value,
        "se": se,
        "low": link.inverse(center - half),
        "high": link.inverse(center + half),
        "p": 2 * stats.t.sf(np.abs(center / reach), df),
    }


def _of_draws(ordered: Floats, confidence: float) -> dict[str, Floats]:
    inside = math.floor(confidence * ordered.shape[-1])
    first = (ordered[..., inside:] - ordered[..., :-inside]).argmin(axis=-1, keepdims=True)
    above = (ordered > 0).mean(axis=-1)
    return {
        "estimate": np.median(ordered, axis=-1),
        "se": ordered.std(axis=-1, ddof=1),
        "low": np.take_along_axis(ordered, first, -1)[..., 0],
        "high": np.take_along_axis(ordered, first + inside, -1)[..., 0],
        "probability_of_direction": np.maximum(above, 1 - above),
    }


def estimates(fit: Fit, quantity: Uncertain, form: Form, link: Link = LINKS["identity"]) -> list[Estimate]:
    """In the order of the flattened quantity. Only a comparison is tested against zero."""
    found = bounds(fit, quantity, WITHIN_ONE if form == "points" else link)
    names = [name for name in found if form in COMPARISONS or name in ("estimate", "se", "low", "high")]
    columns = ([finite(number) for number in np.ravel(found[name]).tolist()] for name in names)
    return [Estimate(**dict(zip(names, row, strict=True)), form=form) for row in zip(*columns, strict=True)]


def finite(number: Any) -> float | None:
    return float(number) if number is not None and math.isfinite(number) else None


def mapped(estimate: Estimate, function: Callable[[Any], Any], form: Form) -> Estimate:
    """Map the ends, not the SE: a symmetric interval around a ratio could go below zero."""
    value, low, high = (None if x is None else finite(function(np.float64(x))) for x in _ends(estimate))
    se = None
    if estimate.se is not None and estimate.estimate is not None:
        around = function(estimate.estimate + 1e-5 * estimate.se * np.array([-1, 1]))
        se = finite((around[1] - around[0]) / 2e-5)
    shown = replace(estimate, estimate=value, se=se, low=low, high=high, form=form)
    return shown if form in COMPARISONS else replace(shown, p=None, probability_of_direction=None)


def _ends(estimate: Estimate) -> tuple[float | None, ...]:
    return estimate.estimate, estimate.low, estimate.high


def numbers_of(estimate: Estimate) -> dict[str, Any]:
    """For building a record that extends `Estimate`."""
    return {field.name: getattr(estimate, field.name) for field in fields(Estimate)}
