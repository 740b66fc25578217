"""Excel and OpenDocument spreadsheets."""

import io
import re
import zlib
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from itertools import islice, pairwise, product
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from glmconsult.data.cleaning.header import Record
from glmconsult.data.limits import MAX_WORKBOOK_EXPANSION, check_expansion
from glmconsult.data.readers.dialect import find_decimal
from glmconsult.data.readers.file_bytes import Content
from glmconsult.data.readers.sheet_size import check_excel_sheet, check_ods_sheets
from glmconsult.data.readers.text_table import HEAD_ROWS, TextTable
from glmconsult.data.values.cells import cell_text
from glmconsult.errors import DataError, UsageError, suggest
from glmconsult.names import column_named
from glmconsult.numerals import listed
from glmconsult.spec import Reading

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

ISO_DURATION = re.compile(r"(-?)PT(\d{1,6})H(\d\d?)M(\d\d?(?:\.\d+)?)S")
DAY_ZERO = datetime(1899, 12, 31)


def _named_sheet(names: list[str], wanted: str, source: str) -> str:
    numbered = {str(number): name for number, name in enumerate(names, 1)}
    if found := column_named(wanted, names) or numbered.get(wanted.strip()):
        return found
    raise UsageError(f"{source} has no sheet {wanted!r}.", suggest(wanted, names))


def _candidates(book: "CalamineWorkbook") -> list[str]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    return [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible] or book.sheet_names


def _open_sheet(
    content: Content, wanted: str | None, source: str
) -> tuple["CalamineSheet", list[Any], list[str]]:
    """The first sheet in view that holds a table and not just notes, its merged cells, and all the names."""
    from python_calamine import CalamineWorkbook, MergedCellsNotSupported

    archive = ZipFile(io.BytesIO(content[:])) if content[:2] == b"PK" else None
    if archive:
        unpacked = sum(part.file_size for part in archive.filelist)
        check_expansion(len(content), unpacked, MAX_WORKBOOK_EXPANSION, source)
        check_ods_sheets(archive, source)
    book, sheets = CalamineWorkbook.from_filelike(io.BytesIO(content[:])), []
    for name in _candidates(book) if wanted is None else [_named_sheet(book.sheet_names, wanted, source)]:
        if archive:
            check_excel_sheet(archive, name, source)
        try:
            merged = (sheet := book.get_sheet_by_name(name, load_merged_cells=True)).merged_cell_ranges or []
        except MergedCellsNotSupported:  # in ODS
            merged, sheet = [], book.get_sheet_by_name(name, load_merged_cells=False)
        sheets.append((sheet, merged, book.sheet_names))
        if sheet.width > 1 and sheet.height > 2:
            return sheets[-1]
    return max(sheets, key=lambda each: each[0].height)


def _overlong(cell: object) -> timedelta | None:
    """A duration, which from a day up comes as such, as text (ODS) or as a date in 1900 (Excel)."""
    if isinstance(cell, str) and (found := ISO_DURATION.fullmatch(cell)):
        length = timedelta(hours=int(found[2]), minutes=int(found[3]), seconds=float(found[4]))
        return -length if found[1] else length
    if isinstance(cell, datetime) and cell.year == 1900 and cell.month < 3:
        return cell - DAY_ZERO
    return cell if isinstance(cell, timedelta) else None


def _hours(cell: object) -> object:
    if isinstance(cell, date) and not isinstance(cell, datetime):
        cell = datetime.combine(cell, time())
    length = datetime.combine(DAY_ZERO, cell) - DAY_ZERO if isinstance(cell, time) else _overlong(cell)
    return cell if length is None else length / timedelta(hours=1)


class SheetTable(TextTable):
    def __init__(self, source: str, stored: Content, content: Content, reading: Reading) -> None:
        from python_calamine import CalamineError

        try:
            sheet, merged, names = _open_sheet(content, reading.sheet, source)
        except (CalamineError, BadZipFile, zlib.error, KeyError, ParseError, RuntimeError):
            raise DataError(
                f"{source} cannot be opened as an Excel or ODS workbook.",
                "If it is a zip archive, unpack it. If it has a password or is damaged, save a plain copy.",
            ) from None
        self._grid: list[list[Any]] = sheet.to_python()
        top, left = sheet.start or (0, 0)
        self._top = top + 1
        # A cell merged down several rows belongs to each of them.
        for (first, column), (last, _) in merged:
            if first >= top and 0 <= (at := column - left) < sheet.width:
                for above, row in pairwise(self._grid[first - top : last + 1 - top]):
                    row[at] = above[at]
        has_durations = self._durations_to_hours()
        # Real numbers are written with the decimal mark of those that were typed as text.
        typed = [
            Record(0, [cell if isinstance(cell, str) else "" for cell in row]) for row in self._grid[:100]
        ]
        self.decimal = self.usual_decimal = reading.decimal or find_decimal(typed, ",") or "."
        head = list(islice(self._from((reading.skip_rows or 0) + 1), HEAD_ROWS))
        super().__init__(source, stored, head, reading)
        self.delimiter = ";" if self.decimal == "," else ","
        if others := [repr(other) for other in names if other != sheet.name and reading.sheet is None]:
            self._notes.append(
                f"The sheet {sheet.name!r} was read; --sheet can choose {listed(others, last='or')}."
            )
        if has_durations:
            self._notes.append("Durations were read in hours.")

    def _durations_to_hours(self) -> bool:
        columns = enumerate(zip(*self._grid, strict=True))
        positions = [
            at
            for at, cells in columns
            if any(_overlong(cell) is not None for cell in set(cells) if not isinstance(cell, float))
        ]
        for row, at in product(self._grid, positions):
            row[at] = _hours(row[at])
        return bool(positions)

    def _text(self, cell: object) -> str:
        if isinstance(cell, float):
            return f"{cell:.15g}".replace(".", self.decimal)  # a spreadsheet's own precision
        return str(cell).upper() if isinstance(cell, bool) else cell_text(cell)

    def _from(self, first: int) -> Iterator[Record]:
        for line, row in enumerate(self._grid, self._top):
            if line >= first:
                yield Record(line, list(map(self._text, row)))

    def _stretches(self, trusting: bool) -> Iterator[Iterable[Record]]:
        yield self._from(self._first_line)
