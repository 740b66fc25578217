"""Rows of plain delimited text, read into columns by Arrow a piece at a time."""

from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from glmconsult.arrays import Floats
from glmconsult.data.cleaning.missing import is_mark
from glmconsult.data.readers.arrow_arrays import as_numpy, coded, flags
from glmconsult.data.readers.file_bytes import Content, release, whole_lines
from glmconsult.data.values.cells import Cells, Coded
from glmconsult.threads import in_parallel

PLAIN_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?$"


class Plain(NamedTuple):
    """Part of a column that holds only plain numbers and missing marks."""

    values: Floats
    marks: dict[str, int]


def _fractions(floats: pa.DoubleArray) -> Plain | None:
    """None where the spelling matters: "inf" is no number, and whole numbers may be codes."""
    values = as_numpy(floats, np.float64)
    is_finite = np.count_nonzero(np.isfinite(values)) == len(floats) - floats.null_count
    return Plain(values, {}) if is_finite and _has_fractions(values) else None


def _has_fractions(values: Floats) -> bool:
    return bool(np.any(values[:100] % 1 > 0))


def _plain(written: pa.StringArray, decimal: str) -> Plain | None:
    found = _numbers(written, written if decimal == "." else _marks_swapped(written))
    # Whole numbers with a leading zero are codes.
    is_whole = found is not None and not _has_fractions(found.values)
    return None if is_whole and flags(pc.match_substring_regex(written, r"^0\d")).any() else found


def _numbers(written: pa.StringArray, texts: pa.StringArray) -> Plain | None:
    with suppress(pa.ArrowInvalid):
        values = as_numpy(texts.cast(pa.float64()), np.float64)
        if np.count_nonzero(np.isfinite(values)) == len(texts) - texts.null_count:
            return Plain(values, {})
    texts = pc.ascii_trim_whitespace(texts)
    is_number = pc.match_substring_regex(texts, PLAIN_NUMBER)
    others = pc.ascii_trim_whitespace(written.filter(pc.invert(is_number))).value_counts()
    marks = {entry["values"]: entry["counts"] for entry in others.to_pylist()}
    if not all(map(is_mark, marks)):
        return None
    values = np.full(len(texts), np.nan)
    rows = as_numpy(pc.indices_nonzero(is_number), np.int64)
    values[rows] = as_numpy(texts.filter(is_number).cast(pa.float64()), np.float64)
    return Plain(values, marks)


def _marks_swapped(texts: pa.StringArray) -> pa.StringArray:
    """Decimal commas as points, and points as commas, so that 1.200 is not taken for a plain number."""
    valid, offsets, data = texts.buffers()
    swapped = pa.py_buffer(data.to_pybytes().translate(bytes.maketrans(b",.", b".,")))
    return pa.Array.from_buffers(pa.string(), len(texts), [valid, offsets, swapped], offset=texts.offset)


@dataclass(frozen=True)
class Body:
    content: Content
    span: slice
    delimiter: str
    width: int
    lines: Sequence[int]  # the line of the file that each row came from
    spare: Sequence[int] = ()  # the positions after trailing separators, which must stay empty
    has_long_cells: bool = False  # a quoted cell may hold line ends, so the text cannot be cut at one

    def _columns(
        self, piece: slice, positions: Sequence[int], as_floats: Collection[int] = ()
    ) -> dict[int, pa.Array]:
        wanted = [str(position) for position in (*positions, *self.spare)]
        table = pyarrow.csv.read_csv(
            pa.py_buffer(self.content)[piece],
            pyarrow.csv.ReadOptions(
                column_names=[str(position) for position in range(self.width)],
                block_size=min(piece.stop - piece.start + 1, 1 << 30),
                use_threads=False,
            ),
            pyarrow.csv.ParseOptions(delimiter=self.delimiter, newlines_in_values=self.has_long_cells),
            pyarrow.csv.ConvertOptions(
                include_columns=wanted,
                column_types={
                    name: pa.float64() if int(name) in as_floats else pa.string() for name in wanted
                },
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
        if any(column.null_count < len(column) for column in table.columns[len(positions) :]):
            raise pa.ArrowInvalid("A row is longer than the names.")
        columns = (each.chunk(0) if each.num_chunks == 1 else each.combine_chunks() for each in table.columns)
        return dict(zip(positions, columns, strict=False))

    def read(
        self, positions: Sequence[int], measured: Collection[int] = (), decimal: str = "."
    ) -> list[Cells]:
        """These columns. The `measured` ones go straight to numbers if they can; the rest become codes."""
        numbers = {at: np.empty(len(self.lines)) for at in positions if at in measured}
        marks = {at: Counter[str]() for at in numbers}
        texts: dict[int, list[pa.DictionaryArray]] = {at: [] for at in positions if at not in numbers}

        # Arrow parses these itself, which is quicker. A column leaves when a piece shows that it needs more.
        as_floats = set(numbers) if decimal == "." else set()

        def convert(piece: slice) -> tuple[int, dict[int, Any]]:
            try:
                columns = self._columns(piece, positions, frozenset(as_floats))
            except pa.ArrowInvalid:
                as_floats.clear()
                columns = self._columns(piece, positions)
            parts = {at: _fractions(cells) for at, cells in columns.items() if cells.type == pa.float64()}
            if doubtful := [at for at, part in parts.items() if part is None]:
                as_floats.difference_update(doubtful)
                columns |= self._columns(piece, positions)
            for at, cells in columns.items():
                parts[at] = parts.get(at) or (
                    cells.dictionary_encode() if at in texts else _plain(cells, decimal)
                )
            return len(cells), parts

        pieces = whole_lines(self.content, self.span, self.has_long_cells) if len(self.lines) else ()
        rows = 0
        for count, parts in in_parallel(convert, pieces):
            start, rows = rows, rows + count
            if rows > len(self.lines):
                break
            for at, part in parts.items():
                if at in texts:
                    texts[at].append(part)
                elif part and at in numbers:
                    numbers[at][start:rows] = part.values
                    marks[at].update(part.marks)
                else:
                    numbers.pop(at, None)
            release(self.content)
        if rows != len(self.lines):
            raise pa.ArrowInvalid("Rows and lines differ in number.")
        again = [at for at in marks if at not in numbers]
        cells = dict(zip(again, self.read(again), strict=True)) if again else {}
        cells |= {
            at: Cells(text=partial(self._text, at), values=numbers[at], marks=marks[at]) for at in numbers
        }
        for at in list(texts):
            cells[at] = Cells.of_text(coded(texts.pop(at)))
            pa.default_memory_pool().release_unused()
        return [cells[at] for at in positions]

    def _text(self, position: int) -> Coded:
        return self.read([position])[0].text()
