"""A table that people laid out by hand or by spreadsheet: rows of text cells, not all of them data."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from glmconsult.arrays import Floats
from glmconsult.data.cleaning import totals
from glmconsult.data.cleaning.header import Record, find_layout
from glmconsult.data.cleaning.rows import Tidier
from glmconsult.data.limits import check_width
from glmconsult.data.readers.blocks import Block, read_columns, rewritten
from glmconsult.data.readers.file_bytes import Content
from glmconsult.data.table import Table
from glmconsult.data.values.amounts import amount, form_of
from glmconsult.data.values.cells import Cells, Coded, as_numpy
from glmconsult.data.values.dates import are_compact_dates
from glmconsult.errors import DataError
from glmconsult.names import loosely
from glmconsult.numerals import listed
from glmconsult.spec import Reading

HEAD_ROWS = 500
MANY_VALUES = 100
SUMMED_COLUMNS = 30  # how many are searched for totals


@dataclass(frozen=True)
class _Body:
    blocks: list[Block]
    left_out: dict[str, list[int]]  # lines, by what they were taken for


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
        self._body: _Body | None = None
        # Separators at the end of the names make no columns, unless some row fills them.
        width = len(layout.header)
        rows = [layout.header, *(row.cells for row in self._sample)]
        while width > 1 and not any("".join(cells[width - 1 : width]).strip() for cells in rows):
            width -= 1
        super().__init__(source, layout.header[:width], reading, stored)

    @abstractmethod
    def _stretches(self, trusting: bool) -> Iterator[Block | Iterable[Record]]:
        """Every row from the first of the data on. If `trusting`, those that look regular come as blocks."""

    def _find_body(self, trusting: bool) -> _Body:
        tidier, blocks = Tidier(self._layout, len(self.names), self.separator), list[Block]()
        for stretch in self._stretches(trusting):
            if isinstance(stretch, Block):
                blocks += [*rewritten(tidier.held_back(), len(self.names)), stretch]
            else:
                blocks += rewritten(tidier.rows(stretch), len(self.names))
        if summaries := self._totals(blocks):
            blocks = [kept for block in blocks if len((kept := block.without(np.array(summaries))).lines)]
        above = {"a title": self._layout.titles, "units or descriptions": self._layout.units}
        return _Body(blocks, {**above, **tidier.finish(), "totals": summaries})

    def _totals(self, blocks: Sequence[Block]) -> list[int]:
        """The lines that sum up others."""
        numeric, everything = self._layout.numeric, range(len(self.names))
        label_positions = [0, *[at for at in everything[1:] if at not in numeric][:2]]
        labels, start = dict[int, totals.Label](), 0
        for block in blocks:
            for at, cells in block.columns(label_positions).items() if block.may_hold_totals else ():
                rows = pc.indices_nonzero(pc.match_substring_regex(cells, totals.LABELLED, ignore_case=True))
                for row, text in zip(as_numpy(rows).tolist(), cells.take(rows).to_pylist(), strict=True):
                    if kind := totals.kind_of(text):
                        labels.setdefault(start + row, (kind, at))
            start += len(block.lines)
        positions = sorted({*everything[:SUMMED_COLUMNS], *label_positions})
        if start < 2 or not (
            labels
            or start < totals.ENDING
            or totals.may_end_with_summary(*self._parsed(blocks[-1:], positions))
        ):
            return []
        # A label among many numbers would make them slow to read.
        slow = {at for _, at in labels.values()} & numeric if len(blocks) > 1 else ()
        found = totals.find_totals(
            *self._parsed(blocks, [at for at in positions if at not in slow]), labels, start
        )
        return np.concatenate([np.asarray(block.lines) for block in blocks])[found].tolist()

    def _parsed(
        self, blocks: Sequence[Block], positions: Sequence[int]
    ) -> tuple[list[Floats], dict[int, Coded]]:
        """The columns of numbers, and the others by their position."""
        numbers, words = [], {}
        read = read_columns(
            blocks, positions, self._layout.numeric if self.usual_decimal else (), self.decimal
        )
        for at, cells in zip(positions, read, strict=True):
            if at not in self._layout.numeric:
                words[at] = cells.text()
            elif cells.values is None:
                coded = cells.text()
                numbers.append(
                    np.array([amount(text.strip(), self.usual_decimal) for text in coded.texts])[coded.codes]
                )
            else:
                numbers.append(cells.values)
        return numbers, words

    def _is_measured(self, position: int) -> bool:
        """Whether a column starts with many different numbers, and so is not worth keeping as text."""
        start = {row.cells[position].strip() for row in self._sample if position < len(row.cells)}
        varied = len(start) > MANY_VALUES and any(map(form_of, start))
        return varied and bool(self.usual_decimal) and not are_compact_dates(self.names[position], start)

    def _read(self, positions: Sequence[int], as_text: bool = False) -> list[Cells]:
        measured = [] if as_text else list(filter(self._is_measured, positions))
        try:
            body = self._body or self._find_body(trusting=True)
            cells = read_columns(body.blocks, positions, measured, self.decimal)
        except pa.ArrowInvalid:  # a row of another length
            body = self._find_body(trusting=False)
            cells = read_columns(body.blocks, positions, measured, self.decimal)
        self._body = body
        return cells

    def _written(self) -> list[Coded]:
        return [cells.text() for cells in self._read(range(len(self.names)), as_text=True)]

    @property
    def _checked_body(self) -> _Body:
        with self._lock:
            while self._body is None:
                self._read([0])
            return self._body

    @property
    def row_count(self) -> int:
        return sum(len(block.lines) for block in self._checked_body.blocks)

    def line(self, row: int) -> int:
        for block in self._checked_body.blocks:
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
        for what, lines in self._checked_body.left_out.items():
            if lines:
                start = f"{self.row_word.capitalize()}{'s' * (len(lines) > 1)} {listed(map(str, lines), 5)}"
                notes.append(f"{start} {'were' if len(lines) > 1 else 'was'} left out as {what}.")
        return notes

    def _header_hint(self, name: str) -> str:
        for row in self._head[:60]:
            if row.line != self._layout.header_line and loosely(name) in map(loosely, row.cells):
                return (
                    f" If the column names are in {self.row_word} {row.line}, add --skip-rows {row.line - 1}."
                )
        return ""
