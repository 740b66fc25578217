"""A table that people laid out by hand or by spreadsheet: rows of text cells, not all of them data."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import pyarrow as pa

from glmconsult.data.cleaning.doubts import Doubt
from glmconsult.data.cleaning.header import Record, find_layout, is_value
from glmconsult.data.cleaning.rows import Tidier
from glmconsult.data.limits import check_width
from glmconsult.data.readers.blocks import Block, read_columns, rewritten
from glmconsult.data.readers.file_bytes import Content
from glmconsult.data.readers.summary_rows import SummarySearch
from glmconsult.data.table import Table
from glmconsult.data.values.amounts import form_of
from glmconsult.data.values.cells import Cells
from glmconsult.data.values.dates import are_compact_dates
from glmconsult.errors import DataError, WayOut
from glmconsult.names import loosely
from glmconsult.numerals import listed
from glmconsult.spec import Reading
from glmconsult.threads import in_parallel

HEAD_ROWS = 500
MANY_VALUES = 100


@dataclass(frozen=True)
class _Body:
    blocks: list[Block]
    has_extra_rows: bool
    notes: list[str]
    doubts: list[Doubt]


class TextTable(Table):
    separator: str | None = None  # what cuts a line into cells; a sheet has none

    def __init__(self, source: str, stored: Content, head: Sequence[Record], reading: Reading) -> None:
        check_width(max((len(row.cells) for row in head), default=0), source)
        layout = find_layout(head, reading.skip_rows)
        if layout is None:
            skipped = reading.skip_rows
            raise DataError(
                f"{source} has nothing after --skip-rows {skipped}." if skipped else f"{source} is empty.",
                "It needs a row of column names, then one row for each case.",
            )
        self._layout, self._head = layout, head
        self._sample = [row for row in head if row.line >= layout.first_line]
        self._notes: list[str] = []
        self._bodies: dict[bool, _Body] = {}  # as read under --literal, and without
        # Separators at the end of the names make no columns, unless some row fills them.
        width = len(layout.header)
        rows = [layout.header, *(row.cells for row in self._sample)]
        while width > 1 and not any("".join(cells[width - 1 : width]).strip() for cells in rows):
            width -= 1
        super().__init__(source, layout.header[:width], reading, stored)
        self.labels = {name: text for name, text in zip(self.names, layout.questions, strict=False) if text}

    def read_again(self, reading: Reading) -> Self:
        table = super().read_again(reading)
        if reading.literal != self.reading.literal:
            table._cells = {}
        return table

    @property
    def _first_line(self) -> int:
        return min([self._layout.first_line, *(self._layout.units if self.reading.literal else ())])

    @abstractmethod
    def _stretches(self, trusting: bool) -> Iterator[Block | Iterable[Record]]:
        """Every row from the first of the data on. If `trusting`, those that look regular come as blocks."""

    def _find_body(self, trusting: bool) -> _Body:
        width, literal = len(self.names), self.reading.literal
        tidier, blocks = Tidier(self._layout, width, self.separator, literal), list[Block]()
        for stretch in self._stretches(trusting):
            if isinstance(stretch, Block):
                blocks += [*rewritten(tidier.held_back(), width), stretch]
            else:
                blocks += rewritten(tidier.rows(stretch), width)
        search = SummarySearch(self.names, self._layout.numeric, self.usual_decimal, self.row_word)
        blocks, totals, doubts = (blocks, [], []) if literal else search.split(blocks)
        below = {
            "units or descriptions": [] if literal else self._layout.units,
            **tidier.finish(),
            "totals": totals,
        }
        notes = [
            f"{self._named(lines)} {'were' if len(lines) > 1 else 'was'} left out as {what}."
            for what, lines in {"a title": self._layout.titles, **below}.items()
            if lines
        ]
        notes += [f"{self._named(lines)} had {what}." for what, lines in tidier.remarks.items()]
        return _Body(blocks, any(below.values()), notes, doubts)

    def _named(self, lines: Sequence[int]) -> str:
        return f"{self.row_word.capitalize()}{'s' * (len(lines) > 1)} {listed(map(str, lines), 5)}"

    @property
    def row_doubts(self) -> list[Doubt]:
        return self._body.doubts

    @property
    def has_extra_rows(self) -> bool:
        return self._body.has_extra_rows

    def _is_measured(self, position: int) -> bool:
        """Whether a column starts with many different numbers, and so is not worth keeping as text."""
        start = {row.cells[position].strip() for row in self._sample if position < len(row.cells)}
        varied = len(start) > MANY_VALUES and any(map(form_of, start))
        return varied and bool(self.usual_decimal) and not are_compact_dates(self.names[position], start)

    def _read(self, positions: Sequence[int]) -> list[Cells]:
        measured = list(filter(self._is_measured, positions))
        try:
            body = self._bodies.get(self.reading.literal) or self._find_body(trusting=True)
            cells = read_columns(body.blocks, positions, measured, self.decimal)
        except pa.ArrowInvalid:  # a row of another length
            body = self._find_body(trusting=False)
            cells = read_columns(body.blocks, positions, measured, self.decimal)
        self._bodies[self.reading.literal] = body
        return cells

    def _written(self) -> list[pa.Array]:
        positions = range(len(self.names))
        parts = list(in_parallel(lambda block: block.columns(positions), self._body.blocks))
        return [pa.chunked_array([part[at] for part in parts], pa.string()).fill_null("") for at in positions]

    @property
    def _body(self) -> _Body:
        with self._lock:
            if self.reading.literal not in self._bodies:
                self._read([0])
            return self._bodies[self.reading.literal]

    @property
    def row_count(self) -> int:
        return sum(len(block.lines) for block in self._body.blocks)

    def line(self, row: int) -> int:
        for block in self._body.blocks:
            if row < len(block.lines):
                return int(block.lines[row])
            row -= len(block.lines)
        raise IndexError(row)

    @property
    def notes(self) -> Sequence[str]:
        notes = list(self._notes)
        if self.row_count and self._layout.header_line is None:
            notes.append(
                "The first row looks like data, so the columns are called 'column 1', 'column 2' and so on. "
                f"If it holds their names, add --skip-rows {self._layout.first_line - 1}."
            )
        return [*notes, *self._body.notes, *(doubt.error.problem for doubt in self.row_doubts)]

    def _ways_to_find(self, name: str) -> list[WayOut]:
        layout = self._layout
        for row in self._head[:-1][:60]:
            is_wordy = layout.numeric and not any(map(is_value, row.filled))
            may_be_names = row.line < layout.first_line or layout.header_line is None or is_wordy
            if (
                may_be_names
                and row.line != layout.header_line
                and list(map(loosely, row.cells)).count(loosely(name)) == 1
            ):
                label = f"the column names are in {self.row_word} {row.line}"
                return [WayOut(label, ["--skip-rows", str(row.line - 1)])]
        return []
