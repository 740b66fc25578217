"""How the rows were drawn: in clusters, within strata. Rows that are dropped leave the design as it is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glmconsult.arrays import Ints
from glmconsult.data.column import Levels


@dataclass(frozen=True, eq=False)
class Clusters:
    name: str
    strata: Ints  # each cluster's stratum

    @property
    def count(self) -> int:
        return len(self.strata)


def crossed(columns: Sequence[Levels], position: Ints) -> tuple[Ints, list[str]]:
    """For the rows at `position`, the code of their combination of levels; and each combination's label."""
    codes = np.zeros(len(position), np.int64)
    for column in columns:
        _, first, codes = np.unique(codes * len(column.labels) + column.codes[position], True, True)
    labels = ([column.labels[code] for code in column.codes[position[first]].tolist()] for column in columns)
    return codes, list(map(":".join, zip(*labels, strict=True)))
