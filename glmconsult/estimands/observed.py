"""What was seen at each level of a factor, with no model in between and no imputed row."""

from typing import NamedTuple

import numpy as np

from glmconsult.arrays import Floats, Ints
from glmconsult.models.model import Model


class Observed(NamedTuple):
    """Counts are of rows times their frequency. Means and SDs carry any sampling weights too."""

    rows: Floats
    means: Floats  # (levels, outputs): shares, rates or plain means
    events: Floats  # (levels, outputs): the totals behind them
    sizes: Floats  # (levels, outputs): the rows, trials or exposure that those are out of
    sds: Floats


def observed(model: Model, name: str) -> Observed:
    factor, gaps = model.coding.factors[name], model.sample.gaps.get(name)
    count = len(factor.labels)
    return observed_by(model, factor.values if gaps is None else np.where(gaps, count, factor.values), count)


def observed_by(model: Model, codes: Ints, count: int) -> Observed:
    """Rows whose code is `count` are left out."""
    rows, outputs, codes = model.rows, len(model.outputs), np.asarray(codes, np.intp)
    y = model.sample.outcome.values if model.sample.formula.predicted.transform else rows.y
    size = rows.trials * np.exp(rows.offset) if model.spec.trials or model.spec.exposure else None
    weight = rows.weight if model.pdf.is_weighted else None
    frequency = None if model.spec.weights else weight

    def total(values: np.ndarray | None, by: Floats | None) -> Floats:
        weights = values if by is None else by if values is None else values * by
        return np.bincount(codes, weights, count)[:count].astype(float)

    def totals(by: Floats | None) -> Floats:
        """Events and sizes, as (2, levels, outputs)."""
        if model.pdf.categories:
            cells = np.bincount(codes * outputs + model.sample.outcome.values, by, (count + 1) * outputs)
            return np.array(np.broadcast_arrays(cells.reshape(-1, outputs)[:count], total(None, by)[:, None]))
        exposed = y > 0 if size is None else (y > 0) * size
        parts = {None: (y, size), "any": (y > 0, None), "amount": (y, exposed)}
        return np.transpose([[total(each, by) for each in parts[k.part]] for k in model.outputs], (1, 2, 0))

    weighted, n, weights = totals(weight), total(None, frequency), total(None, weight)
    squares = total((y - (total(y, weight) / weights).take(codes, mode="clip")) ** 2, weight)
    events, sizes = totals(frequency) if model.spec.weights else weighted
    return Observed(n, weighted[0] / weighted[1], events, sizes, np.sqrt(squares / weights * n / (n - 1)))
