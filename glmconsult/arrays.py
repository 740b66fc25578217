"""Names for the array types, so that signatures say what they hold, and work on long arrays of codes."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer]
Bools = NDArray[np.bool_]

PIECE = 1 << 17  # rows
# Once glibc has freed a block this large, it keeps smaller ones for reuse instead of clearing new pages.
np.empty(4_000_000)


def pieces(length: int, size: int = PIECE) -> list[slice]:
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def totals_by(codes: Ints, weights: Floats | int, count: int) -> np.ndarray:
    """As `np.bincount`, which is slower, and keeps other threads waiting while it finds the highest code."""
    totals = np.zeros(count, np.result_type(weights))
    np.add.at(totals, codes, weights)
    return totals


# NumPy widens narrow codes to 64 bits before it uses them. A piece at a time, that copy stays in the cache.
def tallied(codes: Ints, count: int) -> Ints:
    parts = (totals_by(codes[cut], 1, count) for cut in pieces(len(codes), max(PIECE, count)))
    return sum(parts, np.zeros(count, np.int64))


def looked_up(table: np.ndarray, codes: Ints) -> np.ndarray:
    found = np.empty(len(codes), table.dtype)
    for cut in pieces(len(codes)):
        table.take(codes[cut], out=found[cut], mode="wrap")
    return found
