"""Where the table starts: titles, the column names, and any row of units below them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from typing import NamedTuple

from glmconsult.data.cleaning.missing import is_mark
from glmconsult.data.values.amounts import CURRENCY, UNIT, form_of
from glmconsult.data.values.dates import is_date

SAMPLE = 200
UNIT_CELL = re.compile(rf"[(\[].*[)\]]|{UNIT}|{CURRENCY}|[shnN]|units?|count|score|points|percent")
RULE = re.compile(r":?[-=_]{3,}:?")
ROUGH_NUMBER = re.compile(r"[<>~]?\s*[-.,]?\d(?!/[a-z]|0\^)")  # but 1/s and 10^3/uL are units


class Record(NamedTuple):
    line: int  # where it starts
    cells: list[str]
    is_closed: bool = True  # false if a quote runs over a line end and is not closed as CSV requires

    @property
    def filled(self) -> list[str]:
        return [text for cell in self.cells if (text := cell.strip())]


@dataclass(frozen=True)
class Layout:
    header: list[str]
    header_line: int | None  # None where the file has no names
    titles: list[int]  # the lines left out above the names
    units: list[int]  # and below them
    numeric: frozenset[int]  # the positions of the columns that hold numbers or dates
    first_line: int  # of the data
    questions: Sequence[str] = ()  # the wording behind each name, in a survey's export


def is_value(text: str) -> bool:
    return bool(form_of(text)) or is_date(text)


class _Profile:
    """What the data rows look like, so that other rows can be told from them."""

    def __init__(self, rows: Sequence[Record]) -> None:
        widest = max(len(row.filled) for row in rows[len(rows) // 2 :])
        body = [row for row in rows if len(row.filled) >= min(2, widest)]
        columns = zip_longest(*(row.cells for row in body[max(1, len(body) // 4) :] or body), fillvalue="")
        self.seen = [
            Counter(text for cell in column if not is_mark(text := cell.strip())) for column in columns
        ]
        self.used = sum(map(bool, self.seen))
        self.numeric = frozenset(
            position
            for position, seen in enumerate(self.seen)
            if 2 * sum(map(is_value, list(seen)[:30])) > min(len(seen), 30)
        )

    def split(self, row: Record) -> tuple[list[str], list[bool]]:
        """A row's cells in the columns of numbers, and for each other cell whether its column repeats it."""
        cells = [
            (at, text)
            for at, cell in enumerate(row.cells[: len(self.seen)])
            if not is_mark(text := cell.strip())
        ]
        return (
            [text for at, text in cells if at in self.numeric],
            [text in self.seen[at] for at, text in cells if at not in self.numeric],
        )

    def is_wide(self, row: Record) -> bool:
        return 2 * len(row.filled) > self.used or (len(row.filled) > 1 and self.is_data(row))

    def is_data(self, row: Record) -> bool:
        numbers, repeats = self.split(row)
        votes = list(map(is_value, numbers)) or repeats
        return 2 * sum(votes) > len(votes) or (any(repeats) and any(votes))

    def is_units(self, row: Record) -> bool:
        if all(map(RULE.fullmatch, row.filled)):
            return True
        numbers, repeats = self.split(row)
        if not numbers or any(repeats) or any(map(ROUGH_NUMBER.match, numbers)):
            return False
        return len(numbers) > 1 or bool(UNIT_CELL.fullmatch(numbers[0])) or (not repeats and self.used > 1)

    def is_nameless(self, row: Record) -> bool:
        """Whether the first row is data, and not names such as 2022, 2023 or 1, 2, 3."""
        numbers, repeats = self.split(row)
        if not numbers or not all(map(is_value, numbers)) or (repeats and not any(repeats)):
            return False
        if not all(text.isdecimal() for text in numbers):
            return True
        whole = [int(text) for text in numbers]
        counting = all(high == low + 1 for low, high in pairwise(whole))
        if len(whole) > 1 and counting and (self._has_only_fractions(row) or row.cells[:2] == ["", "0"]):
            return False
        named = (counting and len(whole) > 2) or all(1800 < value < 2200 for value in whole)
        return any(repeats) or not named

    def _has_only_fractions(self, row: Record) -> bool:
        """Whether no column holds whole numbers below those of this row."""
        below = (self.seen[at] for at in self.numeric if "".join(row.cells[at : at + 1]).strip())
        return not any(text.isdecimal() for seen in below for text in seen)


def _header_index(rows: Sequence[Record], profile: _Profile) -> int:
    data = [profile.is_wide(row) and profile.is_data(row) for row in rows[:60]] + [True]
    start = next((index for index, pair in enumerate(pairwise(data)) if all(pair)), len(data) - 1)
    candidates = [index for index in range(start) if profile.is_wide(rows[index])]
    if not candidates:
        return min(start, len(rows) - 1)

    def merit(index: int) -> tuple[int, ...]:
        row = rows[index]
        gap_below = index + 1 < len(rows) and rows[index + 1].line > row.line + 1
        # A program that writes row names leaves the first name blank.
        filled = min(len(row.filled) + (not row.cells[0].strip()), profile.used)
        words = 2 * sum(map(is_value, row.filled)) < len(row.filled)
        return not profile.is_data(row), filled, words, not row.filled[0].startswith("#"), not gap_below

    # Below the names, a row of words can be data; only a title's place is above them.
    return max(candidates if profile.numeric else candidates[:3], key=merit)


def _names(header: Record, above: Record | None) -> list[str]:
    """Where a row of group names lies above, it fills in blank names and tells equal ones apart."""
    names = [cell.strip() for cell in header.cells]
    if not above or above.line + 1 != header.line or len(above.filled) < 2:
        return names
    uses, group, joined = Counter(names), "", []
    for name, upper in zip_longest(names, above.cells[: len(names)], fillvalue=""):
        group = upper.strip() or group
        joined.append(f"{group} {name}".strip() if name and uses[name] > 1 else name or upper.strip())
    return joined


def _question(cell: str) -> str:
    text = " ".join(cell.split())
    return text if " " in text and not UNIT_CELL.fullmatch(text) and not text.startswith("{") else ""


def find_layout(head: Sequence[Record], skip_rows: int | None) -> Layout | None:
    """The layout of the first rows, or None if they are blank. `skip_rows` settles where the names are."""
    rows = [row for row in head if row.filled][:SAMPLE]
    if not rows:
        return None
    profile = _Profile(rows)
    index = _header_index(rows, profile) if skip_rows is None and len(rows) > 1 else 0
    header, titles = rows[index], [row.line for row in rows[:index]]
    if skip_rows is None and len(rows) > 1 and profile.is_nameless(header):
        return Layout([""] * len(header.cells), None, titles, [], profile.numeric, header.line)
    below = rows[index + 1 :]
    units = next((count for count, row in enumerate(below[:4]) if not profile.is_units(row)), 0)
    names = _names(header, rows[index - 1] if index else None)
    first_line = below[units].line if below else header.line + 1 + "".join(header.cells).count("\n")
    questions = [_question(cell) for row in below[:units][:1] for cell in row.cells]
    left_out = [row.line for row in below[:units]]
    return Layout(names, header.line, titles, left_out, profile.numeric, first_line, questions)
