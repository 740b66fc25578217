"""Excel and OpenDocument spreadsheets."""

import io
from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import islice
from typing import TYPE_CHECKING, Any

from glmconsult.data.cleaning.header import Record
from glmconsult.data.readers.dialect import find_decimal
from glmconsult.data.readers.file_bytes import Content
from glmconsult.data.readers.text_table import HEAD_ROWS, TextTable
from glmconsult.data.values.cells import cell_text
from glmconsult.errors import DataError, UsageError, suggest
from glmconsult.names import loosely
from glmconsult.numerals import listed
from glmconsult.spec import Reading

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook


def _named_sheet(names: list[str], wanted: str, source: str) -> str:
    numbered = {str(number): name for number, name in enumerate(names, 1)}
    found = (
        wanted
        if wanted in names
        else (numbered | {loosely(name): name for name in names}).get(loosely(wanted))
    )
    if found is None:
        raise UsageError(f"{source} has no sheet {wanted!r}.", suggest(wanted, names))
    return found


def _first_table(book: "CalamineWorkbook") -> str:
    """The first sheet in view that holds a table, and not just a few lines of notes."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    names = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible] or book.sheet_names
    if len(names) == 1:
        return names[0]
    sizes = {}
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.width > 1 and sheet.height > 2:
            return name
        sizes[name] = sheet.height
    return max(sizes, key=sizes.__getitem__)


def _open_sheet(book: "CalamineWorkbook", name: str) -> tuple["CalamineSheet", list[Any]]:
    """The sheet, and the corners of its merged cells."""
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # in ODS
        return book.get_sheet_by_name(name, load_merged_cells=False), []
    return sheet, sheet.merged_cell_ranges


class SheetTable(TextTable):
    def __init__(self, source: str, stored: Content, content: Content, reading: Reading) -> None:
        from python_calamine import CalamineError, CalamineWorkbook

        try:
            book = CalamineWorkbook.from_filelike(io.BytesIO(content[:]))
            names = book.sheet_names
            name = _first_table(book) if reading.sheet is None else _named_sheet(names, reading.sheet, source)
            sheet, merged = _open_sheet(book, name)
        except CalamineError:
            raise DataError(
                f"{source} cannot be opened as an Excel or ODS workbook.",
                "If it is a zip archive, unpack it. If it has a password or is damaged, save a plain copy.",
            ) from None
        self._rows: list[list[Any]] = sheet.to_python()
        self._top = sheet.start[0] + 1 if sheet.start else 1
        for (top, left), (bottom, _) in merged:
            self._fill_down(top + 1 - self._top, bottom + 1 - self._top, left - (sheet.start or (0, 0))[1])
        first = (reading.skip_rows or 0) + 1
        # Real numbers are written with the decimal mark of those that were typed as text.
        typed = [
            Record(0, [cell if isinstance(cell, str) else "" for cell in row]) for row in self._rows[:100]
        ]
        self.decimal = self.usual_decimal = reading.decimal or find_decimal(typed, ",") or "."
        super().__init__(source, stored, list(islice(self._from(first), HEAD_ROWS)), reading)
        self.delimiter = ";" if self.decimal == "," else ","
        if others := [repr(other) for other in names if other != name and reading.sheet is None]:
            self._notes.append(
                f"The sheet {name!r} was read; --sheet can choose {listed(others, last='or')}."
            )
        if any(isinstance(cell, timedelta) for row in self._rows[:HEAD_ROWS] for cell in row):
            self._notes.append("Durations were read in hours.")

    def _fill_down(self, top: int, bottom: int, position: int) -> None:
        """A label merged down several rows belongs to each of them. A number is not counted twice."""
        rows = self._rows[top : bottom + 1] if top >= 0 else []
        if rows and 0 <= position < len(rows[0]) and isinstance(rows[0][position], str):
            for row in rows[1:]:
                row[position] = rows[0][position]

    def _text(self, cell: object) -> str:
        if isinstance(cell, timedelta):
            cell = cell / timedelta(hours=1)
        if isinstance(cell, float):
            return f"{cell:.15g}".replace(".", self.decimal)  # a spreadsheet's own precision
        return str(cell).upper() if isinstance(cell, bool) else cell_text(cell)

    def _from(self, first: int) -> Iterator[Record]:
        for line, row in enumerate(self._rows, self._top):
            if line >= first:
                yield Record(line, list(map(self._text, row)))

    def _stretches(self, trusting: bool) -> Iterator[Iterable[Record]]:
        yield self._from(self._layout.first_line)
