"""A guess at a column's scale, from its name, its values and the columns beside it."""

import numpy as np

from glmconsult.data.column import Column
from glmconsult.data.expressions.computed import Computed
from glmconsult.data.guessing.evidence import evidence_on
from glmconsult.data.guessing.names import Hint, hint_in
from glmconsult.data.guessing.order import only_numbered, outside_order, real_order
from glmconsult.data.guessing.tally import FEW, Tally
from glmconsult.data.guessing.whole_numbers import UNIQUE, Guess, guess_from
from glmconsult.data.table import Table
from glmconsult.data.values.amounts import form_of
from glmconsult.spec import Scale

NUMBERED_IN_ROMAN = ("block", "study", "experiment", "replicate", "rep", "site", "group")
LISTED = "its source lists it as categories"
TWO_VALUES = Guess(Scale.DICHOTOMOUS, "it has two values")
FRACTIONS = Guess(Scale.METRIC, "it has fractions")


def _from_words(column: Column) -> Guess:
    levels = column.levels()
    count, rows = len(levels.labels), int(np.count_nonzero(levels.codes >= 0))
    if count == 2:
        return TWO_VALUES
    if count > 2 and column.cells.declared == Scale.ORDINAL:
        return Guess(Scale.ORDINAL, "its source declares an order")
    hint, word = hint_in(column.name)
    is_numbered = only_numbered(levels.labels) and hint is not Hint.RATING
    is_numbered |= (hint is Hint.IDENTIFIER or word in NUMBERED_IN_ROMAN) and "I" in levels.labels
    if count > 2 and real_order(levels.labels, column.name) and not is_numbered:
        return Guess(Scale.ORDINAL, "its labels have a known order")
    if odd := outside_order(levels.labels):
        return Guess(Scale.NOMINAL, f"{odd[0]!r} has no place in the order of its other labels")
    if rows >= 10 and count > UNIQUE * rows:
        return Guess(
            Scale.NOMINAL, f"{'every' if count == rows else 'nearly every'} row has its own label", True
        )
    return Guess(Scale.NOMINAL, "it holds labels with no known order" if count > 1 else "it holds one label")


def _from_numbers(column: Column, table: Table | None) -> Guess:
    start = (column.values if column.is_typed else column.read.values)[:1000]
    # Three values with a fraction among them settle it, so most columns need no more than a glance.
    if np.count_nonzero(np.isfinite(np.unique(start))) > 2 and np.any(start % 1 > 0):
        return FRACTIONS
    tally, (hint, _) = Tally.of(column), hint_in(column.name)
    if tally.is_whole and column.has_leading_zeros and hint is not Hint.MEASURE:
        labels = len(column.levels().labels)
        codes = Guess(
            Scale.NOMINAL, "its numbers have leading zeros, like codes", labels > UNIQUE * tally.rows
        )
        return TWO_VALUES if labels == 2 else codes
    if len(tally.values) == 1:
        return Guess(Scale.METRIC, "it holds one number")
    are_totals = tally.is_whole and hint in (Hint.COUNT, Hint.PLURAL) and tally.low >= 0 and tally.high > 2
    if len(tally.values) == 2 and are_totals and (hint is Hint.COUNT or tally.rows == 2):
        return Guess(Scale.COUNT, f"it holds {tally.span} and its name suggests counting")
    if len(tally.values) == 2:
        return TWO_VALUES
    if isinstance(column.cells, Computed) and not column.cells.adds_up:
        return Guess(Scale.METRIC, "it is computed")
    if not tally.is_whole:
        return FRACTIONS
    return guess_from(evidence_on(column, tally, table))


def _from_source(column: Column) -> Guess | None:
    """What an SPSS or Stata file, or a categorical type, says of a column of numbers."""
    cells = column.cells
    if cells.order and cells.values is None and cells.declared == Scale.NOMINAL and len(column.filled) > 2:
        return Guess(Scale.NOMINAL, LISTED)
    if cells.order and (cells.values is None or not any(map(form_of, cells.order))):
        guess = _from_words(column)
        return guess._replace(reason=LISTED) if guess.scale == Scale.NOMINAL else guess
    # SPSS calls any new column nominal, so a declared measure counts only for a few whole codes.
    if cells.declared in (Scale.NOMINAL, Scale.ORDINAL):
        codes = Tally.of(column).values
        if 2 < len(codes) <= FEW and not np.any(codes % 1):
            return Guess(cells.declared, f"its source declares it {cells.declared}")
    return None


def guess_scale(column: Column, table: Table | None = None) -> Guess:
    """With its `table`, the column agrees with its siblings there."""
    if column.kind == "empty":
        return Guess(Scale.METRIC, "it has no values")
    if column.ticks:
        return Guess(Scale.DICHOTOMOUS, "it holds one value and blanks, like a box to tick")
    # Among numbered subjects, 207a is one more label.
    if column.kind == "words" or (
        column.strays and hint_in(column.name)[0] in (Hint.IDENTIFIER, Hint.CATEGORY)
    ):
        return _from_words(column)
    if column.strays:
        return Guess(Scale.METRIC, f"most of its cells are {column.kind}")
    if column.kind == "dates":
        return Guess(Scale.METRIC, "it holds dates")
    return _from_source(column) or _from_numbers(column, table)
