"""Whether whole numbers are counts, ratings, codes or amounts, by their name and by how often each occurs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glmconsult.arrays import Floats, Ints
from glmconsult.data.guessing.names import Hint, hint_in, phrase_of
from glmconsult.numerals import exact
from glmconsult.spec import Scale

FEW = 11  # the most steps that a rating scale has
UNIQUE = 0.95  # the share of rows with a value of their own that marks an identifier
CYCLES = {
    r"\w*month|mon": ("months of the year", 12),
    r"day of week|weekday|wday|dow": ("days of the week", 7),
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
        known = ~np.isnan(distinct)
        return cls(distinct[known], counts[known])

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

    @property
    def rows(self) -> int:
        return int(self.counts.sum())

    @property
    def median(self) -> float:
        return float(self.values[np.searchsorted(self.counts.cumsum(), self.rows / 2)])

    @property
    def span(self) -> str:
        return f"whole numbers from {exact(self.low)} to {exact(self.high)}"

    @property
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
        expected, df = self.counts.mean(), len(self.counts) - 1
        return bool(np.sum((self.counts - expected) ** 2) / expected < df + 2 * np.sqrt(2 * df))

    @property
    def fills_few_steps(self) -> bool:
        steps = self.high - self.low + 1
        return steps <= FEW and len(self.values) >= steps - steps // 6 and self.rows >= 4 * steps

    @property
    def trails_off(self) -> bool:
        """Counts start low, spread at least as a Poisson does, and have no ceiling to pile up against."""
        mean = np.average(self.values, weights=self.counts)
        variance = np.average((self.values - mean) ** 2, weights=self.counts)
        starts_low = self.low <= 1 and self.values[1] - self.low <= 2
        is_spread = variance >= 0.6 * (mean - self.low) and mean < (self.low + self.high) / 2
        *_, below, top = self.counts
        return bool(starts_low and is_spread and top <= max(4, min(self.counts.max() / 4, 2 * below + 5)))


def _by_name(name: str, tally: Tally) -> Guess | None:
    hint, word = hint_in(name)
    low, high, distinct, holds = tally.low, tally.high, len(tally.values), f"it holds {tally.span}"
    for pattern, (cycle, length) in CYCLES.items():
        if re.search(rf"\b(?:{pattern})$", phrase_of(name)) and (low, high) == (1, length):
            return Guess(Scale.NOMINAL, f"it numbers the {cycle}")
    bands = 25 if word.endswith(("income", "inc")) else 7 if word == "age" or word.endswith("score") else 0
    is_coded = tally.is_unbroken and tally.rows >= 4 * distinct and not tally.is_balanced
    if is_coded and low in (0, 1) and high <= bands:
        return Guess(Scale.ORDINAL, f"{holds}, like bands of {word}")
    if re.search(r"days|size$", name, re.IGNORECASE) and tally.trails_off and tally.median <= 15:
        return Guess(Scale.COUNT, f"{holds}, mostly small ones")
    if hint is Hint.MEASURE:
        return Guess(Scale.METRIC, f"{word!r} in its name suggests a measured amount")
    if hint is Hint.RATING:
        has_steps = (high == 100 and not np.any(tally.values % 10)) or (low >= -5 and high <= FEW)
        if has_steps and distinct <= FEW:
            return Guess(Scale.ORDINAL, f"{holds} and {word!r} in its name suggests a rating")
        return Guess(Scale.METRIC, f"{holds}, beyond the steps of a rating")
    if low < 0:
        return None
    if hint is Hint.COUNT or (word.endswith("number") and low == 0 and high < FEW):
        return Guess(Scale.COUNT, f"{holds} and its name suggests counting")
    if hint is Hint.IDENTIFIER and (distinct < tally.rows or tally.rows >= 5):
        return Guess(
            Scale.NOMINAL, "its name suggests that the numbers are labels", distinct > UNIQUE * tally.rows
        )
    is_rated = low == 1 and high <= 7 and tally.counts[-1] >= 0.05 * tally.rows
    if hint is Hint.PLURAL and not is_rated:
        return Guess(Scale.COUNT, f"{holds} and its name is a plural")
    if hint is Hint.CATEGORY and (tally.is_unbroken or 1.5 * distinct <= tally.rows or word.endswith("code")):
        return Guess(Scale.NOMINAL, f"{word!r} in its name suggests that the numbers are labels")
    return None


def _is_like_a_rating(tally: Tally, is_item: bool) -> bool:
    """Outside 1 to 7, an even spread is as likely a dose or a time, which should get a slope."""
    low, high = tally.low, tally.high
    is_usual = -low == high or (1 <= low <= 3 and high in (3, 4, 5, 7)) or (low, high) == (1, 6)
    is_long = low in (0, 1) and high <= 10 and (is_item or not tally.is_flat)
    return tally.fills_few_steps and not tally.is_balanced and (is_usual or is_long)


def _by_shape(tally: Tally, is_item: bool) -> Guess:
    low, high, distinct, holds = tally.low, tally.high, len(tally.values), f"it holds {tally.span}"
    is_rating = _is_like_a_rating(tally, is_item)
    if tally.is_unbroken and low in (0, 1) and distinct == tally.rows >= 20:
        return Guess(Scale.METRIC, "it numbers the rows", identifier=True)
    is_coded = tally.is_unbroken and low == 1 and high <= 7 and tally.rows >= 4 * distinct
    if is_coded and (tally.is_balanced or (high == 3 and not is_item)):
        return Guess(Scale.NOMINAL, f"{holds}, like codes for groups")
    from_zero = low == 0 and tally.counts[tally.values <= 3].sum() >= tally.rows / 4
    from_one = low == 1 and high > 7 and tally.counts.argmax() == 0 and not tally.is_flat
    dwindles = np.all(np.diff(tally.counts) < 0) and 2 * tally.counts[-1] < tally.counts[0]
    # Items share a ceiling, which repeated counts would not.
    has_ceiling = is_item and is_rating and (low or high <= 4)
    if (from_zero or from_one) and (tally.trails_off or dwindles) and not has_ceiling:
        return Guess(Scale.COUNT, f"{holds}, mostly small ones")
    if is_rating:
        return Guess(Scale.ORDINAL, f"{holds}, like a rating")
    return Guess(
        Scale.METRIC, "it has negative values" if low < 0 else f"{holds} with no sign of being counts"
    )


def guess_from(name: str, tally: Tally, is_item: bool = False) -> Guess:
    """`is_item` tells that other columns hold the same few values, as the items of a questionnaire do."""
    return _by_name(name, tally) or _by_shape(tally, is_item)
