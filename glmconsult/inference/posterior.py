"""Intervals from the draws of a posterior."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.fitting.fit import Sampled
from glmconsult.inference.base import Inference
from glmconsult.inference.uncertain import Uncertain
from glmconsult.models.links import IDENTITY, Link


@dataclass(frozen=True, eq=False)
class Posterior(Inference):
    fit: Sampled
    interval = "credible"

    def combination(self, weights: Floats) -> Uncertain:
        return Uncertain(weights @ self.fit.params, weights @ self.fit.draws.T)

    def through(self, function: Callable[[Any], Any], inputs: Uncertain) -> Uncertain:
        return Uncertain(function(inputs.value), function(inputs.spread))

    def logarithm(self, quantity: Uncertain) -> Uncertain:
        return replace(quantity, value=np.log(quantity.value), spread=np.log(quantity.spread))

    def carried(self, linearised: Uncertain, curvature: Callable[[Floats], Floats]) -> Uncertain:
        straight = linearised.value[..., None] + linearised.spread @ (self.fit.draws - self.fit.params).T
        return replace(linearised, spread=straight + curvature(self.fit.draws))

    def degrees_of_freedom(self, spread: Floats) -> Floats:
        return np.full(spread.shape[:-1], math.inf)

    def bounds(self, quantity: Uncertain, link: Link = IDENTITY) -> dict[str, Floats]:
        ordered = np.sort(quantity.spread)
        inside = math.floor(self.model.spec.confidence * ordered.shape[-1])
        first = (ordered[..., inside:] - ordered[..., :-inside]).argmin(axis=-1, keepdims=True)
        above = (ordered > 0).mean(axis=-1)
        return {
            "estimate": np.median(ordered, axis=-1),
            "se": ordered.std(axis=-1, ddof=1),
            "low": np.take_along_axis(ordered, first, -1)[..., 0],
            "high": np.take_along_axis(ordered, first + inside, -1)[..., 0],
            "probability_of_direction": np.maximum(above, 1 - above),
        }

    def describe_intervals(self) -> str:
        return f"Estimates are posterior medians, with {self.confidence} highest-density credible intervals"
