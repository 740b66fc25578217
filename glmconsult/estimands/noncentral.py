"""Intervals for how far a statistic's distribution lies from the null, which effect sizes are made from."""

import math
from collections.abc import Callable

import numpy as np
from scipy.special import chndtr, ncfdtr, nctdtr

from glmconsult.arrays import Floats

LARGEST = 1e8  # of a squared statistic; beyond it the distributions cannot be computed
HALVINGS, NONE = 32, (math.nan, math.nan)


def _ends(
    cdf: Callable[[Floats], Floats], near: float, least: float, confidence: float
) -> tuple[float, float]:
    """The noncentralities that put the statistic at each tail, by bisection. `cdf` falls as they rise."""
    shares, reach = np.array([1 + confidence, 1 - confidence]) / 2, 20 * (abs(near) + 5)
    low, high = np.full(2, max(least, near - reach)), np.full(2, near + reach)
    for _ in range(HALVINGS):
        found = cdf(middle := (low + high) / 2)
        # Far out in a tail, SciPy gives NaN.
        is_short = np.where(np.isnan(found), middle < near, found > shares)
        low, high = np.where(is_short, middle, low), np.where(is_short, high, middle)
    # A statistic far smaller than chance would make it has an interval that misses it.
    return (float(low[0]), float(low[1])) if high[1] >= near else NONE


def of_t(t: float, df: float, confidence: float) -> tuple[float, float]:
    if not t * t < LARGEST:
        return NONE
    return _ends(lambda shift: nctdtr(min(df, 1e9), shift, t), t, -math.inf, confidence)


def of_f(f: float, df: float, df_residual: float, confidence: float) -> tuple[float, float]:
    if not f * df < LARGEST:
        return NONE
    return _ends(lambda shift: ncfdtr(df, df_residual, shift, f), f * df, 0, confidence)


def of_chi_squared(statistic: float, df: float, confidence: float) -> tuple[float, float]:
    if not statistic < LARGEST:
        return NONE
    return _ends(lambda shift: chndtr(statistic, df, shift), statistic, 0, confidence)
