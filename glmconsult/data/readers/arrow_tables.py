"""Sources whose columns have types of their own: Parquet files and pandas frames."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from glmconsult.arrays import Floats
from glmconsult.data.readers.file_bytes import Content
from glmconsult.data.table import Table
from glmconsult.data.values.cells import Cells, Coded, as_numpy, cell_text
from glmconsult.data.values.dates import SECONDS, unit_for
from glmconsult.errors import DataError, UsageError
from glmconsult.spec import Reading, Scale

if TYPE_CHECKING:
    import pandas as pd

PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}


def _floats(array: pa.Array) -> Floats:
    return as_numpy(array.cast(pa.float64(), safe=False))


def _text(array: pa.Array) -> Coded:
    return Coded.of_arrow([array.cast(pa.string()).dictionary_encode()])


def _spelt(array: pa.Array) -> list[str]:
    return [cell_text(value) for value in array.to_pylist()]


def _category_cells(array: pa.DictionaryArray) -> Cells:
    labels = _spelt(array.dictionary)
    codes = as_numpy(array.indices.cast(pa.int32()), null=len(labels))
    declared = Scale.ORDINAL if array.type.ordered else Scale.NOMINAL
    return replace(Cells.of_text(Coded(codes, [*labels, ""])), order=labels, declared=declared)


def arrow_cells(array: pa.Array | pa.ChunkedArray, name: str) -> Cells:
    if isinstance(array, pa.ChunkedArray):
        array = array.unify_dictionaries().combine_chunks()
    kind, types = array.type, pa.types
    if types.is_dictionary(kind):
        return _category_cells(array)
    if types.is_integer(kind):
        return Cells(text=lambda: _text(array), values=_floats(array))
    if types.is_floating(kind) or types.is_decimal(kind):
        # By way of text, so that a float32 of 0.1 is not 0.10000000149.
        return Cells.of_numbers(_floats(array if kind == pa.float64() else array.cast(pa.string())))
    if types.is_date(kind):
        array, kind = array.cast(pa.timestamp("s")), pa.timestamp("s")
    if types.is_timestamp(kind) or types.is_duration(kind):
        seconds = _floats(array.cast(pa.int64())) / PER_SECOND[kind.unit]
        if types.is_timestamp(kind):
            return Cells.of_dates(seconds)
        unit = unit_for(np.append(seconds, 0))
        return Cells.of_numbers(
            seconds / SECONDS[unit], [f"{name!r} holds durations, which were read in {unit}."]
        )
    if types.is_boolean(kind):
        codes = as_numpy(array.cast(pa.int8()), null=2)
        return Cells.of_text(Coded(codes, ["False", "True", ""]))
    if types.is_string(kind) or types.is_large_string(kind):
        return Cells.of_text(_text(array))
    return Cells.of_text(Coded.of(_spelt(array)))


class ParquetTable(Table):
    def __init__(self, source: str, stored: Content, content: Content, reading: Reading) -> None:
        import pyarrow.parquet

        self._damaged = DataError(f"{source} is a damaged or unfinished Parquet file.", "Export it again.")
        try:
            self._file = pyarrow.parquet.ParquetFile(pa.py_buffer(content[:]))
        except (pa.ArrowException, OSError):
            raise self._damaged from None
        super().__init__(source, self._file.schema_arrow.names, reading, stored)

    def _read(self, positions: Sequence[int]) -> list[Cells]:
        fields = self._file.schema_arrow.names
        try:
            table = self._file.read(list(dict.fromkeys(fields[position] for position in positions)))
        except (pa.ArrowException, OSError):
            raise self._damaged from None
        return [self._cells(table, fields, position) for position in positions]

    def _cells(self, table: pa.Table, fields: list[str], position: int) -> Cells:
        namesakes = table.schema.get_all_field_indices(fields[position])
        cells = arrow_cells(table[namesakes[fields[:position].count(fields[position])]], self.names[position])
        # A file may list its categories as the rows first met them, and row order must not matter.
        return replace(cells, order=sorted(cells.order)) if cells.declared == Scale.NOMINAL else cells

    @property
    def row_count(self) -> int:
        return int(self._file.metadata.num_rows)


class FrameTable(Table):
    """Rows go by position, whatever the index holds. The named levels of an index are columns too."""

    def __init__(self, frame: "pd.DataFrame", reading: Reading) -> None:
        import pandas as pd

        if not isinstance(frame, pd.DataFrame):
            raise UsageError(f"The data are a {type(frame).__name__}.", "Give a pandas DataFrame.")
        self._frame = frame
        self._index_names = [name for name in frame.index.names if name is not None and name not in frame]
        labels = [*frame.columns, *self._index_names]
        header = [" ".join(map(str, label)) if isinstance(label, tuple) else str(label) for label in labels]
        super().__init__("the data frame", header, reading)

    def _read(self, positions: Sequence[int]) -> list[Cells]:
        return [self._cells(position) for position in positions]

    def _cells(self, position: int) -> Cells:
        import pandas as pd

        frame, beyond = self._frame, position - self._frame.shape[1]
        series = (
            frame.iloc[:, position] if beyond < 0 else frame.index.get_level_values(self._index_names[beyond])
        )
        if isinstance(series.dtype, pd.PeriodDtype):
            series = pd.PeriodIndex(series).to_timestamp()
        if isinstance(series.dtype, pd.CategoricalDtype):
            labels = [cell_text(label) for label in series.array.categories]
            series = series.array.rename_categories(labels) if len(set(labels)) == len(labels) else series
        try:
            array = pa.array(
                np.asarray(series) if isinstance(series.dtype, pd.SparseDtype) else series, from_pandas=True
            )
            if not isinstance(array.type, pa.BaseExtensionType):
                return arrow_cells(array, self.names[position])
        except (pa.ArrowException, OverflowError, TypeError):
            pass  # cells of several types, which only text can hold
        cells = zip(series, pd.isna(series), strict=True)
        return Cells.of_text(Coded.of("" if missing else cell_text(value) for value, missing in cells))

    @property
    def row_count(self) -> int:
        return len(self._frame)
