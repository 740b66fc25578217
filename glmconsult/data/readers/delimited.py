"""CSV and its relatives. A large regular file goes to Arrow as it is; any other is tidied first."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice

import pyarrow as pa

from glmconsult.data.cleaning.totals import label_of
from glmconsult.data.readers import dialect
from glmconsult.data.readers.csv_columns import Body
from glmconsult.data.readers.dialect import Record
from glmconsult.data.readers.file_bytes import Content, decoded
from glmconsult.data.readers.scan import plain_lines, untidy_pattern
from glmconsult.data.readers.text_table import ENDING, HEAD_ROWS, GridTable
from glmconsult.data.values.cells import Cells
from glmconsult.errors import DataError
from glmconsult.spec import Reading

TAIL_BYTES = 1 << 16
LINE_END = re.compile(rb"\r\n?|\n")


def _lines(texts: Iterable[str]) -> Iterator[str]:
    """Pieces of text as whole lines, whatever ends them."""
    rest = ""
    for text in texts:
        *whole, rest = io.StringIO(rest + text, newline="").readlines() or [""]
        yield from whole
    yield from filter(None, [rest])


class DelimitedTable(GridTable):
    row_word = "line"

    def __init__(self, source: str, stored: Content, content: Content, reading: Reading) -> None:
        self.source, self.reading, self._content = source, reading, content
        self._skipped = reading.skip_rows or 0
        lines = list(islice(self._text_lines(), self._skipped, self._skipped + HEAD_ROWS))
        if lines and lines[0].count("\0") > 1:
            raise DataError(
                f"{source} is not a text file, or not in the encoding that was assumed.",
                "Give a CSV, Excel, ODS, Parquet, SPSS or Stata file, or add --encoding utf-16-le.",
            )
        self.separator = self._find_separator(lines)
        head = list(dialect.records(lines, self.separator, self._skipped + 1))
        head = [row for row in head if row.line > 1 or not dialect.SEP_LINE.match(lines[0])]
        self._name_row_labels(head, lines)
        super().__init__(source, stored, head, reading)
        self._long = len(lines) == HEAD_ROWS
        self._verified = False
        self._usual_decimal = reading.decimal or dialect.find_decimal(self._sample[:100], self.separator)
        self.decimal = self._usual_decimal or "."
        if self.separator != dialect.ONE_COLUMN:
            self.delimiter = self.separator
        if self.delimiter == ";":
            self._notes.append("Cells are separated by semicolons.")
        if self.decimal == ",":
            self._notes.append("Numbers were read with decimal commas.")

    def _text_lines(self) -> Iterator[str]:
        return _lines(decoded(self._content, self.reading.encoding, self.title))

    def _find_separator(self, lines: Sequence[str]) -> str:
        if self.reading.delimiter:
            return dialect.delimiter_named(self.reading.delimiter)
        if lines and (stated := dialect.SEP_LINE.match(lines[0])):
            return dialect.delimiter_named(stated[1])
        return dialect.find_delimiter(lines) if any(map(str.strip, lines)) else ","

    def _name_row_labels(self, head: list[Record], lines: Sequence[str]) -> None:
        """R's write.table quotes a label at the start of each row, and gives that column no name."""
        longer = all(
            len(row.cells) == len(head[0].cells) + 1 and row.cells[-1] for row in head[1:] if row.cells
        )
        if len(head) > 2 and longer and all(line[0] in '"\r\n' for line in lines) and len(head[0].cells) > 1:
            head[0].cells.insert(0, "")

    def _records(self) -> Iterable[Record]:
        first = self._layout.first_line
        return dialect.records(islice(self._text_lines(), first - 1, None), str(self.separator), first)

    def _starts_plainly(self) -> bool:
        try:
            kept = list(self._tidier().rows(self._sample))
        except DataError:
            return False
        labels = (label_of(row.cells, self._label_positions) for row in kept)
        has_totals = any(label and "total" in label[0] for label in labels)
        return len(kept) == sum(bool(row.cells) for row in self._sample) and not has_totals

    def _footer(self, lines: Sequence[bytes]) -> tuple[int, list[int]] | None:
        """How many of the last lines follow the data, and which are notes. None if there may be totals."""
        tidier = self._tidier()
        texts = (line.decode(errors="replace") for line in lines)
        try:
            rows = list(tidier.rows(dialect.records(texts, self.delimiter, 1 - len(lines))))
        except DataError:
            return None
        if len(rows) < 2 or "\n" in "".join(rows[-1].cells) or self._may_end_with_summary(rows):
            return None
        # A label such as Average is a level, and no summary, if rows well above the end have it too.
        if label := label_of(rows[-1].cells, self._label_positions):
            cells = (row.cells[label[1] : label[1] + 1] for row in (*self._sample, *rows[:-ENDING]))
            if [rows[-1].cells[label[1]]] not in cells:
                return None
        left_out = [line for each in tidier.left_out.values() for line in each]
        plain = left_out == tidier.left_out["notes"] and all(line > rows[-1].line for line in left_out)
        return (-rows[-1].line, left_out) if plain else None

    @cached_property
    def _untouched(self) -> Body | None:
        """The file's own rows, if none needs tidying. Arrow checks their lengths as it reads."""
        if not (self._long and self._sample) or self.separator in (" ", dialect.ONE_COLUMN):
            return None
        content = self._content
        if self.reading.encoding:
            content = b"".join(text.encode() for text in decoded(content, self.reading.encoding, self.title))
        above = islice(LINE_END.finditer(content), self._layout.first_line - 1)
        start = max((each.end() for each in above), default=0)
        window = max(start, len(content) - max(TAIL_BYTES, 500 * len(self.names)))
        tail = content[window:].splitlines(keepends=True)[1:]
        if not self._starts_plainly() or not (footer := self._footer(tail)):
            return None
        below, notes = footer
        after = b"".join(tail[-below - 1 :])
        end = len(content) - len(after) + len(tail[-below - 1].rstrip(b"\r\n"))
        untidy = untidy_pattern(self.delimiter, self._layout.header[0])
        try:
            lines = plain_lines(content, slice(start, end), self._layout.first_line, untidy)
        except pa.ArrowInvalid:
            return None  # the line that is not text is named when the rows are tidied
        if lines is None:
            return None
        self._left_out["notes"] = [lines[-1] + below + line for line in notes]
        width = max(len(self.names), len(self._sample[0].cells))
        return Body(content, slice(start, end), self.delimiter, width, lines, range(len(self.names), width))

    def _cells(self, positions: Sequence[int], measured: Sequence[int]) -> list[Cells]:
        if self._untouched:
            try:
                cells = self._untouched.read(positions, measured, self.decimal)
                self._verified = True
                return cells
            except pa.ArrowInvalid:
                self._untouched = None  # a row of another length, or a cell of several lines
        return super()._cells(positions, measured)

    def _row_lines(self) -> Sequence[int]:
        if self._untouched and not self._verified:
            self._read([0])
        return self._untouched.lines if self._untouched else super()._row_lines()
