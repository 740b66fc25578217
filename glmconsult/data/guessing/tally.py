"""The distinct numbers of a column, and how many rows hold each."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from glmconsult.arrays import Floats, Ints
from glmconsult.data.column import Column
from glmconsult.numerals import exact

FEW = 11  # the most steps that a rating scale has


class Tally:
    def __init__(self, values: Floats, counts: Ints) -> None:
        self.values, self.counts = values, counts
        self.rows = int(counts.sum())

    @classmethod
    def of(cls, column: Column) -> "Tally":
        if not column.is_typed and len(column.filled) < 1000:  # which saves sorting the rows
            texts = cls(column.read.values, np.array([column.counts[text] for text in column.filled]))
            return cls.pooled([texts])
        values, counts = np.unique(column.values, return_counts=True)
        known = np.searchsorted(values, np.nan)
        return cls(values[:known], counts[:known])

    @classmethod
    def pooled(cls, tallies: Sequence["Tally"]) -> "Tally":
        values, place = np.unique(np.concatenate([each.values for each in tallies]), return_inverse=True)
        return cls(values, np.bincount(place, np.concatenate([each.counts for each in tallies])).astype(int))

    @property
    def low(self) -> float:
        return float(self.values[0])

    @property
    def high(self) -> float:
        return float(self.values[-1])

    @property
    def median(self) -> float:
        return float(self.values[np.searchsorted(self.counts.cumsum(), self.rows / 2)])

    @cached_property
    def mean(self) -> float:
        return float(self.values @ self.counts / self.rows)

    @cached_property
    def sd(self) -> float:
        width = self.high - self.low  # which keeps the squares from overflowing
        return width * math.sqrt(((self.values - self.mean) / width) ** 2 @ self.counts / self.rows)

    @cached_property
    def skew(self) -> float:
        z = (self.values - self.mean) / self.sd
        return float(z * z * z @ self.counts / self.rows)

    @property
    def span(self) -> str:
        return f"whole numbers from {exact(self.low)} to {exact(self.high)}"

    @cached_property
    def is_whole(self) -> bool:
        return np.array_equal(self.values, np.rint(self.values))

    @property
    def is_serial(self) -> bool:
        return self.low in (0, 1) and self.high - self.low + 1 == len(self.values)

    @property
    def is_short(self) -> bool:
        """Whether a rating scale could hold it."""
        in_tens = self.high == 100 and self.low >= 0 and not np.any(self.values % 10)
        return (self.low >= -5 and self.high < FEW) or (in_tens and len(self.values) > 3)

    @property
    def is_filled(self) -> bool:
        """Whether nearly every step of its range is taken, by several rows."""
        steps = self.high - self.low + 1
        return self.rows >= 4 * steps and len(self.values) >= steps - steps // 6

    @property
    def is_balanced(self) -> bool:
        """As only a design makes it."""
        return bool(self.counts[0] > 1 and np.ptp(self.counts) <= self.counts.min() // 40)

    @property
    def trails_off(self) -> bool:
        """Counts start low, spread at least as a Poisson does, and have no ceiling to pile up against."""
        if self.low > 1 or self.values[1] - self.low > 2:
            return False
        is_spread = (
            self.sd >= math.sqrt(0.6 * (self.mean - self.low)) and self.mean < (self.low + self.high) / 2
        )
        below, top = self.counts[-2:]
        return bool(is_spread and top <= max(4, min(self.counts.max() / 4, 2 * below + 5)))
