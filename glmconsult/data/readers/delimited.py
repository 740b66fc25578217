"""CSV and its relatives. Regular pieces go to Arrow as they are, and the others are tidied first."""

import codecs
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import accumulate, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from glmconsult.arrays import Ints
from glmconsult.data.cleaning.header import Record
from glmconsult.data.cleaning.rows import NOTE
from glmconsult.data.cleaning.totals import MEANS, SUMS
from glmconsult.data.limits import MAX_LINE_BYTES
from glmconsult.data.readers import dialect
from glmconsult.data.readers.blocks import Block
from glmconsult.data.readers.file_bytes import PIECE, Content, unknown_encoding
from glmconsult.data.readers.text_table import HEAD_ROWS, TextTable
from glmconsult.data.stops import stop
from glmconsult.errors import DataError, WayOut
from glmconsult.spec import Reading
from glmconsult.threads import in_parallel

TAIL_BYTES = 1 << 16
TAIL_BYTES_PER_COLUMN = 500
BLANK_LINE = re.compile(rb"\n(?=\r?\n)")


def _not_text(line: int, content: Content, source: str, tried: str | None) -> DataError:
    """Text in UTF-16 is half zeros, other text has none, and other files have some."""
    problem, start = f"Line {line} of {source} is not {tried or 'UTF-8'} text.", content[:200]
    if b"\0" not in start:
        ways = (
            {"cp1252": "it is Excel's CSV from Windows"}
            if not tried
            else {"latin-1": "it is Western European"}
        )
    elif start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or not any(start[1::2]):
        ways = {"utf-16": "it is Excel's Unicode text"}
    else:
        return DataError(
            f"{source} is not a kind of file that can be read.",
            "Give a CSV, Excel, ODS, Parquet, Feather, SPSS, Stata or SAS file.",
        )
    untried = [WayOut(label, ["--encoding", name]) for name, label in ways.items() if name != tried]
    return stop(problem, untried, "Otherwise name the encoding that it was saved in.")


def _as_utf8(content: Content, encoding: str | None, source: str) -> Content:
    try:
        return content if encoding in (None, "utf-8") else content[:].decode(encoding).encode()
    except LookupError:
        raise unknown_encoding(encoding) from None
    except UnicodeError as error:
        line = content[: getattr(error, "start", 0)].count(b"\n") + 1
        raise _not_text(line, content, source, encoding) from None


def _has(data: bytes, pattern: str) -> bool:
    """By Arrow's regular expressions, which run many times quicker than Python's, and on any core."""
    ends = pa.py_buffer(np.array([0, len(data)], np.int32))
    text = pa.Array.from_buffers(pa.string(), 1, [None, ends, pa.py_buffer(data)])
    text.validate(full=True)
    return bool(pc.match_substring_regex(text, pattern)[0].as_py())


