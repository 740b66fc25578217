"""Sources whose columns have types of their own: Parquet and Feather files, and pandas frames."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from glmconsult.arrays import Floats
from glmconsult.data.readers.file_bytes import Content, opened
from glmconsult.data.table import Table
from glmconsult.data.values.cells import Cells, Coded, as_numpy, cell_text
from glmconsult.data.values.dates import unit_for
from glmconsult.errors import DataError, UsageError
from glmconsult.spec import Reading, Scale

if TYPE_CHECKING:
    import pandas as pd

PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
SMALL_CELLS = 200_000


def _floats(array: pa.Array) -> Floats:
    return as_numpy(array.cast(pa.float64(), safe=False))


def _text(array: pa.Array) -> Coded:
    return Coded.of_arrow([array.cast(pa.string()).dictionary_encode()])


def _spelt(array: pa.Array) -> list[str]:
    return [cell_text(value) for value in array.to_pylist()]


def _time_cells(array: pa.Array, name: str) -> Cells:
    zone = getattr(array.type, "tz", None)
    seconds = (
        _floats((pc.local_timestamp(array) if zone else array).cast(pa.int64())) / PER_SECOND[array.type.unit]
    )
    if pa.types.is_duration(array.type):
        return Cells.of_durations(seconds, name, unit_for(np.append(seconds, 0)))
    return Cells.of_dates(seconds, [f"{name!r} was read by the clock of {zone}."] if zone else [])


def arrow_cells(array: pa.Array | pa.ChunkedArray, name: str) -> Cells:
    if isinstance(array, pa.ChunkedArray):
        array = array.unify_dictionaries().combine_chunks()
    kind, types = array.type, pa.types
    if types.is_dictionary(kind):
        labels = _spelt(array.dictionary)
        cells = Cells.of_text(
            Coded(as_numpy(array.indices.cast(pa.int32()), null=len(labels)), [*labels, ""])
        )
        return replace(cells, order=labels, declared=Scale.ORDINAL if kind.ordered else Scale.NOMINAL)
    if types.is_integer(kind) or (types.is_decimal(kind) and kind.precision > 15):
        # As labels they keep the digits that a float would lose.
        return Cells(
            text=lambda: _text(array),
            values=_floats(array if types.is_integer(kind) else array.cast(pa.string())),
        )
    if types.is_floating(kind) or types.is_decimal(kind):
        # By way of text, so that a float32 of 0.1 is not 0.10000000149.
        return Cells.of_numbers(_floats(array if kind == pa.float64() else array.cast(pa.string())))
    if types.is_date(kind) or types.is_timestamp(kind) or types.is_duration(kind):
        return _time_cells(array.cast(pa.timestamp("s")) if types.is_date(kind) else array, name)
    if types.is_boolean(kind):
        return Cells.of_text(Coded(as_numpy(array.cast(pa.int8()), null=2), ["False", "True", ""]))
    if types.is_string(kind) or types.is_large_string(kind):
        return Cells.of_text(_text(array))
    return Cells.of_text(Coded.of(_spelt(array)))


def series_cells(series: "pd.Series | pd.Index", name: str) -> Cells:
    import pandas as pd

    if isinstance(series.dtype, pd.PeriodDtype):
        series = pd.PeriodIndex(series).to_timestamp()
    if isinstance(series.dtype, pd.CategoricalDtype):
        labels = [cell_text(label) for label in series.array.categories]
        series = series.array.rename_categories(labels) if len(set(labels)) == len(labels) else series
    # Cells of several types fail here, and only text can hold them.
    with suppress(pa.ArrowException, OverflowError, TypeError):
        array = pa.array(
            np.asarray(series) if isinstance(series.dtype, pd.SparseDtype) else series, from_pandas=True
        )
        if not isinstance(array.type, pa.BaseExtensionType):
            return arrow_cells(array, name)
    cells = zip(series, pd.isna(series), strict=True)
    return Cells.of_text(Coded.of("" if missing else cell_text(value) for value, missing in cells))


class ArrowFileTable(Table):
    def __init__(self, source: str, stored: Content, content: Content, reading: Reading, kind: str) -> None:
        self.source, self._content, self._kind = source, content, kind
        with self._file() as file:
            schema = file.schema_arrow if kind == "Parquet" else file.schema
            self._count = int(file.metadata.num_rows if kind == "Parquet" else len(file))
        self._fields: list[str] = schema.names
        # pandas stores a named index of row numbers as its two ends.
        indexes = (schema.pandas_metadata or {}).get("index_columns", ())
        self._ranges = [
            each for each in indexes if isinstance(each, dict) and each["name"] not in (None, *self._fields)
        ]
        self._ranges = [
            each
            for each in self._ranges
            if len(range(each["start"], each["stop"], each["step"])) == self._count
        ]
        super().__init__(
            source, [*self._fields, *(str(each["name"]) for each in self._ranges)], reading, stored
        )

    @contextmanager
    def _file(self) -> Iterator[Any]:
        import pyarrow.feather
        import pyarrow.parquet

        try:
            with opened(self._content) as file:
                yield (
                    pyarrow.parquet.ParquetFile(file)
                    if self._kind == "Parquet"
                    else pyarrow.feather.read_table(file)
                )
        except (pa.ArrowException, OSError):
            raise DataError(
                f"{self.source} is a damaged or unfinished {self._kind} file.", "Export it again."
            ) from None

    def _read(self, positions: Sequence[int]) -> list[Cells]:
        with self._file() as file:
            names = list(dict.fromkeys(name for at in positions for name in self._fields[at : at + 1]))
            table = file.read(names) if self._kind == "Parquet" else file
        return [self._cells_at(table, position) for position in positions]

    def _cells_at(self, table: pa.Table, position: int) -> Cells:
        if position >= len(self._fields):
            index = self._ranges[position - len(self._fields)]
            return Cells.of_numbers(np.arange(index["start"], index["stop"], index["step"], dtype=float))
        name, given = self.names[position], self._fields[position]
        own = table.select([table.schema.get_all_field_indices(given)[self._fields[:position].count(given)]])
        # Periods and intervals are pandas' own types, which only it can read.
        if "pandas." in f"{own.field(0).type}{own.field(0).metadata}":
            return series_cells(own.to_pandas().reset_index()[given], name)
        cells = arrow_cells(own[0], name)
        # A file may list its categories as the rows first met them, and row order must not matter.
        return replace(cells, order=sorted(cells.order)) if cells.declared == Scale.NOMINAL else cells

    @property
    def row_count(self) -> int:
        return self._count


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

    def _series(self, position: int) -> "pd.Series | pd.Index":
        frame, beyond = self._frame, position - self._frame.shape[1]
        return (
            frame.iloc[:, position] if beyond < 0 else frame.index.get_level_values(self._index_names[beyond])
        )

    def _read(self, positions: Sequence[int]) -> list[Cells]:
        return [series_cells(self._series(position), self.names[position]) for position in positions]

    @property
    def row_count(self) -> int:
        return len(self._frame)

    @property
    def is_small(self) -> bool:
        return int(self._frame.size) < SMALL_CELLS
