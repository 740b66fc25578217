"""The rows below the column names, without those that are not data."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from glmconsult.data.cleaning.header import Layout, Record, is_value
from glmconsult.data.cleaning.missing import is_mark
from glmconsult.data.cleaning.spelling import INVISIBLE
from glmconsult.errors import DataError
from glmconsult.numerals import counted

NOTE_WORDS = re.compile(
    r"(sources?|(foot)?notes?) ?\d?:|(exported|generated) (on|by|at|from)\b", re.IGNORECASE
)
NOTE = re.compile(rf"#\s|```|[*†‡©]|{NOTE_WORDS.pattern}", re.IGNORECASE)
AROUND_NAMES = INVISIBLE + '"'


class Tidier:
    def __init__(self, layout: Layout, width: int, delimiter: str | None, literal: bool) -> None:
        self.literal = literal
        self.layout = layout
        self.width = width
        self.delimiter = delimiter  # None for a sheet, whose cells cannot run together
        self.left_out: dict[str, list[int]] = defaultdict(list)  # lines, by what they were taken for
        self.waiting: list[Record] = []  # footnotes, unless more data follows
        self.remarks: dict[str, list[int]] = defaultdict(list)  # lines, by what they had

    def rows(self, records: Iterable[Record]) -> Iterator[Record]:
        """Each row of data, with exactly one cell for each column."""
        names = [name.strip(AROUND_NAMES) for name in self.layout.header[: self.width]]
        last_line = None
        for record in records:
            cells = record.cells
            if self.delimiter and not "".join(cells).isprintable():
                self._check_quotes(record, self.delimiter)
            if len(cells) > self.width:
                cells = (record := self._without_margin(record)).cells
            last_line = record.line - 1 if last_line is None else last_line
            set_apart = bool(self.waiting) or record.line > last_line + 1
            # Nearly every row is whole, and need not be looked at further.
            if len(cells) == self.width > 1 and cells[-1].strip() not in ("", names[-1]) and not set_apart:
                last_line = record.line
                yield record
            elif not record.filled:
                continue
            elif self.literal:
                padding = [""] * (self.width - len(cells)) * self._may_be_note(record, set_apart=True)
                yield self._fitted(Record(record.line, cells + padding))
            elif [cell.strip(AROUND_NAMES) for cell in cells[: self.width]] == names:
                self.left_out["a repeat of the column names"].append(record.line)
            elif self._may_be_note(record, set_apart):
                self.waiting.append(record)
            else:
                yield from self.held_back()
                last_line = record.line
                yield self._fitted(record)

    def held_back(self) -> Iterator[Record]:
        """The rows that were no footnotes after all, since more data follows."""
        waiting, self.waiting = self.waiting, []
        for record in waiting:
            if NOTE.match(record.filled[0]):
                self.left_out["notes"].append(record.line)
            else:
                yield self._fitted(record)

    def finish(self) -> dict[str, list[int]]:
        """The lines left out."""
        self.left_out["notes"] += [record.line for record in self.waiting]
        return self.left_out

    def _numbers(self, cells: Sequence[str]) -> list[str]:
        """What a row holds in the columns of numbers, besides missing marks."""
        texts = (cells[at].strip() for at in self.layout.numeric if at < len(cells))
        return [text for text in texts if not is_mark(text)]

    def _is_row(self, cells: Sequence[str]) -> bool:
        numbers = self._numbers(cells)
        return len(cells) == len(self.layout.header) and 2 * sum(map(is_value, numbers)) > len(numbers)

    def _check_quotes(self, record: Record, delimiter: str) -> None:
        """A stray quote swallows the rows after it, up to the next one."""
        for position, cell in enumerate(record.cells):
            first, *rest = (line.split(delimiter) for line in re.split(r"[\r\n]+", cell))
            if not rest:
                continue
            rest[-1] += record.cells[position + 1 :]
            # Two stray quotes make valid CSV, but then the cell's first line finishes its own row.
            are_rows = len(first) > 1 and all(map(self._is_row, [record.cells[:position] + first, *rest]))
            if are_rows or not record.is_closed:
                raise DataError(
                    f"A quote opens in cell {position + 1} of line {record.line} and swallows the next row.",
                    'Close it or remove it. Inside a quoted cell, write a quotation mark twice ("").',
                )
            if all(map(self._is_row, rest)) and self.width > 1:
                self.remarks["lines in quotes, which were read as one cell"].append(record.line)

    def _without_margin(self, record: Record) -> Record:
        """A note beside the table is in a column with no name. A number next to the last may be shifted."""
        beside = record.cells[self.width :]
        is_note = len(record.cells) <= len(self.layout.header) and not is_value(beside[0].strip())
        if not "".join(beside).strip() or (self.delimiter and not is_note):
            return record
        self.remarks["cells beside the table, which were left out"].append(record.line)
        return Record(record.line, record.cells[: self.width])

    def _may_be_note(self, record: Record, set_apart: bool) -> bool:
        first, *rest = record.filled
        cut_short = len(record.cells) < self.width
        if rest:
            wordy = not any(map(is_value, record.filled))
            if NOTE.match(first) and not is_mark(first) and cut_short:
                return True
            # A label may start with * or #, so a row of full width needs more to mark it as a note.
            credit = NOTE_WORDS.match(first) and len(record.filled) < self.width
            return wordy and bool(credit or (set_apart and self._numbers(record.cells)))
        if is_mark(first) or NOTE.match(first):
            return not is_mark(first)
        if self.width == 1 or is_value(first) or not record.cells[0].strip():
            return False
        return set_apart or cut_short or 0 in self.layout.numeric or len(first.split()) > 3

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
        numeric, cells = self.layout.numeric, record.cells
        return bool(numeric) and max(numeric) < len(cells) and all(map(is_value, self._numbers(cells)))