class DelimitedTable(TextTable):
    row_word = "line"

    def __init__(self, source: str, stored: Content, content: Content, reading: Reading) -> None:
        self.source, self.reading = source, reading
        self._content = _as_utf8(content, reading.encoding, source)
        self._start = 3 * (self._content[:3] == codecs.BOM_UTF8)
        skipped = reading.skip_rows or 0
        lines = list(islice(self._lines(self._start, 1), skipped, skipped + HEAD_ROWS))
        if lines and lines[0].count("\0") > 1:
            raise _not_text(skipped + 1, content, source, reading.encoding)
        self.separator = dialect.find_delimiter(lines, reading.delimiter)
        super().__init__(source, stored, dialect.head_records(lines, self.separator, skipped + 1), reading)
        self.usual_decimal = reading.decimal or dialect.find_decimal(self._sample[:100], self.separator)
        self.decimal = self.usual_decimal or "."
        if self.separator != dialect.ONE_COLUMN:
            self.delimiter = self.separator
        if self.delimiter == ";":
            self._notes.append("Cells are separated by semicolons.")
        if self.decimal == ",":
            self._notes.append("Numbers were read with decimal commas.")

    def _line_end(self, start: int, size: int) -> int:
        """The last one within `size` bytes of the start of a line, or else the end of that line."""
        for low, high in ((max(0, size - TAIL_BYTES), size), (0, size), (0, MAX_LINE_BYTES)):
            if start + high >= len(self._content):
                return len(self._content)
            window = self._content[start + low : start + high]
            if cut := window.rfind(b"\n") + 1 or window.rfind(b"\r", 0, -1) + 1:
                return start + low + cut
        raise DataError(
            f"{self.title} has a line longer than the limit of {MAX_LINE_BYTES // 10**6} MB.",
            "Give a table with one line for each row.",
        )

    def _raw_lines(self, start: int) -> Iterator[bytes]:
        while start < len(self._content):
            yield from self._content[start : (start := self._line_end(start, TAIL_BYTES))].splitlines(True)

    def _lines(self, start: int, first_line: int) -> Iterator[str]:
        for line, raw in enumerate(self._raw_lines(start), first_line):
            try:
                yield raw.decode()
            except UnicodeError:
                raise _not_text(line, self._content, self.title, None) from None

    def _scan(self, span: slice) -> tuple[int, range | Ints | None, bool]:
        """How many lines a piece has, those of its rows unless one is untidy, and whether totals may lurk."""
        mark = f"\\x{ord(self.separator or ','):02x}"
        name = "".join(f"\\x{{{ord(char):x}}}" for char in self._layout.header[0])
        starts = rf"(?i:{NOTE.pattern})" + (rf'|{name} *"?{mark}' if name else "")
        data = b"\n" + self._content[span]  # so that patterns can find the start of the first row
        is_end, is_letter = (codes := np.frombuffer(data, np.uint8)) == ord("\n"), codes >= ord("A")
        count = int(np.count_nonzero(is_end)) - 1
        # With no quotes or words to look for, the search leaps from one line's start to the next.
        quotes = rf'|[\n{mark}](?: +"|"(?:[^"\n]|"")*\n)' * (b'"' in data)  # padded, or open
        lone_return = r"|\r[^\n]|\r$" * (b"\r" in data)
        has_words = bool((is_letter[2:] & is_letter[1:-1] & is_letter[:-2]).any())  # as long as "sum"
        # In a large file Average is a level, and to look at each such row would double the time.
        labels = SUMS + f"|{MEANS}" * self.is_small
        totals = rf'[\n{mark}" *](?i:{labels})(?:\b|[{mark}"\r\n])'
        # A row of separators, a note, or the names again.
        untidy = rf'\n(?:[{mark}" ]+[\r\n]|\x{{feff}}|[{mark}" ]*(?:{starts})){quotes}{lone_return}'
        try:
            if not _has(data, rf"\n\r?\n|{untidy}" + f"|{totals}" * has_words):
                return count, range(count), False
            if not _has(data, untidy):
                blank = np.searchsorted(
                    np.flatnonzero(is_end), [each.start() for each in BLANK_LINE.finditer(data)]
                )
                return count, np.delete(np.arange(count), blank), _has(data, totals)
        except pa.ArrowInvalid:
            pass  # the line that is not text is named when the piece is tidied
        return count + data.count(b"\r") - data.count(b"\r\n"), None, True

    def _stretches(self, trusting: bool) -> Iterator[Block | Iterable[Record]]:
        first_line, spans = self._first_line, []
        start = self._start + sum(map(len, islice(self._raw_lines(self._start), first_line - 1)))
        # The end is always tidied, since notes and totals gather there.
        tail = len(self._content) - max(TAIL_BYTES, TAIL_BYTES_PER_COLUMN * len(self.names))
        while trusting and self.separator != " " and tail - start > TAIL_BYTES:
            if (end := self._line_end(start, min(PIECE, tail - start))) > tail:
                break
            spans.append(slice(start, start := end))
        scans = [*in_parallel(self._scan, spans), (0, None, True)]
        firsts = list(accumulate((count for count, _, _ in scans), initial=first_line))
        regular = {line for line, (_, rows, _) in zip(firsts, scans, strict=False) if rows is not None}
        resume = first_line

        def records(start: int, line: int) -> Iterator[Record]:
            """Up to a regular piece that starts with a row, and not inside a quoted cell."""
            nonlocal resume
            resume = sys.maxsize
            for record in dialect.records(self._lines(start, line), str(self.separator), line):
                if record.line in regular:
                    resume = record.line
                    return
                yield record

        width = max([len(self.names), *(len(row.cells) for row in self._sample[:1])])
        for span, line, (_, rows, totals) in zip([*spans, slice(start, None)], firsts, scans, strict=False):
            if line >= resume and rows is None:
                yield records(span.start, line)
            elif line >= resume and rows is not None and len(rows):
                lines = range(line, line + len(rows)) if isinstance(rows, range) else rows + line
                spare = range(len(self.names), width)
                yield Block(self._content, span, str(self.separator), width, lines, spare, totals)
