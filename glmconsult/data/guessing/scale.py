"""A guess at a column's scale, from its name and from which values it holds how often."""

from dataclasses import dataclass, replace

import numpy as np

from glmconsult.arrays import Floats, Ints
from glmconsult.data.column import Column
from glmconsult.data.guessing.names import Hint, hint_in
from glmconsult.data.guessing.order import only_numbered, outside_order, real_order
from glmconsult.data.values.amounts import form_of
from glmconsult.data.values.cells import BLOCK
from glmconsult.numerals import exact
from glmconsult.spec import Scale

FEW = 11  # the most steps that a rating scale has
UNIQUE = 0.95  # the share of rows with a value of their own that marks an identifier


@dataclass(frozen=True)
class Guess:
    scale: Scale
    reason: str  # follows "because"
    identifier: bool = False


TWO_VALUES = Guess(Scale.DICHOTOMOUS, "it has two values")
FRACTIONS = Guess(Scale.METRIC, "it has fractions")


def _tally(values: Floats) -> tuple[Floats, Ints]:
    """The distinct numbers, and how many rows hold each."""
    if len(np.unique(values[:BLOCK])) > 1000:
        distinct, counts = np.unique(values, return_counts=True)
    else:
        # Blocks that fit the cache are much quicker to sort.
        blocks = (values[start : start + BLOCK] for start in range(0, len(values), BLOCK))
        found, rows = zip(*(np.unique(block, return_counts=True) for block in blocks), strict=True)
        distinct, place = np.unique(np.concatenate(found), return_inverse=True)
        counts = np.bincount(place, np.concatenate(rows)).astype(np.int64)
    known = ~np.isnan(distinct)
    return distinct[known], counts[known]


def _from_words(column: Column) -> Guess:
    levels = column.levels()
    count, rows = len(levels.labels), int(np.count_nonzero(levels.codes >= 0))
    if count == 2:
        return TWO_VALUES
    if count > 2 and column.cells.declared == Scale.ORDINAL:
        return Guess(Scale.ORDINAL, "its source declares an order")
    if count > 2 and real_order(levels.labels) and not only_numbered(levels.labels):
        return Guess(Scale.ORDINAL, "its labels have a known order")
    if odd := outside_order(levels.labels):
        return Guess(Scale.NOMINAL, f"{odd[0]!r} has no place in the order of its other labels")
    if rows >= 10 and count > UNIQUE * rows:
        return Guess(
            Scale.NOMINAL, f"{'every' if count == rows else 'nearly every'} row has its own label", True
        )
    return Guess(Scale.NOMINAL, "it holds labels with no known order" if count > 1 else "it holds one label")


def _from_name(name: str, values: Floats, counts: Ints) -> Guess | None:
    """What the name suggests for these whole numbers, if they fit it."""
    hint, word = hint_in(name)
    low, high, distinct, rows = float(values[0]), float(values[-1]), len(values), int(counts.sum())
    unbroken = high - low + 1 == distinct
    if word == "month" and (low, high) == (1, 12):
        return Guess(Scale.NOMINAL, "it numbers the months of the year")
    if word in ("income", "inc") and unbroken and low == 1 and high <= FEW and rows >= 4 * distinct:
        return Guess(Scale.ORDINAL, f"it holds only {_span(values)}, like bands of income")
    if hint is Hint.MEASURE:
        return Guess(Scale.METRIC, f"{word!r} in its name suggests a measured amount")
    if low < 0:
        return None
    if hint is Hint.IDENTIFIER and (distinct < rows or rows >= 5):
        return Guess(Scale.NOMINAL, "its name suggests that the numbers are labels", distinct > UNIQUE * rows)
    if hint is Hint.COUNT:
        return Guess(Scale.COUNT, f"it holds {_span(values)} and its name suggests counting")
    if hint is Hint.PLURAL and low <= 10 and FEW < high < 500 and values[1] - low <= 2:
        return Guess(Scale.COUNT, f"it holds {_span(values)} and its name is a plural")
    if hint is Hint.CATEGORY and (unbroken or 1.5 * distinct <= rows or word.endswith("code")):
        return Guess(Scale.NOMINAL, f"{word!r} in its name suggests that the numbers are labels")
    if hint is Hint.RATING and high - low < FEW and (low <= 1 or (unbroken and distinct <= 5)):
        return Guess(Scale.ORDINAL, f"it holds {_span(values)} and {word!r} in its name suggests a rating")
    return None


