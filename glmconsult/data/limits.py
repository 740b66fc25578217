"""Sizes that are refused before the memory is taken. All sit well above real use."""

from glmconsult.errors import DataError

MAX_COLUMNS = 20_000
MAX_LEVELS = 2000
MAX_COEFFICIENTS = 4000
MAX_LINE_BYTES = 10_000_000


def check_width(columns: int, source: str) -> None:
    if columns > MAX_COLUMNS:
        raise DataError(
            f"{source} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}.",
            "Each row should be one case. Save only the columns that the analysis needs.",
        )
