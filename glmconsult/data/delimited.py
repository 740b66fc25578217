"""CSV and its relatives. A large regular file goes to Arrow as it is; any other is tidied first."""

import io
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from glmconsult.data import dialect
from glmconsult.data.arrow import flags
from glmconsult.data.body import Body
from glmconsult.data.cells import Cells
from glmconsult.data.content import Content, decoded
from glmconsult.data.dialect import Record
from glmconsult.data.grid import HEAD_ROWS, GridTable
from glmconsult.data.totals import SUMS, label_of
from glmconsult.errors import DataError
from glmconsult.spec import Reading

TAIL_BYTES = 1 << 16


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
        texts = decoded(self._content, self.reading.encoding, self.title)
        return _lines(chain([next(texts, "").removeprefix("\ufeff")], texts))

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

    def _is_tidy(self, rows: Sequence[Record]) -> bool:
        try:
            kept = list(self._tidier().rows(rows))
        except DataError:
            return False
        labels = (label_of(row.cells, self._label_positions) for row in kept)
        return len(kept) == len(rows) and not any(label and "total" in label[0] for label in labels)

    def _ends_plainly(self, tail: bytes) -> bool:
        rows = list(dialect.records(list(_lines([tail.decode(errors="replace")]))[1:], self.delimiter))
        if not rows or len(rows[-1].cells) < len(self.names) or not self._is_tidy(rows):
            return False
        above = [*self._sample, *rows[:-10]]
        label = label_of(rows[-1].cells, self._label_positions)
        if label and not any(label_of(row.cells, self._label_positions) == label for row in above):
            return False
        # Totals need not be labelled, but then they leave a cell empty that the others fill.
        gaps = [
            position for position, cell in enumerate(rows[-1].cells[: len(self.names)]) if not cell.strip()
        ]
        return all(any(not "".join(row.cells[at : at + 1]).strip() for row in above) for at in gaps)

    def _needs_tidying(self, text: bytes) -> bool:
        """Whether a line is blank or starts as a note, a total or a repeat of the names would."""
        mark = f"\\x{ord(self.delimiter):02x}"
        names = "".join(f"\\x{{{ord(char):x}}}" for char in self.header[0])
        repeat = rf'|{names}"?{mark}' if names else ""
        pattern = rf'\n[{mark}" ]*(?:[\r\n]|#\s|(?i:{SUMS})\b{repeat})'
        offsets = pa.py_buffer(np.array([0, len(text)], np.int32))
        piece = pa.Array.from_buffers(pa.string(), 1, [None, offsets, pa.py_buffer(text)])
        spaced_quote = b'"' in text and f'{self.delimiter} "'.encode() in text
        return spaced_quote or bool(flags(pc.match_substring_regex(piece, pattern))[0])

    @cached_property
    def _untouched(self) -> Body | None:
        """The file's own rows, if none needs tidying. Arrow checks their lengths as it reads."""
        if (
            not (self._long and self._sample)
            or self.separator in (" ", dialect.ONE_COLUMN)
            or not self._is_tidy(self._sample)
        ):
            return None
        content, first = self._content, self._layout.first_line
        if self.reading.encoding:
            content = b"".join(text.encode() for text in decoded(content, self.reading.encoding, self.title))
        start = sum(len(line.encode()) for line in islice(self._text_lines(), first - 1))
        start += len(BOM_UTF8) * (content[:3] == BOM_UTF8)
        window = content[max(start, len(content) - max(TAIL_BYTES, 100 * len(self.names))) :]
        tail = window.rstrip(b"\r\n")
        if not self._ends_plainly(tail):
            return None
        end = len(content) - len(window) + len(tail)
        at, lines, unfinished = 0, 1, b""
        for text in decoded(content, None, self.title):
            piece = text.encode()
            inside = piece[max(0, start - at) : max(0, end - at)]
            if self._needs_tidying(unfinished + inside):
                return None
            lines += int(np.count_nonzero(np.frombuffer(inside, np.uint8) == ord("\n")))
            at, unfinished = at + len(piece), inside[-200:]
        width = max(len(self.names), len(self._sample[0].cells))
        spare = range(len(self.names), width)
        return Body(content, slice(start, end), self.delimiter, width, range(first, first + lines), spare)

    def _read(self, positions: Sequence[int]) -> list[Cells]:
        if self._untouched:
            try:
                cells = self._untouched.read(positions, self._measured(positions), self.decimal)
                self._verified = True
                return cells
            except pa.ArrowInvalid:
                self._untouched = None  # a row of another length, or a cell of several lines
        return super()._read(positions)

    def _row_lines(self) -> Sequence[int]:
        if self._untouched and not self._verified:
            self._read([0])
        return self._untouched.lines if self._untouched else super()._row_lines()
