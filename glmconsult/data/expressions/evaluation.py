"""An expression's value in every row. A condition is 1 or 0, and whatever is unknown is NaN."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.data.cleaning.missing import is_non_answer
from glmconsult.data.column import Column, check_units
from glmconsult.data.expressions.scoring import Scores
from glmconsult.data.expressions.tree import (
    Call,
    Chain,
    Comparison,
    Expression,
    Name,
    Number,
    columns_in,
    text_of,
)
from glmconsult.data.table import Table
from glmconsult.data.values.amounts import MARKS, TIME, amount, form_of, unit_of
from glmconsult.data.values.dates import SECONDS, as_coarse, read_dates
from glmconsult.data.values.levels import Levels
from glmconsult.data.values.merge import requested_levels
from glmconsult.errors import UsageError
from glmconsult.names import loosely

COMPARISONS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def _mean(*items: Floats) -> Floats:
    answered = np.isfinite(items).sum(axis=0)
    return np.where(2 * answered >= len(items), np.nansum(items, axis=0) / answered, np.nan)


OPERATIONS: dict[str, Callable[..., Floats]] = {
    "+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "negative": np.negative,
    "^": lambda a, b: np.where(np.isnan(a + b), np.nan, a**b),
    "and": lambda a, b: np.where((a == 0) | (b == 0), 0, a * b),
    "or": lambda a, b: np.where((a == 1) | (b == 1), 1, a + b),
    "not": lambda a: 1 - a,
    "log": np.log, "log2": np.log2, "log10": np.log10, "exp": np.exp, "sqrt": np.sqrt, "abs": np.abs,
    "round": lambda a: np.trunc(a + np.copysign(0.5, a)),
    "mean": _mean,
    "sum": lambda *items: reduce(np.add, items),
    "min": lambda *items: reduce(np.minimum, items),
    "max": lambda *items: reduce(np.maximum, items),
}  # fmt: skip


class Evaluation:
    def __init__(self, table: Table, scores: Callable[[str], Scores], fitted: Table | None = None) -> None:
        """New rows may lack some of the levels of the `fitted` table."""
        self.table, self._scores, self._fitted = table, scores, fitted
        self.scored: dict[str, Scores] = {}  # the columns of words that stood for numbers
        self.unanswered: dict[str, dict[str, int]] = {}  # how often each of those holds each non-answer
        self.notes: list[str] = []  # on how the columns were read
        self.undefined = np.zeros(table.row_count, bool)  # such as the log of zero

    def of(self, expression: Expression) -> Floats:
        match expression:
            case Name(column):
                return self._numbers(self.table.column(column))
            case Number(value):
                return np.full(self.table.row_count, value)
            case Call(function, parts):
                self._check_units(parts)
                return self._applied(function, *self.items(parts))
            case Chain((first, *rest), signs):
                self._check_units(expression.parts if signs[0] in "+-" else ())
                result = self.of(first)
                for sign, part in zip(signs, rest, strict=True):
                    result = self._applied(sign, result, self.of(part))
                return result
        assert isinstance(expression, Comparison)
        verdict = self._compared(expression)
        return 1 - verdict if expression.sign == "!=" else verdict

    def items(self, parts: Sequence[Expression]) -> list[Floats]:
        """Of a function. Several boxes to tick count their ticks."""
        if parts[1:] and all(boxes := list(map(self._box, parts))):
            self.notes.append("Each box to tick counts as 1 where it is ticked, and as 0 where it is blank.")
            return [np.where(box.codes < 0, np.nan, box.codes) for box in filter(None, boxes)]
        return list(map(self.of, parts))

    def _box(self, part: Expression) -> Levels | None:
        """Where the part is a column that holds a box to tick."""
        if not isinstance(part, Name) or not (box := (self._fitted or self.table).column(part.column).ticks):
            return None
        return self.table.column(part.column).ticked_like(box)

    def _check_units(self, parts: Sequence[Expression]) -> None:
        columns = (self.table.column(part.column) for part in parts if isinstance(part, Name))
        check_units([column for column in columns if column.kind == "numbers"])

    def _applied(self, operation: str, *values: Floats) -> Floats:
        with np.errstate(all="ignore"):
            result = OPERATIONS[operation](*values)
        if (unknown := ~np.isfinite(result)).any():
            self.undefined |= unknown & reduce(np.logical_and, map(np.isfinite, values))
        return np.where(unknown, np.nan, result)

    def _numbers(self, column: Column) -> Floats:
        if column.kind == "words":
            return self._scored(column)
        if column.kind != "dates":
            return self._values(column)
        seconds = self._values(column)
        self.notes.append("In arithmetic, dates count as days since 1970-01-01.")
        return seconds / SECONDS["days"]

    def _scored(self, column: Column) -> Floats:
        scores = self.scored[column.name] = self._scores(column.name)
        unanswered = [text for text in column.counts if is_non_answer(text) and text not in scores]
        self.unanswered[column.name] = {text: column.counts[text] for text in unanswered}
        # Naming the non-answers keeps them out of this item's notes, so that one note counts them all.
        levels = self._levels(column, [*scores, *unanswered])
        by_level = [scores.of(label, column.name) for label in levels.labels]
        return np.array([*by_level, np.nan])[levels.codes]

    def _values(self, column: Column) -> Floats:
        column.numbers()  # refuses what is in doubt
        self.notes += column.number_notes
        return column.values

    def _levels(self, column: Column, named: Sequence[str]) -> Levels:
        levels = requested_levels(column, named)
        self.notes += levels.notes
        return levels

    def _tested_levels(self, column: Column, labels: Sequence[str]) -> Levels:
        levels = self._levels(_unmerged(column, labels), labels)
        if self._fitted is None:
            return levels
        known = requested_levels(_unmerged(self._fitted.column(column.name), labels), labels)
        return levels.among(known.labels, known.ordered)

    def _compared(self, test: Comparison) -> Floats:
        left, *right = test.parts
        column = self.table.column(left.column) if isinstance(left, Name) else None
        if test.sign == "is missing":
            if column and column.kind == "words":
                return (column.levels(column.listed).codes < 0).astype(float)
            return np.isnan(self.of(left)).astype(float)
        compare = COMPARISONS.get(test.sign, operator.eq)
        if compare is operator.eq and (box := self._box(left)) and all(map(box.matches, test.values)):
            self.notes += box.notes
            return _compared_levels(box, test.values, compare)
        if column and (verdict := self._compared_as_cells(column, test, compare)) is not None:
            return verdict
        values = self.of(left)
        others = (
            [self.of(right[0])] if right else [_number(text, text_of(left), None) for text in test.values]
        )
        # 2.3 - 1.8 falls short of 0.5 in binary, and must not here.
        slack = 0 if all(isinstance(part, Name) for part in test.parts) else 1e-13
        snapped = (np.where(np.isclose(values, each, slack, slack), each, values) for each in others)
        true = list(map(compare, snapped, others))
        return np.where(np.isnan(values + others[0]), np.nan, np.any(true, axis=0))

    def _compared_as_cells(self, column: Column, test: Comparison, compare: Callable) -> Floats | None:
        """A column against values or labels; None where the right is arithmetic."""
        right = test.parts[1] if len(test.parts) > 1 else None
        has_columns = right is not None and bool(columns_in(right))
        if _has_labels(column, test):
            levels = self._tested_levels(column, test.values)
            if not has_columns or levels.matches(test.values[0]):
                return _compared_levels(levels, test.values, compare)
            if isinstance(right, Name) and column.kind == "words" and compare is operator.eq:
                other = self._levels(self.table.column(right.column), ())
                same = np.array([*((levels.matches(label) or [-1])[0] for label in other.labels), -1])
                is_known = (levels.codes >= 0) & (other.codes >= 0)
                return np.where(is_known, same[other.codes] == levels.codes, np.nan)
        if isinstance(right, Name) and (partner := self.table.column(right.column)).kind != "words":
            partner.numbers(like=column.numbers())  # refuses dates against numbers
        # A computed column may count days, but one of the file's own that holds no dates does not.
        is_date = isinstance(right, Number) and right.date and column.name in self.table.original.names
        if has_columns or (right and column.kind != "dates" and not (is_date or form_of(test.values[0]))):
            return None
        values, true = self._values(column), np.zeros(self.table.row_count, bool)
        for text in test.values:
            true |= compare(
                as_coarse(values, text) if column.kind == "dates" else values, _value(text, column)
            )
        return np.where(np.isnan(values), np.nan, true)


def _unmerged(column: Column, labels: Sequence[str]) -> Column:
    """A test may also name a level that a merge would hide."""
    needed = set(map(loosely, labels)).difference(map(loosely, column.merges))
    merges = {new: olds for new, olds in column.merges.items() if needed.isdisjoint(map(loosely, olds))}
    return column if merges == column.merges else replace(column, merges=merges)


def _has_labels(column: Column, test: Comparison) -> bool:
    """Codes with leading zeros and value labels are matched as text, though the column holds numbers."""
    has_names = column.cells.order or column.merges
    if column.kind == "words" or (has_names and not all(map(form_of, test.values))):
        return True
    are_codes = column.kind == "numbers" and column.has_leading_zeros
    return are_codes and test.sign in ("=", "!=") and all(value in column.counts for value in test.values)


def _compared_levels(levels: Levels, labels: Sequence[str], compare: Callable) -> Floats:
    if compare is not operator.eq and not levels.ordered:
        raise UsageError(
            f"The levels of {levels.name!r} have no known order, so none is above another.",
            f"List the levels, as in: {levels.name} in ({', '.join(levels.labels[:2])})",
        )
    true = np.any([compare(levels.codes, levels.index(label)) for label in labels], axis=0)
    return np.where(levels.codes < 0, np.nan, true)


def _value(text: str, column: Column) -> float:
    if column.kind != "dates":
        return column.time_of(text) if TIME.fullmatch(text) else _number(text, column.name, column)
    read = read_dates([text], column.reading.date_order, column.reading.first_year)
    if read.ambiguous or math.isnan(read.values[0]):
        raise UsageError(
            f"A condition compares the dates in {column.name!r} with {text!r}.", "Write a date as 2024-01-31."
        )
    return float(read.values[0])


def _number(text: str, name: str, column: Column | None) -> float:
    if not (form := form_of(text)):
        raise UsageError(
            f"A condition compares the numbers in {name!r} with {text!r}.",
            "Give a plain number, such as 1200.5. Join two tests with 'and' or 'or'.",
        )
    if form.ambiguous and ("," in text or (column and column.decimal == ",")):
        low, high = sorted(amount(text, mark) for mark in MARKS)
        raise UsageError(
            f"A condition compares {name!r} with {text!r}, which reads as two numbers.",
            f"Write {low:.4f} or {high:.0f}.",
        )
    if column:
        column.numbers().admit(unit_of(form), f"A condition compares {name!r} with a value")
    return amount(text)
