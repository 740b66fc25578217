"""Sizes that are refused before the memory is taken. All sit well above real use."""

from glmconsult.errors import DataError

MAX_COLUMNS = 20_000
MAX_LEVELS = 2000
MAX_COEFFICIENTS = 4000
MAX_LINE_BYTES = 10_000_000
MAX_SPARSE_CELLS = 5_000_000  # of a sheet that is nearly all empty
ANY_EXPANSION_BYTES = 50_000_000  # up to here a file may unpack to any multiple of its size
MAX_GZIP_EXPANSION = 50
MAX_WORKBOOK_EXPANSION = 200  # XML packs far better than CSV


def check_width(columns: int, source: str) -> None:
    if columns > MAX_COLUMNS:
        raise DataError(
            f"{source} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}.",
            "Each row should be one case. Save only the columns that the analysis needs.",
        )


def check_expansion(packed: int, unpacked: int, most: int, source: str) -> None:
    if unpacked > max(ANY_EXPANSION_BYTES, most * packed):
        raise DataError(
            f"{source} unpacks to over {ANY_EXPANSION_BYTES // 10**6} MB, "
            f"and more than {most} times its size.",
            "That is past the limit. If it does hold a table, unpack it or save it as CSV first.",
        )
