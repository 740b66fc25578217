"""Which rows of the table are kept, with an account of those that are dropped."""

import numpy as np

from glmconsult.arrays import Bools, Ints
from glmconsult.data.column import Levels
from glmconsult.design.scales import Typed
from glmconsult.errors import DataError
from glmconsult.numerals import listed, when
from glmconsult.report import MISSING, Dropped


class Sieve:
    """Counts each dropped row once, under the first reason that applies."""

    def __init__(self, rows: int) -> None:
        self.kept = np.ones(rows, bool)
        self.wanted = self.kept  # those that --where keeps
        self.incomplete = np.zeros(rows, bool)  # of those, the ones dropped for a missing value
        self.dropped: list[Dropped] = []

    def drop(self, unwanted: Bools, column: str | None, reason: str) -> None:
        if count := np.count_nonzero(unwanted & self.kept):
            in_all = int(np.count_nonzero(unwanted & self.wanted)) if column else None
            self.dropped.append(Dropped(column=column, reason=reason, rows=int(count), in_all=in_all))
            self.kept &= ~unwanted

    def drop_missing(self, missing: Bools, column: str) -> None:
        self.incomplete |= missing & self.kept
        self.drop(missing, column, MISSING)

    def positions(self) -> Ints:
        if not self.kept.any():
            causes = [
                f"{d.rows:,} {d.reason}" + (f" in {d.column!r}" if d.column else "") for d in self.dropped
            ]
            raise DataError(
                f"No row is left to fit: {listed(causes)}." if causes else "The table has no rows.",
                "Check the file and any --where, or leave out a column that is mostly empty.",
            )
        return np.flatnonzero(self.kept) if self.dropped else np.arange(len(self.kept), dtype=np.int32)

    def lost_levels(self, column: Typed) -> str:
        if not isinstance(levels := column.cells, Levels):
            return ""
        count = len(levels.labels) + 1
        before, after = (
            np.bincount(levels.codes[rows] + 1, None, count)[1:] for rows in (self.wanted, self.kept)
        )
        lost = [levels.labels[level] for level in np.flatnonzero((before > 0) & (after == 0))]
        said = f"Every row with {column.name} = {listed(lost, last='or')} lacks a value or has no weight"
        return when(
            lost, f"{said}, so the results say nothing about {'those levels' if lost[1:] else 'that level'}."
        )
