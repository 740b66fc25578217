"""What a pdf estimates besides coefficients: its thresholds, or its shape."""

from collections.abc import Iterator

import numpy as np

from glmconsult.inference.base import Inference
from glmconsult.models.links import LOG
from glmconsult.report import Estimate


def thresholds(inference: Inference) -> Iterator[Estimate]:
    first = inference.model.coefficient_count
    for place in range(first, first + inference.model.pdf.thresholds):
        yield from inference.estimates(inference.parameter(place) - inference.raw[0], "number")


def shapes(inference: Inference) -> Iterator[tuple[Estimate, int | None]]:
    """Each estimate, and which of its two bounds it has run into, if any."""
    for place, shape in enumerate(inference.model.pdf.shapes, inference.model.coefficient_count):
        if inference.fit.params[place] >= shape.bounds[1]:
            yield Estimate(), 1
            continue
        (found,) = inference.estimates(inference.through(np.exp, inference.parameter(place)), "number", LOG)
        if not inference.fit.covariance[place, place]:
            # It was estimated after the coefficients, with no error that pooling could build on.
            found = Estimate(estimate=found.estimate)
        yield found, 0 if inference.fit.params[place] <= shape.bounds[0] else None
