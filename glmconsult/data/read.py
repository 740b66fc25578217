"""Opens a table. What the bytes are decides the format, so that a pipe or a misnamed file works too."""

import os
from typing import TYPE_CHECKING

from glmconsult.data.readers.arrow_tables import FrameTable, ParquetTable
from glmconsult.data.readers.delimited import DelimitedTable
from glmconsult.data.readers.file_bytes import Content, read_content, unzipped
from glmconsult.data.readers.statistical_files import LabelledTable
from glmconsult.data.readers.workbook import SheetTable
from glmconsult.data.table import Table
from glmconsult.data.values.dates import ORDERS
from glmconsult.errors import UsageError
from glmconsult.spec import Reading, one_of

if TYPE_CHECKING:
    import pandas as pd

PLAIN = Reading()
TEXT_OPTIONS = ("delimiter", "skip_rows", "encoding")
# The options that make no sense for each format.
REFUSED = {
    "text": ("sheet",),
    "workbook": ("delimiter", "encoding"),
    "Parquet": (*TEXT_OPTIONS, "sheet"),
    "SPSS": ("delimiter", "skip_rows", "sheet"),
    "Stata": ("delimiter", "skip_rows", "sheet"),
}


def _format(content: Content, source: str) -> str:
    start = content[:16]
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return "workbook"
    if start.startswith(b"PAR1") and (content[-4:] == b"PAR1" or source.lower().endswith(".parquet")):
        return "Parquet"
    if start.startswith((b"$FL2", b"$FL3")):
        return "SPSS"
    old_stata = start[1:3] in (b"\x01\x01", b"\x02\x01") and 104 <= start[0] <= 115
    return "Stata" if old_stata or start.startswith(b"<stata_dta>") else "text"


def _check(reading: Reading) -> None:
    if reading.decimal is not None:
        one_of("--decimal", reading.decimal, (".", ","))
    if reading.date_order is not None:
        one_of("--date-order", reading.date_order, list(ORDERS))
    if not 0 <= (reading.skip_rows or 0) < 10**12:
        raise UsageError(
            f"--skip-rows cannot be {reading.skip_rows}.", "Count the lines above the column names."
        )


def read_table(source: str | os.PathLike[str], reading: Reading = PLAIN) -> Table:
    """The table in a file, a pipe or, for "-", standard input. Its columns are parsed when first used."""
    _check(reading)
    path = os.fspath(source)
    name = "standard input" if path == "-" else path
    stored = read_content(path)
    content = unzipped(stored, name)
    kind = _format(content, name)
    for option in REFUSED[kind]:
        if getattr(reading, option) is not None:
            flag = "--" + option.replace("_", "-")
            raise UsageError(f"{flag} does not apply to {name}, which is a {kind} file.", "Leave it out.")
    table: Table
    if kind == "text":
        table = DelimitedTable(name, stored, content, reading)
    elif kind == "workbook":
        table = SheetTable(name, stored, content, reading)
    elif kind == "Parquet":
        table = ParquetTable(name, stored, content, reading)
    else:
        table = LabelledTable(name, stored, content, reading, kind)
    table.source = path
    return table


def frame_table(frame: "pd.DataFrame", reading: Reading = PLAIN) -> Table:
    _check(reading)
    return FrameTable(frame, reading)
