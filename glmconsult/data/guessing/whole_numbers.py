"""Weighs whether whole numbers are counts, ratings, codes or amounts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glmconsult.arrays import Floats, Ints
from glmconsult.data.guessing.names import Hint, hint_in, phrase_of
from glmconsult.numerals import exact
from glmconsult.spec import Scale

FEW = 11  # the most steps that a rating scale has
UNIQUE = 0.95  # the share of rows with a value of their own that marks an identifier
SCALES = (Scale.METRIC, Scale.COUNT, Scale.ORDINAL, Scale.NOMINAL)
Points = tuple[int, int, int, int]  # for each of those; the first wins a tie
CYCLES = {
    r"month(?!s)|mnth|\bmon?$": ("months of the year", 12),
    r"\b(?:day of week|weekday|wday|dow)$": ("days of the week", 7),
}


@dataclass(frozen=True)
class Guess:
    scale: Scale
    reason: str  # follows "because"
    identifier: bool = False


@dataclass(frozen=True)
class Tally:
    """The distinct numbers of a column, and how many rows hold each."""

    values: Floats
    counts: Ints

    @classmethod
    def of(cls, values: Floats) -> "Tally":
        distinct, counts = np.unique(values, return_counts=True)
        known = np.searchsorted(distinct, np.nan)
        return cls(distinct[:known], counts[:known])

    @classmethod
    def pooled(cls, tallies: Sequence["Tally"]) -> "Tally":
        values, place = np.unique(np.concatenate([each.values for each in tallies]), return_inverse=True)
        return cls(values, np.bincount(place, np.concatenate([each.counts for each in tallies])).astype(int))

    @property
    def low(self) -> float:
        return float(self.values[0])

    @property
    def high(self) -> float:
        return float(self.values[-1])

    @cached_property
    def rows(self) -> int:
        return int(self.counts.sum())

    @property
    def median(self) -> float:
        return float(self.values[np.searchsorted(self.counts.cumsum(), self.rows / 2)])

    @property
    def span(self) -> str:
        return f"whole numbers from {exact(self.low)} to {exact(self.high)}"

    @cached_property
    def is_whole(self) -> bool:
        return np.array_equal(self.values, np.rint(self.values))

    @property
    def is_unbroken(self) -> bool:
        return self.high - self.low + 1 == len(self.values)

    @property
    def is_balanced(self) -> bool:
        """As only a design makes it."""
        return bool(np.ptp(self.counts) <= self.counts.min() // 40)

    @property
    def is_flat(self) -> bool:
        """Whether chance could explain how much commoner some values are, by a chi-squared test."""
        expected, df = self.rows / len(self.counts), len(self.counts) - 1
        return expected >= 4 and np.sum((self.counts - expected) ** 2) / expected < df + 2 * np.sqrt(2 * df)

    @property
    def trails_off(self) -> bool:
        """Counts start low, spread at least as a Poisson does, and have no ceiling to pile up against."""
        if self.low > 1 or self.values[1] - self.low > 2:
            return False
        mean = self.values @ self.counts / self.rows
        variance = (self.values - mean) ** 2 @ self.counts / self.rows
        is_spread = variance >= 0.6 * (mean - self.low) and mean < (self.low + self.high) / 2
        below, top = self.counts[-2:]
        return bool(is_spread and top <= max(4, min(self.counts.max() / 4, 2 * below + 5)))


def _evidence(name: str, tally: Tally, is_item: bool, is_part: bool) -> list[tuple[object, Points, str]]:
    """Whether each piece is there, its points and its wording."""
    (hint, word), phrase, holds = hint_in(name), phrase_of(name), f"it holds {tally.span}"
    values, counts, low, high, rows = tally.values, tally.counts, tally.low, tally.high, tally.rows
    named, counting = f"{word!r} in its name suggests", f"{holds} and its name suggests counting"
    short, serial = low >= -5 and high <= FEW + 1, tally.is_unbroken and low in (0, 1)
    rated = len(values) <= FEW and (short or (high == 100 and not np.any(values % 10)))
    repeats = tally.is_unbroken or 1.5 * len(values) <= rows or word.endswith("code")
    bands = 25 if word.endswith(("income", "inc")) else 7 if word == "age" or word.endswith("score") else 0
    tallied = re.search(r"days\b|size$", phrase) and low <= 2 and tally.median <= 15 and not tally.is_flat
    small = counts[values <= 3].sum() >= rows / 4 and (low == 0 or (high > 7 and counts.argmax() == 0))
    steps = high - low + 1
    filled = rows >= 4 * steps and len(values) >= steps - steps // 6 and not tally.is_balanced
    trails, stepped = tally.trails_off, short and low <= 3 and filled
    falls = small and (trails or np.all(counts[1:] < 0.9 * counts[:-1])) and not tally.is_flat
    usual = low == -high or (low >= 1 and high in (4, 5, 7)) or (low, high) == (1, 6)
    coded = serial and low == 1 and (high == 3 or (high <= 7 and tally.is_balanced)) and rows >= 4 * high
    return [
        (True, (8, 4, 0, 2), f"{holds} with no sign of being counts"),
        (hint is Hint.MEASURE, (12, 2, 0, 0), f"{named} a measured amount"),
        (hint is Hint.RATING and rated, (0, 0, 13, 0), f"{holds} and {named} a rating"),
        (hint is Hint.RATING and not rated, (9, 0, 0, 0), f"{holds}, beyond the steps of a rating"),
        (hint is Hint.COUNT or (word.endswith("number") and short and low == 0), (0, 12, 0, 0), counting),
        (hint is Hint.PLURAL, (0, 7, 0, 0), f"{holds} and its name is a plural"),
        (not hint and low < high / 4 and re.match(r"n[^aeiou ]|.?num|obs", phrase), (0, 5, 0, 0), counting),
        (hint is Hint.IDENTIFIER, (0, 0, 0, 13), f"{named} that the numbers are labels"),
        (hint is Hint.CATEGORY and repeats, (0, 0, 0, 11), f"{named} that the numbers are labels"),
        (serial and high <= bands and filled, (0, 0, 20, 0), f"{holds}, like bands of {word}"),
        (tallied, (0, 15, 0, 0), f"{holds}, mostly small ones"),
        (falls, (0, 4, 0, 0), f"{holds}, mostly small ones"),
        (trails, (0, 3, 0, 0), f"{holds}, ever rarer towards the top"),
        (short and low == 0, (0, 3, 0, 0), f"{holds}, mostly small ones"),
        (is_part and not stepped, (0, 5, 0, 0), f"{holds}, each within a count beside it"),
        (is_item and stepped and (low or high <= 4 or not trails), (0, 0, 8, 0), f"{holds}, like an item"),
        (stepped, (0, 1, 11 if usual else 7, 0), f"{holds}, like a rating"),
        (serial, (0, 0, 2, 9 if coded else 3), f"{holds}, like codes for groups"),
        (tally.is_flat, (2, 0, 0, 3), f"{holds}, evenly spread"),
    ]


def guess_from(name: str, tally: Tally, is_item: bool = False, is_part: bool = False) -> Guess:
    """The most points win. An item shares its steps with other columns, and a part is within a count."""
    hint, is_unique = hint_in(name)[0], len(tally.values) > UNIQUE * tally.rows >= 4
    if not hint and tally.is_unbroken and tally.low in (0, 1) and len(tally.values) == tally.rows >= 20:
        return Guess(Scale.METRIC, "it numbers the rows", identifier=True)
    for pattern, (cycle, length) in CYCLES.items():
        if re.search(pattern, phrase_of(name)) and (tally.low, tally.high) == (1, length):
            return Guess(Scale.NOMINAL, f"it numbers the {cycle}")
    found = [(points, told) for there, points, told in _evidence(name, tally, is_item, is_part) if there]
    best = np.argmax(np.sum([points for points, _ in found], axis=0) * (1, tally.low >= 0, 1, tally.low >= 0))
    _, reason = max(found, key=lambda each: 2 * each[0][best] - max(each[0]))
    return Guess(
        SCALES[best], reason, SCALES[best] is Scale.NOMINAL and hint is Hint.IDENTIFIER and is_unique
    )
