"""Whether whole numbers are counts, ratings, codes or amounts, by their name and by how often each occurs."""

import re
from collections.abc import Iterator, Sequence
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


Rule = tuple[object, Scale, str]  # whether it applies, and the guess with its reason


def _by_name(name: str, tally: Tally) -> Iterator[Rule]:
    hint, word = hint_in(name)
    low, high, distinct, holds = tally.low, tally.high, len(tally.values), f"it holds {tally.span}"
    for pattern, (cycle, length) in CYCLES.items():
        is_cycle = re.search(rf"\b(?:{pattern})$", phrase_of(name)) and (low, high) == (1, length)
        yield is_cycle, Scale.NOMINAL, f"it numbers the {cycle}"
    bands = 25 if word.endswith(("income", "inc")) else 7 if word == "age" or word.endswith("score") else 0
    is_coded = tally.is_unbroken and tally.rows >= 4 * distinct and not tally.is_balanced
    yield is_coded and low in (0, 1) and high <= bands, Scale.ORDINAL, f"{holds}, like bands of {word}"
    is_tallied = re.search(r"days|size$", name, re.IGNORECASE) and tally.trails_off and tally.median <= 15
    yield is_tallied, Scale.COUNT, f"{holds}, mostly small ones"
    yield hint is Hint.MEASURE, Scale.METRIC, f"{word!r} in its name suggests a measured amount"
    if hint is Hint.RATING:
        has_steps = (high == 100 and not np.any(tally.values % 10)) or (low >= -5 and high <= FEW)
        yield (
            has_steps and distinct <= FEW,
            Scale.ORDINAL,
            f"{holds} and {word!r} in its name suggests a rating",
        )
        yield True, Scale.METRIC, f"{holds}, beyond the steps of a rating"
    if low < 0:
        return
    is_number_of = word.endswith("number") and low == 0 and high < FEW
    yield hint is Hint.COUNT or is_number_of, Scale.COUNT, f"{holds} and its name suggests counting"
    are_ids = hint is Hint.IDENTIFIER and (distinct < tally.rows or tally.rows >= 5)
    yield are_ids, Scale.NOMINAL, "its name suggests that the numbers are labels"
    is_rated = low == 1 and high <= 7 and tally.counts[-1] >= 0.05 * tally.rows
    yield hint is Hint.PLURAL and not is_rated, Scale.COUNT, f"{holds} and its name is a plural"
    are_codes = tally.is_unbroken or 1.5 * distinct <= tally.rows or word.endswith("code")
    yield (
        hint is Hint.CATEGORY and are_codes,
        Scale.NOMINAL,
        f"{word!r} in its name suggests that they are labels",
    )


def _by_shape(tally: Tally, is_item: bool) -> Iterator[Rule]:
    low, high, distinct, holds = tally.low, tally.high, len(tally.values), f"it holds {tally.span}"
    is_rating = tally.fills_few_steps and not tally.is_balanced
    yield is_rating and -low == high, Scale.ORDINAL, f"{holds}, like a rating"
    yield low < 0, Scale.METRIC, "it has negative values"
    is_even = tally.is_balanced or (distinct > 7 and np.ptp(tally.counts) <= tally.counts.min() / 3)
    are_groups = tally.is_unbroken and low == 1 and is_even and tally.rows >= 4 * distinct
    yield are_groups, Scale.NOMINAL, f"{holds}, each as often, like codes for groups"
    is_rating &= (low <= 1 and high <= 10) or (low <= 3 and high in (4, 5, 7))
    mostly_small = tally.counts[tally.values <= 3].sum() >= tally.rows / 4
    from_one = high > 7 and tally.counts.argmax() == 0
    is_count = tally.trails_off and (mostly_small if low == 0 else from_one)
    # Items share a ceiling, which repeated counts would not.
    yield (
        is_count and not (is_item and is_rating and (low or high <= 4)),
        Scale.COUNT,
        f"{holds}, mostly small ones",
    )
    yield (
        (low, high) == (1, 3) and is_rating and not is_item,
        Scale.NOMINAL,
        f"{holds}, like codes for groups",
    )
    yield is_rating, Scale.ORDINAL, f"{holds}, like a rating"
    yield True, Scale.METRIC, f"{holds} with no sign of being counts"


def guess_from(name: str, tally: Tally, is_item: bool = False) -> Guess:
    """The first rule that applies. `is_item` tells that other columns hold the same few values."""
    distinct = len(tally.values)
    for applies, scale, reason in _by_name(name, tally):
        if applies:
            return Guess(
                scale, reason, hint_in(name)[0] is Hint.IDENTIFIER and distinct > UNIQUE * tally.rows
            )
    if tally.is_unbroken and tally.low in (0, 1) and distinct == tally.rows >= 20:
        return Guess(Scale.METRIC, "it numbers the rows", identifier=True)
    return next(Guess(scale, reason) for applies, scale, reason in _by_shape(tally, is_item) if applies)
