"""A table's own rows with new columns after them. Arrow's CSV writer would put quotes around every text."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, count
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from glmconsult.render.safe import spreadsheet_text

if TYPE_CHECKING:
    from glmconsult.data.table import Table

ROWS_AT_ONCE = 1 << 16


def _new_names(names: Iterable[str], header: Sequence[str]) -> Iterator[str]:
    taken = set(header)
    for name in map(spreadsheet_text, names):
        candidates = chain([name], (f"{name}_{number}" for number in count(2)))
        taken.add(free := next(candidate for candidate in candidates if candidate not in taken))
        yield free


def _new_cells(values: np.ndarray, decimal: str) -> pa.Array:
    if values.dtype.kind in "OUT":
        coded = pa.array(values.tolist(), pa.string()).dictionary_encode()
        return pa.array(map(spreadsheet_text, coded.dictionary.to_pylist()), pa.string()).take(coded.indices)
    texts = pa.array(values, mask=~np.isfinite(values)).cast(pa.string())
    return pc.replace_substring(texts, ".", decimal)


def _quoted(cells: pa.Array, delimiter: str) -> pa.Array:
    needed = pc.match_substring_regex(cells, f'["\r\n{re.escape(delimiter)}]')
    if not pc.any(needed).as_py():
        return cells
    return pc.if_else(
        needed, pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', ""), cells
    )


def _lines(columns: Iterable[pa.Array], delimiter: str) -> bytes:
    cells = (_quoted(column, delimiter).fill_null("") for column in columns)
    return "\n".join([*pc.binary_join_element_wise(*cells, delimiter).to_pylist(), ""]).encode()


def appended_csv(table: "Table", columns: Mapping[str, np.ndarray]) -> bytes:
    """In the table's own delimiter and decimal mark. A new column never takes the name of an old one."""
    own = list(table.as_written().values())
    names = [*table.header, *_new_names(columns, table.header)]
    pieces = [_lines((pa.array([name]) for name in names), table.delimiter)]
    for start in range(0, table.row_count, ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        old = (pa.array(cells[rows], pa.string()) for cells in own)
        new = (_new_cells(values[rows], table.decimal) for values in columns.values())
        pieces.append(_lines(chain(old, new), table.delimiter))
    return b"".join(pieces)
