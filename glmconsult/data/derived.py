"""A table made from another: with columns added, or with its rows repeated."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from glmconsult.data.column import Column, check_units
from glmconsult.data.table import Table
from glmconsult.data.values.cells import Cells, Coded
from glmconsult.data.values.merge import requested_levels
from glmconsult.errors import DataError, WayOut
from glmconsult.names import unused
from glmconsult.spec import Scale


class DerivedTable(Table):
    """Its places, and its doubts about a column, are those of the table that was read."""

    def __init__(
        self, base: Table, added: Mapping[str, Cells], notes: Sequence[str] = (), repeats: int = 1
    ) -> None:
        super().__init__(base.source, dict.fromkeys([*base.names, *added]), base.reading)
        self._base, self._added, self._notes, self._repeats = base, added, notes, repeats
        self.header[: len(base.header)] = base.header
        self.row_word, self.delimiter, self.decimal = base.row_word, base.delimiter, base.decimal
        self.stored_weight, self.labels, self._stored = base.stored_weight, base.labels, base._stored
        self._original, self.usual_decimal = base.original, base.usual_decimal

    def load(self, names: Iterable[str]) -> None:
        names = list(map(self.find, names))
        self._base.load([name for name in names if name not in self._added])
        super().load(names)

    def _read(self, positions: Sequence[int]) -> list[Cells]:
        names = (self.names[position] for position in positions)
        return [self._added.get(name) or self._base.column(name).cells for name in names]

    def _column(self, name: str, cells: Cells) -> Column:
        if name in self._added:
            column = Column(name, cells, replace(self.reading, missing=()), self.usual_decimal, table=self)
            # One that replaces a column was made from its merged values.
            return column if name in self._base.names else self.as_requested(column)
        column = self._base.column(name)
        if self._repeats == 1:
            return column
        return replace(column, cells=cells.take(np.arange(self.row_count) // self._repeats), table=self)

    def as_requested(self, column: Column) -> Column:
        return self._base.as_requested(column)

    def settle(self, name: str, named: Sequence[str], as_numbers: bool, as_levels: bool) -> None:
        if name not in self._added:
            self._base.settle(name, named, as_numbers, as_levels)

    @property
    def row_count(self) -> int:
        return self._base.row_count * self._repeats

    @property
    def notes(self) -> Sequence[str]:
        return [*self._base.notes, *self._notes]

    @property
    def is_small(self) -> bool:
        return self._base.is_small

    @property
    def has_extra_rows(self) -> bool:
        return self._base.has_extra_rows

    def _ways_to_find(self, name: str) -> list[WayOut]:
        return self._base._ways_to_find(name)

    def _written(self) -> list[pa.Array]:
        if self._repeats > 1:
            return [self.column(name).written.as_arrow() for name in self.names]
        return super()._written() if self._added else self._base._written()

    def line(self, row: int) -> int:
        return self._base.line(row // self._repeats)


def with_columns(table: Table, added: Mapping[str, Cells], notes: Sequence[str] = ()) -> Table:
    """A column with the name of an old one takes its place."""
    return DerivedTable(table, added, notes)


def _interleaved(name: str, columns: Sequence[Column]) -> Cells:
    """The cells of the first row, then those of the second, and so on."""
    kinds = {column.kind: column.name for column in columns if column.kind != "empty"}
    if len(kinds) > 1 and "dates" in kinds:
        raise DataError(
            f"--stack mixes the dates in {kinds['dates']!r} with others in {name!r}.", "Stack like with like."
        )
    if "words" not in kinds and not any(column.cells.order or column.merges for column in columns):
        check_units(columns)
        notes = [note for column in columns for note in column.number_notes]
        values = np.column_stack([column.values for column in columns]).ravel()
        return Cells.of_dates(values, notes) if "dates" in kinds else Cells.of_numbers(values, notes)
    levels = [
        requested_levels(column, nominal=column.kind == "words" or bool(column.cells.order))
        for column in columns
    ]
    labels = list(dict.fromkeys(label for each in levels for label in each.labels))
    codes = [np.array([*map(labels.index, each.labels), len(labels)])[each.codes] for each in levels]
    coded = Coded(np.column_stack(codes).ravel(), [*labels, ""])
    fullest = max(columns, key=lambda column: len(column.cells.order)).cells
    notes = [note for each in levels for note in each.notes]
    cells = replace(Cells.of_text(coded), order=fullest.order, declared=fullest.declared, notes=notes)
    # Value labels keep their codes, if the columns agree on them.
    pairs = {
        (column.number_of(label), label)
        for column, each in zip(columns, levels, strict=True)
        for label in each.labels
    }
    number = {label: value for value, label in sorted(pairs) if math.isfinite(value)}
    if not all(column.is_typed for column in columns) or len(set(number.values())) < len(pairs):
        return cells
    values = np.array([*map(number.get, labels), np.nan])[coded.codes]
    known = {label: code for column in columns for label, code in column.cells.codes.items()}
    return replace(cells, values=values, order=list(number), codes=known)


def stacked(table: Table, stacks: Mapping[str, Sequence[str]]) -> tuple[Table, str, str]:
    """Wide to long, with the names of two more columns: which column a value came from, and which row."""
    table.load(name for names in stacks.values() for name in names)
    added = {name: _interleaved(name, list(map(table.column, names))) for name, names in stacks.items()}
    occasions = list(map(table.find, next(iter(stacks.values()))))
    rows, places = np.divmod(np.arange(table.row_count * len(occasions)), len(occasions))
    occasion, row = (unused(name, (*table.names, *added)) for name in ("occasion", "row"))
    added[occasion] = replace(
        Cells.of_text(Coded(places, occasions)), order=occasions, declared=Scale.NOMINAL
    )
    added[row] = Cells.of_numbers(rows + 1.0)
    return DerivedTable(table, added, repeats=len(occasions)), occasion, row
