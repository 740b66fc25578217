"""A quantity is a function of the parameters. Its uncertainty travels with it, as a gradient or as draws."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from scipy.special import stdtr, stdtrit

from glmconsult.arrays import Floats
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


def finite(number: Any) -> float | None:
    return float(number) if number is not None and math.isfinite(number) else None


def critical(confidence: float, df: Any = math.inf) -> Any:
    """How many standard errors an interval reaches to each side."""
    return stdtrit(np.minimum(df, 1e15), (1 + confidence) / 2)


def two_sided_p(t: Any, df: Any) -> Any:
    return 2 * stdtr(np.minimum(df, 1e15), -np.abs(t))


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
