"""Every column at a glance, for the wizard and for `glmconsult columns`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glmconsult.data.column import Column
from glmconsult.data.guessing.scale import guess_scale
from glmconsult.data.limits import MAX_LEVELS
from glmconsult.data.table import Table
from glmconsult.errors import DataError
from glmconsult.spec import Scale


@dataclass(frozen=True)
class ColumnSummary:
    name: str
    scale: Scale
    reason: str
    identifier: bool
    examples: Sequence[str]
    missing: int
    distinct: int
    problem: str | None  # why the column cannot be used as it stands


def _problem(column: Column, scale: Scale, distinct: int) -> str | None:
    if distinct < 2:
        return "It has only one value." if distinct else "It has no values."
    if scale.has_levels:
        return (
            f"It has {distinct:,} levels, and the limit is {MAX_LEVELS:,}." if distinct > MAX_LEVELS else None
        )
    try:
        column.numbers()
    except DataError as error:
        return str(error)
    return None


def _summary(column: Column, table: Table) -> ColumnSummary:
    guess = guess_scale(column, table)
    if column.ticks or (guess.scale.has_levels and not column.is_typed):
        distinct = len(column.categories.labels)
    else:
        distinct = len(np.unique(column.values[np.isfinite(column.values)])) + len(column.strays)
    return ColumnSummary(
        name=column.name,
        scale=guess.scale,
        reason=guess.reason,
        identifier=guess.identifier,
        examples=tuple(column.examples(4)),
        missing=column.missing_count,
        distinct=distinct,
        problem=_problem(column, guess.scale, distinct),
    )


def overview(table: Table) -> list[ColumnSummary]:
    table.load(table.names)
    return [_summary(table.column(name), table) for name in table.names]
