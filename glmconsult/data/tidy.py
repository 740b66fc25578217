"""The rows below the column names, without those that are not data."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from glmconsult.data.dialect import Record, check_quotes
from glmconsult.data.layout import Layout, is_value
from glmconsult.data.marks import is_mark
from glmconsult.errors import DataError
from glmconsult.numerals import counted

NOTE = re.compile(
    r"#\s|```|[*†‡©]|(sources?|(foot)?notes?) ?\d?:|(exported|generated) (on|by|at|from)\b", re.IGNORECASE
)


class Tidier:
    def __init__(self, layout: Layout, width: int, delimiter: str | None) -> None:
        self.layout = layout
        self.width = width
        self.delimiter = delimiter  # None for a sheet, whose cells cannot run together
        self.left_out: dict[str, list[int]] = defaultdict(list)  # lines, by what they were taken for

    def rows(self, records: Iterable[Record]) -> Iterator[Record]:
        """Each row of data, with exactly one cell for each column."""
        names = self.layout.header[: self.width]
        waiting: list[Record] = []  # footnotes, unless more data follows
        last_line = self.layout.first_line - 1
        for record in records:
            cells = record.cells
            if self.delimiter and not "".join(cells).isprintable():
                check_quotes(record, self.delimiter, len(self.layout.header))
            # Nearly every row is whole, and need not be looked at further.
            if len(cells) == self.width > 1 and cells[-1].strip() and cells != names and not waiting:
                last_line = record.line
                yield record
                continue
            if not record.filled:
                continue
            if [cell.strip() for cell in cells[: self.width]] == names:
                self.left_out["a repeat of the column names"].append(record.line)
            elif self._may_be_note(record, set_apart=bool(waiting) or record.line > last_line + 1):
                waiting.append(record)
            else:
                yield from self._between_data(waiting)
                waiting, last_line = [], record.line
                yield self._fitted(record)
        self.left_out["notes"] += [record.line for record in waiting]

    def _may_be_note(self, record: Record, set_apart: bool) -> bool:
        first, *rest = record.filled
        if NOTE.match(first) and not is_mark(first) and (len(rest) + 1 < self.width or self.width == 1):
            return not any(map(is_value, rest)) or len(record.cells) < self.width
        if rest or self.width == 1 or is_value(first) or is_mark(first) or not record.cells[0].strip():
            return False
        return set_apart or len(record.cells) == 1 or 0 in self.layout.numeric or len(first.split()) > 3

    def _between_data(self, records: list[Record]) -> Iterator[Record]:
        for record in records:
            if NOTE.match(record.filled[0]):
                self.left_out["notes"].append(record.line)
            else:
                yield self._fitted(record)

    def _fitted(self, record: Record) -> Record:
        cells, width = record.cells, self.width
        if len(cells) < width and self._lacks_only_words(record):
            return Record(record.line, cells + [""] * (width - len(cells)))
        if len(cells) >= width and not "".join(cells[width:]).strip():
            return Record(record.line, cells[:width])
        problem = f"Line {record.line} has {counted(len(cells), 'cell')}, but there are {width} columns."
        if len(cells) < width:
            raise DataError(
                problem, "Add a separator for each empty cell, so that it is clear which is missing."
            )
        raise DataError(
            problem,
            f"Put quotes around any cell that holds {self.delimiter!r}. If the separator or the row of "
            "names was mistaken, give --delimiter or --skip-rows.",
        )

    def _lacks_only_words(self, record: Record) -> bool:
        """People leave out the separators before empty remarks. A lost number could be from any column."""
        numeric = self.layout.numeric
        numbers = [record.cells[at].strip() if at < len(record.cells) else "lost" for at in numeric]
        return bool(numbers) and all(is_mark(text) or is_value(text) for text in numbers)
