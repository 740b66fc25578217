"""Opens a table. What the bytes are decides the format, so that a pipe or a misnamed file works too."""

import os
import re
from typing import TYPE_CHECKING

from glmconsult.data.readers.arrow_tables import ArrowFileTable, FrameTable
from glmconsult.data.readers.delimited import DelimitedTable
from glmconsult.data.readers.file_bytes import Content, read_content, unzipped
from glmconsult.data.readers.statistical_files import StatisticalTable
from glmconsult.data.readers.workbook import SheetTable
from glmconsult.data.table import Table
from glmconsult.data.values.dates import ORDERS
from glmconsult.errors import UsageError
from glmconsult.spec import Reading, one_of

if TYPE_CHECKING:
    import pandas as pd

PLAIN = Reading()
# The options that make no sense for each format.
REFUSED = {
    "text": ("sheet",),
    "workbook": ("delimiter", "encoding"),
    **dict.fromkeys(("Parquet", "Feather"), ("delimiter", "skip_rows", "encoding", "sheet")),
    **dict.fromkeys(("SPSS", "Stata", "SAS", "SAS transport"), ("delimiter", "skip_rows", "sheet")),
}
STARTS = {
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "Parquet": rb"PAR1[\x00-\x08\x15\x16]",
    "Feather": rb"(ARROW1|FEA1)\x00",
    "SPSS": rb"\$FL[23]",
    "Stata": rb"<stata_dta>|[h-s][\x01\x02]\x01",
    "SAS": rb"\x00{12}\xc2\xea\x81\x60",
    "SAS transport": rb"HEADER RECORD\*{7}LIB",
}


def _format(content: Content) -> str:
    if content[:4] == content[-4:] == b"PAR1":
        return "Parquet"
    return next((kind for kind, start in STARTS.items() if re.match(start, content[:32])), "text")


def _check(reading: Reading) -> None:
    if reading.decimal is not None:
        one_of("--decimal", reading.decimal, (".", ","))
    if reading.date_order is not None:
        one_of("--date-order", reading.date_order, list(ORDERS))
    if reading.first_year is not None and not 1000 <= reading.first_year <= 2900:
        raise UsageError(f"--first-year cannot be {reading.first_year}.", "Give a year, such as 1930.")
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
    kind = _format(content)
    for option in REFUSED[kind]:
        if getattr(reading, option) is not None:
            flag = "--" + option.replace("_", "-")
            raise UsageError(f"{flag} does not apply to {name}, which is a {kind} file.", "Leave it out.")
    table: Table
    if kind == "text":
        table = DelimitedTable(name, stored, content, reading)
    elif kind == "workbook":
        table = SheetTable(name, stored, content, reading)
    elif kind in ("Parquet", "Feather"):
        table = ArrowFileTable(name, stored, content, reading, kind)
    else:
        table = StatisticalTable(name, stored, content, reading, kind)
    table.source = path
    return table


def frame_table(frame: "pd.DataFrame", reading: Reading = PLAIN) -> Table:
    _check(reading)
    return FrameTable(frame, reading)
