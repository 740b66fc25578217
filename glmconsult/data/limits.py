"""Sizes that are refused before the memory is taken. All sit well above real use."""

from glmconsult.errors import DataError

MAX_COLUMNS = 20_000
MAX_LEVELS = 2000
MAX_COEFFICIENTS = 4000
MAX_LINE_BYTES = 10_000_000
MAX_SPARSE_CELLS = 5_000_000  # of a sheet that is nearly all empty
MAX_EXPANSION = 50  # of a compressed file, once it is past ANY_EXPANSION_BYTES
ANY_EXPANSION_BYTES = 50_000_000


def check_width(columns: int, source: str) -> None:
    if columns > MAX_COLUMNS:
        raise DataError(
            f"{source} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}.",
            "Each row should be one case. Save only the columns that the analysis needs.",
        )


def check_expansion(packed: int, unpacked: int, source: str) -> None:
    if unpacked > max(ANY_EXPANSION_BYTES, MAX_EXPANSION * packed):
        raise DataError(
            f"{source} unpacks to over {ANY_EXPANSION_BYTES // 10**6} MB, "
            f"and more than {MAX_EXPANSION} times its size.",
            "That is past the limit. If it does hold a table, unpack it or save it as CSV first.",
        )
