"""What every method of inference offers. Nothing past this layer asks which method it has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np

from glmconsult.arrays import Floats, Ints
from glmconsult.fitting.fit import Fit
from glmconsult.inference.uncertain import Uncertain, finite
from glmconsult.models.links import IDENTITY, WITHIN_ONE, Link
from glmconsult.models.model import Model
from glmconsult.report import COMPARISONS, Estimate, Form


@dataclass(frozen=True, eq=False)
class Inference(ABC):
    fit: Fit
    covariance: Floats
    se: str  # as in the report: "model", "robust", "cluster" or "posterior"
    # By the name of each column that the errors are clustered by, the code of each row.
    units: Mapping[str, Ints] = field(default_factory=dict, kw_only=True)
    interval: ClassVar[Literal["confidence", "credible"]]

    @property
    def model(self) -> Model:
        return self.fit.model

    @abstractmethod
    def combination(self, weights: Floats) -> Uncertain:
        """A weighted sum of the parameters."""

    @abstractmethod
    def through(self, function: Callable[[Any], Any], inputs: Uncertain) -> Uncertain:
        """A smooth function of a few quantities, which it takes along the first axis."""

    @abstractmethod
    def logarithm(self, quantity: Uncertain) -> Uncertain: ...

    @abstractmethod
    def carried(self, linearised: Uncertain, curvature: Callable[[Floats], Floats]) -> Uncertain:
        """From a value and its gradient. `curvature` gives what they miss at a stack of parameters."""

    @abstractmethod
    def bounds(self, quantity: Uncertain, link: Link = IDENTITY) -> dict[str, Floats]:
        """The fields of `Estimate` as arrays, NaN where the data give none. Wald intervals use `link`."""

    @abstractmethod
    def degrees_of_freedom(self, spread: Floats) -> Floats: ...

    @abstractmethod
    def describe_intervals(self) -> str:
        """A sentence for the methods paragraph, without its full stop."""

    def missing_information(self, quantity: Uncertain) -> Floats | None:
        """The fraction of it, where values were imputed."""
        return None

    def of_columns(self, weights: Floats) -> Uncertain:
        """The same weighted sum of each equation's coefficients: (..., width) to (..., equations)."""
        model = self.model
        spread_out = np.zeros((*weights.shape[:-1], model.pdf.equations, model.size))
        for equation, own in enumerate(model.equation_slices):
            spread_out[..., equation, own] = weights
        return self.combination(spread_out)

    def parameter(self, place: int) -> Uncertain:
        return self.combination(np.eye(1, self.model.size, place))

    def estimates(self, quantity: Uncertain, form: Form, link: Link = IDENTITY) -> list[Estimate]:
        """In the order of the flattened quantity. Only a comparison is tested against zero."""
        found = self.bounds(quantity, WITHIN_ONE if form == "points" else link)
        names = [name for name in found if form in COMPARISONS or name in ("estimate", "se", "low", "high")]
        columns = ([finite(number) for number in np.ravel(found[name]).tolist()] for name in names)
        return [
            Estimate(**dict(zip(names, row, strict=True)), form=form) for row in zip(*columns, strict=True)
        ]

    @cached_property
    def raw(self) -> Uncertain:
        """The coefficients in the user's units, as (columns, equations)."""
        return self.of_columns(self.model.coding.to_raw)

    @cached_property
    def coefficients(self) -> list[list[Estimate]]:
        """`raw`, with intervals."""
        found, equations = self.estimates(self.raw, "difference"), self.model.pdf.equations
        return [found[start : start + equations] for start in range(0, len(found), equations)]

    @property
    def confidence(self) -> str:
        return f"{100 * self.model.spec.confidence:g}%"
