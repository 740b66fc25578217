"""A table's own rows with new columns after them. Arrow's CSV writer would put quotes around every text."""

import re
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from glmconsult.arrays import pieces
from glmconsult.render.safe import spreadsheet_text
from glmconsult.threads import in_parallel

if TYPE_CHECKING:
    from glmconsult.data.table import Table

ROWS_AT_ONCE = 1 << 16


def _new_cells(values: np.ndarray, decimal: str) -> pa.Array:
    if values.dtype.kind in "OUT":
        coded = pa.array(values.tolist(), pa.string()).dictionary_encode()
        return pa.array(map(spreadsheet_text, coded.dictionary.to_pylist()), pa.string()).take(coded.indices)
    texts = pa.array(values, mask=~np.isfinite(values)).cast(pa.string())
    return texts if decimal == "." else pc.replace_substring(texts, ".", decimal)


def _quoted(cells: pa.Array, delimiter: str) -> pa.Array:
    marks = f'"\r\n{delimiter}'
    # Most columns need no quotes, and one look at all their bytes tells.
    content = cells.buffers()[2].to_pybytes()
    if not any(mark.encode() in content for mark in marks):
        return cells
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(cells, f"[{re.escape(marks)}]"), quoted, cells)


def _lines(columns: Iterable[pa.Array], delimiter: str) -> bytes:
    cells = (_quoted(column, delimiter).fill_null("") for column in columns)
    return "\n".join([*pc.binary_join_element_wise(*cells, delimiter).to_pylist(), ""]).encode()


def appended_csv(table: "Table", columns: Mapping[str, np.ndarray]) -> bytes:
    """In the table's own delimiter and decimal mark."""
    own, names = table.as_written(), [*table.header, *map(spreadsheet_text, columns)]

    def piece(rows: slice) -> bytes:
        old = (cells[rows].combine_chunks() for cells in own.columns)
        new = (_new_cells(values[rows], table.decimal) for values in columns.values())
        return _lines(chain(old, new), table.delimiter)

    header = _lines((pa.array([name]) for name in names), table.delimiter)
    return b"".join([header, *in_parallel(piece, pieces(table.row_count, ROWS_AT_ONCE))])
