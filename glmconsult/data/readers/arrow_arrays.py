"""Arrow arrays as NumPy arrays. Arrow's own `to_numpy`, `array` and `scalar` would import pandas."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from glmconsult.arrays import Bools
from glmconsult.data.values.cells import Coded, code_type


def flags(array: pa.Array, buffer: int = 1) -> Bools:
    bits = np.unpackbits(np.frombuffer(array.buffers()[buffer], np.uint8), bitorder="little")
    return bits[array.offset : array.offset + len(array)].view(bool)


def as_numpy(array: pa.Array, dtype: type, null: float = np.nan) -> np.ndarray:
    if not len(array):
        return np.empty(0, dtype)
    values: np.ndarray = np.frombuffer(array.buffers()[1], dtype, array.offset + len(array))[array.offset :]
    return np.where(flags(array, 0), values, null) if array.null_count else values


def coded(chunks: Sequence[pa.DictionaryArray]) -> Coded:
    """Pieces of dictionary-encoded text as one column. A null becomes a blank."""
    if not chunks:
        return Coded.of(())
    chunks = pa.chunked_array(chunks).unify_dictionaries().chunks
    texts = [*chunks[0].dictionary.to_pylist(), ""]
    pieces = [as_numpy(chunk.indices, np.int32, null=len(texts) - 1) for chunk in chunks]
    return Coded(np.concatenate(pieces, dtype=code_type(len(texts)), casting="unsafe"), texts)
