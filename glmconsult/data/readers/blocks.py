"""Blocks of regular CSV rows, which Arrow turns into columns on all the cores."""

import csv
import io
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from glmconsult.arrays import Floats, Ints
from glmconsult.data.cleaning.header import Record
from glmconsult.data.cleaning.missing import is_mark
from glmconsult.data.readers.file_bytes import Content
from glmconsult.data.values.cells import Cells, Coded, as_numpy
from glmconsult.threads import in_parallel

PLAIN_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?$"
CELLS_PER_BLOCK = 200_000
Plain = tuple[Floats, dict[str, int]]  # plain numbers, and a count of the missing marks among them


@dataclass(frozen=True)
class Block:
    content: Content
    span: slice
    delimiter: str
    width: int
    lines: range | Ints  # the line of the file that each row came from
    spare: Sequence[int] = ()  # the positions after trailing separators, which must stay empty
    may_hold_totals: bool = True
    kept: Ints | None = None  # the rows that `lines` lists, if not all

    def without(self, lines: Ints) -> "Block":
        own = np.asarray(self.lines)
        kept = np.flatnonzero(~np.isin(own, lines))
        return self if len(kept) == len(own) else replace(self, lines=own[kept], kept=kept)

    def columns(
        self, positions: Sequence[int], as_floats: Collection[int] = (), decimal: str = "."
    ) -> dict[int, pa.Array]:
        """Raises ArrowInvalid where the rows are not regular after all."""
        types = {
            str(at): pa.float64() if at in as_floats else pa.string() for at in (*positions, *self.spare)
        }
        text = self.content[self.span]
        table = pyarrow.csv.read_csv(
            pa.py_buffer(text),
            pyarrow.csv.ReadOptions(
                column_names=list(map(str, range(self.width))), block_size=len(text) + 1, use_threads=False
            ),
            pyarrow.csv.ParseOptions(delimiter=self.delimiter, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(
                include_columns=list(types),
                column_types=types,
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
                decimal_point=decimal,
            ),
        )
        table = (table if self.kept is None else table.take(self.kept)).combine_chunks()
        spare = table.columns[len(positions) :]
        if len(table) != len(self.lines) or any(column.null_count < len(column) for column in spare):
            raise pa.ArrowInvalid("The rows are not the lines.")
        return {at: column.chunk(0) for at, column in zip(positions, table.columns, strict=False)}


def lines_of(blocks: Sequence[Block]) -> Ints:
    return np.concatenate([np.asarray(block.lines) for block in blocks])


def rewritten(rows: Iterable[Record], width: int) -> Iterator[Block]:
    rows = iter(rows)
    while some := list(islice(rows, CELLS_PER_BLOCK // width)):
        text = io.StringIO(newline="")
        csv.writer(text).writerows(row.cells for row in some)
        yield Block(text.getvalue().encode(), slice(None), ",", width, np.array([row.line for row in some]))


def _all_finite(floats: pa.DoubleArray) -> Plain | None:
    values = as_numpy(floats)
    return (values, {}) if np.count_nonzero(np.isfinite(values)) == len(floats) - floats.null_count else None


def _has_fractions(found: Plain | None) -> bool:
    return found is not None and bool(np.any(found[0][:100] % 1 > 0))


def _numbers(written: pa.StringArray, decimal: str) -> Plain | None:
    texts = written
    if decimal == ",":  # points are spoilt, so that 1.200 is not taken for a plain number
        texts = pc.replace_substring(pc.replace_substring(written, ".", "_"), ",", ".")
    with suppress(pa.ArrowInvalid):
        if found := _all_finite(texts.cast(pa.float64())):
            return found
    texts = pc.ascii_trim_whitespace(texts)
    is_number = pc.match_substring_regex(texts, PLAIN_NUMBER)
    others = pc.ascii_trim_whitespace(written.filter(pc.invert(is_number))).value_counts()
    marks = {entry["values"]: entry["counts"] for entry in others.to_pylist()}
    if not all(map(is_mark, marks)):
        return None
    values = np.full(len(texts), np.nan)
    values[as_numpy(pc.indices_nonzero(is_number))] = as_numpy(texts.filter(is_number).cast(pa.float64()))
    return values, marks


def _plain(written: pa.StringArray, decimal: str) -> Plain | None:
    """None where the spelling matters: whole numbers with a leading zero are codes."""
    found = _numbers(written, decimal)
    is_whole = found is not None and not _has_fractions(found)
    return None if is_whole and pc.any(pc.match_substring_regex(written, r"^0\d")).as_py() else found


def read_columns(
    blocks: Sequence[Block], positions: Sequence[int], measured: Collection[int] = (), decimal: str = "."
) -> list[Cells]:
    """The `measured` columns go straight to numbers if they can; the rest become codes."""
    numbers = {at: np.empty(sum(len(block.lines) for block in blocks)) for at in positions if at in measured}
    marks = {at: Counter[str]() for at in numbers}
    texts: dict[int, list[pa.DictionaryArray]] = {at: [] for at in positions if at not in numbers}
    # Arrow parses these itself, which is quicker. A column leaves when a block shows that it needs more.
    as_floats = set(numbers)

    def convert(block: Block) -> dict[int, Any]:
        try:
            columns = block.columns(positions, frozenset(as_floats), decimal)
        except pa.ArrowInvalid:
            as_floats.clear()
            columns = block.columns(positions)
        parts = {at: _all_finite(cells) for at, cells in columns.items() if cells.type == pa.float64()}
        if doubtful := [at for at, part in parts.items() if not _has_fractions(part)]:
            as_floats.difference_update(doubtful)
            columns |= block.columns(doubtful)
        for at, cells in columns.items():
            if cells.type == pa.string():
                parts[at] = cells.dictionary_encode() if at in texts else _plain(cells, decimal)
        return parts

    start = 0
    for block, parts in zip(blocks, in_parallel(convert, blocks), strict=True):
        for at, part in parts.items():
            if at in texts:
                texts[at].append(part)
            elif part and at in numbers:
                numbers[at][start : start + len(block.lines)] = part[0]
                marks[at].update(part[1])
            else:
                numbers.pop(at, None)
        start += len(block.lines)
    again = [at for at in marks if at not in numbers]
    cells = dict(zip(again, read_columns(blocks, again), strict=True)) if again else {}
    for at, values in numbers.items():
        cells[at] = Cells(text=partial(_text, blocks, at), values=values, marks=marks[at])
    for at in list(texts):
        cells[at] = Cells.of_text(Coded.of_arrow(texts.pop(at)))
        pa.default_memory_pool().release_unused()
    return [cells[at] for at in positions]


def _text(blocks: Sequence[Block], position: int) -> Coded:
    return read_columns(blocks, [position])[0].text()
