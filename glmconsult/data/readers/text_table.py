"""A table that people laid out by hand or by spreadsheet: rows of text cells, not all of them data."""

import csv
import io
from abc import abstractmethod
from array import array
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress

import numpy as np

from glmconsult.data.cleaning.header import find_layout
from glmconsult.data.cleaning.rows import Tidier
from glmconsult.data.cleaning.spelling import loosely
from glmconsult.data.cleaning.totals import find_totals, label_of, may_end_with_summary
from glmconsult.data.limits import check_width
from glmconsult.data.readers.csv_columns import Body
from glmconsult.data.readers.dialect import Record
from glmconsult.data.readers.file_bytes import Content
from glmconsult.data.table import Table
from glmconsult.data.values.amounts import form_of
from glmconsult.data.values.cells import Cells, Coded
from glmconsult.data.values.dates import are_compact_dates
from glmconsult.errors import DataError
from glmconsult.numerals import listed
from glmconsult.spec import Reading

HEAD_ROWS = 500
MANY_VALUES = 100
ENDING = 50  # the rows that the last one is compared with


class GridTable(Table):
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
        self._layout = layout
        self._head = head
        self._sample = [row for row in head if row.line >= layout.first_line]
        self._left_out: dict[str, list[int]] = {
            "a title": layout.titles,
            "units or descriptions": layout.units,
        }
        self._notes: list[str] = []
        super().__init__(source, layout.header[: self._width()], reading, stored)

    def _width(self) -> int:
        """Separators at the end of the names make no columns, unless some row fills them."""
        names = self._layout.header
        width = len(names)
        while width > 1 and not names[width - 1]:
            if any(row.cells[width - 1].strip() for row in self._sample if len(row.cells) >= width):
                break
            width -= 1
        return width

    @abstractmethod
    def _records(self) -> Iterable[Record]:
        """Every row from the first row of data on."""

    def _tidier(self) -> Tidier:
        return Tidier(self._layout, len(self.names), self.separator)

    @cached_property
    def _label_positions(self) -> list[int]:
        words = [position for position in range(1, len(self.names)) if position not in self._layout.numeric]
        return [0, *words[:2]]

    def _may_end_with_summary(self, rows: Sequence[Record]) -> bool:
        return may_end_with_summary(
            [row.cells for row in rows[-ENDING:]], self._layout.numeric, self._usual_decimal
        )

    def _rewritten(self, rows: Iterable[Record]) -> Body:
        text, lines = io.StringIO(newline=""), array("q")
        writer = csv.writer(text)
        for row in rows:
            lines.append(row.line)
            # Joining is several times quicker, where no cell needs quotes.
            line = ",".join(row.cells)
            if line.count(",") < len(row.cells) and '"' not in line and line.isprintable() and line:
                text.write(line + "\n")
            else:
                writer.writerow(row.cells)
        return Body(text.getvalue().encode(), slice(None), ",", len(self.names), lines, has_long_cells=True)

    @cached_property
    def _tidied(self) -> tuple[Body, list[int]]:
        """The rows of data written again as plain CSV, and which of them are totals."""
        tidier, labels = self._tidier(), {}
        ending: deque[Record] = deque(maxlen=ENDING)

        def watched(rows: Iterable[Record]) -> Iterator[Record]:
            for index, row in enumerate(rows):
                if label := label_of(row.cells, self._label_positions):
                    labels[index] = label
                ending.append(row)
                yield row

        body, totals = self._rewritten(watched(tidier.rows(self._records()))), []
        if labels or 1 < len(ending) < ENDING or self._may_end_with_summary(list(ending)):
            width = max([min(len(self.names), 100), *(position + 1 for _, position in labels.values())])
            columns = [cells.text() for cells in body.read(range(width))]
            totals = find_totals(columns, labels, self._layout.numeric, self._usual_decimal)
        self._left_out |= {**tidier.left_out, "totals": [body.lines[row] for row in totals]}
        return body, totals

    def _row_lines(self) -> Sequence[int]:
        body, totals = self._tidied
        return np.delete(body.lines, totals).tolist() if totals else body.lines

    @cached_property
    def _lines(self) -> Sequence[int]:
        return self._row_lines()

    def _measured(self, positions: Sequence[int]) -> list[int]:
        """The columns that start with many different numbers, and so are not worth keeping as text."""
        if self._usual_decimal is None:
            return []
        starts = {
            at: {row.cells[at].strip() for row in self._sample if at < len(row.cells)} for at in positions
        }
        varied = (at for at in positions if len(starts[at]) > MANY_VALUES and any(map(form_of, starts[at])))
        return [at for at in varied if not are_compact_dates(self.names[at], starts[at])]

    def _read(self, positions: Sequence[int]) -> list[Cells]:
        return self._cells(positions, self._measured(positions))

    def _written(self) -> list[Coded]:
        return [cells.text() for cells in self._cells(range(len(self.names)), ())]

    def _cells(self, positions: Sequence[int], measured: Sequence[int]) -> list[Cells]:
        body, totals = self._tidied
        if not totals:
            return body.read(positions, measured, self.decimal)
        columns = [cells.text() for cells in body.read(positions)]
        return [Cells.of_text(Coded(np.delete(column.codes, totals), column.texts)) for column in columns]

    @property
    def row_count(self) -> int:
        with self._lock:
            return len(self._lines)

    def line(self, row: int) -> int:
        with self._lock:
            return self._lines[row]

    @property
    def notes(self) -> Sequence[str]:
        notes = list(self._notes)
        if self.row_count and self._layout.header_line is None:
            notes.append(
                "The first row looks like data, so the columns are called 'column 1', 'column 2' and so on. "
                f"If it holds their names, add --skip-rows {self._layout.first_line - 1}."
            )
        for what, lines in compress(self._left_out.items(), self._left_out.values()):
            start = (
                f"{self.row_word.capitalize()}{'s' * (len(lines) > 1)} {listed(map(str, sorted(lines)), 5)}"
            )
            notes.append(f"{start} {'were' if len(lines) > 1 else 'was'} left out as {what}.")
        return notes

    def _header_hint(self, name: str) -> str:
        for row in self._head[:60]:
            if row.line != self._layout.header_line and loosely(name) in map(loosely, row.cells):
                return (
                    f" If the column names are in {self.row_word} {row.line}, add --skip-rows {row.line - 1}."
                )
        return ""
