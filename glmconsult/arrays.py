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


def cross_table(down: Ints, across: Ints, counts: Floats | int) -> np.ndarray:
    width = int(across.max(initial=0)) + 1
    cells = down.astype(np.intp) * width + across
    return totals_by(cells, counts, (int(down.max(initial=0)) + 1) * width).reshape(-1, width)


def one_of_each(values: np.ndarray, codes: Ints) -> np.ndarray:
    """For each code, the value in one of its rows."""
    found = np.zeros(int(codes.max(initial=0)) + 1, values.dtype)
    found[codes] = values
    return found


def varies_within(values: np.ndarray, codes: Ints) -> bool:
    """If not, and the values are codes too, these groups are nested in those."""
    return not np.array_equal(one_of_each(values, codes)[codes], values)


# NumPy widens narrow codes to 64 bits before it uses them. A piece at a time, that copy stays in the cache.
def tallied(codes: Ints, count: int) -> Ints:
    parts = (totals_by(codes[cut], 1, count) for cut in pieces(len(codes), max(PIECE, count)))
    return sum(parts, np.zeros(count, np.int64))


def looked_up(table: np.ndarray, codes: Ints) -> np.ndarray:
    found = np.empty(len(codes), table.dtype)
    for cut in pieces(len(codes)):
        table.take(codes[cut], out=found[cut], mode="wrap")
    return found
