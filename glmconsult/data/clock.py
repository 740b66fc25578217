"""Times of day and lengths of time, such as 14:30 and 1:02:03."""

import math
import re
from collections.abc import Sequence

import numpy as np

from glmconsult.data.amounts import Amounts

TIME = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d))?(\.\d+)? ?([ap]m)?", re.IGNORECASE)


def time_value(text: str) -> float:
    """In the unit of the first part, so that 14:30 is 14.5 whether it means hours or minutes."""
    if not (found := TIME.fullmatch(text)):
        return math.nan
    first, second, third, fraction, half = found.groups("")
    whole = int(first) % 12 + 12 * (half.lower() == "pm") if half else int(first)
    return whole + (int(second) + float(third + fraction) / 60 if third else float(second + fraction)) / 60


def read_times(texts: Sequence[str]) -> Amounts:
    values = np.array([time_value(text) for text in texts])
    like_times = ~np.isnan(values)
    # Beside 1:02:03, 59:10 may be minutes or hours, so the rarer form is not read.
    long = np.array([text.count(":") == 2 for text in texts])
    in_hours = 2 * np.sum(long & like_times) > like_times.sum()
    values[long != in_hours] = math.nan
    return Amounts(values, like_times, [f"1:30{':00' * int(in_hours)} as 1.5"], None)
