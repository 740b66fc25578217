"""A look inside a workbook before it is opened: the library takes memory for every cell up to the last."""

import re
from collections.abc import Iterator
from functools import partial
from xml.etree import ElementTree
from zipfile import ZipFile

from glmconsult.data.limits import MAX_SPARSE_CELLS
from glmconsult.data.readers.file_bytes import PIECE
from glmconsult.errors import DataError

DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')
FILLED_CELL = re.compile(rb' r="([A-Z]+)(\d+)"[^<>]*(?<!/)><(?!/)')
ODS_ROW = re.compile(rb'<table:table-row\b(?:[^<>]*?rows-repeated="(\d{1,9})")?')
ODS_REPEAT = re.compile(rb'columns-repeated="(\d{1,9})"')
ODS_VALUE = b"office:value-type"
SPARSE = 20  # empty cells for each filled one


def _check(rows: int, columns: int, filled: int, far: str, source: str) -> None:
    if rows * columns > max(MAX_SPARSE_CELLS, SPARSE * filled):
        raise DataError(
            f"A sheet of {source} reaches as far as {far}, but is nearly all empty.",
            "Delete what lies that far from the table, or copy the table to a new workbook.",
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _parts(archive: ZipFile, sheet: str) -> Iterator[str]:
    def attributes(part: str) -> list[dict[str, str]]:
        return [each.attrib for each in ElementTree.fromstring(archive.read(part)).iter()]

    entries = (each for each in attributes("xl/workbook.xml") if each.get("name") == sheet)
    keys = [key for each in entries for key in each.values()]
    targets = [each["Target"] for each in attributes("xl/_rels/workbook.xml.rels") if each.get("Id") in keys]
    return (part for part in archive.namelist() for target in targets if part.endswith(target.lstrip("/")))


def check_excel_sheet(archive: ZipFile, sheet: str, source: str) -> None:
    for part in _parts(archive, sheet) if "xl/workbook.xml" in archive.namelist() else ():
        filled, lowest, widest = 0, (b"A", b"1"), (b"A", b"1")
        with archive.open(part) as file:
            stated = DIMENSION.search(file.read(2000))
            if stated and _column_number(stated[1]) * int(stated[2]) <= MAX_SPARSE_CELLS:
                return
            file.seek(0)
            for cells in map(FILLED_CELL.findall, iter(partial(file.read, PIECE), b"")):
                filled, lowest = filled + len(cells), cells[-1] if cells else lowest
                widest = max([widest, *cells], key=lambda cell: (len(cell[0]), cell[0]))
        far = " and ".join(dict.fromkeys(b"".join(cell).decode() for cell in (widest, lowest)))
        _check(int(lowest[1]), _column_number(widest[0]), filled, far, source)


def check_ods_sheets(archive: ZipFile, source: str) -> None:
    """An ODS file gives no places, only runs of equal rows and cells. All its sheets are opened at once."""
    for sheet in (
        archive.read("content.xml").split(b"<table:table ") if "content.xml" in archive.namelist() else ()
    ):
        row = lowest = widest = 0
        _, *parts = ODS_ROW.split(sheet)
        for repeats, cells in zip(parts[::2], parts[1::2], strict=True):
            row += int(repeats or 1)
            if before := cells.rpartition(ODS_VALUE)[0]:
                width = before.count(b"table-cell ") + sum(int(run) - 1 for run in ODS_REPEAT.findall(before))
                lowest, widest = row, max(widest, width)
        _check(lowest, widest, sheet.count(ODS_VALUE), f"row {lowest:,} and column {widest:,}", source)
