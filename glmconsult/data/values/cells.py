"""A column as its source holds it, before anyone asks whether it is numbers or levels."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

import numpy as np
import pyarrow as pa

from glmconsult.arrays import Floats, Ints
from glmconsult.data.values.dates import SECONDS, date_text
from glmconsult.spec import Scale


def code_type(count: int) -> np.dtype:
    """The smallest integer that holds `count` codes and -1."""
    return np.min_scalar_type(-count - 1)


def as_numpy(array: pa.Array, null: float = math.nan) -> np.ndarray:
    """Arrow's own `to_numpy` imports pandas, which would delay the wizard and the list of columns."""
    known = np.from_dlpack(array.drop_null())
    if not array.null_count:
        return known
    values = np.full(len(array), null, known.dtype)
    values[np.from_dlpack(array.is_valid().cast(pa.uint8())).view(bool)] = known
    return values


def cell_text(value: object) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else repr(float(value) + 0.0).removesuffix(".0")
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return "" if value is None else str(value)


@dataclass(frozen=True)
class Coded:
    """Text with each distinct cell stored once: row i holds texts[codes[i]], and "" is a blank."""

    codes: Ints
    texts: Sequence[str]

    @classmethod
    def of(cls, cells: Iterable[str]) -> "Coded":
        seen: dict[str, int] = {}
        codes = [seen.setdefault(cell, len(seen)) for cell in cells]
        return cls(np.array(codes, code_type(len(seen))), list(seen))

    @classmethod
    def of_numbers(cls, values: Floats, text: Callable[[float], str] = cell_text) -> "Coded":
        distinct = np.unique(values)
        codes = np.searchsorted(distinct, values).astype(code_type(len(distinct)))
        return cls(codes, [text(value) for value in distinct.tolist()])

    @classmethod
    def of_arrow(cls, chunks: Sequence[pa.DictionaryArray]) -> "Coded":
        """Pieces of dictionary-encoded text as one column. A null becomes a blank."""
        if not chunks:
            return cls.of(())
        chunks = pa.chunked_array(chunks).unify_dictionaries().chunks
        texts = [*chunks[0].dictionary.to_pylist(), ""]
        pieces = [as_numpy(chunk.indices, null=len(texts) - 1) for chunk in chunks]
        return cls(np.concatenate(pieces, dtype=code_type(len(texts)), casting="unsafe"), texts)

    def as_arrow(self) -> pa.Array:
        return pa.array(self.texts, pa.string()).take(self.codes)


@dataclass(frozen=True, kw_only=True)
class Cells:
    text: Callable[[], Coded]  # called only when needed, since for many numbers it is slow
    values: Floats | None = None  # where the source holds numbers; NaN is missing
    marks: Mapping[str, int] = field(default_factory=dict)  # the missing marks behind those NaNs
    are_dates: bool = False  # whether the values are seconds since 1970
    order: Sequence[str] = ()  # the source's own list of levels
    codes: Mapping[str, str] = field(default_factory=dict)  # the code behind each label
    declared: Scale | None = None
    notes: Sequence[str] = ()

    def take(self, rows: Ints) -> "Cells":
        def text() -> Coded:
            return replace(coded := self.text(), codes=coded.codes[rows])

        # Where a blank and a mark are both NaN, the marks are counted again from the text.
        values = None if self.values is None or any(self.marks) else self.values[rows]
        return replace(self, text=text, values=values, marks={})

    @classmethod
    def of_text(cls, coded: Coded) -> "Cells":
        return cls(text=lambda: coded)

    @classmethod
    def of_numbers(cls, values: Floats, notes: Sequence[str] = ()) -> "Cells":
        return cls(text=lambda: Coded.of_numbers(values), values=values, notes=notes)

    @classmethod
    def of_dates(cls, seconds: Floats, notes: Sequence[str] = ()) -> "Cells":
        return cls(
            text=lambda: Coded.of_numbers(seconds, date_text), values=seconds, are_dates=True, notes=notes
        )

    @classmethod
    def of_durations(cls, seconds: Floats, name: str, unit: str) -> "Cells":
        return cls.of_numbers(
            seconds / SECONDS[unit], [f"{name!r} holds durations, which were read in {unit}."]
        )
