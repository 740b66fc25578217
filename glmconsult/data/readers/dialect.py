"""How a text file is cut into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, tee

from glmconsult.data.cleaning.header import Record
from glmconsult.data.limits import MAX_LINE_BYTES
from glmconsult.data.values.amounts import decimal_marks, form_of
from glmconsult.errors import UsageError

# A comma comes last, since it also turns up inside the numbers and names of the other kinds of file.
DELIMITERS = {"\t": "tab", ";": "semicolon", "|": "pipe", ",": "comma"}
ONE_COLUMN = "\x1f"
SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*$', re.IGNORECASE)

csv.field_size_limit(MAX_LINE_BYTES)


def _named(name: str) -> str:
    names = {word: mark for mark, word in DELIMITERS.items()} | {"\\t": "\t", "space": " "}
    mark = names.get(name.lower(), name)
    if len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0':
        raise UsageError(
            f"--delimiter cannot be {name!r}.", "Give one character, such as ';', or tab or space."
        )
    return mark


def records(lines: Iterable[str], delimiter: str, first_line: int = 1) -> Iterator[Record]:
    lines, again = tee(lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    read = 0
    try:
        for cells in reader:
            line, first = first_line + read, next(again)
            count, read = reader.line_num - read, reader.line_num
            yield Record(line, cells, count == 1 or _is_closed([first, *islice(again, count - 1)], delimiter))
    except csv.Error:  # a cell past the limit
        yield Record(first_line + read, next(csv.reader([next(again) + "\n"], delimiter=delimiter)), False)


def _is_closed(lines: Sequence[str], delimiter: str) -> bool:
    unpadded = (re.sub(rf'" +(?={re.escape(delimiter)}|\s*$)', '"', line) for line in lines)
    try:
        return bool(list(csv.reader(unpadded, delimiter=delimiter, skipinitialspace=True, strict=True)))
    except csv.Error:
        return False


def head_records(lines: Sequence[str], delimiter: str, first_line: int) -> list[Record]:
    head = [
        row for row in records(lines, delimiter, first_line) if row.line > 1 or not SEP_LINE.match(lines[0])
    ]
    # R's write.table quotes a label at the start of each row, and gives that column no name.
    longer = all(len(row.cells) == len(head[0].cells) + 1 and row.cells[-1] for row in head[1:] if row.cells)
    if len(head) > 2 and longer and all(line[0] in '"\r\n' for line in lines) and len(head[0].cells) > 1:
        head[0].cells.insert(0, "")
    return head


def find_delimiter(lines: Sequence[str], given: str | None) -> str:
    """Unless it is given or stated, the mark that cuts the most lines into the same number of cells."""
    if given:
        return _named(given)
    if lines and (stated := SEP_LINE.match(lines[0])):
        return _named(stated[1])
    if not (lines := [line for line in lines if line.strip()][:200]):
        return ","

    def agreeing(delimiter: str) -> int:
        widths = [len(record.cells) for record in records(lines, delimiter)]
        most = max(Counter(width for width in widths if width > 1).values(), default=0)
        return most if widths[0] > 1 or most >= max(2, 0.2 * len(widths)) else 0

    best = max(DELIMITERS, key=agreeing)
    numbers = [form_of(line.strip()) for line in islice(lines, 1, None) if best in line]
    if not agreeing(best) or (best not in lines[0] and all(numbers)):
        return ONE_COLUMN
    return best


def find_decimal(rows: Sequence[Record], delimiter: str) -> str | None:
    """The decimal mark that the file's columns of numbers prove, or else the one its delimiter implies."""
    proved = set()
    for position in range(max((len(row.cells) for row in rows), default=0)):
        cells = [text for row in rows if position < len(row.cells) and (text := row.cells[position].strip())]
        if (marks := decimal_marks(cells)) and 2 * sum(map(bool, map(form_of, cells))) > len(cells):
            proved.add(max(sorted(marks), key=marks.__getitem__))
    # Between commas, "1,2" may be a list of answers, which says nothing about a 1.234 elsewhere.
    if (
        delimiter == ","
        and proved == {","}
        and any(re.fullmatch(r"-?\d+\.\d{3}", cell) for row in rows for cell in row.cells)
    ):
        return None
    if len(proved) == 1:
        return proved.pop()
    return "." if delimiter == "," else None
