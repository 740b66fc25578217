"""A table as one request wants it read: under its --missing, --fill-down, --literal, --merge and --levels."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from glmconsult.arrays import Bools
from glmconsult.data.cleaning.doubts import Doubt
from glmconsult.data.column import Column
from glmconsult.data.derived import DerivedTable
from glmconsult.data.table import Table
from glmconsult.data.values.cells import Cells
from glmconsult.data.values.merge import merge_levels, with_merges
from glmconsult.errors import UsageError
from glmconsult.names import column_named
from glmconsult.spec import Spec

NAME_AND_TEXT = re.compile(r"([^\W\d][^=<>]*)=")  # but "9=Refused" and "<=5" are whole texts
Keeps = Callable[[Table], Bools]


class _Unquestioned(DerivedTable):
    def __init__(self, table: Table, spec: Spec) -> None:
        old = table.reading
        reading = replace(
            old,
            missing=(*old.missing, *(text for text in spec.missing if text not in old.missing)),
            fill_down=(*old.fill_down, *(name for name in spec.fill_down if name not in old.fill_down)),
            literal=old.literal or spec.literal,
        )
        super().__init__(table if reading == old else table.read_again(reading), {})
        self._spec = spec

    def _given(self, option: Mapping[str, Any], name: str) -> Any:
        """What an option says of a column, which may be one that is added to this table later."""
        names = self.names if name in self.names else [*self.names, name]
        return next((value for typed, value in option.items() if column_named(typed, names) == name), None)

    def as_requested(self, column: Column) -> Column:
        if listed := self._given(self._spec.levels, column.name):
            column = replace(column, listed=listed)
        merges = self._given(self._spec.merges, column.name)
        return with_merges(column, merges, self._given(self._spec.scales, column.name)) if merges else column

    def _column(self, name: str, cells: Cells) -> Column:
        return self.as_requested(replace(self._base.column(name), table=self))

    def settle(self, name: str, named: Sequence[str], as_numbers: bool, as_levels: bool) -> None:
        pass


class _Questioned(_Unquestioned):
    def __init__(self, table: Table, spec: Spec, keeps: Keeps | None) -> None:
        super().__init__(table, spec)
        self._keeps = keeps
        self._named = {
            (column_named(name, self.names), old)
            for name, merges in spec.merges.items()
            for olds in merges.values()
            for old in olds
        }

    def load(self, names: Iterable[str]) -> None:
        super().load(names)
        if self._columns:
            self._stop_at(doubt for doubt in self._base.row_doubts if doubt.level not in self._named)

    def _column(self, name: str, cells: Cells) -> Column:
        if self._keeps or self._given(self._spec.merges, name):
            return super()._column(name, cells)
        return self.as_requested(self._base.column(name))  # which may be parsed already

    def as_requested(self, column: Column) -> Column:
        column = super().as_requested(column)
        for old in column.recodes:
            if not column.rows_written(old):
                problem = f"--merge names {old!r}, which {column.name!r} does not hold."
                raise UsageError(problem, "Check the value.")
        if members := [old for olds in column.merges.values() for old in olds]:
            # This refuses an unknown one.
            merge_levels(column.ticks or column.levels(members, nominal=True), column.merges)
        return column

    @cached_property
    def _kept(self) -> Bools | None:
        return self._keeps(_Unquestioned(self._base, self._spec)) if self._keeps else None

    def _stop_at(self, doubts: Iterable[Doubt]) -> None:
        for doubt in doubts:
            if self._kept is None or self._kept[doubt.rows].any():
                raise doubt.error

    def settle(self, name: str, named: Sequence[str], as_numbers: bool, as_levels: bool) -> None:
        self._stop_at(self.column(name).doubts(named, as_numbers, as_levels))


def read_as(table: Table, spec: Spec, keeps: Keeps | None = None) -> Table:
    """`keeps` finds the rows that --where keeps, so that a doubt about any other is no reason to stop."""
    unmatched = (text for column, text in table.by_column(spec.missing) if not column)
    for name in (*spec.fill_down, *(found[1] for found in map(NAME_AND_TEXT.match, unmatched) if found)):
        table.find(name)
    return _Questioned(table.original, spec, keeps if spec.where else None)


def read_alike(table: Table, spec: Spec) -> Table:
    """New rows read as a request's own were, though they may lack some of its columns and values."""
    return _Unquestioned(table.original, spec)
