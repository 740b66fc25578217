"""A column as the model uses it: the values in the rows that were kept, and its scale."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glmconsult.arrays import Floats, Ints, tallied
from glmconsult.data.column import Numbers
from glmconsult.spec import Scale

MOST_FAR = 5


def mean_and_sd(values: Floats, weight: Floats | None) -> tuple[float, float]:
    mean = float(np.average(values, weights=weight))
    if weight is None and (variance := values @ values / len(values) - mean * mean) > 1e-3 * mean * mean:
        return mean, math.sqrt(variance)  # quick, and exact enough unless the values lie far from zero
    return mean, math.sqrt(np.average((values - mean) ** 2, weights=weight))


def quantiles(values: Floats, weight: Floats | None, shares: Floats) -> Floats:
    """R's default ones, with each value repeated by its weight."""
    if weight is None:
        return np.quantile(values, shares)
    order = np.argsort(values)
    ends = weight[order].cumsum()
    rank, part = np.divmod(shares * (ends[-1] - 1), 1)
    below, above = (values[order][np.searchsorted(ends[:-1], rank + step, "right")] for step in (0, 1))
    return below + part * (above - below)


def far_out(values: Floats) -> Ints:
    """The few values that a wide gap parts from the rest, and that hold most of the variance."""
    apart, most = np.abs(values - np.median(values)), min(MOST_FAR, len(values) // 8)
    furthest = np.argpartition(-apart, range(most + 1))[: most + 1]
    sizes = apart[furthest]
    is_cut = (sizes[:-1] > 3 * sizes[1:]) & (sizes[1:] > 0) & (np.cumsum(sizes[:-1] ** 2) > apart @ apart / 2)
    return furthest[: np.flatnonzero(is_cut)[-1] + 1 if is_cut.any() else 0]


@dataclass(frozen=True, eq=False)
class Metric:
    name: str
    scale: Scale
    reason: str | None  # why the scale was guessed; None when it was declared
    values: Floats
    weight: Floats | None
    numbers: Numbers  # how the cells were read: a date's unit and origin

    @cached_property
    def moments(self) -> tuple[float, float]:
        return mean_and_sd(self.values, self.weight)

    @cached_property
    def range(self) -> tuple[float, float]:
        return float(self.values.min()), float(self.values.max())

    @cached_property
    def is_whole(self) -> bool:
        return all((np.rint(part) == part).all() for part in (self.values[:100], self.values))

    @property
    def is_constant(self) -> bool:
        low, high = self.range
        return high - low <= 1e-15 * abs(high)

    @cached_property
    def far_rows(self) -> Ints:
        (mean, sd), (low, high) = self.moments, self.range
        could_be = max(high - mean, mean - low) ** 2 > 0.05 * len(self.values) * sd**2
        return far_out(self.values) if could_be else np.empty(0, int)

    @cached_property
    def usual_moments(self) -> tuple[float, float]:
        """Without the far rows, beside which all the others would look alike."""
        if not len(self.far_rows):
            return self.moments
        weight = None if self.weight is None else np.delete(self.weight, self.far_rows)
        return mean_and_sd(np.delete(self.values, self.far_rows), weight)

    def covers(self, value: float) -> bool:
        return self.range[0] <= value <= self.range[1]


@dataclass(frozen=True, eq=False)
class Factor:
    name: str
    scale: Scale
    reason: str | None
    values: Ints  # positions in `labels`
    weight: Floats | None  # frequencies only, since it counts rows
    labels: tuple[str, ...]
    reference: int
    empty_levels: tuple[str, ...] = ()

    @cached_property
    def counts(self) -> Floats:
        if self.weight is None:
            return tallied(self.values, len(self.labels)).astype(float)
        return np.bincount(self.values, self.weight, len(self.labels)).astype(float)

    @cached_property
    def others(self) -> list[int]:
        """The levels that have a coefficient."""
        return [level for level in range(len(self.labels)) if level != self.reference]

    @property
    def is_constant(self) -> bool:
        return len(self.labels) < 2


Variable = Metric | Factor
