"""The numbers that ordered words stand for in arithmetic."""

import math
from collections.abc import Sequence
from itertools import filterfalse

from glmconsult.command import level_list
from glmconsult.data.cleaning.missing import is_non_answer
from glmconsult.data.guessing.order import leading_numbers, real_order
from glmconsult.data.table import Table
from glmconsult.data.values.merge import given_order, merged_levels
from glmconsult.errors import DataError, UsageError
from glmconsult.names import column_named, loosely
from glmconsult.numerals import listed
from glmconsult.shells import quoted

ANSWERS = (("no", "yes"), ("false", "true"), ("n", "y"), ("absent", "present"), ("incorrect", "correct"))


class Scores(dict[str, int]):
    """Each label's number, from low to high."""

    def of(self, label: str, column: str) -> float:
        if (known := column_named(label, list(self))) is None:
            if is_non_answer(label):
                return math.nan
            raise DataError(
                f"{column!r} holds {label!r}, which has no score.",
                f"Its scale is {level_list(self)}. Add the answer to --levels, or name it in --missing.",
            )
        return self[known]


def scores_of(table: Table, name: str, items: Sequence[str], others: Sequence[str] = ()) -> Scores:
    """An answer that nobody gave to this item keeps its step, if another of the `items` shows it.

    The `others` are columns of other expressions, which may be on another scale. So they can only add ends.
    """
    levels = merged_levels(column := table.column(name))
    labels = list(levels.labels) if levels.ordered else [*filterfalse(is_non_answer, levels.labels)]
    own = set(map(loosely, labels))
    fellows = [table.column(item) for item in (*items, *others) if item in table.names]
    for item in (column, *fellows):
        if (given := given_order(item)) and (item is column or own <= set(map(loosely, given))):
            return _counted(given)
    if pair := next((pair for pair in ANSWERS if own <= set(pair)), None):
        return _counted(pair, start=0)
    if numbers := leading_numbers(labels):
        return Scores(sorted(zip(labels, numbers, strict=True), key=lambda pair: pair[1]))
    if levels.ordered and labels != real_order(labels):
        return _counted([label.strip() for label in column.cells.order if not column.merges] or labels)
    for item in fellows:
        if item.kind == "words":
            joined = {loosely(label): label for label in (*merged_levels(item).labels, *labels)}
            order = real_order(list(joined.values())) or []
            steps = [step for step, label in enumerate(order) if label in labels]
            if order and (item.name in items or steps[-1] - steps[0] < len(steps)):
                labels = order
    if not real_order(labels):
        raise UsageError(
            f"{name!r} holds words with no known order, so no scores: {listed(map(repr, labels), 4)}.",
            f"Give the order, lowest first, as in --levels {quoted(f'{name}={level_list(labels[:8])}')}. "
            f"Or test for one of them, as in ({name} = {labels[0]}).",
        )
    return _counted(labels)


def _counted(labels: Sequence[str], start: int = 1) -> Scores:
    return Scores({label: score for score, label in enumerate(labels, start)})
