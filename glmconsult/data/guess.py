"""A guess at a column's scale, from its name and from which values it holds how often."""

from dataclasses import dataclass

import numpy as np

from glmconsult.arrays import Floats, Ints
from glmconsult.data.amounts import form_of
from glmconsult.data.column import Column
from glmconsult.data.names import Hint, hint_in
from glmconsult.data.order import real_order
from glmconsult.numerals import exact
from glmconsult.spec import Scale

FEW = 11  # the most steps that a rating scale has


@dataclass(frozen=True)
class Guess:
    scale: Scale
    reason: str  # follows "because"
    identifier: bool = False


TWO_VALUES = Guess(Scale.DICHOTOMOUS, "it has two values")


def _tally(values: Floats) -> tuple[Floats, Ints]:
    """The distinct values of a column of whole numbers, and how many rows hold each."""
    low = values.min()
    if values.max() - low > 1_000_000:
        return np.unique(values, return_counts=True)
    counts = np.bincount((values - low).astype(np.intp))
    return np.flatnonzero(counts) + low, counts[counts > 0]


def _from_words(column: Column) -> Guess:
    levels = column.levels()
    count, rows = len(levels.labels), int(np.count_nonzero(levels.codes >= 0))
    if count == 2:
        return TWO_VALUES
    if count > 2 and column.cells.declared == Scale.ORDINAL:
        return Guess(Scale.ORDINAL, "its source declares an order")
    if count > 2 and real_order(levels.labels):
        return Guess(Scale.ORDINAL, "its labels have a known order")
    if rows >= 10 and count > 0.95 * rows:
        return Guess(
            Scale.NOMINAL, f"{'every' if count == rows else 'nearly every'} row has its own label", True
        )
    return Guess(Scale.NOMINAL, "it holds labels with no known order" if count > 1 else "it holds one label")


def _from_whole_numbers(name: str, values: Floats, counts: Ints) -> Guess:
    hint, word = hint_in(name)
    low, high, distinct, rows = values[0], values[-1], len(values), int(counts.sum())
    span = f"whole numbers from {exact(low)} to {exact(high)}"
    unbroken = high - low + 1 == distinct
    if hint is Hint.IDENTIFIER and (distinct < rows or rows >= 5):
        return Guess(Scale.NOMINAL, "its name suggests that the numbers are labels", distinct > 0.95 * rows)
    if hint is Hint.COUNT and low >= 0:
        return Guess(Scale.COUNT, f"it holds {span} and its name suggests counting")
    if hint is Hint.MEASURE:
        return Guess(Scale.METRIC, f"{word!r} in its name suggests a measured amount")
    if hint is Hint.CATEGORY and low >= 0 and (unbroken or 2 * distinct <= rows):
        return Guess(Scale.NOMINAL, f"{word!r} in its name suggests that the numbers are labels")
    if hint is Hint.RATING and high - low < FEW and low <= 1:
        return Guess(Scale.ORDINAL, f"it holds {span} and {word!r} in its name suggests a rating")
    if distinct == rows >= 20 and unbroken and low in (0, 1):
        return Guess(Scale.METRIC, "it numbers the rows", True)
    if low == 1 and unbroken and 3 < high <= 7 and rows >= 4 * distinct:
        return Guess(Scale.ORDINAL, f"it holds only {span}, like a rating")
    mean = values @ counts / rows
    if (
        low == 0
        and values[1] <= 2
        and np.repeat(values, 1)[np.searchsorted(counts.cumsum(), rows / 2)] < 0.4 * high
    ):
        return Guess(Scale.COUNT, f"it holds {span}, mostly small ones")
    return Guess(
        Scale.METRIC,
        f"it holds {span} with no sign of being counts" if low >= 0 else "it has negative values",
    )


def _from_source(column: Column) -> Guess | None:
    """What an SPSS or Stata file, or a categorical type, says of a column of numbers."""
    cells = column.cells
    if cells.order:
        unlabelled = (
            sum(form_of(label) is not None for label in cells.order) if cells.values is not None else 0
        )
        if not unlabelled:
            guess = _from_words(column)
            return (
                guess
                if guess.scale != Scale.NOMINAL
                else Guess(Scale.NOMINAL, "its source lists it as categories", guess.identifier)
            )
    if cells.declared in (Scale.NOMINAL, Scale.ORDINAL) and 2 < len(column.counts.keys() - {""}) <= FEW:
        return Guess(cells.declared, f"its source declares it {cells.declared}")
    return None


def guess_scale(column: Column) -> Guess:
    if column.kind == "empty":
        return Guess(Scale.METRIC, "it has no values")
    if column.kind == "words":
        return _from_words(column)
    if column.strays:
        return Guess(Scale.METRIC, f"nearly all its cells are {column.kind}")
    if column.kind == "dates":
        return Guess(Scale.METRIC, "it holds dates")
    if guess := _from_source(column):
        return guess
    values = column.values
    start = values[:1000][~np.isnan(values[:1000])]
    # Three values with a fraction among them settle it, wherever they are.
    if len(np.unique(start)) > 2 and np.any(start % 1):
        return Guess(Scale.METRIC, "it has fractions")
    values = values[~np.isnan(values)]
    whole = np.array_equal(values, np.rint(values))
    distinct, counts = _tally(values) if whole else np.unique(values, return_counts=True)
    if column.has_leading_zeros:
        if len(column.levels().labels) > 2 and hint_in(column.name)[0] is not Hint.MEASURE:
            return Guess(
                Scale.NOMINAL,
                "its numbers have leading zeros, like codes",
                len(distinct) > 0.95 * len(values),
            )
    if len(distinct) == 2:
        return TWO_VALUES
    if len(distinct) == 1:
        return Guess(Scale.METRIC, "it holds one number")
    return (
        _from_whole_numbers(column.name, distinct, counts)
        if whole
        else Guess(Scale.METRIC, "it has fractions")
    )