def _from_shape(values: Floats, counts: Ints) -> Guess:
    low, high, distinct, rows = float(values[0]), float(values[-1]), len(values), int(counts.sum())
    unbroken = high - low + 1 == distinct
    if unbroken and -low == high <= 3 and rows >= 4 * distinct and np.ptp(counts):
        return Guess(Scale.ORDINAL, f"it holds only {_span(values)}, like a rating")
    if low < 0:
        return Guess(Scale.METRIC, "it has negative values")
    if unbroken and low <= 1 and distinct == rows >= 20:
        return Guess(Scale.METRIC, "it numbers the rows", identifier=True)
    if unbroken and low == 1 and high <= 7 and rows >= 4 * distinct:
        if high == 3 or np.ptp(counts) == 0:
            return Guess(Scale.NOMINAL, f"it holds only {_span(values)}, like codes for groups")
        return Guess(Scale.ORDINAL, f"it holds only {_span(values)}, like a rating")
    # Counts start at zero and go up in ones, and the small ones are the common ones.
    median = values[np.searchsorted(counts.cumsum(), rows / 2)]
    small = counts[values <= 3].sum() / rows
    if low == 0 and values[1] <= 2 and values[2] <= 4 and small >= 0.25 and median <= high / 2:
        return Guess(Scale.COUNT, f"it holds {_span(values)}, mostly small ones")
    return Guess(Scale.METRIC, f"it holds {_span(values)} with no sign of being counts")


def _span(values: Floats) -> str:
    return f"whole numbers from {exact(values[0])} to {exact(values[-1])}"


def _from_numbers(column: Column) -> Guess:
    start = column.values[:1000]
    # Three values with a fraction among them settle it, so most columns need no more than a glance.
    if np.count_nonzero(np.isfinite(np.unique(start))) > 2 and np.any(start % 1 > 0):
        return FRACTIONS
    distinct, counts = _tally(column.values)
    whole = np.array_equal(distinct, np.rint(distinct))
    hint, _ = hint_in(column.name)
    if whole and column.has_leading_zeros and hint is not Hint.MEASURE:
        labels = len(column.levels().labels)
        codes = Guess(
            Scale.NOMINAL, "its numbers have leading zeros, like codes", labels > UNIQUE * int(counts.sum())
        )
        return TWO_VALUES if labels == 2 else codes
    if len(distinct) == 1:
        return Guess(Scale.METRIC, "it holds one number")
    if len(distinct) == 2 and not (whole and hint is Hint.COUNT and distinct[1] > 2):
        return TWO_VALUES
    return (
        (_from_name(column.name, distinct, counts) or _from_shape(distinct, counts)) if whole else FRACTIONS
    )


def _from_source(column: Column) -> Guess | None:
    """What an SPSS or Stata file, or a categorical type, says of a column of numbers."""
    cells = column.cells
    if cells.order and (cells.values is None or not any(map(form_of, cells.order))):
        guess = _from_words(column)
        return (
            replace(guess, reason="its source lists it as categories")
            if guess.scale == Scale.NOMINAL
            else guess
        )
    # SPSS calls any new column nominal, so a declared measure counts only for a few whole codes.
    if cells.declared in (Scale.NOMINAL, Scale.ORDINAL):
        codes = np.unique(column.values[~np.isnan(column.values)])
        if 2 < len(codes) <= FEW and not np.any(codes % 1):
            return Guess(cells.declared, f"its source declares it {cells.declared}")
    return None


def guess_scale(column: Column) -> Guess:
    if column.kind == "empty":
        return Guess(Scale.METRIC, "it has no values")
    # Among numbered subjects, 207a is one more label.
    if column.kind == "words" or (
        column.strays and hint_in(column.name)[0] in (Hint.IDENTIFIER, Hint.CATEGORY)
    ):
        return _from_words(column)
    if column.strays:
        return Guess(Scale.METRIC, f"most of its cells are {column.kind}")
    if column.kind == "dates":
        return Guess(Scale.METRIC, "it holds dates")
    return _from_source(column) or _from_numbers(column)
