"""The numbers of some rows, which can be cut into blocks or thinned."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from glmconsult.arrays import Bools, Floats, Ints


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
    group: Ints | None = None  # group or cluster; rows are sorted by it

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
            None if self.group is None else self.group[which],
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

    def thinned(self, limit: int) -> "Rows":
        """At most `limit` rows, spread at random, and the same ones on every run."""
        if len(self) <= limit:
            return self
        return self[np.sort(np.random.default_rng(0).choice(len(self), limit, replace=False, shuffle=False))]

    def group_starts(self) -> Ints:
        assert self.group is not None
        return np.flatnonzero(np.diff(self.group, prepend=-1))

    def varies_within_groups(self, name: str) -> bool:
        values = self.columns[name]
        return self.group is not None and bool(
            ((values[1:] != values[:-1]) & (np.diff(self.group) == 0)).any()
        )
