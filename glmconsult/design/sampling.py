"""How the rows were drawn: in clusters, within strata. Rows that are dropped leave the design as it is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from glmconsult.arrays import Bools, Ints
from glmconsult.data.column import Levels
from glmconsult.errors import DataError
from glmconsult.numerals import counted, when
from glmconsult.spec import Spec


@dataclass(frozen=True, eq=False)
class Clusters:
    name: str
    strata: Ints  # each cluster's stratum

    @property
    def count(self) -> int:
        return len(self.strata)

    @property
    def note(self) -> str:
        lonely = np.count_nonzero(np.bincount(self.strata) == 1) * (self.strata.max() > 0)
        return when(
            lonely,
            f"In {counted(lonely, 'stratum', 'strata')} there is only one sampling unit. Its variance is "
            "taken around the overall mean, which errs on the wide side.",
        )


def clusters_of(
    spec: Spec, units: Mapping[str, Levels], position: Ints
) -> tuple[Ints | None, Clusters | None]:
    """Each row's cluster or matched set, and the clusters."""
    if not spec.strata:
        if not (name := spec.cluster or spec.matched):
            return None, None
        codes, labels = crossed([units[name]], position)
        return codes, Clusters(name, np.zeros(len(labels), int)) if spec.cluster else None
    strata = units[spec.strata].codes
    own = units[spec.cluster].codes if spec.cluster else np.arange(len(strata))
    known = np.flatnonzero((strata >= 0) & (own >= 0))
    _, first, codes = np.unique(strata[known].astype(np.int64) * len(strata) + own[known], True, True)
    clusters = Clusters(spec.cluster or "row", np.unique(strata[known][first], return_inverse=True)[1])
    if clusters.count == clusters.strata.max() + 1:
        raise DataError(
            f"Every stratum of {spec.strata!r} has one sampling unit, so nothing varies within strata.",
            "--strata names the wider groups, and --cluster the units that were drawn within them.",
        )
    return codes[np.searchsorted(known, position)], clusters


def one_sided(sets: Ints, outcomes: Ints, kept: Bools) -> Bools:
    """The rows of the sets whose kept rows all have the same outcome."""
    some = np.zeros(sets.max() + 1, outcomes.dtype)
    some[sets[kept]] = outcomes[kept]
    return np.bincount(sets[kept & (outcomes != some[sets])], minlength=len(some))[sets] == 0


def crossed(columns: Sequence[Levels], position: Ints) -> tuple[Ints, list[str]]:
    """For the rows at `position`, the code of their combination of levels; and each combination's label."""
    codes = np.zeros(len(position), np.int64)
    for column in columns:
        _, first, codes = np.unique(codes * len(column.labels) + column.codes[position], True, True)
    labels = ([column.labels[code] for code in column.codes[position[first]].tolist()] for column in columns)
    return codes, list(map(":".join, zip(*labels, strict=True)))
