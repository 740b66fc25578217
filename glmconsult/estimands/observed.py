"""What was seen at each level of a factor, with no model in between."""

from typing import NamedTuple

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.models.model import Model
from glmconsult.models.pdfs.base import Categorical


class Observed(NamedTuple):
    """Counts are of rows times their frequency. Means and SDs carry any sampling weights too."""

    means: Floats  # (levels, outputs): shares, rates or plain means
    events: Floats  # (levels, outputs): the totals behind them
    sizes: Floats  # (levels, outputs): the rows, trials or exposure that those are out of
    sds: Floats


def observed(model: Model, name: str) -> Observed:
    rows, factor, outcome = model.rows, model.coding.factors[name], model.sample.outcome
    codes, count = np.asarray(factor.values, np.intp), len(factor.labels)
    y = outcome.values if model.sample.formula.predicted.transform else rows.y
    size = rows.trials * np.exp(rows.offset) if model.spec.trials or model.spec.exposure else None

    def totals(weight: Floats | None) -> tuple[Floats, Floats]:
        def total(values: np.ndarray | None) -> Floats:
            weights = values if weight is None else weight if values is None else values * weight
            return np.bincount(codes, weights, count).astype(float)

        if isinstance(model.pdf, Categorical):
            cells = np.bincount(
                codes * len(model.outputs) + outcome.values, weight, count * len(model.outputs)
            )
            return cells.reshape(count, -1).astype(float), total(None)[:, None]
        parts = {None: (y, size)} | (
            {"any": (y > 0, None), "amount": (y, y > 0)} if model.outputs[1:] else {}
        )
        found = np.array([[total(each) for each in parts[output.part]] for output in model.outputs])
        return found[:, 0].T, found[:, 1].T

    weighted = totals(rows.weight if model.pdf.is_weighted else None)
    events, sizes = totals(None) if model.spec.weights else weighted
    centers = np.bincount(codes, y * rows.weight, count) / (weights := np.bincount(codes, rows.weight, count))
    squares = np.bincount(codes, (y - centers[codes]) ** 2 * rows.weight, count)
    sds = np.sqrt(squares / weights * factor.counts / (factor.counts - 1))
    return Observed(weighted[0] / weighted[1], events, np.broadcast_to(sizes, events.shape), sds)
