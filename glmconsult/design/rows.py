"""The numbers of some rows, which can be cut into blocks or thinned."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from glmconsult.arrays import Bools, Floats, Ints, looked_up, pieces
from glmconsult.threads import in_parallel

Result = TypeVar("Result")
GLANCE = 1000  # rows


def constant(value: float, length: int) -> Floats:
    """A column that takes no memory."""
    return np.broadcast_to(np.float64(value), length)


@dataclass(frozen=True, eq=False)
class Rows:
    columns: Mapping[str, np.ndarray]  # each predictor's values or level codes
    y: np.ndarray  # for categories, 0 is the reference or the lowest
    weight: Floats  # frequency or sampling weight
    trials: Floats
    offset: Floats  # the log of the exposure
    position: Ints  # in the table
    groups: Mapping[str, Ints] = field(default_factory=dict)  # by group term; rows are sorted by the first
    cluster: Ints | None = None

    def __len__(self) -> int:
        return len(self.position)

    def __getitem__(self, which: slice | Ints | Bools) -> "Rows":
        return Rows(
            {name: values[which] for name, values in self.columns.items()},
            self.y[which],
            self.weight[which],
            self.trials[which],
            self.offset[which],
            self.position[which],
            {name: codes[which] for name, codes in self.groups.items()},
            None if self.cluster is None else self.cluster[which],
        )

    @property
    def size(self) -> Floats:
        """How much each row counts in an average: its weight times its trials or exposure."""
        if not any(each.strides[0] for each in (self.weight, self.trials, self.offset)):
            return self.weight  # all three are `constant`
        return self.weight * self.trials * np.exp(self.offset)

    def setting(self, values: Mapping[str, float | np.ndarray]) -> "Rows":
        """These rows with some predictors set to other values."""
        changed = {name: np.broadcast_to(value, len(self)) for name, value in values.items()}
        return replace(self, columns={**self.columns, **changed})

    def in_pieces(self, work: Callable[[slice], Result]) -> Iterator[Result]:
        """On all the cores, for work that needs no matrix."""
        return in_parallel(work, pieces(len(self)))

    @property
    def _varying(self) -> list[np.ndarray]:
        parts = (self.y, self.weight, self.trials, self.offset, *self.columns.values())
        return [each for each in parts if each.strides[0]]

    @cached_property
    def _shuffled(self) -> Ints:
        """An order that the rows' values alone decide. Rows that tie in it are interchangeable."""
        keys, low = np.zeros(len(self), np.uint64), np.uint64(2 ** len(self).bit_length() - 1)

        def scramble(cut: slice) -> None:
            key = keys[cut]
            for values in (each[cut] for each in self._varying):
                key += values.view(np.uint64) if values.dtype == float else values.astype(np.uint64)
                key ^= key >> np.uint64(32)
                key *= np.uint64(0x9E3779B97F4A7C15)
            # Sorting keys that carry their row in the low bits is several times as fast as argsort.
            key[:] = key & ~low | np.arange(cut.start, cut.stop, dtype=np.uint64)

        list(self.in_pieces(scramble))
        keys.sort()
        return np.bitwise_and(keys, low, out=keys).astype(np.min_scalar_type(low))

    def thinned(self, limit: int) -> "Rows":
        """At most `limit` rows, as if drawn at random, and the same ones in whatever order they come."""
        if len(self) <= limit:
            return self
        return self[np.sort(self._shuffled[np.linspace(0, len(self) - 1, limit).astype(int)]).astype(np.intp)]

    @cached_property
    def merged(self) -> "Rows":
        """For sums: rows that repeat as one with their total weight, where that leaves under half as many."""
        if len(self) < 2 * GLANCE or self.groups:
            return self
        plain = replace(self, weight=constant(1, len(self))) if self.weight.strides[0] else self
        for order in (plain._shuffled[:GLANCE], plain._shuffled):
            is_first = np.arange(len(order)) == 0
            for values in (looked_up(each, order) for each in plain._varying):
                is_first[1:] |= values[1:] != values[:-1]
            if is_first.mean() > 0.5:
                return self
        firsts = np.flatnonzero(is_first)
        return replace(self[order[firsts]], weight=np.add.reduceat(self.weight[order], firsts))

    @property
    def group(self) -> Ints:
        return next(iter(self.groups.values()))

    def group_starts(self) -> Ints:
        return np.flatnonzero(np.diff(self.group, prepend=-1))
