"""One test of a `--where` condition, such as age >= 18, applied to every row."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glmconsult.arrays import Bools
from glmconsult.data.column import Column
from glmconsult.data.table import Table
from glmconsult.data.values.amounts import TIME, amount, form_of, time_value
from glmconsult.data.values.dates import SECONDS, read_dates
from glmconsult.errors import UsageError

ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
OPERATORS = {"=": operator.eq, **ORDERINGS}
Verdict = tuple[Bools, Bools]  # where it is true, and where it is false; a missing value is neither


def _number(text: str, column: Column) -> float:
    if column.kind == "dates":
        read = read_dates([text], column.reading.date_order)
        if read.ambiguous or math.isnan(read.values[0]):
            raise UsageError(
                f"--where compares the dates in {column.name!r} with {text!r}.", "Write a date as 2024-01-31."
            )
        return float(read.values[0])
    if TIME.fullmatch(text):
        return time_value(text)
    if not (form := form_of(text)) or (form.ambiguous and "," in text):
        raise UsageError(
            f"--where compares the numbers in {column.name!r} with {text!r}.",
            "Give a plain number, such as 1200.5. Join two tests with 'and' or 'or'.",
        )
    return amount(text)


@dataclass(frozen=True)
class Comparison:
    name: str
    operator: str  # a key of OPERATORS, or "missing"
    values: Sequence[str] = ()  # any of them may match
    other: str | None = None  # the column that the value names, if it names one

    def verdict(self, table: Table) -> Verdict:
        column = table.column(self.name)
        if self._on_levels(column):
            true, known = self._test_levels(column, table)
        else:
            column.numbers()  # refuses stray cells
            true, known = self._test_numbers(column, table)
        return (~known, known) if self.operator == "missing" else (true & known, ~true & known)

    def _on_levels(self, column: Column) -> bool:
        """Codes with leading zeros and value labels are matched as text, though the column holds numbers."""
        if column.kind == "words" or self.other:
            return column.kind == "words"
        if column.cells.order and not all(map(form_of, self.values)):
            return True
        codes = column.kind == "numbers" and column.has_leading_zeros
        return codes and self.operator == "=" and all(value in column.counts for value in self.values)

    def _test_numbers(self, column: Column, table: Table) -> tuple[Bools, Bools]:
        values, test = column.values, OPERATORS.get(self.operator, operator.eq)
        if self.other:
            (other := table.column(self.other)).numbers(like=column.numbers())
            return test(values, other.values), ~(np.isnan(values) | np.isnan(other.values))
        true = np.zeros(len(values), bool)
        for text in self.values:
            # A date without a time stands for its whole day.
            by_day = column.kind == "dates" and ":" not in text
            true |= test(values - values % SECONDS["days"] if by_day else values, _number(text, column))
        return true, ~np.isnan(values)

    def _test_levels(self, column: Column, table: Table) -> tuple[Bools, Bools]:
        levels = column.levels(self.values)
        if self.operator in ORDERINGS and not levels.ordered:
            raise UsageError(
                f"--where cannot use {self.operator} on {self.name!r}, whose levels have no known order.",
                f"List the levels to keep, as in: {self.name} in ({', '.join(levels.labels[:2])})",
            )
        if self.other and self.operator == "=" and not levels.matches(self.values[0]):
            other = table.column(self.other).levels()
            same = np.array([*((levels.matches(label) or [-1])[0] for label in other.labels), -1])
            return same[other.codes] == levels.codes, (levels.codes >= 0) & (other.codes >= 0)
        true = np.zeros(len(levels.codes), bool)
        for label in self.values:
            true |= OPERATORS[self.operator](levels.codes, levels.index(label))
        return true, levels.codes >= 0
