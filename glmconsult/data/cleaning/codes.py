"""Numbers such as 999 and -9 that may be codes for "no answer", and not values."""

from collections.abc import Collection
from itertools import product, takewhile

import numpy as np

from glmconsult.arrays import Floats, Ints
from glmconsult.data.values.dates import seconds_of

NINES = {10**digits - below for digits in range(2, 11) for below in (1, 2, 3, 4)}
REPEATS = {int(digit * count) for digit in "678" for count in range(2, 8)}
FRACTIONS = {9.99, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99}
NUMBER_CODES = {sign * code for sign in (1, -1) for code in NINES | REPEATS | FRACTIONS}
NUMBER_CODES |= {7, 8, 9, *range(-9, 0)}
DAY_CODES = ("1899-12-30", "1899-12-31", "1900-01-01", "1970-01-01", "9999-09-09", "9999-12-31")
DATE_CODES = set(map(seconds_of, DAY_CODES))
FEWEST_ROWS = 5


def _lie_apart(codes: Floats, code_rows: int, rest: Floats, rows: Ints) -> bool:
    """Whether the codes cannot pass for the tail of the rest. Both run from their meeting point outwards."""
    gap, span = abs(codes[0] - rest[0]), abs(rest[0] - rest[-1])
    # The longer the tail of the rest, the further out a few real values may lie.
    tail = abs(rest[0] - rest[np.searchsorted(rows.cumsum(), 0.1 * rows.sum())])
    evidence = (gap - 1) * min(code_rows, 3)
    if codes[0] < 0 <= rest[0]:
        are_contrasts = codes[-1] == -rest[-1] and span <= 5  # such as -2, -1, 1 and 2
        return bool(not are_contrasts and (gap >= 7 or evidence >= 3 + 3 * tail))
    if abs(codes[-1]) <= 9:
        # A scale of answers ends abruptly. A count, which starts at 0, thins out and may have a straggler.
        is_scale = np.array_equal(rest[::-1], np.arange(len(rest)) + rest[-1]) and rest[-1] in (0, 1)
        least = 6 if rest[-1] == 0 and len(rest) > 2 else 3
        return bool(is_scale and evidence >= least and rows[0] >= max(4, 0.07 * rows.sum()))
    is_far = gap > max(span / 2, 2 * abs(rest[0] - rest[1])) and gap * code_rows > 5 * tail
    # A smaller gap will do beyond a dense end, if the code is shared or too long to be met by chance.
    is_heap = (code_rows >= 3 or abs(codes[0]) >= 999) and len(rest) > 10 and gap > abs(rest[0] - rest[5])
    return bool(is_far or is_heap)


def likely_codes(values: Floats, known: Collection[float]) -> tuple[Floats, Floats]:
    """Those of the known codes that lie apart at either end, and the distinct values between."""
    distinct, rows = np.unique(values[np.isfinite(values)], return_counts=True)
    most = (len(list(takewhile(known.__contains__, end[:20].tolist()))) for end in (distinct, distinct[::-1]))
    for below, above in product(*(range(count, -1, -1) for count in most)):
        top = len(distinct) - above
        rest, counts = distinct[below:top], rows[below:top]
        if len(rest) < 2 or counts.sum() < FEWEST_ROWS:
            continue
        low = not below or _lie_apart(distinct[:below][::-1], rows[:below].sum(), rest, counts)
        if low and (not above or _lie_apart(distinct[top:], rows[top:].sum(), rest[::-1], counts[::-1])):
            return np.append(distinct[:below], distinct[top:]), rest
    return np.empty(0), distinct
