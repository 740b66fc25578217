"""A table that people laid out by hand or by spreadsheet: rows of text cells, not all of them data."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from glmconsult.arrays import Ints
from glmconsult.data.cleaning import totals
from glmconsult.data.cleaning.doubts import Doubt
from glmconsult.data.cleaning.header import Record, find_layout, is_value
from glmconsult.data.cleaning.rows import Tidier
from glmconsult.data.limits import check_width
from glmconsult.data.readers.blocks import Block, read_columns, rewritten
from glmconsult.data.readers.file_bytes import Content
from glmconsult.data.stops import as_missing, stop
from glmconsult.data.table import Table
from glmconsult.data.values.amounts import amount, form_of
from glmconsult.data.values.cells import Cells, Coded, as_numpy
from glmconsult.data.values.dates import are_compact_dates
from glmconsult.errors import DataError, WayOut
from glmconsult.names import loosely
from glmconsult.numerals import listed
from glmconsult.spec import Reading

HEAD_ROWS = 500
MANY_VALUES = 100
SUMMED_COLUMNS = 30  # how many are searched for totals


@dataclass(frozen=True)
class _Body:
    blocks: list[Block]
    has_extra_rows: bool
    notes: list[str]
    doubts: list[Doubt]


def _lines_of(blocks: Sequence[Block]) -> Ints:
    return np.concatenate([np.asarray(block.lines) for block in blocks])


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
        tidier, blocks = (
            Tidier(self._layout, len(self.names), self.separator, self.reading.literal),
            list[Block](),
        )
        for stretch in self._stretches(trusting):
            if isinstance(stretch, Block):
                blocks += [*rewritten(tidier.held_back(), len(self.names)), stretch]
            else:
                blocks += rewritten(tidier.rows(stretch), len(self.names))
        summaries, suspects = ([], []) if self.reading.literal else self._totals(blocks)
        if summaries:
            blocks = [kept for block in blocks if len((kept := block.without(np.array(summaries))).lines)]
        units = [line for line in self._layout.units if line < self._first_line]
        above = {"a title": self._layout.titles, "units or descriptions": units}
        doubts = [self._total_doubt(blocks, line, at) for line, at in suspects]
        left_out = {**above, **tidier.finish(), "totals": summaries}
        notes = [
            f"{self._lines_named(lines)} {'were' if len(lines) > 1 else 'was'} left out as {what}."
            for what, lines in left_out.items()
            if lines
        ]
        if tidier.margins:
            notes.append(
                f"{self._lines_named(tidier.margins)} had cells beside the table, which were left out."
            )
        if tidier.swallowing:
            notes.append(
                f"{self._lines_named(tidier.swallowing)} had lines in quotes, which were read as one cell."
            )
        return _Body(blocks, any(list(left_out.values())[1:]), notes, doubts)

    def _lines_named(self, lines: Sequence[int]) -> str:
        return f"{self.row_word.capitalize()}{'s' * (len(lines) > 1)} {listed(map(str, lines), 5)}"

    def _total_doubt(self, blocks: Sequence[Block], line: int, position: int) -> Doubt:
        rows = _lines_of(blocks) == line
        name, coded = self.names[position], read_columns(blocks, [position])[0].text()
        below = (coded.texts[code].strip() for code in coded.codes[rows.argmax() :][: totals.CHECKED])
        labels = list(dict.fromkeys(takewhile(totals.kind_of, below)))
        column = name if name.isidentifier() else "`" + name.replace("`", "``") + "`"
        if position in self._layout.numeric:
            ways = [
                WayOut("it is no case", [*as_missing(name, labels), "--where", f"{column} is not missing"])
            ]
        else:
            others = ", ".join(f'"{label}"' for label in labels)
            ways = [
                WayOut("it is no case", ["--where", f"{column} not in ({others})"]),
                WayOut("it is a case like the others", ["--literal"]),
            ]
        problem = (
            f"{self._lines_named([line])} is labelled {labels[0]!r}, but does not sum up the other rows."
        )
        return Doubt(rows, stop(problem, ways))

    @property
    def row_doubts(self) -> list[Doubt]:
        return self._body.doubts

    @property
    def has_extra_rows(self) -> bool:
        return self._body.has_extra_rows

    def _totals(self, blocks: Sequence[Block]) -> tuple[list[int], list[tuple[int, int]]]:
        """The lines that sum up others; and those that look so without proof, with the label's position."""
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
        if start < 2 or not (labels or self._may_end_with_summary(blocks[-1], positions)):
            return [], []
        # A label among many numbers would make them slow to read.
        slow = {at for _, at in labels.values()} & numeric if len(blocks) > 1 else ()
        proved, suspects = self._rows(blocks, [at for at in positions if at not in slow]).summaries(labels)
        lines = _lines_of(blocks)
        return lines[proved].tolist(), [(int(lines[row]), labels[row][1]) for row in suspects]

    def _may_end_with_summary(self, last: Block, positions: Sequence[int]) -> bool:
        """Totals need no label."""
        return len(last.lines) < totals.ENDING or self._rows([last], positions).stands_out(
            -1, slice(-totals.ENDING, -1)
        )

    def _rows(self, blocks: Sequence[Block], positions: Sequence[int]) -> totals.Rows:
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
        return totals.Rows(numbers, words, sum(len(block.lines) for block in blocks))

    def _is_measured(self, position: int) -> bool:
        """Whether a column starts with many different numbers, and so is not worth keeping as text."""
        start = {row.cells[position].strip() for row in self._sample if position < len(row.cells)}
        varied = len(start) > MANY_VALUES and any(map(form_of, start))
        return varied and bool(self.usual_decimal) and not are_compact_dates(self.names[position], start)

    def _read(self, positions: Sequence[int], as_text: bool = False) -> list[Cells]:
        measured = [] if as_text else list(filter(self._is_measured, positions))
        try:
            body = self._bodies.get(self.reading.literal) or self._find_body(trusting=True)
            cells = read_columns(body.blocks, positions, measured, self.decimal)
        except pa.ArrowInvalid:  # a row of another length
            body = self._find_body(trusting=False)
            cells = read_columns(body.blocks, positions, measured, self.decimal)
        self._bodies[self.reading.literal] = body
        return cells

    def _written(self) -> list[Coded]:
        return [cells.text() for cells in self._read(range(len(self.names)), as_text=True)]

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
        for row in self._head[:60]:
            may_be_names = (
                row.line < self._layout.first_line
                or self._layout.header_line is None
                or (self._layout.numeric and not any(map(is_value, row.filled)))
            )
            is_other = row.line != self._layout.header_line and row.line != self._head[-1].line
            if may_be_names and is_other and list(map(loosely, row.cells)).count(loosely(name)) == 1:
                return [
                    WayOut(
                        f"the column names are in {self.row_word} {row.line}",
                        ["--skip-rows", str(row.line - 1)],
                    )
                ]
        return []
