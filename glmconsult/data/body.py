"""Rows of plain delimited text, read into columns by Arrow a batch at a time."""

from array import array
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from glmconsult.arrays import Floats
from glmconsult.data.arrow import as_numpy, coded, flags
from glmconsult.data.cells import Cells, Coded
from glmconsult.data.content import PIECE, Content, release
from glmconsult.data.marks import is_mark

PLAIN_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?$"


class _PlainNumbers:
    """Collects a column for as long as it holds only plain numbers and missing marks."""

    def __init__(self, rows: int, decimal: str) -> None:
        self.decimal = decimal
        self.values: Floats | None = np.empty(rows)
        self.marks: Counter[str] = Counter()

    def add(self, texts: pa.StringArray, start: int) -> None:
        if self.values is None:
            return
        values = self._values(texts)
        # Whole numbers with a leading zero are codes.
        whole = values is not None and not np.any(values[:100] % 1 > 0)
        if values is None or (whole and flags(pc.match_substring_regex(texts, r"^0\d")).any()):
            self.values = None
        else:
            self.values[start : start + len(values)] = values

    def _values(self, written: pa.StringArray) -> Floats | None:
        texts = written if self.decimal == "." else _marks_swapped(written)
        try:
            values = as_numpy(texts.cast(pa.float64()), np.float64)
            if np.isfinite(values).sum() == len(texts) - texts.null_count:
                return values
        except pa.ArrowInvalid:
            pass
        texts = pc.ascii_trim_whitespace(texts)
        is_number = pc.match_substring_regex(texts, PLAIN_NUMBER)
        others = pc.ascii_trim_whitespace(written.filter(pc.invert(is_number))).value_counts()
        marks = {entry["values"]: entry["counts"] for entry in others.to_pylist()}
        if not all(map(is_mark, marks)):
            return None
        self.marks.update(marks)
        values = np.full(len(texts), np.nan)
        rows = as_numpy(pc.indices_nonzero(is_number), np.int64)
        values[rows] = as_numpy(texts.filter(is_number).cast(pa.float64()), np.float64)
        return values


def _marks_swapped(texts: pa.StringArray) -> pa.StringArray:
    """Decimal commas as points, and points as commas, so that 1.200 is not taken for a plain number."""
    valid, offsets, data = texts.buffers()
    swapped = pa.py_buffer(data.to_pybytes().translate(bytes.maketrans(b",.", b".,")))
    return pa.Array.from_buffers(pa.string(), len(texts), [valid, offsets, swapped], offset=texts.offset)


def _ahead(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Cuts the next batch into cells on a second core, while this one is converted."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = pool.submit(next, batches, None)
            yield batch


@dataclass(frozen=True)
class Body:
    content: Content
    span: slice
    delimiter: str
    width: int
    lines: Sequence[int]  # the line of the file that each row came from
    spare: Sequence[int] = ()  # the positions after trailing separators, which must stay empty

    def _batches(self, positions: Sequence[int]) -> Iterator[pa.RecordBatch]:
        if not len(self.lines):
            return
        wanted = [str(position) for position in positions]
        longest = max(PIECE, 200 * self.width)
        yield from pyarrow.csv.open_csv(
            pa.py_buffer(self.content)[self.span],
            pyarrow.csv.ReadOptions(
                column_names=[str(position) for position in range(self.width)],
                block_size=16 * longest if isinstance(self.lines, array) else longest,
                use_threads=False,
            ),
            pyarrow.csv.ParseOptions(delimiter=self.delimiter, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(
                include_columns=wanted,
                column_types=dict.fromkeys(wanted, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )

    def read(
        self, positions: Sequence[int], measured: Collection[int] = (), decimal: str = "."
    ) -> list[Cells]:
        """These columns. The `measured` ones go straight to numbers if they can; the rest become codes."""
        numbers = {at: _PlainNumbers(len(self.lines), decimal) for at in positions if at in measured}
        texts: dict[int, list[pa.DictionaryArray]] = {at: [] for at in positions if at not in numbers}
        rows = 0
        for batch in _ahead(self._batches([*positions, *self.spare])):
            if any(column.null_count < len(column) for column in batch.columns[len(positions) :]):
                raise pa.ArrowInvalid("A row is longer than the names.")
            start, rows = rows, rows + batch.num_rows
            if rows > len(self.lines):
                break
            for position, column in zip(positions, batch.columns, strict=False):
                if position in numbers:
                    numbers[position].add(column, start)
                else:
                    texts[position].append(column.dictionary_encode())
            release(self.content)
        if rows != len(self.lines):
            raise pa.ArrowInvalid("Rows and lines differ in number.")
        again = [position for position, column in numbers.items() if column.values is None]
        cells = dict(zip(again, self.read(again), strict=True)) if again else {}
        for position in positions:
            if position in texts:
                cells[position] = Cells.of_text(coded(texts.pop(position)))
            elif position not in cells:
                values, marks = numbers[position].values, numbers[position].marks
                cells[position] = Cells(text=partial(self._text, position), values=values, marks=marks)
            pa.default_memory_pool().release_unused()
        return [cells[position] for position in positions]

    def _text(self, position: int) -> Coded:
        return self.read([position])[0].text()
